"""What the VM may ask of the outside world, and how tools describe themselves."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NewType, TypeAlias, TypeVar, get_origin

from ss.opcodes import Shape
from ss.values import Number, Value

T = TypeVar("T")

Kind: TypeAlias = Literal["any", "text", "number", "yes/no", "list", "record", "path", "url"]

# What a call does beyond giving a value. Audits, prefetching and resuming all go by this.
Reach: TypeAlias = Literal[
    "pure", "skill", "console", "read", "write", "network", "external", "memory", "clock", "pause", "shell"
]


@dataclass(frozen=True, slots=True)
class Param:
    name: str
    kind: Kind = "any"
    required: bool = True


@dataclass(frozen=True, slots=True)
class ServerImport:
    """An imported MCP server as plain data. It holds no header, env value or expanded variable."""

    alias: str
    source: str
    base: str  # the importing file's folder
    tools: list[dict[str, Any]] = field(hash=False, repr=False)  # as the server lists them, in wire JSON
    read_only: tuple[str, ...] = ()  # the config's patterns, for tools that give no hint


@dataclass(frozen=True, slots=True)
class Signature:
    name: str
    params: tuple[Param, ...]
    about: str = ""
    reach: Reach = "pure"
    returns: Kind | None = "any"  # None: it gives nothing worth keeping
    server: ServerImport | None = None
    read_only: bool = False  # these two are a server's own claims
    idempotent: bool = False
    listed: dict[str, Any] = field(default_factory=dict, hash=False, repr=False)  # its entry in `server.tools`

    def __str__(self) -> str:
        return " ".join([f"%{self.name}", *(f"${p.name}" if p.required else f"[${p.name}]" for p in self.params)])


@dataclass(frozen=True, slots=True)
class AskModel:
    prompt: str
    shape: Shape | None = None
    model: str | None = None
    max_tokens: int | None = None


@dataclass(frozen=True, slots=True)
class UseTool:
    tool: Signature
    arguments: dict[str, Value]


Effect: TypeAlias = AskModel | UseTool

FilePath = NewType("FilePath", str)

_KINDS: dict[object, Kind] = {
    str: "text",
    FilePath: "path",
    int: "number",
    float: "number",
    Number: "number",
    bool: "yes/no",
    list: "list",
    dict: "record",
}


def signature_of(function: Callable[..., object], reach: Reach, name: str | None = None) -> Signature:
    """A Python function as a tool: annotations give the kinds, and the docstring says what it does."""

    def kind(annotation: object) -> Kind:
        return _KINDS.get(annotation) or _KINDS.get(get_origin(annotation), "any")

    found = inspect.signature(function)
    params = tuple(
        Param(each.name.removesuffix("_"), kind(each.annotation), each.default is each.empty)
        for each in found.parameters.values()
        if each.name != "self" and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    )
    returns = None if found.return_annotation is None else kind(found.return_annotation)
    about = " ".join((function.__doc__ or "").split())
    return Signature(name or function.__name__.removesuffix("_"), params, about, reach, returns)


def by_keyword(function: Callable[..., T]) -> Callable[[dict[str, Value]], T]:
    """Call a function with a tool's arguments, where `$from` is Python's `from_`."""
    spelled = {name.removesuffix("_"): name for name in inspect.signature(function).parameters}
    return lambda arguments: function(**{spelled[name]: value for name, value in arguments.items()})
