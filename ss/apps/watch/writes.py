"""Learns from a program's journals which files it wrote itself, whether a watcher or a person started the run."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ss.apps.watch.store import Store
from ss.lang.diagnostics import Problem
from ss.runtime.journal import database, reservations
from ss.runtime.journal.runs import Run, run_named
from ss.runtime.journal.undo import changes_of
from ss.runtime.journal.undo_log import Change
from ss.stdlib.files.versions import ABSENT

_OVER = ("done", "undone")


class OwnWrites:
    def __init__(self, program: Path, store: Store) -> None:
        self._program, self._store = os.path.realpath(program), store
        self._over = {run for [run] in store.execute("SELECT run FROM read_runs")}  # these need never be read again
        self._former = {os.fsdecode(path): until for path, until in store.execute("SELECT * FROM former_paths")}
        self._paused: dict[str, object] = {}  # runs that someone could resume, as they were when last read

    def holds(self, path: bytes, digest: str) -> bool:
        return bool(self._store.execute("SELECT 1 FROM writes WHERE path = ? AND digest = ?", path, digest))

    def catch_up(self) -> set[bytes]:
        """Read each journal that may have news. Gives the files that a run has changed and may change again."""
        folder, busy = database.runs_folder(), set[bytes]()
        listed = os.listdir(folder) if folder.is_dir() else []
        names = {name.removesuffix(".sqlite") for name in listed if name.endswith(".sqlite")}
        current = (event := self._store.oldest()) and event.run
        for name in names - self._over:
            stamp = _stamp(name)
            if (name == current or self._paused.get(name) != stamp) and (run := run_named(name)):
                changed = self._read(run)
                if run.status == "running" or name == current:
                    busy |= changed
                else:
                    self._paused[name] = stamp
        if current and (left := reservations.left_by(current)):
            self._learn(left)
        if pruned := self._over - names:
            with self._store.together():
                for name in pruned:
                    self._store.execute("DELETE FROM read_runs WHERE run = ?", name)
            self._over -= pruned
        return busy

    def learn_from(self, name: str) -> None:
        """Read a run that has just ended, before its journal can be pruned."""
        if run := run_named(name):
            self._read(run)
        if left := reservations.left_by(name):
            self._learn(left)

    def _read(self, run: Run) -> set[bytes]:
        if run.path != self._program and run.started >= self._former.get(run.path, 0):
            if run.status != "unreadable":
                self._over.add(run.id)
            return set()
        try:
            changes = changes_of(run)
        except Problem:  # it has just been pruned, or is damaged, which `strusky runs` says
            return set()
        self._learn(changes)
        if run.status in _OVER:
            self._store.execute("INSERT OR IGNORE INTO read_runs VALUES (?)", run.id)
            self._over.add(run.id)
        return {change.path for change in changes}

    def _learn(self, changes: Iterable[Change]) -> None:
        with self._store.together():
            for change in changes:
                # A kill may have come before the last change. Until the first, the file was someone else's.
                for digest in {change.latest, change.previous} - {change.original, ABSENT}:
                    self._store.execute("INSERT OR IGNORE INTO writes VALUES (?, ?)", change.path, digest)
                if change.was_moved:  # so the same again is a new file, even if nobody saw the gap
                    self._store.execute(
                        "UPDATE files SET digest = '' WHERE path = ? AND digest = ?", change.path, change.original
                    )


def _stamp(run: str) -> object:
    found = []
    for suffix in (".sqlite", ".sqlite-wal"):
        with suppress(OSError):
            about = database.journal_path(run).with_suffix(suffix).stat()
            found.append((about.st_size, about.st_mtime_ns))
    return found
