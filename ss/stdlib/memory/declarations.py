"""The standard tools for memory. They check their arguments, so that a store need not."""

import hashlib
from collections.abc import Callable
from typing import TYPE_CHECKING

from ss.host.console import Console
from ss.lang import access, values
from ss.lang.diagnostics import Problem, shorten
from ss.lang.values import Number, Value
from ss.stdlib.files.folder import Files
from ss.stdlib.memory.base import Embedder, MemoryStore
from ss.stdlib.registry import Toolbox, tool

if TYPE_CHECKING:
    from ss.stdlib.memory.store import SqliteMemory

MODES = ("fts", "semantic", "rerank")
_MOST = 1_000_000


class MemoryTools(Toolbox):
    files: Files
    console: Console
    get_embedder: Callable[[], Embedder]  # a function, as making one imports numpy
    store: MemoryStore | None  # None: the standard one
    _own_store: "SqliteMemory | None" = None

    def _store(self) -> MemoryStore:
        if self.store is not None:
            return self.store
        if self._own_store is None:
            from ss.stdlib.memory.store import SqliteMemory

            self._own_store = SqliteMemory(self.files.folder, self.get_embedder, self.console.note)
            if self.files.scratch:
                self._own_store.work_on_a_copy(self.files.scratch / "memory.sqlite")
        return self._own_store

    async def aclose(self) -> None:
        if self._own_store:
            self._own_store.close()

    @tool(
        access.READS_MEMORY,
        gives=(
            "the[ first {limit}] results of a search of memory for {query}[, in the mode {mode}]"
            "[, among those tagged {tags}]"
        ),
        fields={"items": {"type": "array"}},
        example=(
            '%remember "The boiler is serviced in May"\n'
            '$found = %memory "boiler"\n'
            "%print $found.items[0].text  # prints: The boiler is serviced in May"
        ),
    )
    async def memory(self, query: str, mode: str = "fts", limit: Number = 10, tags: Value = None) -> dict[str, Value]:
        """Search what was remembered, by words (fts), meaning (semantic) or both (rerank). The list is in `.items`."""
        if mode not in MODES:
            hint = 'Use "fts" to search by words, "semantic" by meaning, or "rerank" by both.'
            raise Problem(f'There is no search mode "{shorten(mode)}".', hint)
        if not 1 <= limit <= _MOST or limit != int(limit):
            raise Problem(f"The limit cannot be {limit}.", f"Give a whole number from 1 to {_MOST:,}.")
        return {"items": [*await self._store().query(query, mode, int(limit), _tags(tags))]}

    @tool(
        access.CHANGES_MEMORY,
        does="keep {text} in memory[ under {key}][, tagged {tags}]",
        example='%remember "The boiler is serviced in May" key="boiler"',
    )
    async def remember(self, text: str, key: Value = None, tags: Value = None) -> str:
        """Keep a text for later runs in this folder, in place of any with the same key. Gives the key."""
        if not text.strip():
            raise Problem("There is nothing to remember: the text is empty.", "Test for that first, with `if`.")
        # The same text gets the same key, so a call that is repeated on resuming adds nothing.
        name = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24] if key is None else values.to_text(key)
        if not name:
            raise Problem("The key is empty.", "Give a key with something in it, or leave it out.")
        await self._store().remember(name, text, _tags(tags))
        return name

    @tool(
        access.READS_MEMORY,
        gives="what memory holds under {key}",
        example='%remember "Serviced in May" key="boiler"\n%print (%recall "boiler")  # prints: Serviced in May',
    )
    async def recall(self, key: str) -> Value:
        """The text that was remembered under a key, or null if there is none."""
        return await self._store().recall(key)

    @tool(
        access.CHANGES_MEMORY,
        does="remove {key} from memory",
        example='%forget "boiler"\n%print (%recall "boiler")  # prints: null',
    )
    async def forget(self, key: str) -> None:
        """Remove what was remembered under a key, if anything was."""
        await self._store().forget(key)


def _tags(tags: Value) -> list[str]:
    given = [] if tags is None else tags.split(",") if isinstance(tags, str) else tags
    listed = given if isinstance(given, list) else [given]
    if any(isinstance(each, (list, dict)) or each is None for each in listed):
        raise Problem(f"Tags are words, but this is {values.describe(tags)}.", 'Write them as: tags=["work", "urgent"]')
    return list(dict.fromkeys(tag for each in listed if (tag := values.to_text(each).strip())))
