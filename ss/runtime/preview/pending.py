"""Rewrites a program so that it runs with no answer from outside. This is partial evaluation.

A line that needs such an answer is replaced by its calls alone, so that they can be counted. What it sets is unknown,
but a table keeps its rows and its other columns.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import TypeAlias

from ss.lang import opcodes as op
from ss.lang.access import EXTERNAL
from ss.lang.compiler.arguments import bind
from ss.lang.compiler.blocks import Arm, Block, Body, nest
from ss.lang.compiler.checks import changed_by, registers_set
from ss.lang.compiler.program import DecodedProgram, Line, Module
from ss.lang.diagnostics import Problem, Span
from ss.lang.effects import Param, Signature
from ss.lang.values import fields_like

UNKNOWN = "‹not known yet›"
CALL = Signature("preview.call", (), access=EXTERNAL)  # stands for a call that would go outside
WRITE = Signature("preview.write", (Param("path"), Param("data")), access=EXTERNAL)  # and for a write of unknown data

_UNKNOWN = op.Constant(value=UNKNOWN)
_END, _ELSE = op.Keyword(op="END"), op.Keyword(op="ELSE")
_ANY_FIELD = frozenset("*")


@dataclass(frozen=True, slots=True)
class Pending:
    """Why a value is not known."""

    what: str  # as in "the model's answer"
    span: Span
    fields: frozenset[str] = frozenset()  # if any, only these fields of a record, or of a table's rows, are unknown

    @property
    def whole(self) -> "Pending":
        return replace(self, fields=frozenset())


Unknowns: TypeAlias = dict[str, Pending]  # by register
_Skill: TypeAlias = tuple[str, str]  # its file and name


@dataclass(slots=True)
class Evaluable:
    program: DecodedProgram
    hangs: dict[Span, Pending] = field(default_factory=dict)
    at_most: set[Span] = field(default_factory=set)  # the lines that may run less often than they do here
    uncounted: set[Span] = field(default_factory=set)  # those with calls that are left out


@dataclass(slots=True)
class _Facts:
    """What holds of each skill at any of its calls. They only grow."""

    given: dict[_Skill, Unknowns] = field(default_factory=dict)
    results: dict[_Skill, Pending] = field(default_factory=dict)
    spoils: dict[_Skill, Unknowns] = field(default_factory=dict)  # the top-level lists that it adds to
    unsure: dict[_Skill, Pending] = field(default_factory=dict)  # whether it is called at all
    top_levels: dict[str, Unknowns] = field(default_factory=dict)


def evaluable(program: DecodedProgram, missing: set[str]) -> Evaluable:
    """`missing` are the inputs that have no value."""
    facts, before = _Facts(), ""
    while before != (before := repr(facts)):
        found, made = Evaluable(program), dict[int, Module]()
        for module in program.modules:
            lines = _Rewriter(module, program.builtins, missing, facts, found).lines()
            imports = {alias: made[id(each)] for alias, each in module.imports.items()}
            made[id(module)] = replace(module, lines=lines, imports=imports)
    found.program = DecodedProgram(tuple(made.values()), {**program.builtins, CALL.name: CALL, WRITE.name: WRITE})
    return found


def _merge(into: Unknowns, other: Unknowns) -> None:
    for name, new in other.items():
        old = into.get(name, new)
        into[name] = replace(old, fields=old.fields | new.fields) if old.fields and new.fields else old.whole


class _Rewriter:
    def __init__(
        self, module: Module, builtins: Mapping[str, Signature], missing: set[str], facts: _Facts, found: Evaluable
    ) -> None:
        self.module, self.missing, self.facts, self.found = module, missing, facts, found
        self.tools = module.tools(builtins)
        self.out: list[Line] = []
        self.span = Span(module.file, 0)
        self.unknown: Unknowns = {}
        self.unsure: Pending | None = None  # why it is not known whether this line runs
        self.jumps: dict[str, Pending] = {}  # each `break`, `continue` or `return` that may have been taken
        self.skill: _Skill | None = None

    def lines(self) -> list[Line]:
        self._body(nest(self.module.lines)[0])
        return self.out

    def _emit(self, *opcodes: op.Opcode) -> None:
        self.out += (Line(self.span, opcode) for opcode in opcodes)

    def _body(self, body: Body) -> None:
        for item in body:
            if isinstance(item, Line):
                self.span = item.span
                self._line(item.opcode)
            else:
                self.span = item.header.span
                {"IF": self._choice, "TRY": self._choice, "DEF": self._define}.get(item.kind, self._loop)(item)
            self.unsure = self.unsure or next(iter(self.jumps.values()), None)
            if not self.skill:
                _merge(self.facts.top_levels.setdefault(self.module.file, {}), self.unknown)

    def _hang(self, cause: Pending | None) -> None:
        if cause:
            self.found.hangs.setdefault(self.span, cause)
        if self.unsure:
            self.found.at_most.add(self.span)

    def _choice(self, block: Block) -> None:
        """From the first test that is not known, every arm runs, in an `else` if there are arms before it."""
        start, after, outer, cause = self.unknown, dict(self.unknown), self.unsure, None
        for arm in block.arms:
            self.span, header, self.unknown = arm.header.span, arm.header.opcode, dict(start)
            if not cause and isinstance(header, op.Conditional) and (cause := self._why(header.condition)):
                self._emit(_ELSE if arm is not block.arms[0] else header.but(condition=op.Constant(value=True)))
            elif not cause:
                self._emit(header)
            self._hang(cause or self.unsure)
            if cause:
                self._calls(header)
            if isinstance(header, op.OnError):  # an outside call may fail
                cause = next((each for name, each in after.items() if name not in start), None)
                self._hang(cause)
            self.unsure = cause or outer
            self._body(arm.body)
            _merge(after, self.unknown)
        self.span, self.unknown, self.unsure = block.header.span, after, outer
        self._emit(_END)

    def _loop(self, block: Block) -> None:
        """It is rewritten again until a turn makes nothing more unknown."""
        arm, start, outer, jumps, before = block.arms[0], len(self.out), self.unsure, self.jumps, ""
        self.jumps = {}
        while before != (before := repr((self.unknown, self.jumps))):
            del self.out[start:]
            leaves = next((each for word, each in self.jumps.items() if word != "CONTINUE"), None)
            self.span, self.unsure, entry = arm.header.span, outer or leaves, dict(self.unknown)
            self.jumps.pop("CONTINUE", None)
            self._turn(arm, start)
            _merge(entry, self.unknown)
            self.unknown = entry
        self.unsure, self.jumps = outer, jumps | {word: each for word, each in self.jumps.items() if word == "RETURN"}

    def _turn(self, arm: Arm, start: int) -> None:
        header, rows = arm.header.opcode, None
        if isinstance(header, op.ForEach):
            rows = self._partly(header.items)
            cause = None if rows else self._why(header.items)
            self.unknown.pop(header.name, None)
            if item := cause or rows:
                self.unknown[header.name] = item.whole if item.fields & _ANY_FIELD else item
        else:
            assert isinstance(header, op.Conditional)
            cause = self._why(header.condition) or self.unsure
        self._hang(cause or self.unsure)
        self._emit(header)
        sure, self.unsure = self.unsure, cause or self.unsure
        self._body(arm.body)
        self.span = arm.header.span
        self._emit(_END)
        if isinstance(header, op.ForEach) and header.updates and (row := self.unknown.get(header.name)):
            [name, *_] = op.registers_read(header.items)
            is_plain = header.items == op.Register(name=name) and not cause
            _merge(self.unknown, {name: replace(row, fields=row.fields or _ANY_FIELD) if is_plain else row.whole})
        if cause:  # its number of turns is not known
            dropped, self.out[start:], self.unsure = self.out[start + 1 :], [], sure
            self.found.uncounted |= {line.span for line in dropped if self._goes_outside(line.opcode)}
            self._calls(header)

    def _goes_outside(self, opcode: op.Opcode) -> bool:
        return isinstance(opcode, op.Infer) or (isinstance(opcode, op.Call) and opcode.tool != WRITE.name)

    def _define(self, block: Block) -> None:
        header, facts = block.header.opcode, self.facts
        assert isinstance(header, op.Def)
        outer, self.skill = (self.unknown, self.unsure), (self.module.file, header.name)
        own = {*registers_set(block.arms[0].body), *(each.name for each in header.parameters)}
        seen = {name: each for name, each in facts.top_levels.get(self.module.file, {}).items() if name not in own}
        defaults = {each.name: why for each in header.parameters if (why := self._why(each.default))}
        self.unknown, self.unsure = seen | defaults | facts.given.get(self.skill, {}), facts.unsure.get(self.skill)
        self._emit(header.but(parameters=tuple(self._parameter(each, defaults) for each in header.parameters)))
        self._body(block.arms[0].body)
        self._emit(_END)
        spoilt = {name: each.whole for name, each in self.unknown.items() if name not in own and name not in seen}
        _merge(facts.spoils.setdefault(self.skill, {}), spoilt)
        (self.unknown, self.unsure), self.skill, self.jumps = outer, None, {}

    def _parameter(self, parameter: op.Parameter, unknown: Unknowns) -> op.Parameter:
        return parameter.but(default=_UNKNOWN) if parameter.name in unknown else parameter

    def _line(self, opcode: op.Opcode) -> None:
        changed = changed_by(opcode, self.tools)
        is_append = changed is not None and changed is not op.target_of(opcode)
        cause = self.unsure or self._why(opcode, but=changed if changed and not self._is_lost(changed) else None)
        if isinstance(opcode, op.Input) and opcode.name in self.missing:
            cause = Pending(f"the input {opcode.name.replace('_', ' ')}", self.span)
        if not cause or isinstance(opcode, (op.Import, op.Trigger)):
            self._emit(opcode)
            self._take_spoilt(opcode)
            self.unknown.pop(op.register_set(opcode) or "", None)
            return
        self._hang(cause)
        self._calls(opcode)
        self._take_spoilt(opcode)
        if changed:
            self._change(changed, cause, opcode.args[-1] if is_append and isinstance(opcode, op.Call) else None)
        elif isinstance(opcode, op.Input):
            self._change(op.Register(name=opcode.name), cause, None)
        elif isinstance(opcode, op.Output):
            shown = self._masked(opcode.value)
            args = (self._masked(opcode.file), shown) if opcode.file else (shown,)
            self._emit(op.Call(tool=WRITE.name if opcode.file else "print", args=args))
        elif isinstance(opcode, op.Return) and self.skill:
            self.facts.results.setdefault(self.skill, cause.whole)
            self._emit(*([] if self.unsure else [op.Return(value=_UNKNOWN)]))
        if self.unsure and opcode.op in ("BREAK", "CONTINUE", "RETURN"):
            self.jumps.setdefault(opcode.op, cause)

    def _is_lost(self, changed: op.Register) -> bool:
        """Whether a part of a register cannot be set, for lack of the register or of the keys."""
        held = self.unknown.get(changed.name)
        return bool(held and (not held.fields or changed.path[1:])) or bool(self._why(changed.path))

    def _change(self, target: op.Register, cause: Pending, item: op.Expr | None) -> None:
        """Record an unknown value in a register or one of its fields, or an `item` with unknown parts in its list."""
        key = target.path[0].value if target.path and isinstance(target.path[0], op.Constant) else None
        if item and not (target.path or self.unsure or self._is_lost(target)):
            self._emit(op.Call(tool="append", args=(target, self._masked(item))))
            _merge(self.unknown, {target.name: replace(cause, fields=self._unknown_fields(item))})
        elif isinstance(key, str) and not self._is_lost(target):
            self._emit(op.Assign(target=target.but(path=target.path[:1]), value=_UNKNOWN))
            _merge(self.unknown, {target.name: replace(cause, fields=frozenset([key]))})
        else:
            self._emit(*([] if item else [op.Assign(target=target.but(path=()), value=_UNKNOWN)]))
            self.unknown[target.name] = cause.whole

    def _unknown_fields(self, item: op.Expr) -> frozenset[str]:
        if partly := self._partly(item):
            return partly.fields
        pairs = item.fields if isinstance(item, op.RecordOf) else ()
        names = (key.value if isinstance(key, op.Constant) else "*" for key, each in pairs if self._why(each))
        return frozenset(map(str, names)) or _ANY_FIELD

    def _take_spoilt(self, opcode: op.Opcode) -> None:
        for skill in filter(None, map(self._skill_of, op.walk(opcode))):
            if skill[0] == self.module.file:
                _merge(self.unknown, self.facts.spoils.get(skill, {}))

    def _skill_of(self, node: op.Node) -> _Skill | None:
        if not (isinstance(node, op.Calling) and node.tool in self.tools and self.tools[node.tool].is_skill):
            return None
        alias, _, name = node.tool.rpartition(".")
        return (self.module.imports[alias] if alias else self.module).file, name

    def _is_outside(self, node: op.Node) -> bool:
        return isinstance(node, op.Calling) and not (node.tool in self.tools and self.tools[node.tool].access.previewed)

    def _sends(self, node: op.Node) -> bool:
        return isinstance(node, op.Calling) and node.tool in self.tools and self.tools[node.tool].access.sends

    def _partly(self, node: op.Expr) -> Pending | None:
        held = self.unknown.get(node.name) if isinstance(node, op.Register) and not node.path else None
        return held if held and held.fields else None

    def _why(self, node: object, but: op.Register | None = None) -> Pending | None:
        """The first unknown thing that a node needs."""
        for each in op.walk(node):
            if isinstance(each, op.Inferring):
                return Pending("the model's answer", self.span)
            if isinstance(each, op.Calling) and self._is_outside(each) and not self._sends(each):
                asks = each.tool in self.tools and self.tools[each.tool].access.asks_person
                return Pending("your answer" if asks else f"the tool {each.tool.replace('_', ' ')}", self.span)
            if (skill := self._skill_of(each)) and skill in self.facts.results:
                return self.facts.results[skill]
        nodes = node if isinstance(node, tuple) else [node]
        for reader in chain.from_iterable(op.readers(each) for each in nodes if isinstance(each, op.Node)):
            if reader is not but and (held := self.unknown.get(reader.name)) and not _is_spared(reader, held):
                return held.whole
        return None

    def _masked(self, node: op.Expr) -> op.Expr:
        """A value with its unknown parts marked. Where a line may not run, even working it out might fail."""
        match node:
            case op.Constant():
                return node
            case op.ListOf():
                return node.but(items=tuple(map(self._masked, node.items)))
            case op.RecordOf():
                return node.but(fields=tuple((self._masked(key), self._masked(each)) for key, each in node.fields))
            case op.Template():
                hidden = (not isinstance(each, str) and (self.unsure or self._why(each)) for each in node.parts)
                return node.but(parts=tuple(UNKNOWN if hide else p for p, hide in zip(node.parts, hidden, strict=True)))
        return _UNKNOWN if self.unsure or (self._why(node) and not self._partly(node)) else node

    def _calls(self, node: op.Node) -> None:
        """Emit the calls inside a node that go outside, show or write, each as a statement of its own."""
        if isinstance(node, op.Where):
            return self._calls_for_each(node)
        for child in _children(node):
            start = len(self.out)
            self._calls(child)
            if (
                isinstance(node, op.Binary)
                and node.operator in ("and", "or")
                and child is node.right
                and self.out[start:]
            ):
                self.found.at_most.add(self.span)
        if isinstance(node, op.Inferring):
            shape = None if self.unsure or self._why(node.shape) else node.shape
            is_whole = shape == node.shape and not (self.unsure or self._why(tuple(node.settings.values())))
            settings = {
                name: each
                for name, each in node.settings.items()
                if is_whole or (name == "model" and isinstance(each, op.Constant))
            }
            self._emit(op.Infer(prompt=self._masked(node.prompt), shape=shape).but(**settings))
        elif self._is_outside(node) and not self._sends(node):
            self._emit(op.Call(tool=CALL.name))
        elif isinstance(node, op.Calling):
            with suppress(Problem):
                self._call(node, bind(node, self.tools[node.tool]))

    def _call(self, call: op.Calling, given: dict[str, op.Expr]) -> None:
        access, masked = self.tools[call.tool].access, {name: self._masked(each) for name, each in given.items()}
        if skill := self._skill_of(call):
            unknown = {name: why.whole for name, each in given.items() if (why := self.unsure or self._why(each))}
            _merge(self.facts.given.setdefault(skill, {}), unknown)
            if self.unsure:
                self.facts.unsure.setdefault(skill, self.unsure)
            if self.unsure and self.skill:  # it might call itself without end
                self.found.uncounted.add(self.span)
            else:
                self._emit(op.Call(tool=call.tool, named=tuple(masked.items())))
        elif access.shown or access.sends:
            self._emit(op.Call(tool=call.tool, named=tuple(masked.items())))
        elif access.changes:
            self._emit(op.Call(tool=WRITE.name, args=(masked[access.through], masked.get(access.content, _UNKNOWN))))

    def _calls_for_each(self, where: op.Where) -> None:
        self._calls(where.items)
        start, name, rows = len(self.out), f"preview_{len(self.out)}", self._partly(where.items)
        self._emit(op.ForEach(name=name, items=where.items))
        self.unknown |= {name: rows} if rows else {}
        self._calls(op.renamed(where.condition, where.name, name))
        self.unknown.pop(name, None)
        if not self.out[start + 1 :]:
            del self.out[start:]
        elif self.unsure or (self._why(where.items) and not rows):
            del self.out[start:]
            self.found.uncounted.add(self.span)
        else:
            self._emit(_END)


def _is_spared(reader: op.Register | op.Mention, held: Pending) -> bool:
    """Whether it reads a known field of a record that has unknown ones."""
    key: object
    if isinstance(reader, op.Mention):
        key = reader.trail[0] if reader.trail else None
    else:
        key = reader.path[0].value if reader.path and isinstance(reader.path[0], op.Constant) else None
    is_partly = bool(held.fields) and not held.fields & _ANY_FIELD
    return is_partly and isinstance(key, str) and not fields_like(dict.fromkeys(held.fields), key)


def _children(node: object) -> Iterator[op.Node]:
    for each in node if isinstance(node, tuple) else node.__dict__.values():
        if isinstance(each, tuple):
            yield from _children(each)
        elif isinstance(each, op.Node):
            yield each
