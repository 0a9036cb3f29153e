"""What the VM may ask of the outside world, and how tools describe themselves."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NewType, TypeAlias, TypeVar, get_args, get_origin

from ss.lang.access import EXTERNAL, PURE, SKILL, Access
from ss.lang.opcodes import Shape
from ss.lang.values import Number, Value, to_text

T = TypeVar("T")

Kind: TypeAlias = Literal["any", "text", "number", "yes/no", "list", "record", "path", "url"]


@dataclass(frozen=True, slots=True)
class Param:
    name: str
    kind: Kind = "any"
    required: bool = True
    field_of: str = ""  # the parameter whose rows have the field that this one names


@dataclass(frozen=True, slots=True)
class FieldOf:
    """In `Annotated`, marks a parameter that names a field of the rows in another."""

    rows: str


@dataclass(frozen=True, slots=True)
class Server:
    """Where an imported MCP server is. It holds no header, env value or expanded variable."""

    alias: str
    source: str
    base: str  # the importing file's folder


@dataclass(frozen=True, slots=True)
class ServerImport(Server):
    """A server with its tools, as a program and its journal keep it."""

    tools: list[dict[str, Any]] = field(hash=False, repr=False)  # as the server lists them, in wire JSON
    read_only: tuple[str, ...] = ()  # the config's patterns, for tools that give no hint


@dataclass(frozen=True, slots=True)
class AgentSkill:
    """An imported Agent Skills folder, as a program and its journal keep it."""

    file: str  # its SKILL.md, with / between the folders
    instructions: str = field(repr=False)

    @property
    def folder(self) -> str:
        return self.file.rpartition("/")[0] if "/" in self.file else "."


@dataclass(frozen=True, slots=True)
class Wording:
    """How `explain` and the manual present a standard tool. In a phrase, `{name}` stands for that argument.

    A part in `[ ]` is said only if its argument is given. `{name?}` asks that it be true, and `{name!}` false.
    """

    gives: str = ""  # a phrase for its result: "the lines of {text}"
    does: str = ""  # or one for its action: "show {value}"
    example: str = ""  # exact lines


# For a parameter, the kinds of argument with which a tool cannot fail. "words" is text that is not blank.
SafeKinds: TypeAlias = Mapping[str, tuple[Kind | Literal["words"], ...]]


@dataclass(frozen=True, slots=True)
class PureFunction:
    """What the VM calls for a pure tool, and what it may assume. By default it assumes nothing."""

    function: Callable[..., Value]
    safe: bool | SafeKinds = False  # it cannot fail on arguments of the declared kinds, or of these narrower ones
    always_fails: bool = False  # the scout does not look past code that may call it
    gives_keys: bool = False  # it lists the keys of its one argument, so `in` can search that record instead


@dataclass(frozen=True, slots=True)
class Signature:
    """A tool's declaration: its name, parameters, description and access."""

    name: str
    params: tuple[Param, ...]
    about: str = ""
    access: Access = PURE
    returns: Kind | None = "any"  # None: it gives nothing worth keeping
    server: Server | None = None
    listed: dict[str, Any] = field(default_factory=dict, hash=False, repr=False)  # its entry in MCP's `tools/list`
    wording: Wording | None = None
    pure: PureFunction | None = field(default=None, compare=False, repr=False)
    agent_skill: AgentSkill | None = None

    @property
    def is_pure(self) -> bool:
        """Whether the VM computes the result itself, with no effect."""
        return self.access.reach == PURE.reach

    @property
    def is_skill(self) -> bool:
        return self.access == SKILL

    @property
    def is_external(self) -> bool:
        """Whether it is a server's tool or a Python caller's function."""
        return self.server is not None or self.access == EXTERNAL

    @property
    def is_standard(self) -> bool:
        return not (self.is_skill or self.is_external or self.agent_skill)

    def __str__(self) -> str:
        return " ".join([f"%{self.name}", *(f"${p.name}" if p.required else f"[${p.name}]" for p in self.params)])


