"""The instruction set and its expressions. Every opcode prints back as one exact line (see syntax/printer.py).

Each is a frozen pydantic model, validated when it is built. A register's name must be one that a program can spell.
Strusky's own registers, such as `#3`, come only from `internal_register`, so a model's reply cannot name one.
"""

import re
from collections.abc import Iterator
from typing import Annotated, Literal, Self, TypeAlias, TypeVar, assert_never, cast, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, GetPydanticSchema, ValidationInfo
from pydantic_core.core_schema import is_instance_schema

N = TypeVar("N")

NAME = r"[^\W\d]\w*"
TOOL_NAME = r"[^\W\d][\w-]*(?:\.[\w-]+)*"
_IS_NAME = re.compile(NAME).fullmatch


def _check_name(name: str, info: ValidationInfo) -> str:
    """The validation context, if any, is the one internal name to let through."""
    if not _IS_NAME(name) and name != info.context:
        raise ValueError("a program cannot spell this name")
    return name


Name: TypeAlias = Annotated[str, AfterValidator(_check_name)]
ToolName: TypeAlias = Annotated[str, Field(pattern=re.compile(rf"^{TOOL_NAME}\Z"))]
_NOT_EMPTY = Field(min_length=1)

# A child was validated when it was built, so only its class is checked. Otherwise every class would need the schemas
# of all the others, and building those would slow each start.
_BY_CLASS = GetPydanticSchema(lambda union, _: is_instance_schema(get_args(union)))
_Expr: TypeAlias = Annotated["Expr", _BY_CLASS]
_Shape: TypeAlias = Annotated["Shape", _BY_CLASS]


class Node(BaseModel):
    """The base of every opcode, expression and shape."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, defer_build=True)

    def but(self, **changes: object) -> Self:
        """A validated copy with these fields changed."""
        return self.model_validate(self.__dict__ | changes, context=self.__dict__.get("name"))


class PlainShape(Node):
    shape: Literal["text", "yes/no", "date"]


class NumberShape(Node):
    shape: Literal["number"] = "number"
    between: tuple[int | float, int | float] | None = None


class ChoiceShape(Node):
    shape: Literal["one of"] = "one of"
    options: Annotated[tuple[str | int | float, ...], _NOT_EMPTY]


class HeldChoiceShape(Node):
    """`one of $labels`. The VM turns it into a ChoiceShape before the model is asked."""

    shape: Literal["one of register"] = "one of register"
    source: "Register"


class OptionalShape(Node):
    shape: Literal["optional"] = "optional"
    of: _Shape


class ListShape(Node):
    shape: Literal["list"] = "list"
    of: _Shape | None = None


class RecordShape(Node):
    shape: Literal["record"] = "record"
    fields: Annotated[tuple[tuple[str, _Shape], ...], _NOT_EMPTY]


Shape: TypeAlias = PlainShape | NumberShape | ChoiceShape | HeldChoiceShape | OptionalShape | ListShape | RecordShape


class Constant(Node):
    kind: Literal["constant"] = "constant"
    value: bool | int | float | str | None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Constant) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[object, bool]:
        """Python holds True and 1 to be equal, and a program does not."""
        return self.value, isinstance(self.value, bool)


class Register(Node):
    """`$name`, or a part of it: `$name.field[0]`."""

    kind: Literal["register"] = "register"
    name: Name
    path: tuple[_Expr, ...] = ()


class Mention(Node):
    """`$file.txt` inside a text, without braces: each `.word` is a field of a record, and otherwise stays text."""

    kind: Literal["mention"] = "mention"
    name: Name
    trail: Annotated[tuple[str | int, ...], _NOT_EMPTY]


class Template(Node):
    """A quoted text with registers in it."""

    kind: Literal["template"] = "template"
    parts: tuple[str | Register | Mention, ...]


class ListOf(Node):
    kind: Literal["list"] = "list"
    items: tuple[_Expr, ...] = ()


class RecordOf(Node):
    kind: Literal["record"] = "record"
    fields: tuple[tuple[_Expr, _Expr], ...] = ()


class Not(Node):
    kind: Literal["not"] = "not"
    value: _Expr


Operator: TypeAlias = Literal[
    "+", "-", "*", "/", "==", "!=", "<", "<=", ">", ">=", "in", "not in", "like", "not like", "and", "or"
]


class Binary(Node):
    kind: Literal["binary"] = "binary"
    operator: Operator
    left: _Expr
    right: _Expr


class Where(Node):
    """`each $name in items where condition`. The name stands for the item inside the condition only."""

    kind: Literal["where"] = "where"
    name: Name
    items: _Expr
    condition: _Expr


class Calling(Node):
    """What a tool call has, as a statement (`Call`) or inside an expression (`CallExpr`)."""

    tool: ToolName
    args: tuple[_Expr, ...] = ()
    named: tuple[tuple[str, _Expr], ...] = ()


INFER_SETTINGS = ("model", "max_tokens", "examples", "accuracy")


class Inferring(Node):
    """What an infer has, as a statement (`Infer`) or inside an expression (`InferExpr`)."""

    prompt: _Expr
    shape: _Shape | None = None
    model: _Expr | None = None
    max_tokens: _Expr | None = None
    confidence: bool = False
    examples: _Expr | None = None
    accuracy: _Expr | None = None

    @property
    def settings(self) -> dict[str, "Expr"]:
        """What stands after `with`, but for `confidence`."""
        return {name: given for name in INFER_SETTINGS if (given := getattr(self, name))}


class CallExpr(Calling):
    kind: Literal["call"] = "call"


class InferExpr(Inferring):
    kind: Literal["infer"] = "infer"


Expr: TypeAlias = Constant | Register | Template | ListOf | RecordOf | Not | Binary | Where | CallExpr | InferExpr


class Assign(Node):
    op: Literal["ASSIGN"] = "ASSIGN"
    target: Register
    value: _Expr


class Call(Calling):
    op: Literal["CALL"] = "CALL"
    target: Register | None = None


class Infer(Inferring):
    op: Literal["INFER"] = "INFER"
    target: Register | None = None


class Conditional(Node):
    """The header of an `if`, `elif` or `while`."""

    op: Literal["IF", "ELIF", "WHILE"]
    condition: _Expr


class ForEach(Node):
    op: Literal["FOR_EACH"] = "FOR_EACH"
    name: Name
    items: _Expr
    updates: bool = False  # `update each`, whose items are a register


class Keyword(Node):
    """A statement that is one word, with no operands."""

    op: Literal["ELSE", "END", "TRY", "BREAK", "CONTINUE", "HALT"]


class OnError(Node):
    op: Literal["ON_ERROR"] = "ON_ERROR"
    name: Name | None = None


class Parameter(Node):
    name: Name
    default: _Expr | None = None


class Def(Node):
    op: Literal["DEF"] = "DEF"
    name: ToolName
    parameters: tuple[Parameter, ...] = ()


class Return(Node):
    op: Literal["RETURN"] = "RETURN"
    value: _Expr | None = None


class Import(Node):
    op: Literal["IMPORT"] = "IMPORT"
    name: ToolName
    source: str


InputType: TypeAlias = Literal["text", "number", "yes/no", "json", "file"]


class Input(Node):
    op: Literal["INPUT"] = "INPUT"
    name: Name
    type: InputType | None = None
    default: _Expr | None = None


class Output(Node):
    op: Literal["OUTPUT"] = "OUTPUT"
    value: Register
    as_json: bool = False
    file: _Expr | None = None


class Trigger(Node):
    """When `strusky watch` starts the program. `what` is a schedule or a pattern, and `into` names an input."""

    op: Literal["TRIGGER"] = "TRIGGER"
    on: Literal["every", "file", "webhook", "mail"]
    what: str = ""
    into: Name | None = None
    headers: Name | None = None  # the input that takes a webhook's headers


Declaration: TypeAlias = Def | Import | Input | Output | Trigger
Opcode: TypeAlias = Assign | Call | Infer | Conditional | ForEach | Keyword | OnError | Return | Declaration


def internal_register(name: str) -> Register:
    """A register of Strusky's own, with a name that no program can spell."""
    return Register.model_validate({"name": name}, context=name)


