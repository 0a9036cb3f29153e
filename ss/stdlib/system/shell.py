"""Running one program, with no shell between."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import anyio
from anyio.abc import ByteReceiveStream, Process

from ss.host import disk, windows, windows_job
from ss.lang import limits, values
from ss.lang.diagnostics import Problem, shorten
from ss.lang.values import Value


async def run_command(command: Value, folder: Path, seconds: float, name: str = "") -> str:
    """Run a list of arguments in `folder`, and return its standard output. Raises Problem if it fails or times out.

    Messages call it `name`, or else by its first word.
    """
    if not isinstance(command, list) or not command:
        hint = 'Write the command out in quotes, as in %shell "wc -l $file", or give a list of its arguments.'
        raise Problem(f"%shell will not cut {values.describe(command)} into a command while running.", hint)
    words = [values.to_text(word) for word in command]
    name, out, errors = shorten(name or words[0]), bytearray(), bytearray()
    if sys.platform == "win32":
        words[0] = windows.find_command(words[0], folder, os.environ.get("PATH", "")) or words[0]
        windows.check_arguments(words)
    try:
        process = await anyio.open_process(words, stdin=subprocess.DEVNULL, cwd=folder, start_new_session=True)
    except (OSError, ValueError) as error:
        if sys.platform == "win32":
            windows.refuse_built_in(name)
        reason = error.strerror if isinstance(error, OSError) else error
        raise Problem(f"Cannot run {name}: {reason}.", "Check its spelling, and that it is installed.") from None
    async with process:
        with _ending(process) as end, anyio.move_on_after(seconds) as clock:
            async with anyio.create_task_group() as readers:
                readers.start_soon(_drain, end, process.stdout, out)
                readers.start_soon(_drain, end, process.stderr, errors)
            await process.wait()
    if clock.cancelled_caught:
        raise Problem(f"{name} was stopped after {seconds} seconds.", "If it needs longer, add timeout=600.")
    if max(len(out), len(errors)) > limits.TEXT_LENGTH:
        raise Problem(f"{name} printed more than {limits.TEXT_LENGTH:,} bytes.", "Have it write to a file.")
    if process.returncode:
        said = errors.decode(errors="replace").strip()[-500:]
        raise Problem(
            f"{name} failed with status {process.returncode}{': ' + said if said else '.'}", "Try it by hand."
        )
    # Some programs put a zero byte between names, as `find -print0` does, and that is text here.
    with suppress(UnicodeDecodeError):
        return _trimmed(out.decode("utf-8-sig"))
    fix = 'Have it write to a file, and %read that with its encoding named, as in encoding="{}".'
    return _trimmed(disk.as_text(f"what {name} printed", bytes(out), fix))


def _trimmed(text: str) -> str:
    return text.replace("\r\n", "\n").removesuffix("\n")


async def _drain(end: Callable[[], None], stream: ByteReceiveStream | None, kept: bytearray) -> None:
    assert stream is not None
    async for data in stream:
        kept += data
        if len(kept) > limits.TEXT_LENGTH:
            end()
            return


@contextmanager
def _ending(process: Process) -> Iterator[Callable[[], None]]:
    """Gives a function that ends the process with its children, and calls it at the end of the block."""
    with windows_job.job(process.pid) as end_job:

        def end() -> None:
            end_job()
            with suppress(ProcessLookupError, PermissionError):
                if sys.platform == "win32":
                    process.kill()
                else:
                    os.killpg(process.pid, signal.SIGKILL)

        try:
            yield end
        finally:
            end()
