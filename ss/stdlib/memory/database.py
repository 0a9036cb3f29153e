"""The SQLite file of a folder's memory: its path, schema, migrations and error messages."""

import hashlib
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from ss.host import sqlite
from ss.host.config import data_home
from ss.lang.diagnostics import Fatal, Problem

# A changed text gets a new id and no id is used twice, so a vector can never belong to another text.
MIGRATIONS = {
    "entries, words and vectors": """
        CREATE TABLE entries (id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT UNIQUE, text TEXT, tags TEXT);
        CREATE VIRTUAL TABLE words USING fts5(
            text, content=entries, content_rowid=id, tokenize='porter unicode61 remove_diacritics 2'
        );
        CREATE TABLE vectors (entry INTEGER PRIMARY KEY, pieces BLOB);
        CREATE TRIGGER added AFTER INSERT ON entries BEGIN
            INSERT INTO words (rowid, text) VALUES (new.id, new.text);
        END;
        CREATE TRIGGER removed AFTER DELETE ON entries BEGIN
            INSERT INTO words (words, rowid, text) VALUES ('delete', old.id, old.text);
            DELETE FROM vectors WHERE entry = old.id;
        END;
    """,
}
_PRAGMAS = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON"
_WAIT_SECONDS = 30


def memory_path(project: Path) -> Path:
    real = os.path.normcase(os.path.realpath(project))
    name = re.sub(r"[^A-Za-z0-9]+", "-", os.path.basename(real))[:40]
    return data_home().absolute() / "memory" / f"{name}-{hashlib.sha256(os.fsencode(real)).hexdigest()[:16]}.sqlite"


@contextmanager
def reporting(path: Path) -> Iterator[None]:
    """Turn SQLite, disk and encoding errors into messages that give a fix."""
    try:
        yield
    except UnicodeEncodeError:
        hint = "Look for half of a \\u pair in JSON, or a file name that is not UTF-8."
        raise Problem("Memory cannot take this text: it holds a broken character.", hint) from None
    except sqlite.NewerFile:
        raise Fatal(f"This folder's memory, {path}, is from a newer Strusky.", "Upgrade Strusky to use it.") from None
    except (sqlite3.Error, OSError) as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            hint = "Put back a copy of that file, or delete it to start with an empty memory."
            raise Fatal(f"This folder's memory, {path}, is damaged.", hint) from None
        if code == sqlite3.SQLITE_BUSY or isinstance(error, TimeoutError):
            raise Fatal(f"Another program has kept {path} locked.", "Close that program, and try again.") from None
        reason = error.strerror if isinstance(error, OSError) else error
        hint = "Free some disk space, or set STRUSKY_HOME to a folder that you can write in."
        raise Fatal(f"Cannot use this folder's memory, {path}: {reason}.", hint) from None


def connect(path: Path) -> sqlite3.Connection:
    """Open the file, creating or migrating it if need be."""
    sqlite.make_folder_for(path)
    # One run at a time sets the file up: SQLite does not wait its turn for a change of journal mode.
    with FileLock(path.with_suffix(".lock"), timeout=_WAIT_SECONDS, mode=0o600):
        return sqlite.connect(path, MIGRATIONS, _PRAGMAS, "create", isolation_level="IMMEDIATE", timeout=_WAIT_SECONDS)
