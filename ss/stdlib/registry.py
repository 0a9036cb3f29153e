"""The table of the standard tools that need nothing from outside. Each docstring is the tool's line in the manual."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from ss.lang.access import COSTLY, PURE
from ss.lang.effects import PureFunction, SafeKinds, Signature, Wording, giving, signature_of
from ss.lang.values import Value

F = TypeVar("F", bound=Callable[..., Value])

TOOLS: dict[str, tuple[Signature, Callable[..., Value]]] = {}


def tool(
    *,
    gives: str = "",
    does: str = "",
    example: str = "",
    fields: dict[str, Any] | None = None,
    costly: bool = False,
    safe: bool | SafeKinds = False,
    always_fails: bool = False,
    gives_keys: bool = False,
) -> Callable[[F], F]:
    """Declare a pure tool. See `Wording` for the first three arguments and `PureFunction` for the last three.

    `fields` are those of a record that it gives.
    """

    def declare(function: F) -> F:
        signature = signature_of(function, COSTLY if costly else PURE, wording=Wording(gives, does, example))
        pure = PureFunction(function, safe, always_fails, gives_keys)
        TOOLS[signature.name] = replace(signature, listed=giving(fields), pure=pure), function
        return function

    return declare
