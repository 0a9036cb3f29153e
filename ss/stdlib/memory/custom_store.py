"""Wraps a store supplied through the Python API: checks its results, and reports its exceptions as tool errors."""

from ss.lang import values
from ss.lang.diagnostics import Fatal
from ss.lang.values import Value
from ss.stdlib.memory.base import MemoryStore
from ss.stdlib.python import call_function


class GivenStore:
    def __init__(self, store: MemoryStore) -> None:
        self._store = store

    async def query(self, query: str, mode: str, limit: int, tags: list[str]) -> list[dict[str, Value]]:
        found = await call_function("memory", lambda: self._store.query(query, mode, limit, tags), {})
        if not isinstance(found, list) or not all(isinstance(each, dict) for each in found):
            raise Fatal(f"The memory store's query gave {values.describe(found)}.", "Make it return a list of dicts.")
        return [each for each in found if isinstance(each, dict)]

    async def remember(self, key: str, text: str, tags: list[str]) -> None:
        await call_function("remember", lambda: self._store.remember(key, text, tags), {})

    async def recall(self, key: str) -> str | None:
        text = await call_function("recall", lambda: self._store.recall(key), {})
        if not isinstance(text, str | None):
            raise Fatal(f"The memory store's recall gave {values.describe(text)}.", "Make it return text or None.")
        return text

    async def forget(self, key: str) -> None:
        await call_function("forget", lambda: self._store.forget(key), {})
