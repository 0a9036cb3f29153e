"""Puts a stored journal among the past runs."""

import re
import sqlite3
from contextlib import closing

from ss.runtime.journal import database
from support.paths import ROOT


def placed(sql, folder):
    """A stored database with `folder` for {FOLDER}. Paths are spelt as this system does, but with / inside JSON."""
    sql = re.sub(r"'\{FOLDER\}/?([^']*)'", lambda found: f"'{folder / found[1]}'", sql)
    return sql.replace("{FOLDER}", folder.as_posix())


def restore(fixture, folder, name="20260101-000000-abcdef"):
    database.runs_folder().mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(database.journal_path(name))) as connection:
        connection.execute("PRAGMA synchronous = OFF")
        connection.executescript(placed((ROOT / "tests/fixtures" / fixture).read_text(), folder))
    return name
