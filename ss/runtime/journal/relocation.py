"""Points a run's journal at its folder's new place, so that it can be resumed and undone there."""

import json
import os
import sqlite3
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from ss.runtime.journal import copies, database
from ss.runtime.journal.journal import storable
from ss.runtime.journal.runs import Run


def follow(run: Run, folder: Path) -> Run:
    """The run in its new place. A journal that is in use is left as it is until it is next read."""
    if storable(folder) != str(folder):  # a journal cannot hold this name
        return replace(run, stranded=True)
    path = database.journal_path(run.id)
    if (lock := database.claim(path)) is not None:
        with closing(lock):
            if connection := database.connect(path):
                with closing(connection):
                    _rewrite(connection, run.id, folder)
    file, real = (_moved(name, run.folder, folder) for name in (run.file, run.path))
    return replace(run, file=file, path=real, folder=str(folder))


def _moved(name: str, old: str, new: Path) -> str:
    return str(new / Path(name).relative_to(old)) if Path(name).is_relative_to(old) else name


def _rewrite(connection: sqlite3.Connection, run: str, new: Path) -> None:
    """The copies are renamed before the commit, so a rewrite that is killed can be done again."""
    connection.execute("BEGIN IMMEDIATE")
    [(file, path, old, settings)] = connection.execute("SELECT file, path, folder, settings FROM run")
    for [stored] in connection.execute("SELECT path FROM changes").fetchall():
        before = os.fsdecode(stored)
        after = _moved(before, old, new)
        was, now = (copies.copy_path(run, Path(each)) for each in (before, after))
        for source, target in ((was, now), (copies.first_copy(was), copies.first_copy(now))):
            with suppress(FileNotFoundError):
                source.replace(target)
        connection.execute("UPDATE OR IGNORE changes SET path = ? WHERE path = ?", (os.fsencode(after), stored))
    for [stored] in connection.execute("SELECT path FROM versions").fetchall():
        moved = os.fsencode(_moved(os.fsdecode(stored), old, new))
        connection.execute("UPDATE OR IGNORE versions SET path = ? WHERE path = ?", (moved, stored))
    kept = json.loads(settings)
    kept.setdefault("began_in", old)
    kept["config"] = kept.get("config") and _moved(kept["config"], old, new)
    for name in ("allow_read", "allow_write"):
        kept[name] = [_moved(each, old, new) for each in kept.get(name, [])]
    kept["files"] = {_moved(name, old, new): digest for name, digest in kept.get("files", {}).items()}
    row = _moved(file, old, new), _moved(path, old, new), str(new), json.dumps(kept)
    connection.execute("UPDATE run SET file = ?, path = ?, folder = ?, settings = ?", row)
    connection.commit()
