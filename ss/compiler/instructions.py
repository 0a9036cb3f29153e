"""The linked form that the VM runs: jumps are resolved, and expressions call nothing but pure tools.

Nothing compares or prints an instruction, and making those methods would slow every start.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from ss import opcodes as op
from ss.diagnostics import Span
from ss.effects import Signature


class Handler(NamedTuple):
    """Where an error goes: the `on error` arm, how many loops are still open there, and its register."""

    to: int
    loops: int
    name: str | None


@dataclass(eq=False, repr=False)
class Instruction:
    span: Span = field(init=False)
    handler: Handler | None = field(init=False, default=None)


@dataclass(eq=False, repr=False)
class Enter(Instruction):
    """Switch to a file's top-level registers."""

    module: int


@dataclass(eq=False, repr=False)
class Set(Instruction):
    target: op.Register
    value: op.Expr


@dataclass(eq=False, repr=False)
class Append(Instruction):
    target: op.Register
    value: op.Expr


@dataclass(eq=False, repr=False)
class Jump(Instruction):
    to: int = 0


@dataclass(eq=False, repr=False)
class Branch(Instruction):
    """Go on if the condition is true, and otherwise jump."""

    condition: op.Expr
    to: int = 0


@dataclass(eq=False, repr=False)
class SkipIfSet(Instruction):
    """Jump over a default that is not needed."""

    name: str
    to: int = 0


@dataclass(eq=False, repr=False)
class LoopStart(Instruction):
    items: op.Expr | None  # None: a `while`


@dataclass(eq=False, repr=False)
class LoopTurn(Instruction):
    """At the foot of a loop: count a turn, take the next item and jump up, or go on if there is none."""

    name: str | None
    to: int


@dataclass(eq=False, repr=False)
class LoopEnd(Instruction):
    pass


@dataclass(eq=False, repr=False)
class Invoke(Instruction):
    routine: tuple[int, str]
    arguments: dict[str, op.Expr]
    result: str


@dataclass(eq=False, repr=False)
class Return(Instruction):
    value: op.Expr


@dataclass(eq=False, repr=False)
class Use(Instruction):
    tool: Signature
    arguments: dict[str, op.Expr]
    result: str


@dataclass(eq=False, repr=False)
class Ask(Instruction):
    request: op.InferExpr
    result: str


@dataclass(eq=False, repr=False)
class TakeInput(Instruction):
    """Set the register and jump if the input was given."""

    name: str
    to: int = 0


@dataclass(eq=False, repr=False)
class Default(Instruction):
    """Give an input its worked-out default, in the input's type."""

    name: str
    type: op.InputType | None
    value: op.Expr


@dataclass(eq=False, repr=False)
class Hold(Instruction):
    """Keep an output until the run has succeeded."""

    output: op.Output
    write: Signature
    show: Signature


@dataclass(eq=False, repr=False)
class Halt(Instruction):
    pass


@dataclass(eq=False, repr=False)
class Deliver(Instruction):
    """Send each held output; the last instruction of a run."""


@dataclass(eq=False, repr=False)
class Linked:
    main: list[Instruction]
    finish: int  # where `halt` goes in `main`
    routines: dict[tuple[int, str], list[Instruction]]  # by module and skill
    modules: int
