"""What every group of standard tools starts from. Each tool's docstring is its line in the manual."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from ss.config import Config
from ss.console import Console
from ss.effects import Reach, Signature, signature_of
from ss.tools.files import Files
from ss.tools.memory.base import MemoryStore

F = TypeVar("F", bound=Callable[..., object])

SIGNATURES: dict[str, Signature] = {}


def tool(reach: Reach, read_only: bool = False, gives: dict[str, Any] | None = None) -> Callable[[F], F]:
    """`gives` is the JSON schema of a record with a list inside, so that `check` can catch a loop over the record."""
    listed = {"outputSchema": gives} if gives else {}

    def register(method: F) -> F:
        SIGNATURES[method.__name__] = replace(signature_of(method, reach), read_only=read_only, listed=listed)
        return method

    return register


@dataclass
class Toolbox:
    config: Config
    console: Console
    files: Files
    allow_local: bool
    store: MemoryStore | None = None  # None: the standard one

    async def aclose(self) -> None:
        """Each group ends what it started, then calls this on its base."""
