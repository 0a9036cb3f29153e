"""The protocols behind the memory tools: a store of texts, and a maker of embeddings."""

from typing import TYPE_CHECKING, Protocol

from ss.lang.values import Value

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Embedder(Protocol):
    """Turns texts into vectors for search by meaning. It writes no text, so no tool reaches a language model by it."""

    async def embed(self, texts: list[str]) -> "list[NDArray[np.float32]]":
        """A matrix for each text, with one unit vector of `vectors.WIDTH` numbers for each piece of the text."""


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
