"""Runs a program's statements on the user's own rows, as far as pure tools and reading files can take them.

Nothing is written, shown or sent. What hangs on anything else, such as an `infer`, is left unknown.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import cast

from ss.lang import opcodes as op
from ss.lang.amounts import is_blank
from ss.lang.compiler.checks import changed_by, check
from ss.lang.compiler.link import link
from ss.lang.compiler.program import DecodedProgram, Line, Module
from ss.lang.diagnostics import Diagnostic, Fatal, Problem, Span
from ss.lang.effects import Effect, Signature, UseTool
from ss.lang.values import Value
from ss.vm.machine import Machine

MOST_ROWS = 5_000  # of a file
_MOST_STEPS = 200_000
_NOWHERE = Span("", 0)

Statement = tuple[op.Opcode, ...]  # one opcode, or a whole block


class _Unknown(Exception):
    """The statement needs something that cannot be had before the run."""


@dataclass(frozen=True)
class Trial:
    """The registers' values at one place in a program."""

    tools: Mapping[str, Signature]
    read: Callable[[UseTool], Value]  # None if it cannot be read now
    values: Mapping[str, Value] = field(default_factory=dict)
    written: frozenset[str] = frozenset()  # these files will not be what they are today
    is_cut: bool = False  # a table has more rows than are here
    failure: Diagnostic | None = None  # of the statement that led here, on a table's rows
    _next: dict[Statement, "Trial"] = field(default_factory=dict)

    def after(self, statement: Statement) -> "Trial":
        if statement not in self._next:
            self._next[statement] = _Run(self, statement).outcome()
        return self._next[statement]


class _Run:
    def __init__(self, before: Trial, statement: Statement) -> None:
        self.before, self.statement = before, statement
        self.written, self.is_cut = before.written, before.is_cut
        targets = (changed_by(opcode, before.tools) for opcode in statement)
        self.changed = {*filter(None, map(op.register_set, statement)), *(each.name for each in targets if each)}
        self.read = {name for opcode in statement for name in op.registers_read(opcode)}
        # A `for each` that changes its rows becomes `update each` if it was said loosely, which is not known here.
        edited = {each.name for opcode in statement if (each := op.target_of(opcode)) and each.path}
        loops = (each for each in statement if isinstance(each, op.ForEach) and not each.updates)
        self.unsure = {each.items.name for each in loops if each.name in edited and isinstance(each.items, op.Register)}

    def outcome(self) -> Trial:
        values = {name: value for name, value in self.before.values.items() if name not in self.changed}
        failure = None
        try:
            values |= {name: value for name, value in self._registers().items() if name in self.changed}
        except (_Unknown, Fatal):
            pass
        except Problem as problem:
            is_certain = not self.is_cut or problem.diagnostic.title.startswith("Row ")
            if is_certain and any(as_table(self.before.values.get(name)) for name in self.read):
                failure = problem.diagnostic
        values = {name: value for name, value in values.items() if name not in self.unsure}
        return replace(self.before, values=values, written=self.written, is_cut=self.is_cut, failure=failure, _next={})

    def _registers(self) -> dict[str, Value]:
        given = {name: self.before.values[name] for name in (self.read | self.changed) & self.before.values.keys()}
        tools = {name: tool for name, tool in self.before.tools.items() if tool.is_standard}
        lines = [Line(_NOWHERE, opcode) for opcode in self.statement]
        calls = [node.tool for node in op.walk(self.statement) if isinstance(node, op.Calling)]
        is_declared = isinstance(self.statement[0], (op.Def, op.Import, op.Input, op.Output, op.Trigger))
        if is_declared or "fail" in calls or check(Module("", lines), tools, "", set(given)):
            raise _Unknown
        machine = Machine(link(DecodedProgram((Module("", lines),), tools)), {}, _MOST_STEPS)
        (registers := machine.state.modules[0]).update(given)
        while not machine.finished:
            if effect := machine.run():
                machine.give(self._answer(effect))
        return dict(registers.items())

    def _answer(self, effect: Effect) -> Value:
        if not isinstance(effect, UseTool):
            raise _Unknown
        access = effect.tool.access
        if access.shown or (access.changes == "files" and not effect.tool.returns):
            self.written |= {*effect.changed_paths}
            return None
        if (
            access.scout != "peek"
            or access.needs_model
            or effect.path in self.written
            or (value := self.before.read(effect)) is None
        ):
            raise _Unknown
        if (rows := as_table(value)) and len(rows) > MOST_ROWS:
            self.is_cut = True
            return [*rows[:MOST_ROWS], *_with_blanks(rows[MOST_ROWS:])]
        return value


def _with_blanks(rows: list[dict[str, Value]]) -> list[Value]:
    """For each column, the first row in which it is blank."""
    places = {next((at for at, row in enumerate(rows) if is_blank(row.get(name))), -1) for name in rows[0]}
    return [rows[at] for at in sorted(places - {-1})]


def as_table(value: Value) -> list[dict[str, Value]]:
    """The rows of a table, or none if the value is something else."""
    is_table = isinstance(value, list) and all(isinstance(row, dict) for row in value)
    return cast(list[dict[str, Value]], value) if is_table else []
