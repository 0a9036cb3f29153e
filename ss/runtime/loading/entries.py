"""A statement together with how it was read."""

from dataclasses import dataclass, field
from typing import Literal

from ss.lang import opcodes as op
from ss.lang.compiler.program import Line, Via
from ss.lang.diagnostics import Diagnostic, Problem, Span
from ss.lang.syntax.parser import parse
from ss.lang.syntax.statements import Statement

DecodeMode = Literal["auto", "always", "never"]


@dataclass(slots=True)
class Entry:
    """One statement with its opcodes, or with the problem that kept it from having any."""

    statement: Statement
    opcodes: tuple[op.Opcode, ...] = ()
    via: Via = "exact"
    problem: Diagnostic | None = None
    loose: bool = False
    confirmed: bool = True
    seen: bool = True  # false for a locked reading that this user has not been shown on this computer
    known: list[str] | None = None  # its context, as the lock file keeps it
    checks: int = 1  # the version of the checks that its reading passed
    objection: str = ""  # why its locked reading fails a newer check than those. It then needs the user's agreement
    goes_on: bool = False  # the next line adds an arm to this one-line `if`, and has taken its `end`
    keeps_changes: bool = False  # its `for each` has been made an `update each`, because of the lines below it
    waits: bool = False  # it has no reading and no error, as it may build on an earlier line that was refused
    unasked: bool = False  # its problem is only that the model could not be asked to read it
    choices: list[tuple[op.Opcode, ...]] = field(default_factory=list)  # the readings of a doubtful line
    suggestions: list[str] = field(default_factory=list)  # what could stand in place of a line that was refused

    @property
    def span(self) -> Span:
        return self.statement.span

    @property
    def is_new(self) -> bool:
        """Whether its reading is still to be shown and confirmed."""
        return bool(self.opcodes) and not (self.confirmed and self.seen)

    @property
    def reading(self) -> tuple[op.Opcode, ...]:
        """Its opcodes as the line alone gives them: with the `end` that a following arm has taken over."""
        own = self.opcodes
        if self.keeps_changes:
            own = tuple(op.ForEach(name=o.name, items=o.items) if isinstance(o, op.ForEach) else o for o in own)
        return (*own, op.Keyword(op="END")) if self.goes_on else own

    def lines(self) -> list[Line]:
        return [Line(self.span, opcode, self.via, self.statement.above) for opcode in self.opcodes]


def exact_entry(statement: Statement) -> Entry:
    """Parse a statement by the exact grammar. One outside it is marked loose, and has no opcodes yet."""
    if statement.problem:
        return Entry(statement, problem=statement.problem)
    try:
        opcode = parse(statement.span.source)
    except Problem as problem:
        return Entry(statement, problem=problem.diagnostic.at(statement.span))
    return Entry(statement, (opcode,)) if opcode else Entry(statement, loose=True)
