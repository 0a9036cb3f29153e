"""Copies of the files that runs replaced, kept within a size and an age. The oldest runs' go first."""

import hashlib
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from ss.lang import limits
from ss.runtime.journal import database

_DAY = 86_400


def copy_path(run: str, file: Path) -> Path:
    return database.copies_folder(run) / hashlib.sha256(os.fsencode(file)).hexdigest()[:32]


def first_copy(copy: Path) -> Path:
    """Where a file's first copy goes if the run then replaces someone else's edit of it too."""
    return copy.with_suffix(".first")


def expire() -> None:
    """Delete the copies that are too old."""
    for folder in _folders():
        with suppress(OSError):  # another run may be deleting them too
            if folder.stat().st_mtime < time.time() - limits.UNDO_DAYS * _DAY:
                shutil.rmtree(folder)


def _folders() -> list[Path]:
    return sorted(database.runs_folder().glob("*.copies"))


def _size(folder: Path) -> int:
    with suppress(OSError):
        return sum(each.stat().st_size for each in folder.iterdir())
    return 0


class Room:
    """What one run may still keep. The folders are measured once, so each further copy costs the same."""

    def __init__(self, run: str) -> None:
        own = database.copies_folder(run)
        own.mkdir(mode=0o700, exist_ok=True)
        self._own = _size(own)
        self._others = {folder: _size(folder) for folder in sorted(_folders(), key=_age) if folder != own}
        self._theirs = sum(self._others.values())

    def take(self, size: int) -> bool:
        """Make room for a copy of this size. False if this run alone would pass the limit."""
        if self._own + size > limits.UNDO_BYTES:
            return False
        self._own += size
        while self._own + self._theirs > limits.UNDO_BYTES:
            folder, freed = self._others.popitem()
            shutil.rmtree(folder, ignore_errors=True)
            self._theirs -= freed
        return True


def _age(folder: Path) -> float:
    with suppress(OSError):
        return -folder.stat().st_mtime
    return 0
