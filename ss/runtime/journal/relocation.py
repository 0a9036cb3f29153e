"""Points a run's journal at its folder's new place, so that it can be resumed and undone there."""

import json
import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from ss.runtime.journal import copies, database


def relocate(run: str, folder: Path) -> None:
    """Rewrite a journal's paths. One that is in use is left as it is until it is next read."""
    path = database.journal_path(run)
    if (lock := database.claim(path)) is not None:
        with closing(lock):
            if connection := database.connect(path):
                with closing(connection):
                    _rewrite(connection, run, folder)


def moved(name: str, old: str, new: Path) -> str:
    """Where a path is now that the folder `old` has become `new`."""
    return str(new / Path(name).relative_to(old)) if Path(name).is_relative_to(old) else name


def _rewrite(connection: sqlite3.Connection, run: str, new: Path) -> None:
    """The copies are renamed before the commit, so a rewrite that is killed can be done again."""
    connection.execute("BEGIN IMMEDIATE")
    [(file, path, old, settings)] = connection.execute("SELECT file, path, folder, settings FROM run")
    for [stored] in connection.execute("SELECT path FROM changes").fetchall():
        before = os.fsdecode(stored)
        after = moved(before, old, new)
        was, now = (copies.copy_path(run, Path(each)) for each in (before, after))
        for source, target in ((was, now), (copies.first_copy(was), copies.first_copy(now))):
            with suppress(FileNotFoundError):
                source.replace(target)
        connection.execute("UPDATE OR IGNORE changes SET path = ? WHERE path = ?", (os.fsencode(after), stored))
    for [stored] in connection.execute("SELECT path FROM versions").fetchall():
        now_at = os.fsencode(moved(os.fsdecode(stored), old, new))
        connection.execute("UPDATE OR IGNORE versions SET path = ? WHERE path = ?", (now_at, stored))
    kept = json.loads(settings)
    kept.setdefault("began_in", old)
    kept["config"] = kept.get("config") and moved(kept["config"], old, new)
    for name in ("allow_read", "allow_write"):
        kept[name] = [moved(each, old, new) for each in kept.get(name, [])]
    kept["files"] = {moved(name, old, new): digest for name, digest in kept.get("files", {}).items()}
    row = moved(file, old, new), moved(path, old, new), str(new), json.dumps(kept)
    connection.execute("UPDATE run SET file = ?, path = ?, folder = ?, settings = ?", row)
    connection.commit()
