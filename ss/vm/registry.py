"""The table of the standard tools that need nothing from outside. Each docstring is the tool's line in the manual."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from ss.access import COSTLY, PURE
from ss.effects import Signature, Wording, by_keyword, giving, signature_of
from ss.values import Value

F = TypeVar("F", bound=Callable[..., Value])

TOOLS: dict[str, tuple[Signature, Callable[[dict[str, Value]], Value]]] = {}


def tool(
    *, gives: str = "", does: str = "", example: str = "", fields: dict[str, Any] | None = None, costly: bool = False
) -> Callable[[F], F]:
    """Declare a pure tool. The first arguments are those of `Wording`, and `fields` those of a record that it gives."""

    def declare(function: F) -> F:
        signature = signature_of(function, COSTLY if costly else PURE, wording=Wording(gives, does, example))
        signature = replace(signature, listed=giving(fields)) if fields else signature
        TOOLS[signature.name] = signature, by_keyword(function)
        return function

    return declare
