"""The linked form that the VM runs: jumps are resolved, and expressions call nothing but pure tools.

Nothing compares or prints an instruction, and making those methods would slow every start.
"""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from ss.lang import opcodes as op
from ss.lang.diagnostics import Span
from ss.lang.effects import Signature


class PathTemplate(op.Template):
    """A quoted text that is used as a path."""

    names: frozenset[int]  # the positions of the parts that are one name, whatever they hold


class MarkdownTemplate(op.Template):
    """A quoted text that goes into a report."""

    data: frozenset[int]  # the positions of the parts that are not Markdown
    cells: frozenset[int]  # and of those in a row of a typed table


class MarkdownCall(op.CallExpr):
    """A pure call whose text goes into a report."""


class Command(op.ListOf):
    """Its one item gives a %shell command's words. Only those that the program typed may start with a dash."""

    items: tuple[op.Expr, ...]
    places: frozenset[int]  # the positions of those
    patterns: tuple[str, ...]  # or what they look like, if the list is built on other lines


class Handler(NamedTuple):
    """Where an error goes: the `on error` arm, how many loops are still open there, and its register."""

    start: int  # of the `try` arm, which ends with a jump over the other
    to: int
    loops: int
    name: str | None


@dataclass(eq=False, repr=False)
class _Placed:
    span: Span = field(init=False)
    handler: Handler | None = field(init=False, default=None)


@dataclass(eq=False, repr=False)
class Enter(_Placed):
    """Switch to a file's top-level registers."""

    module: int


@dataclass(eq=False, repr=False)
class Set(_Placed):
    """Assign to a register, or to a part of one."""

    target: op.Register
    value: op.Expr


@dataclass(eq=False, repr=False)
class Append(_Placed):
    """Add an item to a list in place: %append."""

    target: op.Register
    value: op.Expr


@dataclass(eq=False, repr=False)
class Jump(_Placed):
    to: int = 0


@dataclass(eq=False, repr=False)
class Branch(_Placed):
    """Go on if the condition is true, and otherwise jump."""

    condition: op.Expr
    to: int = 0


@dataclass(eq=False, repr=False)
class SkipIfSet(_Placed):
    """Jump over a default that is not needed."""

    name: str
    to: int = 0


@dataclass(eq=False, repr=False)
class LoopStart(_Placed):
    """Push a loop onto the frame, evaluating its items once."""

    items: op.Expr | None  # None: a `while`
    in_expression: bool = False  # a `where` whose condition leaves the VM
    updated: bool = False  # the items are a register into which the rows go back, so it must hold a real list


@dataclass(eq=False, repr=False)
class LoopTurn(_Placed):
    """At the foot of a loop: count a turn, take the next item and jump up, or go on if there is none."""

    name: str | None
    to: int


@dataclass(eq=False, repr=False)
class LoopEnd(_Placed):
    """Pop the innermost loop."""

    pass


@dataclass(eq=False, repr=False)
class Invoke(_Placed):
    """Call a skill. Its return value goes in the register `result`."""

    routine: tuple[int, str]
    arguments: dict[str, op.Expr]
    result: str


@dataclass(eq=False, repr=False)
class Return(_Placed):
    value: op.Expr


@dataclass(eq=False, repr=False)
class Use(_Placed):
    """Call a tool outside the VM, and wait for its result."""

    tool: Signature
    arguments: dict[str, op.Expr]
    result: str


@dataclass(eq=False, repr=False)
class Ask(_Placed):
    """Ask the model, and wait for its answer: `infer`."""

    request: op.InferExpr
    result: str
    varying: frozenset[str]  # the registers that the loops around it set


@dataclass(eq=False, repr=False)
class TakeInput(_Placed):
    """Set the register and jump if the input was given."""

    name: str
    to: int = 0


@dataclass(eq=False, repr=False)
class Default(_Placed):
    """Give an input its worked-out default, in the input's type."""

    name: str
    type: op.InputType | None
    value: op.Expr


@dataclass(eq=False, repr=False)
class Hold(_Placed):
    """Keep an output until the run has succeeded."""

    output: op.Output
    write: Signature
    show: Signature


@dataclass(eq=False, repr=False)
class Halt(_Placed):
    """Unwind every frame, and go on to the outputs."""

    pass


@dataclass(eq=False, repr=False)
class Deliver(_Placed):
    """Send each held output; the last instruction of a run."""


Instruction: TypeAlias = (
    Enter | Set | Append | Jump | Branch | SkipIfSet | LoopStart | LoopTurn | LoopEnd | Invoke
    | Return | Use | Ask | TakeInput | Default | Hold | Halt | Deliver
)  # fmt: skip


@dataclass(eq=False, repr=False)
class Linked:
    """A whole program as instructions: the top level of every file, and a routine for each skill."""

    main: list[Instruction]
    finish: int  # where `halt` goes in `main`
    routines: dict[tuple[int, str], list[Instruction]]  # by module and skill
    modules: int
    parameters: dict[tuple[int, str], set[str]]  # those of each skill that every call gives
    pure: dict[str, Signature]  # the tools that its expressions may call
