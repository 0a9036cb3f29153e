"""The standard store: one SQLite file for each project folder."""

import json
import re
import sqlite3
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from ss.lang.values import Value
from ss.stdlib.memory.base import Embedder
from ss.stdlib.memory.database import connect, memory_path, reporting

if TYPE_CHECKING:
    from ss.stdlib.memory.vectors import Vectors

_CANDIDATES = 50  # the fewest that `rerank` takes from each search
_MEANING = 0.7  # its weight in `rerank`; words have the rest
_FILLER = re.compile(
    "a|about|an|and|are|as|at|be|by|can|did|do|does|for|from|has|have|how|i|in|is|it|me|my|of|on|or|our|s|that|the|"
    "this|to|was|we|were|what|when|where|which|who|why|with|you"
)
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]+")  # Thai to Chinese
_SCRUB = "INSERT INTO words (words) VALUES ('optimize'); PRAGMA wal_checkpoint(TRUNCATE)"
_HAS_TAGS = "NOT EXISTS (SELECT value FROM json_each(:tags) EXCEPT SELECT value FROM json_each(entries.tags))"


class SqliteMemory:
    """A MemoryStore. It calls `get_embedder` at the first search by meaning, so other calls load no model."""

    def __init__(self, project: Path, get_embedder: Callable[[], Embedder], notify: Callable[[str], None]) -> None:
        self.path = memory_path(project)
        self._get_embedder, self._notify = get_embedder, notify
        self._forgot = False

    @cached_property
    def _database(self) -> sqlite3.Connection:
        return connect(self.path)

    @cached_property
    def _vectors(self) -> "Vectors":
        from ss.stdlib.memory.vectors import Vectors

        return Vectors(self._database, self._get_embedder(), self._notify)

    def work_on_a_copy(self, copy: Path) -> None:
        """Leave the real memory as it is from now on. Call this before anything else."""
        if self.path.exists():
            with reporting(self.path), closing(connect(self.path)) as real, closing(sqlite3.connect(copy)) as other:
                real.backup(other)
        self.path = copy

    def close(self) -> None:
        if "_database" in vars(self):
            with reporting(self.path), closing(self._database):
                if self._forgot:  # the word index and the log still hold its words. Once a run, as this rewrites both
                    self._database.executescript(_SCRUB)

    async def remember(self, key: str, text: str, tags: list[str]) -> None:
        row = {"key": key, "text": text, "tags": json.dumps(tags)}
        with reporting(self.path), self._database as database:
            database.execute("DELETE FROM entries WHERE key = :key AND text != :text", row)
            database.execute(
                "INSERT INTO entries (key, text, tags) VALUES (:key, :text, :tags) "
                "ON CONFLICT (key) DO UPDATE SET tags = :tags",
                row,
            )

    async def recall(self, key: str) -> str | None:
        with reporting(self.path):
            row = self._database.execute("SELECT text FROM entries WHERE key = ?", [key]).fetchone()
        return row[0] if row else None

    async def forget(self, key: str) -> None:
        with reporting(self.path), self._database as database:
            self._forgot |= database.execute("DELETE FROM entries WHERE key = ?", [key]).rowcount > 0

    async def query(self, query: str, mode: str, limit: int, tags: list[str]) -> list[dict[str, Value]]:
        with reporting(self.path):
            if mode == "fts":
                return self._items(self._by_words(query, limit, tags).items(), limit)
            if not query.strip() or not self._database.execute("SELECT 1 FROM entries LIMIT 1").fetchone():
                return []
            query.encode()  # a broken character is reported as such, not as the model's failure
            scores = await self._vectors.scores(query)
            ranked = scores.best(self._tagged(tags) if tags else None)
            if mode == "semantic":
                return self._items(ranked, limit)
            wanted = max(limit, _CANDIDATES)
            words = self._by_words(query, wanted, tags)
            top = max(words.values(), default=1)
            near = islice((entry for entry, _ in ranked if self._row(entry)), wanted)
            mixed = {
                entry: _MEANING * scores.of(entry) + (1 - _MEANING) * words.get(entry, 0) / top
                for entry in [*near, *words]
            }
            return self._items(sorted(mixed.items(), key=lambda each: -each[1]), limit)

    def _by_words(self, query: str, limit: int, tags: list[str]) -> dict[int, float]:
        scores = Counter(self._by_pairs(query, limit, tags))
        scores.update(self._by_index(query, limit, tags))
        return dict(scores.most_common(limit))

    def _by_pairs(self, query: str, limit: int, tags: list[str]) -> dict[int, float]:
        """The index cannot see words in a script without spaces. There, each shared pair of letters scores 1."""
        pairs = {run[at : at + 2] for run in _UNSPACED.findall(query) for at in range(max(len(run) - 1, 1))}
        sql = (
            "SELECT id, (SELECT count(*) FROM json_each(:pairs) WHERE instr(text, value)) AS s FROM entries "
            f"WHERE s AND {_HAS_TAGS} ORDER BY s DESC LIMIT :n"
        )
        asked = {"pairs": json.dumps([*pairs]), "tags": json.dumps(tags), "n": limit}
        return dict(self._database.execute(sql, asked)) if pairs else {}

    def _by_index(self, query: str, limit: int, tags: list[str]) -> dict[int, float]:
        """BM25 scores by id, for entries with any of the words. Each word is quoted, so none is read as FTS syntax."""
        words = list(dict.fromkeys(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", query).lower())))
        tagged = f"AND EXISTS (SELECT 1 FROM entries WHERE id = words.rowid AND {_HAS_TAGS})" if tags else ""
        sql = f"SELECT rowid, -bm25(words) AS s FROM words WHERE words MATCH :match {tagged} ORDER BY s DESC LIMIT :n"
        if not (chosen := [word for word in words if not _FILLER.fullmatch(word)] or words):
            return {}
        match = " OR ".join(f'"{word}"' for word in chosen)
        return dict(self._database.execute(sql, {"match": match, "tags": json.dumps(tags), "n": limit}))

    def _tagged(self, tags: list[str]) -> list[int]:
        rows = self._database.execute(f"SELECT id FROM entries WHERE {_HAS_TAGS}", {"tags": json.dumps(tags)})
        return [entry for [entry] in rows]

    def _row(self, entry: int) -> tuple[str, str, str] | None:
        """An entry's key, text and tags, or None if it was forgotten after its vector was loaded."""
        return next(self._database.execute("SELECT key, text, tags FROM entries WHERE id = ?", [entry]), None)

    def _items(self, ranked: Iterable[tuple[int, float]], limit: int) -> list[dict[str, Value]]:
        found = ((entry, float(f"{score:.4g}"), row) for entry, score in ranked if (row := self._row(entry)))
        return [
            {"id": entry, "key": key, "text": text, "score": score, "tags": json.loads(tags)}
            for entry, score, (key, text, tags) in islice(found, limit)
        ]
