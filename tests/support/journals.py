"""Puts a stored journal among the past runs."""

import sqlite3
from contextlib import closing

from ss.runtime.journal import database
from support.paths import ROOT


def restore(fixture, folder, name="20260101-000000-abcdef"):
    database.runs_folder().mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(database.journal_path(name))) as connection:
        connection.execute("PRAGMA synchronous = OFF")
        connection.executescript((ROOT / "tests/fixtures" / fixture).read_text().replace("{FOLDER}", str(folder)))
    return name
