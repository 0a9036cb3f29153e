"""Turns files into events. It goes by what the folders hold, so a lost notification loses no file.

An echo is a file that changed while a run's command was at work, so that the program may have made it itself.
"""

import os
import stat
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ss.apps.watch import readiness
from ss.apps.watch.patterns import Pattern
from ss.apps.watch.store import Event, Store
from ss.apps.watch.writes import OwnWrites
from ss.host import disk
from ss.host.config import data_home
from ss.host.console import Console
from ss.lang import opcodes as op
from ss.lang.diagnostics import harmless
from ss.stdlib.files.versions import ABSENT, digest, hashed

_REMEMBERED = 90 * 86_400  # a file that is gone may only be on a drive that is not connected
_OWED = "owed"  # in place of a digest: the file changed before its run began, so it is taken whoever changed it
MOST_ECHOES = 3  # runs in a row, each for a file that came while a command of the run before was at work
_HELD, _HELD_FOR_GOOD = MOST_ECHOES + 1, MOST_ECHOES + 2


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
        self._own, self._lock = OwnWrites(program, store), threading.Lock()
        self._since: dict[tuple[bytes, str], float] = {}  # when each file that is not taken yet came to look as it does
        self._held_back: dict[tuple[bytes, str], str] = {}  # files that are still but not ready, and what was said
        self._commands = 0  # that are running now
        self._digests: dict[tuple[bytes, str], str] = {}  # kept, since a file may wait for a long run to end

    @property
    def is_waiting(self) -> bool:
        """Whether a file has been seen that may still be growing."""
        return bool(self._since.keys() - self._held_back.keys())

    def learn_from(self, run: str) -> None:
        with self._lock:
            self._own.learn_from(run)

    def is_stale(self, event: Event) -> bool:
        """Whether its file has changed while it waited. It is then dropped, and the file is taken when it is ready."""
        if event.run or not event.digest or not (file := event.file):
            return False
        with self._lock:
            try:
                if digest(hashed(file)) in (event.digest, ABSENT):
                    return False
            except OSError:  # its run says why
                return False
            with self._store.together():
                self._store.finish(event)
                if not self._store.execute("SELECT 1 FROM events WHERE kind = 'file' AND value = ?", event.value):
                    real = os.fsencode(os.path.realpath(file))
                    self._store.execute("INSERT OR REPLACE INTO files VALUES (?, '', ?, NULL)", real, _OWED)
        return True

    def before_command(self, triggers: Sequence[op.Trigger]) -> dict[bytes, Found]:
        """The files as they are before a call whose changes no journal will tell."""
        with self._lock:
            self._commands += 1
            return self._scan(triggers)

    def after_command(
        self, triggers: Sequence[op.Trigger], before: dict[bytes, Found], event: Event, named: Callable[[Path], bool]
    ) -> bool:
        """Sort the files that changed during that call. `named` says whether the call was given a file's path.

        Such a file is the call's own. Any other may as well be a person's, so it is taken, but as an echo of this run.
        Gives whether there was an echo.
        """
        its_file, echoed = event.file and os.fsencode(os.path.realpath(event.file)), False
        with self._lock, self._store.together():
            self._commands -= 1
            for real, file in self._scan(triggers).items():
                if real in before and before[real].stamp == file.stamp:
                    continue
                if real != its_file and named(file.path) and (held := _digest_if_readable(file.path)):
                    self._store.execute("INSERT OR IGNORE INTO writes VALUES (?, ?)", real, held)
                    said = "changed while a command or tool that names it ran, so it starts no run."
                    self._console.note(harmless(f"{file.path.as_posix()} {said}"))
                    continue
                echo, echoed = event.echo + 1, True
                if real == its_file:  # a command that changes its own file gets one more run, and not several
                    echo = MOST_ECHOES if event.echo < MOST_ECHOES else _HELD_FOR_GOOD
                self._store.execute("INSERT OR REPLACE INTO echoes VALUES (?, ?, ?)", real, file.stamp, echo)
        return echoed

    def release_echoes(self) -> None:
        """Have the files that were held as echoes taken after all. A run has shown that its commands need make none."""
        with self._lock, self._store.together():
            held = "SELECT path FROM echoes WHERE echo = ?"
            self._store.execute(f"UPDATE files SET stamp = '' WHERE path IN ({held})", _HELD)
            self._store.execute("UPDATE echoes SET echo = ? WHERE echo = ?", MOST_ECHOES, _HELD)

    def look(self, triggers: Sequence[op.Trigger], now: float) -> None:
        """Store an event for each new file that has been still for long enough. `now` is a steady clock's."""
        with self._lock:
            found = self._scan(triggers)
            known = dict(self._store.execute("SELECT path, stamp FROM files WHERE gone IS NULL"))
            self._mark_gone(known.keys() - found.keys())
            new = [(real, file.stamp) for real, file in found.items() if known.get(real) != file.stamp]
            self._since = {each: self._since.get(each, now) for each in new}
            self._held_back = {each: said for each, said in self._held_back.items() if each in self._since}
            still = [real for (real, _), since in self._since.items() if now - since >= self._settle]
            if self._commands:  # whose files they are is known only when it ends
                return
            writing = readiness.open_for_writing() if still else set()
            still.sort(key=lambda real: found[real][:2])
            digests = {real: self._digest_if_ready(real, found[real], real in writing) for real in still}
            self._digests = {(real, found[real].stamp): held for real, held in digests.items()}
            # A change is journaled before it is made, so journals that are read after the files explain them.
            busy = self._own.catch_up() if any(digests.values()) else set()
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
                    self._store.execute("DELETE FROM echoes WHERE path = ?", path)
                self._store.execute("DELETE FROM files WHERE gone < ?", time.time() - _REMEMBERED)

    def _digest_if_ready(self, real: bytes, file: Found, is_open: bool) -> str:
        """Empty for a file that is not ready. The log says why, once."""
        try:
            if is_open:
                why = "is open in another program. It is taken once that has closed it."
            elif known := self._digests.get((real, file.stamp)):
                return known
            elif not (why := readiness.why_unfinished(file.path)):
                return digest(hashed(file.path))
            said = f"{file.path.as_posix()} {why}"
        except OSError as error:  # on Windows, also while it is being copied
            said = f"{disk.file_problem('read', file.path, error).diagnostic.title} It is taken once it can be read."
        if self._held_back.get((real, file.stamp)) != said:
            self._held_back[real, file.stamp] = said
            self._console.note(harmless(said))
        return ""

    def _take(self, real: bytes, file: Found, held: str) -> None:
        store = self._store
        with store.together():
            [[echo]] = store.execute("SELECT echo FROM echoes WHERE path = ? AND stamp = ?", real, file.stamp) or [[0]]
            if self._is_new(real, file.stamp, held):
                store.add_once(file.trigger, file.path.as_posix(), f"file: {file.path.as_posix()}", held, echo)
            kept = "" if echo > MOST_ECHOES else held  # it gets no run now, so the same contents may come again
            store.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, NULL)", real, file.stamp, kept)
            store.execute("DELETE FROM writes WHERE path = ? AND digest = ?", real, held)
            if echo != _HELD:
                store.execute("DELETE FROM echoes WHERE path = ?", real)
        del self._since[real, file.stamp]

    def _is_new(self, real: bytes, stamp: str, held: str) -> bool:
        [known] = self._store.execute("SELECT stamp, digest FROM files WHERE path = ?", real) or [(None, None)]
        if known[1] == _OWED:
            return True
        if known[0] == stamp or known[1] == held or self._own.holds(real, held):
            return False
        # A file keeps its name and all its times only when it is a folder above it that is renamed.
        elsewhere = self._store.execute("SELECT path FROM files WHERE stamp = ? AND gone IS NOT NULL", stamp)
        return not any(os.path.basename(path) == os.path.basename(real) for [path] in elsewhere)


def _digest_if_readable(path: Path) -> str:
    with suppress(OSError):
        return digest(hashed(path))
    return ""


def _stamp(path: Path) -> tuple[int, str]:
    """A file's time, and a text that changes whenever it does. That is empty for what cannot be taken."""
    try:
        about = path.stat()
    except (OSError, ValueError):
        return 0, ""
    if not stat.S_ISREG(about.st_mode):
        return 0, ""
    return about.st_mtime_ns, f"{about.st_size} {about.st_mtime_ns} {about.st_ctime_ns}"
