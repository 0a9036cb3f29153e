"""What this user has seen and agreed to on this computer. If the file is lost, that only means asking again."""

import json
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from hashlib import sha256
from pathlib import Path

from ss.host import sqlite
from ss.host.config import data_home
from ss.host.console import Console
from ss.lang.diagnostics import Diagnostic

MIGRATIONS = {"answers": "CREATE TABLE IF NOT EXISTS answers (subject TEXT PRIMARY KEY, agreed INTEGER) WITHOUT ROWID;"}


def subject(*parts: str) -> str:
    """The name under which an answer is kept. It gives nothing of its parts away."""
    return sha256(json.dumps(parts).encode()).hexdigest()[:32]


def _path() -> Path:
    return data_home() / "agreements.sqlite"


def _connect() -> sqlite3.Connection:
    return sqlite.connect(_path(), MIGRATIONS, "PRAGMA synchronous = OFF", "create")


def answers(subjects: Iterable[str]) -> dict[str, bool]:
    """The answers that have been given on these subjects. `remember` reports a file that cannot be used."""
    if not (wanted := [*subjects]):
        return {}
    query = "SELECT subject, agreed FROM answers WHERE subject IN (SELECT value FROM json_each(?))"
    try:
        if not _path().is_file():
            return {}
        with closing(_connect()) as database:
            return {name: bool(agreed) for name, agreed in database.execute(query, [json.dumps(wanted)])}
    except (sqlite3.Error, OSError):
        return {}


def remember(subjects: Iterable[str], agreed: bool, console: Console) -> None:
    if not (rows := [(each, agreed) for each in subjects]):
        return
    try:
        with closing(_connect()) as database, database:
            database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", rows)
    except (sqlite3.Error, OSError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        title = f"Cannot remember this in {_path()}: {reason}. It will come up again."
        hint = "Delete that file, or set STRUSKY_HOME to a folder that you can write in."
        console.warn(Diagnostic(title, hint, severity="warning"))
