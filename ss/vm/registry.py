"""The table of the standard tools that need nothing from outside. Each docstring is the tool's line in the manual."""

from collections.abc import Callable
from typing import TypeVar

from ss.effects import Signature, by_keyword, signature_of
from ss.values import Value

F = TypeVar("F", bound=Callable[..., Value])

TOOLS: dict[str, tuple[Signature, Callable[[dict[str, Value]], Value]]] = {}


def tool(function: F) -> F:
    signature = signature_of(function, "pure")
    TOOLS[signature.name] = signature, by_keyword(function)
    return function
