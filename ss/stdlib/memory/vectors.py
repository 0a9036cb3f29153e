"""Search by meaning. Vectors are made when first needed, kept in the file, and read once in a run."""

import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import anyio
import numpy as np
from numpy.typing import NDArray

from ss.lang.diagnostics import counted
from ss.stdlib.memory.base import Embedder

Matrix: TypeAlias = NDArray[np.float32]

WIDTH = 384  # numbers in a vector; part of the file's format
_BATCH = 64  # entries saved at a time: the most work that a kill can lose
_BLOCK = 4096
_STORED = np.dtype("<f2")
# Entries are embedded in the order of their ids, so those that are left come after the last one done.
_WAITING = "FROM entries WHERE id > (SELECT coalesce(max(entry), 0) FROM vectors)"


@dataclass(frozen=True, slots=True)
class Scores:
    """How near each stored piece is to one query."""

    entries: NDArray[np.int64]  # rising, with one place for each piece of a text
    cosines: Matrix

    def of(self, entry: int) -> float:
        start, end = np.searchsorted(self.entries, [entry, entry + 1])
        return float(self.cosines[start:end].max()) if end > start else 0  # another run has only just added it

    def best(self, among: list[int] | None) -> Iterator[tuple[int, float]]:
        """Entries with their best piece's cosine, highest first. `among` limits them to those ids."""
        order = np.argsort(-self.cosines)
        seen = set()
        for place in order if among is None else order[np.isin(self.entries[order], among)]:
            if (entry := int(self.entries[place])) not in seen:
                seen.add(entry)
                yield entry, float(self.cosines[place])


class Vectors:
    """The embeddings of one memory file, brought up to date at each search."""

    def __init__(self, database: sqlite3.Connection, embedder: Embedder, notify: Callable[[str], None]) -> None:
        self._database, self._embedder, self._notify = database, embedder, notify
        self._entries: NDArray[np.int64] = np.empty(0, np.int64)
        self._blocks: list[Matrix] = [np.empty((0, WIDTH), np.float32)]
        self._turn = anyio.Lock()
        self._first = True

    async def scores(self, query: str) -> Scores:
        async with self._turn:
            await self._embed_new()
            [pieces] = await self._embedder.embed([query])
            self._load_new()
        wanted = pieces.mean(axis=0)
        wanted /= np.linalg.norm(wanted)
        # einsum stays on one thread; BLAS's threads cost more than they save on a busy machine.
        return Scores(self._entries, np.concatenate([np.einsum("ij,j->i", block, wanted) for block in self._blocks]))

    async def _embed_new(self) -> None:
        [left] = self._database.execute(f"SELECT count(*) {_WAITING}").fetchone()
        if left and (self._first or left > _BATCH):  # a loop that adds one and searches would say it every turn
            self._notify(f"Preparing {counted(left, 'remembered text')} for search by meaning, once.")
        self._first = False
        for _ in range(0, left, _BATCH):
            rows = self._database.execute(f"SELECT id, text {_WAITING} ORDER BY id LIMIT {_BATCH}").fetchall()
            made = await self._embedder.embed([text for _, text in rows])
            with self._database:  # another run may have embedded or forgotten some of them by now
                self._database.executemany(
                    "INSERT OR IGNORE INTO vectors SELECT id, ? FROM entries WHERE id = ?",
                    [(pieces.astype(_STORED).tobytes(), row[0]) for pieces, row in zip(made, rows, strict=True)],
                )

    def _load_new(self) -> None:
        last = int(self._entries[-1]) if len(self._entries) else 0
        cursor = self._database.execute("SELECT entry, pieces FROM vectors WHERE entry > ? ORDER BY entry", [last])
        while rows := cursor.fetchmany(_BLOCK):
            entries, blobs = zip(*rows, strict=True)
            block = np.frombuffer(b"".join(blobs), _STORED).reshape(-1, WIDTH).astype(np.float32)
            if len(self._blocks[-1]) < _BLOCK:
                block = np.concatenate([self._blocks.pop(), block])
            self._blocks.append(block)
            counts = [len(blob) // (WIDTH * _STORED.itemsize) for blob in blobs]
            self._entries = np.concatenate([self._entries, np.repeat(entries, counts)])
