"""How a standard tool is declared: a function if it is pure, and otherwise a method of a Toolbox."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar, cast

from ss.lang.access import PURE, Access
from ss.lang.effects import PureFunction, SafeKinds, Signature, Wording, giving, signature_of

F = TypeVar("F", bound=Callable[..., object])

_SIGNATURES: dict[object, Signature] = {}
LISTED_AFTER: dict[str, str] = {}


def tool(
    access: Access = PURE,
    *,
    gives: str = "",
    does: str = "",
    example: str = "",
    fields: dict[str, Any] | None = None,
    rows: bool = False,
    after: str = "",
    safe: bool | SafeKinds = False,
    always_fails: bool = False,
    gives_keys: bool = False,
) -> Callable[[F], F]:
    """Declare a tool. Its docstring is its line in the manual, and `gives`, `does` and `example` are its `Wording`.

    `fields` are the JSON schemas of the record that it gives, so that `check` can catch a loop over the record.
    With `rows`, it gives a list of such records. `after` lists it after that tool, in place of with its subject.
    The last three say what the scout may assume of a pure tool: see `PureFunction`.
    """

    def declare(function: F) -> F:
        signature = signature_of(function, access, wording=Wording(gives, does, example))
        pure = PureFunction(cast(Any, function), safe, always_fails, gives_keys) if signature.is_pure else None
        _SIGNATURES[function] = replace(signature, listed=giving(fields, rows), pure=pure)
        if after:
            LISTED_AFTER[signature.name] = after
        return function

    return declare


def declared(owner: object) -> list[tuple[Signature, Callable[..., Any]]]:
    """Each tool of a module or class with its function, in the order of the source."""
    return [(_SIGNATURES[each], each) for each in vars(owner).values() if callable(each) and each in _SIGNATURES]


class Toolbox:
    """The tools of one subject that reach outside.

    Each is given the run's config, withheld, console, files, allow_local, get_embedder, store and answers_mail.
    It annotates those that it uses.
    """

    def __init__(self, **services: object) -> None:
        vars(self).update(services)

    async def aclose(self) -> None:
        """End whatever the tools have started. The run may have been cancelled, so any waiting must be shielded."""
