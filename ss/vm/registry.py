"""The table of the standard tools that need nothing from outside. Each docstring is the tool's line in the manual."""

from collections.abc import Callable
from typing import TypeVar

from ss.access import PURE
from ss.effects import Signature, Wording, by_keyword, signature_of
from ss.values import Value

F = TypeVar("F", bound=Callable[..., Value])

TOOLS: dict[str, tuple[Signature, Callable[[dict[str, Value]], Value]]] = {}


def tool(*, gives: str = "", does: str = "", example: str = "") -> Callable[[F], F]:
    """Declare a pure tool. The arguments are those of `Wording`."""

    def declare(function: F) -> F:
        signature = signature_of(function, PURE, wording=Wording(gives, does, example))
        TOOLS[signature.name] = signature, by_keyword(function)
        return function

    return declare
