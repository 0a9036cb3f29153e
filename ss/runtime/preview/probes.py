"""Adds pure calls to a program that record what each of its lines takes and gives."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from ss.lang import opcodes as op
from ss.lang.access import PURE
from ss.lang.compiler.blocks import ARMS, LOOPS, OPENERS
from ss.lang.compiler.checks import changed_by
from ss.lang.compiler.program import DecodedProgram, Line
from ss.lang.diagnostics import Span
from ss.lang.effects import AskModel, PureFunction, signature_of
from ss.lang.values import Value

FEW = 3  # of a line's runs are kept. Holding on to more would make the VM copy lists that grow
_FILTERS = ("rows_in", "rows_not_in")

N = TypeVar("N")


@dataclass(slots=True)
class Record:
    """What one statement did."""

    runs: int = 0
    before: Value = None  # what it worked on, the first time
    values: dict[int, Value] = field(default_factory=dict)  # what it gave, by run
    last: Value = None  # the latest of those, if it is a number
    entered: int = 0  # turns of its loop, or times that its arm was taken
    items: list[Value] = field(default_factory=list)
    tested: int = 0  # rows that its filters were given
    kept: int = 0
    shows: bool = False
    files: Counter[str] = field(default_factory=Counter)
    places: Counter[str] = field(default_factory=Counter)  # the same, with each sheet of a workbook apart
    mails: list[dict[str, Value]] = field(default_factory=list)  # that it would send, as they are shown
    calls: int = 0  # outside ones, other than to a model
    infers: int = 0
    asked: list[AskModel] = field(default_factory=list)  # the first few
    cost: float = 0  # of all, roughly
    notices: dict[str, str] = field(default_factory=dict)
    rows_read: int | None = None  # from a file, of which a sample may have been taken
    is_sampled: bool = False

    def take(self, value: Value) -> None:
        if self.runs == 1:
            self.before = value

    def give(self, value: Value) -> None:
        if self.runs <= FEW:
            self.values[self.runs] = value
        self.last = value if isinstance(value, (int, float)) else None

    def enter(self, item: Value) -> None:
        self.entered += 1
        if self.entered <= FEW:
            self.items.append(item)

    def test(self, rows: Value) -> None:
        self.tested += len(rows) if isinstance(rows, list) else 0

    def keep(self, rows: Value) -> None:
        self.kept += len(rows) if isinstance(rows, list) else 0


class Records(defaultdict[Span, Record]):
    """Each statement's record, and the one that began last."""

    def __init__(self) -> None:
        super().__init__(Record)
        self.latest = Record()

    def begin(self, record: Record, _: Value) -> None:
        self.latest = record
        record.runs += 1


class Probes:
    """Makes calls that hand a value to a Python function when the VM reaches them."""

    def __init__(self) -> None:
        self._sinks: list[Callable[[Any], None]] = []

    def call(self, sink: Callable[[Any], None], value: op.Expr | None = None) -> op.Call:
        self._sinks.append(sink)
        return op.Call(tool="preview.note", args=(op.Constant(value=len(self._sinks) - 1), value or op.ListOf()))

    def around(self, sink: Callable[[Any], None], value: op.Expr) -> op.CallExpr:
        """The same value, noted on its way."""
        return op.CallExpr(tool="preview.through", args=self.call(sink, value).args)

    def program(self, program: DecodedProgram, lines: list[Line]) -> DecodedProgram:
        """The program with these lines in its main file, and the tools that they need."""

        def note(at: int, value: Value) -> None:
            self._sinks[at](value)

        def through(at: int, value: Value) -> Value:
            self._sinks[at](value)
            return value

        made = ((signature_of(each, PURE, f"preview.{each.__name__}"), each) for each in (note, through))
        tools = {tool.name: replace(tool, pure=PureFunction(function)) for tool, function in made}
        return DecodedProgram(
            (*program.modules[:-1], replace(program.main, lines=lines)), {**program.builtins, **tools}
        )


def with_probes(program: DecodedProgram) -> tuple[DecodedProgram, Records]:
    """The program, and the records that running it will fill."""
    probed = _Probed(program)
    lines = [Line(line.span, each) for line in program.main.lines for each in probed.opcodes(line)]
    return probed.probes.program(program, lines), probed.records


class _Probed:
    def __init__(self, program: DecodedProgram) -> None:
        self.tools = program.main.tools(program.builtins)
        self.probes, self.records = Probes(), Records()
        self.open: list[Line] = []
        self.has_source: set[Span] = set()
        self.gathered: op.Register | None = None  # the list that a one-line loop adds to

    def opcodes(self, line: Line) -> Iterator[op.Opcode]:
        opcode, probe = line.opcode, self.probes.call
        if opcode.op == "END":
            yield opcode
            yield from self._after_block(self.open.pop())
            return
        is_first, record = line.span not in self.records, self.records[line.span]
        in_own_loop = any(each.span == line.span and each.opcode.op in LOOPS for each in self.open)
        if is_first and opcode.op not in (*ARMS, "DEF"):
            yield probe(partial(self.records.begin, record))
        if line.span not in self.has_source and not in_own_loop and (source := _source(opcode)):
            self.has_source.add(line.span)
            yield probe(record.take, source)
        yield self._with_filters(opcode, record)
        if opcode.op in OPENERS:
            self.open.append(line)
        if is_first and opcode.op in (*OPENERS, *ARMS):
            yield probe(record.enter, op.Register(name=opcode.name) if isinstance(opcode, op.ForEach) else None)
        if isinstance(opcode, op.Input):
            yield probe(record.give, op.Register(name=opcode.name))
        elif not isinstance(opcode, op.ForEach) and (changed := changed_by(opcode, self.tools)):
            is_append = changed is not op.target_of(opcode)
            if in_own_loop:
                self.gathered = changed if is_append and not changed.path else None
            elif not any(isinstance(node, op.Calling) for node in op.walk(changed)):
                yield probe(
                    record.give, changed.but(path=(*changed.path, op.Constant(value=-1))) if is_append else changed
                )

    def _after_block(self, opening: Line) -> Iterator[op.Opcode]:
        if isinstance(header := opening.opcode, op.ForEach):
            made, self.gathered = header.items if header.updates else self.gathered, None
            if made:
                yield self.probes.call(self.records[opening.span].give, made)

    def _with_filters(self, node: N, record: Record) -> N:
        """The node with each filter's rows counted before and after."""
        made: Any = node
        if isinstance(node, tuple):
            made = tuple(self._with_filters(each, record) for each in node)
        elif isinstance(node, op.Where):
            items = self.probes.around(record.test, self._with_filters(node.items, record))
            made = self.probes.around(record.keep, node.but(items=items))
        elif isinstance(node, op.Node) and not isinstance(node, op.Register):
            made = node.model_copy(
                update={name: self._with_filters(each, record) for name, each in node.__dict__.items()}
            )
            if isinstance(made, op.Calling) and made.tool in _FILTERS and self.tools[made.tool].is_standard:
                args = (self.probes.around(record.test, made.args[0]), *made.args[1:])
                kept = self.probes.around(record.keep, op.CallExpr(tool=made.tool, args=args, named=made.named))
                made = op.store(kept, made.target) if isinstance(made, op.Call) else kept
        return made  # type: ignore[no-any-return]


def _source(node: op.Node) -> op.Register | None:
    """The register that a statement works on: its first argument's first argument, and so on."""
    match node:
        case op.Register(path=()):
            return node
        case op.Assign():
            return _source(node.value)
        case op.Where() | op.ForEach():
            return _source(node.items)
        case op.Calling(args=[first, *_]) if node.tool != "append":
            return _source(first)
    return None
