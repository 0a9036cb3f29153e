"""How a standard tool is declared. Each tool's docstring is its line in the manual."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from ss.host.config import Config, Withheld
from ss.host.console import Console
from ss.lang.access import Access
from ss.lang.effects import Signature, Wording, giving, signature_of
from ss.stdlib.files.folder import Files
from ss.stdlib.memory.base import Embedder, MemoryStore

F = TypeVar("F", bound=Callable[..., object])

_DECLARED: dict[object, Signature] = {}


def tool(
    access: Access,
    *,
    gives: str = "",
    does: str = "",
    example: str = "",
    fields: dict[str, Any] | None = None,
    rows: bool = False,
) -> Callable[[F], F]:
    """Declare a method of a Toolbox as a tool. `gives`, `does` and `example` are those of `Wording`.

    `fields` are the JSON schemas of the record that it gives, so that `check` can catch a loop over the record.
    With `rows`, it gives a list of such records.
    """
    listed = giving(fields, rows)

    def declare(method: F) -> F:
        _DECLARED[method] = replace(signature_of(method, access, wording=Wording(gives, does, example)), listed=listed)
        return method

    return declare


@dataclass
class Toolbox:
    """Base class for the tools of one subject. Its fields are what the session gives them to work with."""

    config: Config
    withheld: Withheld
    console: Console
    files: Files
    allow_local: bool
    get_embedder: Callable[[], Embedder]  # a function, as making one imports numpy
    store: MemoryStore | None = None  # None: the standard one

    @classmethod
    def declared(cls) -> list[tuple[Signature, Callable[..., Any]]]:
        """Each tool with its method, in the order of the class."""
        return [(_DECLARED[each], each) for each in vars(cls).values() if callable(each) and each in _DECLARED]

    async def aclose(self) -> None:
        """End whatever the tools have started. The run may have been cancelled, so any waiting must be shielded."""
