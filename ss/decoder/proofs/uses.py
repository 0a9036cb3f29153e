"""Every name and value in a reading, with the part that it plays: what the proofs compare with the line."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from ss.decoder.pieces import size
from ss.decoder.refusals import Reading
from ss.decoder.scope import Scope
from ss.lang import opcodes as op
from ss.lang.compiler.arguments import bind
from ss.lang.compiler.program import Line
from ss.lang.diagnostics import Problem, Span
from ss.lang.effects import Kind, Signature
from ss.lang.values import to_text

Role = Literal["value", "argument", "field", "prompt", "source", "position", "bound"]


@dataclass(frozen=True, slots=True)
class Use:
    """A constant, or the fixed part of a text."""

    value: bool | int | float | str | None = None
    role: Role = "value"
    free: tuple[int, ...] = ()  # numbers that need no word here, as the 1 of counting up
    tool: Signature | None = None  # whose argument it is
    kind: Kind = "any"
    optional: bool = False
    settled: bool = False  # a field that the record is known to have
    in_template: bool = False
    first: bool = True  # nothing stands before it in its text

    @property
    def sizes(self) -> set[float]:
        """The numbers that a line may say for it: the third item is at 2, and a bound may be exclusive."""
        if not isinstance(self.value, (int, float)) or isinstance(self.value, bool):
            return set()
        shifts = {"position": (0, 1), "bound": (-1, 0, 1)}.get(self.role, (0,))
        return {size(self.value + shift) for shift in shifts}


class Uses:
    def __init__(self, reading: Reading, scope: Scope) -> None:
        self.reading = reading
        self.nodes = list(op.walk(reading))
        self.calls = [node for node in self.nodes if isinstance(node, op.Calling)]
        self.read = {name for opcode in reading for name in op.registers_read(opcode)}
        self.set = set(filter(None, map(op.register_set, reading)))
        self.items = {opcode.name for opcode in reading if isinstance(opcode, op.ForEach)}
        defined = (node.name for node in self.nodes if isinstance(node, (op.Def, op.Parameter, op.Import)))
        self.names = sorted({*self.read, *self.set, *defined})
        self.constants: list[Use] = []
        self._scope = scope.copy()
        for opcode in reading:
            before, self._scope = self._scope, self._scope.within(opcode)
            self.constants += self._in(opcode, Use())
            before.advance(Line(Span("", 0), opcode))
            self._scope = before

    @staticmethod
    def within(node: op.Node) -> Iterator[str]:
        """The constants and fixed texts in one expression."""
        for each in op.walk(node):
            if isinstance(each, op.Constant):
                yield to_text(each.value)
            elif isinstance(each, op.Template):
                yield from (part for part in each.parts if isinstance(part, str))

    def _in(self, node: object, use: Use) -> Iterator[Use]:
        match node:
            case str() | int() | float():
                yield replace(use, value=node)
            case tuple():
                yield from (found for each in node for found in self._in(each, use))
            case op.Constant():
                yield replace(use, value=node.value)
            case op.Template():
                for at, part in enumerate(node.parts):
                    yield from self._in(part, replace(use, in_template=True, first=not at))
            case op.Mention():  # $name.txt is a field only of a record
                is_record = self._scope.known(op.Register(name=node.name)).kind in ("record", "list", "any")
                yield from self._in(node.trail, Use(role="field", settled=True, free=(0, 1)) if is_record else use)
            case op.Register():
                for at, step in enumerate(node.path):
                    yield from self._step(op.Register(name=node.name, path=node.path[:at]), step)
            case op.Calling():
                yield from self._call(node)
            case op.Inferring():
                yield from self._in(node.prompt, Use(role="prompt"))
                yield from self._in((node.shape, *node.settings.values()), Use())
                yield from self._in(op.target_of(node), Use())
            case op.Binary():
                yield from self._in((node.left, node.right), self._operand(node, use))
            case op.Assign(value=op.Binary(operator="+" | "-") as step) if step.left == node.target:
                yield from self._in((node.target, step.right), Use(free=(1,)))
            case op.Assign():
                yield from self._in((node.target, node.value), Use(free=(0,)))
            case op.Import():
                yield Use(node.source, "source")
            case op.Output():
                yield from (*self._in(node.value, use), *self._in(node.file, Use(kind="path")))
            case op.ChoiceShape():
                yield from self._in(node.options, use)
            case op.NumberShape():
                yield from self._in(node.between, Use(free=(0, 1)))
            case op.RecordShape():
                yield from self._in(node.fields, use)
            case op.Node():
                yield from self._in(tuple(v for v in node.__dict__.values() if isinstance(v, (op.Node, tuple))), use)

    def _operand(self, node: op.Binary, use: Use) -> Use:
        if node.operator not in ("+", "-", "*", "/"):
            return Use(free=(0,))
        if use.role in ("position", "bound"):
            return use
        if op.Constant(value=-1) in (node.left, node.right):
            return Use(free=(0, 1))
        return Use(free=(0,) if node.operator == "-" else ())

    def _step(self, whole: op.Expr, step: op.Expr) -> Iterator[Use]:
        if isinstance(step, op.Constant) and isinstance(step.value, str):
            yield Use(step.value, "field", settled=self._scope.known(whole).row.has(step.value))
        else:
            yield from self._in(step, Use(role="position", free=(0, 1)))

    def _call(self, call: op.Calling) -> Iterator[Use]:
        yield from self._in(op.target_of(call), Use())
        if not (tool := self._scope.tools.get(call.tool)):
            return
        with suppress(Problem):  # reported before any value is looked at
            given, pure = bind(call, tool), tool.is_pure
            for param in (param for param in tool.params if param.name in given):
                use = Use(role="argument", tool=tool, kind=param.kind, optional=not param.required)
                if param.field_of in given:
                    for name in op.items_of(given[param.name]):
                        yield from self._step(given[param.field_of], name)
                elif pure and tool.name in ("range", "slice") and param.name in ("from", "to"):
                    yield from self._in(given[param.name], Use(role="bound", free=(0, 1)))
                else:
                    free = (0, 1) if tool.name == "add" else (0,) if pure else ()
                    yield from self._in(given[param.name], replace(use, free=free))
