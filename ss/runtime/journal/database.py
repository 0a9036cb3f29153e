"""A run's SQLite file: its place, its versioned layout, and the lock that says who is running it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ss.host import sqlite
from ss.host.config import data_home
from ss.lang.diagnostics import Fatal

MIGRATIONS = {
    "runs and calls": """
        CREATE TABLE run (
            file TEXT, path TEXT, folder TEXT, started REAL, ended REAL, status TEXT, error TEXT,
            program TEXT, inputs TEXT, settings TEXT
        );
        CREATE TABLE calls (
            key TEXT PRIMARY KEY, file TEXT, line INTEGER, tool TEXT, request TEXT, state TEXT, result TEXT,
            model TEXT, tries INTEGER, tokens INTEGER, started REAL, seconds REAL
        );
    """,
    "changed files": """
        CREATE TABLE IF NOT EXISTS changes (
            path BLOB PRIMARY KEY, kind TEXT, size INTEGER, mode INTEGER, modified INTEGER,
            original TEXT, previous TEXT, latest TEXT, mixed INTEGER
        );
    """,
    # A long result is kept once. In `calls`, its digest stands in its place, after an @, which no JSON starts with.
    "long results": """
        CREATE TABLE IF NOT EXISTS results (digest TEXT PRIMARY KEY, json TEXT);
        CREATE VIEW IF NOT EXISTS whole_calls AS SELECT
            key, file, line, tool, request, state,
            CASE WHEN result LIKE '@%' THEN (SELECT json FROM results WHERE digest = result) ELSE result END AS result,
            model, tries, tokens, started, seconds
        FROM calls;
    """,
    # Each request of a shaped infer. What was sent is kept without its prompt, so that a loop's calls share one row.
    "tries": """
        CREATE TABLE IF NOT EXISTS sent (digest TEXT PRIMARY KEY, json TEXT);
        CREATE TABLE IF NOT EXISTS tries (key TEXT, sent TEXT, reply TEXT, objection TEXT);
    """,
    # What each file that was read may hold: its digests before and after the run's own last change to it.
    "versions": "CREATE TABLE IF NOT EXISTS versions (path BLOB PRIMARY KEY, previous TEXT, latest TEXT);",
    "spellings": "",  # a result may now be a table with its cells' spellings: see results.py
    "costs": "CREATE TABLE IF NOT EXISTS costs (key TEXT, money REAL);",  # at the config's price when it was paid
}
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def runs_folder() -> Path:
    return data_home().absolute() / "runs"


def journal_path(run: str) -> Path:
    return runs_folder() / f"{run}.sqlite"


def copies_folder(run: str) -> Path:
    return runs_folder() / f"{run}.copies"


def storable(text: object) -> str:
    """Text with any lone surrogates escaped, since SQLite takes only valid UTF-8."""
    return str(text).encode("utf-8", "backslashreplace").decode()


@contextmanager
def reporting(path: Path) -> Iterator[None]:
    """Turn a database or disk error inside the block into a Fatal that names this journal."""
    try:
        yield
    except (sqlite3.Error, OSError, ValueError) as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if isinstance(error, ValueError) or code in _DAMAGED:
            hint = f"Run the program anew. `strusky runs --delete {path.stem}` deletes this run."
            raise Fatal(f"The run's journal, {path}, is damaged.", hint) from None
        reason = error.strerror if isinstance(error, OSError) else error
        if code == sqlite3.SQLITE_IOERR:
            reason = "the disk is full or failing"
        hint = "Free some disk space (`strusky runs --prune` deletes old runs), or set STRUSKY_HOME to another folder."
        raise Fatal(f"Cannot use the run's journal, {path}: {reason}.", hint) from None


def create(path: Path) -> sqlite3.Connection:
    """Create a journal that only its user can read, since it holds prompts and answers.

    The caller commits, so a half-made journal has version 0.
    """
    sqlite.make_folder_for(path)
    path.touch(0o600, exist_ok=False)
    pragmas = "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL"
    database = sqlite.connect(path, MIGRATIONS, pragmas, "migrate", isolation_level=None)
    sqlite.migrate(database, MIGRATIONS, 0)
    return database


def connect(path: Path) -> sqlite3.Connection | None:
    """Open a journal, migrating an older one. None if the run was killed before it began."""
    try:  # a reader that stops early leaves the closing to the garbage collector, in any thread
        database = sqlite.connect(
            path, MIGRATIONS, "PRAGMA synchronous = NORMAL", "migrate", isolation_level=None, check_same_thread=False
        )
    except sqlite.NewerFile:
        raise Fatal(f"The run {path.stem} was made by a newer Strusky.", "Upgrade Strusky to open it.") from None
    if sqlite.version_of(database):
        return database
    database.close()
    return None


def claim(path: Path) -> sqlite3.Connection | None:
    """Take the run's exclusive lock, held until it is closed or the process dies. None if another has it.

    It is SQLite's own lock on an empty file, which works alike on every system.
    """
    if not path.with_suffix(".lock").exists():  # merely closing a locked file would let go of this process's lock
        path.with_suffix(".lock").touch(0o600)
    lock = sqlite3.connect(path.with_suffix(".lock"), isolation_level=None, timeout=0.2)
    try:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        lock.close()
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return None
    return lock


def is_claimed(path: Path) -> bool:
    """Whether some process holds the run's lock, and so is running it."""
    try:
        with closing(sqlite3.connect(sqlite.uri(path.with_suffix(".lock"), "ro"), uri=True, timeout=0)) as lock:
            lock.execute("PRAGMA schema_version")
    except sqlite3.OperationalError as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False