@dataclass(frozen=True, slots=True)
class Examples:
    """Texts with their right answers."""

    digest: str
    pairs: tuple[tuple[str, str], ...] = field(compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class AskModel:
    """The effect of an `infer`: ask a model, and get an answer of this shape."""

    prompt: str
    shape: Shape | None = None
    model: str | None = None
    max_tokens: int | None = None
    confidence: bool = False
    examples: Examples | None = None
    accuracy: float | None = None
    # For a choice or with examples, the prompt in pieces: the question's own words, and between them its row's texts.
    pieces: tuple[str, ...] = field(default=(), compare=False, repr=False)

    @property
    def item(self) -> str:
        """What is asked about, for which an example's text stands."""
        return "\n".join(self.pieces[1::2]) or self.prompt

    def about(self, text: str) -> str:
        """The same question about another text."""
        return "".join([self.pieces[0], text, *self.pieces[2::2]]) if self.pieces[1:] else text


@dataclass(frozen=True, slots=True)
class UseTool:
    """The effect of a call to a tool outside the VM, with its arguments evaluated."""

    tool: Signature
    arguments: dict[str, Value]

    @property
    def path(self) -> str | None:
        """The file or folder that it reads or changes, if it names one."""
        named = self.arguments.get(self.tool.access.through)
        if named is not None and self.tool.agent_skill:
            return f"{self.tool.agent_skill.folder}/{to_text(named)}"
        return None if named is None else to_text(named)

    @property
    def part(self) -> str:
        """The sheet that it changes, if it names one."""
        given = self.arguments.get(self.tool.access.part)
        return "" if given is None else to_text(given)

    @property
    def place(self) -> str:
        """Its file, with the sheet if it names one, as a report shows them."""
        return f'{self.path} (sheet "{self.part}")' if self.part else self.path or ""

    @property
    def changed_paths(self) -> list[str]:
        """The files or folders that it changes, as far as it names them."""
        return [to_text(self.arguments[name]) for name in self.tool.access.changed if name in self.arguments]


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


def signature_of(
    function: Callable[..., object], access: Access, name: str | None = None, wording: Wording | None = None
) -> Signature:
    """A Python function as a tool: annotations give the kinds, and the docstring says what it does.

    A tool that reads or changes files does so through its first `FilePath` parameter.
    """

    def kind(annotation: object) -> Kind:
        if rows_of(annotation):
            annotation = get_args(annotation)[0]
        return _KINDS.get(annotation) or _KINDS.get(get_origin(annotation), "any")

    def rows_of(annotation: object) -> str:
        return next((each.rows for each in get_args(annotation) if isinstance(each, FieldOf)), "")

    found = inspect.signature(function)
    params = tuple(
        Param(each.name.removesuffix("_"), kind(each.annotation), each.default is each.empty, rows_of(each.annotation))
        for each in found.parameters.values()
        if each.name != "self" and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    )
    returns = None if found.return_annotation is None else kind(found.return_annotation)
    about = " ".join((function.__doc__ or "").split())
    if "files" in (access.reads, access.changes) and not access.through:
        access = replace(access, through=next((param.name for param in params if param.kind == "path"), ""))
    return Signature(name or function.__name__.removesuffix("_"), params, about, access, returns, wording=wording)


def giving(fields: dict[str, Any] | None, rows: bool = False) -> dict[str, Any]:
    """The `listed` entry of a standard tool that gives a record or `rows` of them, from each field's JSON schema."""
    record = {"type": "object", "properties": fields}
    return {"outputSchema": {"type": "array", "items": record} if rows else record} if fields else {}


def spellings(function: Callable[..., object]) -> dict[str, str]:
    """Python's name for each parameter of one of our own functions."""
    code = function.__code__
    return {name.removesuffix("_"): name for name in code.co_varnames[: code.co_argcount]}


def by_keyword(function: Callable[..., T]) -> Callable[[dict[str, Value]], T]:
    """Wrap a function so that it takes a tool's arguments as a dict, where `$from` is Python's `from_`."""
    spelled = spellings(function)
    return lambda arguments: function(**{spelled[name]: value for name, value in arguments.items()})
