"""Remembers what each file held when the run read it, so that a write cannot destroy a later edit."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ss.host import atomic
from ss.lang.diagnostics import Fatal

ABSENT = ""  # in place of a digest


def hashed(file: Path) -> Any:
    """A running SHA-256 of the file, or None if there is none."""
    try:
        with atomic.patiently(lambda: file.open("rb")) as opened:
            return hashlib.file_digest(opened, "sha256")
    except (FileNotFoundError, NotADirectoryError):
        return None


def hash_of(data: bytes | Path | None) -> Any:
    """A running SHA-256 of what a file is about to hold: these bytes, another file's, or nothing as it is gone."""
    return None if data is None else hashed(data) if isinstance(data, Path) else hashlib.sha256(data)


def extended(running: Any, data: bytes) -> Any:
    (after := running.copy() if running else hashlib.sha256()).update(data)
    return after


def digest(running: Any) -> str:
    return running.hexdigest() if running else ABSENT


def stamp(file: Path) -> tuple[int, ...] | None:
    """The file's inode, size and times, which change whenever it does."""
    try:
        found = file.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


class Versions:
    """The files that one run has read. Each is hashed once, and again only if someone else touches it."""

    def __init__(self) -> None:
        # What a file may hold. There are two digests around the run's own change, which a kill may have prevented.
        self.known: dict[Path, tuple[str, str]] = {}
        self.save: Callable[[Path, str, str], None] = lambda file, before, after: None
        self._hashes: dict[Path, tuple[object, Any]] = {}

    def read(self, file: Path) -> None:
        with suppress(OSError):  # the read itself reports it
            if os.path.isfile(file):
                self._expect(file, now := digest(self._hash(file)), now)

    def refuse_if_edited(self, file: Path, shown: str) -> None:
        if file in self.known and os.path.isfile(file) and digest(self._hash(file)) not in self.known[file]:
            title = f"{shown} has been changed since this run read it, and that change would be lost here."
            hint = (
                "The file is as you left it. To work from it, run the program anew with --reuse.\n"
                "To go on with what was read before, give the changed file another name, then resume the run."
            )
            raise Fatal(title, hint)

    @contextmanager
    def changing(self, file: Path, after: Callable[[Any], Any]) -> Iterator[None]:
        """Track the run's own change, unless the file was edited. `after` gives the new running hash from the old."""
        if file not in self.known or digest(now := self._hash(file)) not in (*self.known[file], ABSENT):
            yield
            return
        self._expect(file, digest(now), digest(new := after(now)))
        yield
        self._hashes[file] = stamp(file), new
        self._expect(file, digest(new), digest(new))

    def _expect(self, file: Path, before: str, after: str) -> None:
        if self.known.get(file) != (before, after):
            self.known[file] = before, after
            self.save(file, before, after)

    def _hash(self, file: Path) -> Any:
        now = stamp(file)
        if file not in self._hashes or self._hashes[file][0] != now:
            self._hashes[file] = now, hashed(file) if os.path.isfile(file) else None
        return self._hashes[file][1]
