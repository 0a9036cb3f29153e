"""The record of a run as it goes. Each entry is committed before the run goes on, so a kill loses none."""

import json
import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Any, Literal, Protocol

from ss.host.secrets import SEAL_IN_JSON, Secrets
from ss.lang.compiler.program import DecodedProgram
from ss.lang.diagnostics import Diagnostic, Problem, Refused
from ss.lang.effects import UseTool
from ss.lang.masking import mask_address
from ss.lang.values import Value, to_text
from ss.runtime.journal import database, held_addresses, results
from ss.runtime.journal.database import storable
from ss.runtime.journal.entries import CallState, Cost, EffectRequest, Outcome, Try
from ss.runtime.journal.pieces import is_long, pieces
from ss.runtime.journal.runs import folder_mark
from ss.runtime.journal.stored import dump_program

Status = Literal["running", "done", "failed", "stopped"]
_LONGEST_ARGUMENTS = 10_000  # of a tool; its key holds their digest, and a prompt is kept whole
_LONG_RESULT = 1_000
_RECORD = """
    INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE SET
        state = excluded.state, result = excluded.result, model = excluded.model, started = excluded.started,
        seconds = excluded.seconds, tries = tries + excluded.tries, tokens = tokens + excluded.tokens
"""


class Journal(Protocol):
    """Where a run records its calls, and looks up those that it made before."""

    run: str | None  # its name
    resumable: bool  # whether `strusky resume` could go on with the run

    def recall(self, request: EffectRequest) -> Outcome | None:
        """This call's recorded outcome from before the run was resumed, if it has one."""

    def tries(self, request: EffectRequest) -> int:
        """How many requests have been counted for this call."""

    def record(self, request: EffectRequest, state: CallState, value: Value, cost: Cost) -> None: ...

    def tried(self, request: EffectRequest, made: Try) -> None:
        """Record one request of a shaped infer, for people to read."""

    def caught(self, request: EffectRequest) -> None:
        """Record that a `try` caught this call's error, so that a resumed run meets the same error."""

    def forget(self, request: EffectRequest) -> None:
        """Delete the record of a prefetched read that has gone stale."""

    def close(self, status: Status, error: str = "") -> None: ...


class NoJournal:
    """A journal that records nothing, as for `--no-journal`."""

    run: str | None = None
    resumable = False

    def recall(self, request: EffectRequest) -> Outcome | None:
        return None

    def tries(self, request: EffectRequest) -> int:
        return 0

    def record(self, request: EffectRequest, state: CallState, value: Value, cost: Cost) -> None:
        pass

    def tried(self, request: EffectRequest, made: Try) -> None:
        pass

    def caught(self, request: EffectRequest) -> None:
        pass

    def forget(self, request: EffectRequest) -> None:
        pass

    def close(self, status: Status, error: str = "") -> None:
        pass


class JournalReader(NoJournal):
    """A journal that is only read."""

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.run = path.stem
        self._path = path
        self._database = connection

    def execute(self, statement: str, *parameters: object) -> Any:
        with database.reporting(self._path):
            return self._database.execute(statement, parameters).fetchone()

    def rows(self, query: str) -> list[Any]:
        with database.reporting(self._path):
            return self._database.execute(query).fetchall()

    def recall(self, request: EffectRequest) -> Outcome | None:
        """A replay has seals in place of secrets, so its requests may differ. The call's address then decides."""
        address = request.key.partition(" ")[0]
        return self._outcome("key = ?", request.key) or (
            self._outcome("key BETWEEN ? AND ? ORDER BY started DESC", f"{address} ", f"{address}!")
            if self._has_seals
            else None
        )

    @cached_property
    def _has_seals(self) -> bool:
        texts = "SELECT program || inputs AS text FROM run UNION ALL SELECT result FROM whole_calls"
        return bool(self.execute(f"SELECT 1 FROM ({texts}) WHERE instr(text, ?)", SEAL_IN_JSON))

    def _outcome(self, where: str, *parameters: str) -> Outcome | None:
        row = self.execute(f"SELECT state, result FROM whole_calls WHERE {where}", *parameters)
        with database.reporting(self._path):
            return Outcome(row[0], results.loads(row[1])) if row else None

    def close(self, status: Status, error: str = "") -> None:
        self._database.close()


