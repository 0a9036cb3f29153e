"""Records what each file was before a run changed it, and what the run left there, for `undo`."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ss.host import atomic
from ss.lang import limits
from ss.lang.diagnostics import Diagnostic
from ss.runtime.journal import copies, database
from ss.runtime.journal.journal import JournalReader
from ss.stdlib.files.versions import ABSENT, Versions, digest, extended, hash_of, hashed, stamp


class Change(NamedTuple):
    """One row of a journal's `changes` table. A digest is the SHA-256 of a file's bytes."""

    path: bytes  # a name need not be valid text
    kind: Literal["folder", "made", "appended", "replaced"]  # only what was replaced needs a copy
    size: int = 0  # these three are as it was
    mode: int = 0
    modified: int = 0
    original: str = ABSENT
    previous: str = ABSENT  # before the last change, which a kill may have prevented
    latest: str = ABSENT
    mixed: bool = False  # someone else changed it between two of the run's changes

    @property
    def was_moved(self) -> bool:
        return self.kind == "replaced" and self.latest == ABSENT

    @property
    def file(self) -> Path:
        return Path(os.fsdecode(self.path))


def is_special(file: Path) -> bool:
    """A pipe or a device holds nothing to put back."""
    return not os.path.isfile(file) and os.path.exists(file)


class JournalKeeper:
    """The Keeper of a journaled run. A file is read through once, and again only if someone else touches it."""

    def __init__(self, journal: JournalReader, warn: Callable[[Diagnostic], None]) -> None:
        assert journal.run
        self._journal, self._run, self._warn = journal, journal.run, warn
        self._shared: set[Path] = set()  # to follow one that others add to would mean reading it all for every line
        self._left: dict[Path, tuple[object, Change, Any]] = {}  # each file as this process left it

    @cached_property
    def _room(self) -> copies.Room:
        return copies.Room(self._run)

    def keep_versions(self, versions: Versions) -> None:
        """Journal what each file held when it was read, and give a resumed run what it knew of that."""
        stored = self._journal.rows("SELECT * FROM versions")
        for file, digests in versions.known.items():
            self._save_version(file, *digests)
        versions.known |= {Path(os.fsdecode(path)): (before, after) for path, before, after in stored}
        versions.save = self._save_version

    def _save_version(self, file: Path, before: str, after: str) -> None:
        self._journal.execute("INSERT OR REPLACE INTO versions VALUES (?, ?, ?)", os.fsencode(file), before, after)

    def making_folder(self, folder: Path) -> None:
        self._save(Change(os.fsencode(folder), "folder"))

    @contextmanager
    def replacing(self, file: Path, data: bytes | Path | None) -> Iterator[None]:
        if is_special(file):
            yield
            return
        change, now = self._state(file)
        if change.mixed:  # what that other writer left is what would now be lost
            copy = copies.copy_path(self._run, file)
            if copy.exists() and not copies.first_copy(copy).exists():
                atomic.patiently(copy.rename, copies.first_copy(copy))
            change = _as_found(file, now)
            self._shared.discard(file)
        if change.kind == "appended":
            self._copy(change)
            change = change._replace(kind="replaced")
        with self._changing(file, change, now, hash_of(data)):
            yield

    @contextmanager
    def appending(self, file: Path, data: bytes) -> Iterator[None]:
        if file in self._shared or is_special(file):
            yield
            return
        change, now = self._state(file)
        if change.mixed:
            self._save(change)
            self._shared.add(file)
            yield
            return
        with self._changing(file, change, now, extended(now, data)):
            yield

    def _state(self, file: Path) -> tuple[Change, Any]:
        """The file's row, and the running hash of what it holds now."""
        if (left := self._left.get(file)) and left[0] == stamp(file):
            return left[1:]
        now = hashed(file)
        if not (row := self._journal.execute("SELECT * FROM changes WHERE path = ?", os.fsencode(file))):
            return _as_found(file, now), now
        change = Change(*row)
        return change if digest(now) in (change.previous, change.latest) else change._replace(mixed=True), now

    @contextmanager
    def _changing(self, file: Path, change: Change, now: Any, after: Any) -> Iterator[None]:
        self._save(change := change._replace(previous=digest(now), latest=digest(after)))
        try:
            yield
        except OSError:  # it was not made
            self._save(change._replace(latest=change.previous))
            raise
        self._left[file] = stamp(file), change, after

    def _save(self, change: Change) -> None:
        self._journal.execute("INSERT OR REPLACE INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", *change)

    def _copy(self, change: Change) -> None:
        copy = copies.copy_path(self._run, change.file)
        with database.reporting(database.journal_path(self._run)):
            if self._room.take(change.size):
                copy.parent.mkdir(mode=0o700, exist_ok=True)
                atomic.replace_file(copy, change.file, 0o600)
                atomic.patiently(os.truncate, copy, change.size)  # the run may have added to it first
                return
            atomic.patiently(copy.unlink, missing_ok=True)
        title = (
            f"The change to {change.file} cannot be undone: this run's copies would pass {limits.UNDO_BYTES:,} bytes."
        )
        self._warn(Diagnostic(title, "Keep your own copy of large files.", severity="warning"))


def _as_found(file: Path, now: Any) -> Change:
    if now is None:
        return Change(os.fsencode(file), "made")
    found = file.stat()
    return Change(
        os.fsencode(file), "appended", found.st_size, stat.S_IMODE(found.st_mode), found.st_mtime_ns, digest(now)
    )
