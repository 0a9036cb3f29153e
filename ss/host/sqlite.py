"""The one way to open a versioned SQLite file.

A file's version is how many of its migrations it has had, so a format changes only by adding one at the end.
"""

import os
import sqlite3
from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import Any, Literal
from urllib.parse import quote

from ss.host.config import data_home

Migrations = Mapping[str, str]  # in order: each one's name, and its SQL


class NewerFile(sqlite3.DatabaseError):
    """The file has had migrations that this Strusky does not know."""


def make_folder_for(path: Path) -> None:
    """Make the data folder and the file's folder in it, for their owner alone."""
    for folder in (data_home(), path.parent):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def uri(path: PurePath, mode: Literal["ro", "rw"]) -> str:
    """An absolute path as SQLite's URI. SQLite takes no host there, so a network share's server goes in the path."""
    name = path.as_posix()
    return f"file://{quote(os.fsencode(name if name.startswith('/') else '/' + name), safe='/:')}?mode={mode}"


def connect(
    path: Path,
    migrations: Migrations,
    pragmas: str,
    mode: Literal["create", "migrate", "inspect"],
    **options: Any,
) -> sqlite3.Connection:
    """Open a file, with `options` for `sqlite3.connect`. Raises NewerFile, or any sqlite3.Error or OSError.

    create   makes a missing file, for its owner alone, and brings any file up to date
    migrate  brings a file up to date, but leaves one that was never set up at version 0
    inspect  changes nothing, and runs no pragmas
    """
    if mode == "create" and not path.exists():
        make_folder_for(path)
        path.touch(0o600)
    existing = uri(path.absolute(), "rw")  # if it has just been moved, no empty one is left in its place
    database: sqlite3.Connection = sqlite3.connect(existing, uri=True, **{"timeout": 10, **options})
    try:
        if (version := version_of(database)) > len(migrations):
            raise NewerFile("it is from a newer Strusky")
        if mode != "inspect":
            database.executescript(pragmas)
            if version < len(migrations) and (version or mode == "create"):
                migrate(database, migrations, version)
                database.commit()
    except BaseException:
        database.close()
        raise
    return database


def version_of(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def migrate(database: sqlite3.Connection, migrations: Migrations, version: int) -> None:
    """Apply the migrations that follow `version`, in a transaction that the caller commits."""
    steps = "".join(list(migrations.values())[version:])
    database.executescript(f"BEGIN IMMEDIATE; {steps} PRAGMA user_version = {len(migrations)};")
