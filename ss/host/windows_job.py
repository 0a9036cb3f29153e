"""Ending a process with its children on Windows, which has job objects where other systems have process groups.

Run as a script, it starts a server and ends the server's children when it exits. So it imports nothing of Strusky's.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_SET_QUOTA_AND_TERMINATE = 0x101  # the rights that putting a process in a job takes
_LINGER = 0.2  # seconds for which the input stays open, so that no failed write comes before the server's last words


@contextmanager
def job(pid: int) -> Iterator[Callable[[], object]]:
    """Gives a function that ends a process and all that it starts from now on. On other systems it does nothing."""
    if sys.platform != "win32":
        yield lambda: None
        return
    import ctypes
    from ctypes.wintypes import HANDLE

    kernel = ctypes.WinDLL("kernel32")
    kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = HANDLE
    made = HANDLE(kernel.CreateJobObjectW(None, None))
    process = HANDLE(kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid))
    try:
        kernel.AssignProcessToJobObject(made, process)  # it fails if the process has ended already
        yield lambda: kernel.TerminateJobObject(made, 1)
    finally:
        kernel.CloseHandle(process)
        kernel.CloseHandle(made)


def wrapped(words: list[str], unset: list[str], closing: str) -> list[str]:
    """The command that runs `words` without the variables in `unset`, and prints the line `closing` after it."""
    return [sys.executable, "-I", "-S", __file__, closing, " ".join(unset), *words]


def _run(closing: str, unset: str, *words: str) -> None:
    for name in unset.split():
        os.environ.pop(name, None)
    with job(os.getpid()) as end:
        try:
            subprocess.run(words, stdin=sys.stdin, stdout=sys.stdout, stderr=sys.stderr)
        except OSError as error:
            print(f"Cannot start {words[0]}: {error.strerror}", file=sys.stderr, flush=True)
        with suppress(OSError):
            os.write(1, f"{closing}\n".encode())
        (reader := threading.Thread(target=_drain, daemon=True)).start()
        reader.join(_LINGER)
        end()


def _drain() -> None:
    while os.read(0, 65536):
        pass


if __name__ == "__main__":
    _run(*sys.argv[1:])
