"""The table of the standard tools that need nothing from outside. Each docstring is the tool's line in the manual."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from ss.lang.access import COSTLY, PURE
from ss.lang.effects import Signature, Wording, giving, signature_of, spellings
from ss.lang.values import Value

F = TypeVar("F", bound=Callable[..., Value])

# Each with its function, and that function's own spelling of each parameter.
TOOLS: dict[str, tuple[Signature, Callable[..., Value], dict[str, str]]] = {}


def tool(
    *, gives: str = "", does: str = "", example: str = "", fields: dict[str, Any] | None = None, costly: bool = False
) -> Callable[[F], F]:
    """Declare a pure tool. The first arguments are those of `Wording`, and `fields` those of a record that it gives."""

    def declare(function: F) -> F:
        signature = signature_of(function, COSTLY if costly else PURE, wording=Wording(gives, does, example))
        signature = replace(signature, listed=giving(fields)) if fields else signature
        TOOLS[signature.name] = signature, function, spellings(function)
        return function

    return declare