class JournalWriter(JournalReader):
    """The journal of a run in progress. It holds the run's lock until it is closed."""

    def __init__(
        self, path: Path, connection: sqlite3.Connection, lock: sqlite3.Connection, secrets: Secrets, fresh: bool
    ) -> None:
        super().__init__(path, connection)
        self._lock = lock
        self._secrets = secrets
        self._fresh = fresh

    def recall(self, request: EffectRequest) -> Outcome | None:
        past = None if self._fresh else self._outcome("key = ?", request.key)
        return past and Outcome(past.state, self._secrets.unseal(past.value))

    def tries(self, request: EffectRequest) -> int:
        row = self.execute("SELECT tries FROM calls WHERE key = ?", request.key)
        return int(row[0]) if row else 0

    def record(self, request: EffectRequest, state: CallState, value: Value, cost: Cost) -> None:
        text = self._secrets.seal(request.text)
        access = request.effect.tool.access if isinstance(request.effect, UseTool) else None
        if access and access.private:
            asked = json.loads(text)
            text = json.dumps(
                asked | {access.private: mask_address(address := to_text(asked[access.private]), address)}
            )
        if access and len(text) > _LONGEST_ARGUMENTS and not access.asks_person:
            through = access.through or "path"
            small = {name: each for name, each in json.loads(text).items() if name == through}
            text = json.dumps({**small, "shortened": text[:_LONGEST_ARGUMENTS]})
        # Not even a power cut may lose the fact that an outside tool was called.
        if durable := state == "started" and value is None:
            self.execute("PRAGMA synchronous = FULL")
        place = request.key, storable(request.span.file), request.span.line
        spent = cost.model, cost.tries, cost.tokens, cost.started, time.time() - cost.started
        seal = self._seal_read if access and access.reads == "files" and state == "done" else self._secrets.seal
        row = *place, request.tool, text, state, self._stored(results.to_store(value), state, seal), *spent
        self.execute(_RECORD, *row)
        if cost.money:
            self.execute("INSERT INTO costs VALUES (?, ?)", request.key, cost.money)
        if durable:
            self.execute("PRAGMA synchronous = NORMAL")

    def _seal_read(self, encoded: str) -> str:
        """A webhook's address in a file is a secret from here on. A resumed run takes it from the file again."""
        self._secrets.found.add_from(encoded, self._posts)
        return self._secrets.seal(encoded)

    @cached_property
    def _posts(self) -> bool:
        return bool(self.execute("SELECT 1 FROM run WHERE instr(program, '%post')"))

    def _stored(self, value: Any, state: CallState, seal: Callable[[str], str]) -> str:
        """What stands for a result in its call's row. A file that is read in every turn of a loop is so kept once."""
        if state == "done" and is_long(value):
            return self._streamed(value, seal)
        result = seal(json.dumps(value))
        if state != "done" or len(result) < _LONG_RESULT:
            return result
        digest = "@" + sha256(result.encode()).hexdigest()
        if not self.execute("SELECT 1 FROM results WHERE digest = ?", digest):
            self.execute("INSERT INTO results VALUES (?, ?)", digest, result)
        return digest

    def _streamed(self, value: Any, seal: Callable[[str], str]) -> str:
        """Store a large table as a blob, which SQLite takes in pieces. A text would be copied whole, three times."""
        with database.reporting(self._path), tempfile.TemporaryFile(dir=self._path.parent) as file:
            file.writelines(map(str.encode, pieces(value, seal)))
            size = file.tell()
            file.seek(0)
            digest = "@" + file_digest(file, sha256).hexdigest()
            file.seek(0)
            with self._database:  # so that a kill leaves no half of it
                self._database.execute("BEGIN")
                added = self._database.execute("INSERT OR IGNORE INTO results VALUES (?, zeroblob(?))", (digest, size))
                if added.rowcount and added.lastrowid:
                    with self._database.blobopen("results", "json", added.lastrowid) as blob:
                        shutil.copyfileobj(file, blob)
        return digest

    def tried(self, request: EffectRequest, made: Try) -> None:
        sent, *outcome = (self._secrets.seal(json.dumps(each)) for each in (made.sent, made.reply, made.objection))
        digest = sha256(sent.encode()).hexdigest()[:24]
        self.execute("INSERT OR IGNORE INTO sent VALUES (?, ?)", digest, sent)
        self.execute("INSERT INTO tries VALUES (?, ?, ?, ?)", request.key, digest, *outcome)

    def caught(self, request: EffectRequest) -> None:
        self.execute("UPDATE calls SET state = 'caught' WHERE key = ? AND state = 'failed'", request.key)

    def forget(self, request: EffectRequest) -> None:
        self.execute("DELETE FROM calls WHERE key = ?", request.key)

    def close(self, status: Status, error: str = "") -> None:
        with suppress(Problem):  # on a full disk it stays "running" with nobody running it, which can be resumed
            self.execute("UPDATE run SET status = ?, error = ?, ended = ?", status, storable(error), time.time())
            if status == "done":
                with database.reporting(self._path):
                    held_addresses.release(self._path.stem)
        self._database.close()
        self._lock.close()


def new_name() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{os.urandom(3).hex()}"


def begin(
    program: DecodedProgram,
    inputs: Mapping[str, Value],
    folder: Path,
    settings: Mapping[str, Value],
    secrets: Secrets,
    name: str | None = None,
) -> JournalWriter:
    """Create the journal of a new run, storing its program, inputs and settings."""
    path = database.journal_path(name or new_name())
    names = map(storable, (program.main.file, os.path.realpath(program.main.file), folder))
    settings = {**settings, "folder_mark": folder_mark(storable(folder))}
    stored = *(secrets.seal(json.dumps(each)) for each in (dump_program(program), inputs)), json.dumps(settings)
    try:
        with database.reporting(path):
            connection, lock = database.create(path), database.claim(path)
            assert lock is not None
            if not settings.get("dry_run"):
                held_addresses.hold(path.stem, secrets.found)
            connection.execute(
                "INSERT INTO run VALUES (?, ?, ?, ?, NULL, 'running', '', ?, ?, ?)", (*names, time.time(), *stored)
            )
            connection.commit()
    except Problem as problem:
        found = problem.diagnostic
        raise Refused([Diagnostic(found.title, f"{found.hint} --no-journal runs without one.")]) from None
    return JournalWriter(path, connection, lock, secrets, fresh=True)


def reopen(run: str, secrets: Secrets | None) -> JournalReader:
    """Open a past run's journal: with its secrets for writing, to resume it, or else for reading, to replay it."""
    path, writing = database.journal_path(run), secrets is not None
    with database.reporting(path):
        lock = database.claim(path) if writing else None
        if writing and lock is None:
            raise Refused(
                [Diagnostic(f"The run {run} is running in another process.", "Wait for it, or stop it there.")]
            )
        connection = database.connect(path)
        assert connection is not None  # whoever found the run has read it
        if lock is None or secrets is None:
            return JournalReader(path, connection)
        connection.execute("UPDATE run SET status = 'running', error = '', ended = NULL")
    return JournalWriter(path, connection, lock, secrets, fresh=False)
