"""The standard tools that need nothing from outside. Each docstring is the tool's line in the manual."""

from collections.abc import Callable
from functools import reduce
from typing import TypeVar
from urllib.parse import quote

from ss import limits, values
from ss.diagnostics import Problem
from ss.effects import Param, Signature, by_keyword, signature_of
from ss.values import Number, Value

F = TypeVar("F", bound=Callable[..., Value])

PURE: dict[str, tuple[Signature, Callable[[dict[str, Value]], Value]]] = {}

# %append changes its register, so the linker makes it an instruction.
APPEND = Signature("append", (Param("list", "list"), Param("item")), "Add an item to the end of a list.", returns=None)


def tool(function: F) -> F:
    signature = signature_of(function, "pure")
    PURE[signature.name] = signature, by_keyword(function)
    return function


@tool
def add(a: Number, b: Number) -> Number:
    """Add two numbers."""
    return values.to_number(values.add(a, b))


@tool
def sum_(list_: list[Value]) -> Number:
    """Add up a list of numbers."""
    return reduce(add, [0, *map(values.to_number, list_)])


@tool
def join(list_: list[Value], separator: str) -> str:
    """Join a list's items into one text, with a separator between them."""
    values.check_size(list_)
    if len(list_) * len(separator) > limits.TEXT_LENGTH:
        raise values.too_long()
    return separator.join(map(values.to_text, list_))


@tool
def lines(text: str) -> list[Value]:
    """Split a text into its lines."""
    found = text.replace("\r\n", "\n").split("\n")
    return [*found[:-1], *filter(None, found[-1:])]


@tool
def length(value: Value) -> int:
    """Count a list's items, a record's fields or a text's characters."""
    if not isinstance(value, (str, list, dict)):
        raise Problem(f"%length cannot count {values.describe(value)}.", "Give it a list, a record or a text.")
    return len(value)


@tool
def range_(from_: Number, to: Number) -> list[Value]:
    """The whole numbers from one to another, both included."""
    first, last = values.to_whole(from_), values.to_whole(to)
    if last - first >= limits.LIST_LENGTH:
        raise values.too_long()
    return list(range(first, last + 1))


@tool
def urlencode(text: str) -> str:
    """Make a text safe to put inside a web address."""
    return quote(text, safe="", errors="replace")
