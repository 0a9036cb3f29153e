"""What a program's watcher must remember across kills and restarts."""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ss.host import sqlite
from ss.host.config import data_home
from ss.lang import limits
from ss.lang import opcodes as op
from ss.lang.diagnostics import Fatal
from ss.lang.values import Value
from ss.runtime.journal.database import storable

_PRAGMAS = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON"
MIGRATIONS = {
    "events, schedules and files": """
    CREATE TABLE events (
        id INTEGER PRIMARY KEY, kind TEXT, what TEXT, input TEXT, value TEXT, words TEXT, folder BLOB,
        run TEXT, kills INTEGER DEFAULT 0
    );
    CREATE INDEX unclaimed ON events (kind, what, words) WHERE run IS NULL;
    CREATE TABLE latest (kind TEXT, what TEXT, run TEXT, started REAL, PRIMARY KEY (kind, what));
    CREATE TABLE schedules (cron TEXT PRIMARY KEY, served REAL, utc_offset REAL);
    CREATE TABLE files (path BLOB PRIMARY KEY, stamp TEXT, digest TEXT, gone REAL);
    CREATE TABLE writes (path BLOB, digest TEXT, PRIMARY KEY (path, digest));
    CREATE TABLE read_runs (run TEXT PRIMARY KEY);
    CREATE TABLE webhook (token TEXT, port INTEGER);
    """,
    "echoes and identity": """
    ALTER TABLE events ADD COLUMN digest TEXT DEFAULT '';
    ALTER TABLE events ADD COLUMN echo INTEGER DEFAULT 0;
    CREATE INDEX stamps ON files (stamp);
    CREATE TABLE echoes (path BLOB PRIMARY KEY, stamp TEXT, echo INTEGER);
    CREATE TABLE identity (path BLOB, home_mark TEXT, folder BLOB, folder_mark TEXT, lines TEXT);
    CREATE TABLE former_paths (path BLOB PRIMARY KEY, until REAL);
    """,
    "mail, headers and deliveries": """
    CREATE TABLE mailboxes (account TEXT PRIMARY KEY, validity INTEGER, uid INTEGER, arrived REAL);
    ALTER TABLE events ADD COLUMN extras TEXT DEFAULT '{}';
    CREATE TABLE deliveries (id TEXT PRIMARY KEY, arrived REAL);
    CREATE INDEX arrivals ON deliveries (arrived);
    """,
}


class Event(NamedTuple):
    id: int
    kind: str  # these three are its trigger's
    what: str
    input: str | None
    value: str  # JSON
    words: str
    folder: bytes  # where the watcher was
    run: str | None
    kills: int
    digest: str  # of its file, when that was taken
    echo: int  # how many runs in a row led to it, each through a file that came while a command ran
    extras: str = "{}"  # JSON: the other inputs that it fills, by name

    @property
    def file(self) -> Path | None:
        return Path(os.fsdecode(self.folder), json.loads(self.value)) if self.kind == "file" else None


def store_path(program: Path) -> Path:
    name = sha256(os.fsencode(os.path.normcase(os.path.realpath(program)))).hexdigest()[:24]
    return data_home().absolute() / "triggers" / f"{name}.sqlite"


def _oldest_kept() -> float:
    return time.time() - limits.WEBHOOK_ID_DAYS * 86_400


@contextmanager
def reporting(path: Path) -> Iterator[None]:
    """Turn a database or disk error inside the block into a Fatal that names this store."""
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        hint = (
            "Check that the disk has room. If the file is damaged, delete it: waiting events are then lost, "
            "watched files are taken anew, and a webhook gets a new address."
        )
        raise Fatal(f"Cannot use the record of this program's triggers, {path}: {reason}.", hint) from None


class Store:
    """One program's store. Any thread may use it."""

    def __init__(self, program: Path, read_only: bool = False, path: Path | None = None) -> None:
        self.path, self._turn = path or store_path(program), threading.RLock()
        with reporting(self.path):
            try:
                mode: Literal["inspect", "create"] = "inspect" if read_only else "create"
                self._database = sqlite.connect(
                    self.path, MIGRATIONS, _PRAGMAS, mode, isolation_level=None, check_same_thread=False
                )
            except sqlite.NewerFile:
                raise Fatal(f"{program} has been watched by a newer Strusky.", "Upgrade Strusky to watch it.") from None
            self.version = sqlite.version_of(self._database)

    def close(self) -> None:
        with self._turn:
            self._database.close()

    def execute(self, statement: str, *parameters: object) -> list[Any]:
        with self._turn, reporting(self.path):
            return self._database.execute(statement, parameters).fetchall()

    @contextmanager
    def together(self) -> Iterator[None]:
        """What is done inside the block is stored whole or not at all."""
        with self._turn, reporting(self.path), self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield

    def add(
        self, trigger: op.Trigger, value: Value, words: str, digest: str = "", echo: int = 0, headers: Value = None
    ) -> None:
        row = trigger.on, trigger.what, trigger.into, json.dumps(value), storable(words), os.getcwdb(), digest, echo
        columns = "kind, what, input, value, words, folder, digest, echo, extras"
        extras = json.dumps({trigger.headers: headers} if trigger.headers else {})
        self.execute(f"INSERT INTO events ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", *row, extras)

    def was_delivered(self, delivery: str) -> bool:
        return bool(self.execute("SELECT 1 FROM deliveries WHERE id = ? AND arrived >= ?", delivery, _oldest_kept()))

    def note_delivery(self, delivery: str) -> None:
        self.execute("DELETE FROM deliveries WHERE arrived < ?", _oldest_kept())
        self.execute("INSERT OR REPLACE INTO deliveries VALUES (?, ?)", delivery, time.time())

    def add_once(self, trigger: op.Trigger, value: Value, words: str, digest: str = "", echo: int = 0) -> None:
        """Add an event, unless one just like it has yet to start, and so will do for both."""
        query = "SELECT 1 FROM events WHERE run IS NULL AND kind = ? AND what = ? AND words = ? AND value = ?"
        same = trigger.on, trigger.what, storable(words), json.dumps(value), digest
        if not self.execute(f"{query} AND digest IN (?, '') AND echo <= ?", *same, echo):
            self.add(trigger, value, words, digest, echo)

    def waiting(self, kind: str, what: str = "") -> int:
        query = "SELECT count(*) FROM events WHERE run IS NULL AND kind = ? AND what = ?"
        return int(self.execute(query, kind, what)[0][0])

    def oldest(self) -> Event | None:
        return next((Event(*row) for row in self.execute("SELECT * FROM events ORDER BY id LIMIT 1")), None)

    def claim(self, event: Event, run: str) -> None:
        with self.together():
            self.execute("UPDATE events SET run = ? WHERE id = ?", run, event.id)
            self.execute("INSERT OR REPLACE INTO latest VALUES (?, ?, ?, ?)", event.kind, event.what, run, time.time())

    def count_kill(self, event: Event) -> None:
        self.execute("UPDATE events SET kills = kills + 1 WHERE id = ?", event.id)

    def finish(self, event: Event) -> None:
        self.execute("DELETE FROM events WHERE id = ?", event.id)
