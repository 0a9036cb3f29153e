"""Changing a file so that no reader, other run or crash meets it half done. These functions raise OSError."""

import errno
import os
import shutil
import stat
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO, Literal, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_DRAFT = ".strusky.tmp"
_FAR = 2**31 - 2  # Windows locks keep readers out too, so the lock is on a byte that they do not read
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8)  # seconds
_FRESH_SECONDS = 60

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl


def replace_file(path: Path, data: bytes | Path, mode: int = 0o666) -> None:
    """Give a file these bytes, or those of another file, all at once. It keeps its permissions."""
    _sweep_once(path.parent)
    draft = path.with_name(f".{path.name[:50]}.{os.urandom(4).hex()}{_DRAFT}")
    try:
        nameless = _nameless(path.parent, mode)
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
        with open(nameless or os.open(draft, flags, mode), "wb") as file:
            lock(file)
            if isinstance(data, Path):
                with open_patiently(data, "rb") as source:
                    shutil.copyfileobj(source, file)
            else:
                file.write(data)
            file.flush()
            os.fsync(file.fileno())
            if nameless:  # Python follows the link only if it is given a descriptor, which this path then ignores
                os.link(f"/proc/self/fd/{nameless}", draft, src_dir_fd=nameless)
            if sys.platform != "win32":  # whose only mode is read-only, and such a draft could not be deleted
                if path.is_file():
                    draft.chmod(stat.S_IMODE(path.stat().st_mode) & (mode | 0o111))
                draft.replace(path)  # under the lock, so that no sweep takes it
        if sys.platform == "win32":  # which cannot rename an open file
            patiently(draft.replace, path)
    finally:
        patiently(draft.unlink, missing_ok=True)


def patiently(act: Callable[P, T], *args: P.args, **options: P.kwargs) -> T:
    """Open, rename or delete a file. Windows refuses while another program has it, as a virus scanner does briefly."""
    for pause in _PAUSES if sys.platform == "win32" else ():
        with suppress(PermissionError):
            return act(*args, **options)
        time.sleep(pause)
    return act(*args, **options)


def open_patiently(path: Path, mode: Literal["rb", "ab", "a+b", "r+b"], buffering: int = -1) -> BinaryIO:
    if sys.platform == "win32" and path.is_dir():  # Windows would only say that access is denied
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(path))
    return patiently(lambda: path.open(mode, buffering))


def cut_links(path: Path) -> None:
    """Make a file's contents its own before it is changed in place. Its hard links may be anywhere."""
    if path.stat().st_nlink > 1:
        replace_file(path, path)


def _nameless(folder: Path, mode: int) -> int | None:
    """On Linux, a draft that has no name until it is whole, so that a kill leaves nothing behind."""
    if sys.platform == "linux" and os.path.isdir("/proc/self/fd"):
        with suppress(OSError):  # not every kind of disk has them
            return os.open(folder, os.O_TMPFILE | os.O_WRONLY, mode)
    return None


def sweep(folder: Path) -> None:
    """Delete the drafts that killed runs left in a folder. One that is being written is locked, or on Windows new."""
    for draft in folder.glob(f".*{_DRAFT}"):
        with suppress(OSError):
            if sys.platform != "win32":
                with open(os.open(draft, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            elif time.time() - draft.stat().st_mtime < _FRESH_SECONDS:  # it may be closed, and waiting for its rename
                continue
            draft.unlink()


_sweep_once = lru_cache(1024)(sweep)


def lock(file: BinaryIO) -> None:
    """Keep other runs from changing an open file, until it is closed. Some network disks have no locks."""
    with suppress(OSError):
        if sys.platform == "win32":
            file.seek(_FAR)
            while True:
                try:
                    msvcrt.locking(file.fileno(), msvcrt.LK_LOCK, 1)
                    break
                except OSError as error:
                    if error.errno != errno.EDEADLK:  # which only says that it has waited for ten seconds
                        raise
        else:
            fcntl.flock(file, fcntl.LOCK_EX)
    file.seek(0)