def walk(node: object) -> Iterator[Node]:
    """A node and every node inside it, in the order of their fields."""
    pending = [node]
    while pending:
        if isinstance(each := pending.pop(), tuple):
            pending += reversed(each)
        elif isinstance(each, Node):
            yield each
            pending += reversed(each.__dict__.values())


def store(value: Expr, target: Register | None) -> Opcode:
    """The one opcode for `$target = value`: a call or an infer is its own instruction."""
    if isinstance(value, CallExpr):
        return Call(tool=value.tool, args=value.args, named=value.named, target=target)
    if isinstance(value, InferExpr):
        return Infer(**{name: getattr(value, name) for name in value.__dict__ if name != "kind"}, target=target)
    assert target is not None
    return Assign(target=target, value=value)


def register_set(opcode: Opcode) -> str | None:
    """The register to which this opcode gives a whole new value."""
    match opcode:
        case Assign() | Call() | Infer():
            return opcode.target.name if opcode.target and not opcode.target.path else None
        case ForEach() | OnError() | Input():
            return opcode.name
        case Conditional() | Keyword() | Def() | Return() | Import() | Output() | Trigger():
            return None
        case _:
            assert_never(opcode)


def items_of(node: Expr) -> tuple[Expr, ...]:
    """The items of a list that is written out, or else the value alone."""
    return node.items if isinstance(node, ListOf) else (node,)


def target_of(node: Node) -> Register | None:
    """Where a statement puts its result."""
    return node.target if isinstance(node, (Assign, Call, Infer)) else None


def registers_read(node: Node) -> list[str]:
    """The registers that a node reads, in order. Setting `$record.field` reads `$record`."""
    return [each.name for each in readers(node)]


def readers(node: Node) -> list[Register | Mention]:
    """Each place where a node reads a register. A `where`'s own item does not count."""
    target, found, own = target_of(node), [], set[int]()
    for each in walk(node):
        if isinstance(each, (Register, Mention)):
            if (each is not target or each.path) and id(each) not in own:
                found.append(each)
        elif isinstance(each, Where):
            own.update(
                id(n) for n in walk(each.condition) if isinstance(n, (Register, Mention)) and n.name == each.name
            )
    return found


def renamed(node: N, old: str, new: str) -> N:
    """A copy of a node that reads the register `new`, which may be an internal one, in place of `old`."""
    if isinstance(node, tuple):
        return tuple(renamed(each, old, new) for each in node)  # type: ignore[return-value]
    if not isinstance(node, Node):
        return node
    hidden = "condition" if isinstance(node, Where) and node.name == old else ""
    changes = {name: renamed(child, old, new) for name, child in node.__dict__.items() if name != hidden}
    if isinstance(node, (Register, Mention)) and node.name == old:
        changes["name"] = new
    return cast(N, cast(Node, node).model_copy(update=changes))
