"""Turns files into events. It goes by what the folders hold, so a notice that is lost loses no file."""

import os
import stat
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ss import disk
from ss import opcodes as op
from ss.config import data_home
from ss.console import Console
from ss.diagnostics import harmless
from ss.journal.keeping import digest, hashed
from ss.watching.patterns import Pattern
from ss.watching.store import Store
from ss.watching.writes import OwnWrites

_REMEMBERED = 90 * 86_400  # a file that is gone may only be on a drive that is not connected


class Found(NamedTuple):
    modified: int
    path: Path
    stamp: str
    trigger: op.Trigger


class Inbox:
    """The files that one program watches. Its methods wait for the disk, so they are called in threads."""

    def __init__(self, program: Path, store: Store, settle: float, console: Console) -> None:
        self._store, self._settle, self._console = store, settle, console
        self._program = os.fsencode(os.path.realpath(program))
        self._own, self._turn = OwnWrites(program, store), threading.Lock()
        self._since: dict[tuple[bytes, str], float] = {}  # when each file that is not taken yet came to look as it does
        self._unreadable: set[tuple[bytes, str]] = set()
        self._digests: dict[tuple[bytes, str], str] = {}  # kept, since a file may wait for a long run to end

    @property
    def is_waiting(self) -> bool:
        """Whether a file has been seen that may still be growing."""
        return bool(self._since.keys() - self._unreadable)

    def learn_from(self, run: str) -> None:
        with self._turn:
            self._own.learn_from(run)

    def look(self, triggers: Sequence[op.Trigger], now: float) -> None:
        """Store an event for each new file that has been still for long enough. `now` is a steady clock's."""
        with self._turn:
            found = self._scan(triggers)
            known = dict(self._store.execute("SELECT path, stamp FROM files WHERE gone IS NULL"))
            self._mark_gone(known.keys() - found.keys())
            new = [(real, file.stamp) for real, file in found.items() if known.get(real) != file.stamp]
            self._since = {each: self._since.get(each, now) for each in new}
            self._unreadable &= self._since.keys()
            still = [real for (real, _), since in self._since.items() if now - since >= self._settle]
            digests = {real: self._digest(real, found[real]) for real in sorted(still, key=lambda r: found[r][:2])}
            self._digests = {(real, found[real].stamp): held for real, held in digests.items()}
            # A change is journaled before it is made, so journals that are read after the files explain them.
            busy = self._own.catch_up() if digests else set()
            for real, held in digests.items():
                if held and real not in busy and _stamp(found[real].path)[1] == found[real].stamp:
                    self._take(real, found[real], held)

    def _scan(self, triggers: Sequence[op.Trigger]) -> dict[bytes, Found]:
        found, home = dict[bytes, Found](), os.fsencode(os.path.join(os.path.realpath(data_home()), ""))
        for trigger in (each for each in triggers if each.on == "file"):
            for path in Pattern(trigger.what).matches():
                modified, stamp = _stamp(path)
                real = os.fsencode(os.path.realpath(path))
                if stamp and real != self._program and not real.startswith(home):
                    found.setdefault(real, Found(modified, path, stamp, trigger))
        return found

    def _mark_gone(self, paths: set[bytes]) -> None:
        if paths:
            with self._store.together():
                for path in paths:
                    self._store.execute("UPDATE files SET gone = ?, digest = '' WHERE path = ?", time.time(), path)
                    self._store.execute("DELETE FROM writes WHERE path = ?", path)
                self._store.execute("DELETE FROM files WHERE gone < ?", time.time() - _REMEMBERED)

    def _digest(self, real: bytes, file: Found) -> str:
        try:
            return self._digests.get((real, file.stamp)) or digest(hashed(file.path))
        except OSError as error:  # on Windows, also while it is being copied
            if (real, file.stamp) not in self._unreadable:
                self._unreadable.add((real, file.stamp))
                title = disk.file_problem("read", file.path, error).diagnostic.title
                self._console.note(harmless(f"{title} It is taken once it can be read."))
            return ""

    def _take(self, real: bytes, file: Found, held: str) -> None:
        with self._store.together():
            same = self._store.execute(
                "SELECT 1 FROM files WHERE path = ? AND (stamp = ? OR digest = ?)", real, file.stamp, held
            )
            if not same and not self._own.holds(real, held):
                self._store.add_once(file.trigger, file.path.as_posix(), f"file: {file.path.as_posix()}")
            self._store.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, NULL)", real, file.stamp, held)
            self._store.execute("DELETE FROM writes WHERE path = ? AND digest = ?", real, held)
        del self._since[real, file.stamp]


def _stamp(path: Path) -> tuple[int, str]:
    """A file's time, and a text that changes whenever it does. That is empty for what cannot be taken."""
    try:
        about = path.stat()
    except (OSError, ValueError):
        return 0, ""
    # Firefox keeps an empty file under the final name while it downloads.
    if not stat.S_ISREG(about.st_mode) or (not about.st_size and os.path.exists(f"{path}.part")):
        return 0, ""
    return about.st_mtime_ns, f"{about.st_size} {about.st_mtime_ns} {about.st_ctime_ns}"
