"""What the memory tools need of a store."""

from typing import Protocol

from ss.values import Value


class MemoryStore(Protocol):
    """Where `%memory`, `%remember`, `%recall` and `%forget` keep texts. A resumed run may repeat any call."""

    async def query(self, query: str, mode: str, limit: int, tags: list[str]) -> list[dict[str, Value]]:
        """At most `limit` entries that have all the `tags`, best first, each with id, key, text, score and tags."""

    async def remember(self, key: str, text: str, tags: list[str]) -> None:
        """Keep an entry, in place of any with this key."""

    async def recall(self, key: str) -> str | None:
        """The text under a key, or None."""

    async def forget(self, key: str) -> None:
        """Remove an entry, if there is one."""
