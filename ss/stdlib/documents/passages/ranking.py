"""Ranks passages as %memory does with mode="rerank", in a store that lasts only for the run."""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from anyio.from_thread import start_blocking_portal

from ss.lang.diagnostics import Fatal
from ss.stdlib.memory.base import Embedder
from ss.stdlib.memory.database import MIGRATIONS
from ss.stdlib.memory.store import SqliteMemory


class Ranking(SqliteMemory):
    def __init__(self, get_embedder: Callable[[], Embedder]) -> None:
        super().__init__(Path(), get_embedder, lambda note: None)  # its notes speak of remembered texts

    @cached_property
    def _database(self) -> sqlite3.Connection:
        database = sqlite3.connect(":memory:", check_same_thread=False)
        database.executescript("".join(MIGRATIONS.values()))
        return database

    def add(self, texts: list[str]) -> list[int]:
        """Gives an id for each text."""
        with self._database as database:
            insert = "INSERT INTO entries (text, tags) VALUES (?, '[]')"
            return [database.execute(insert, [_encodable(text)]).lastrowid or 0 for text in texts]

    def remove(self, ids: list[int]) -> None:
        with self._database as database:
            database.executemany("DELETE FROM entries WHERE id = ?", [[each] for each in ids])

    def best(self, question: str, limit: int) -> list[tuple[int, str]]:
        """Ids and texts. The embedder is async and the scout's calls are not, so this waits for a loop of its own."""
        try:
            with start_blocking_portal() as portal:
                _wait_for(search := portal.start_task_soon(self.query, _encodable(question), "rerank", limit, []))
            found = search.result()
        except Fatal as error:  # %passages has no mode to offer
            hint = error.diagnostic.hint.partition(' mode="fts"')[0]
            raise Fatal(error.diagnostic.title, hint) from None
        return [(int(str(each["id"])), str(each["text"])) for each in found]


def _wait_for(search: Future[Any]) -> None:
    """Block, but give way to Ctrl-C, which asks a task of the blocked loop to stop."""
    asked = _requests_to_stop()
    while not wait([search], timeout=0.1).done:
        if _requests_to_stop() > asked:
            raise asyncio.CancelledError


def _requests_to_stop() -> int:
    with suppress(RuntimeError):  # no loop is running
        return sum(task.cancelling() for task in asyncio.all_tasks())
    return 0


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()  # SQLite refuses half of a \u pair
