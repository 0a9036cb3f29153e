"""Where a program types a column's name, and where it seeks a cell among a table's whole rows."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Literal, NamedTuple, TypeAlias

from ss.lang import opcodes as op
from ss.lang import values
from ss.lang.compiler.arguments import bind
from ss.lang.compiler.program import Line
from ss.lang.compiler.schemas import result_schema
from ss.lang.diagnostics import Diagnostic, Problem, shorten
from ss.lang.effects import Signature, UseTool
from ss.lang.syntax import printer
from ss.lang.values import Value

Glance: TypeAlias = Callable[[UseTool], Value]  # what a tool that reads a file gives today, or None

_READS_ROWS = "read_table"
_KEEP_ROWS = ("sort", "unique", "reverse", "sample")
_DEEPEST = 20  # registers that are set from one another
_MOST_STEPS = 2_000  # past these, the run finds the mistake


def typed_name(node: op.Expr | None) -> str:
    """A text that is written out in the program. Only such a key finds a field whatever its case."""
    return node.value if isinstance(node, op.Constant) and isinstance(node.value, str) else ""


def column_got(call: op.CallExpr) -> str:
    """The name in a linked `%get $row "email"`."""
    return typed_name(dict(call.named).get("key")) if call.tool == "get" else ""


def column_of(node: op.Expr) -> str:
    """The column whose cell this is, as in `$row.amount`."""
    if isinstance(node, op.CallExpr):
        return column_got(node)
    return typed_name(node.path[-1]) if isinstance(node, op.Register) and node.path else ""


def called(node: op.Expr) -> str:
    """What a value is called, which may be the name of a column."""
    return column_of(node) or (node.name if isinstance(node, op.Register) and node.name.isidentifier() else "")


class _Held(NamedTuple):
    kind: Literal["table", "row", "cell"]
    read_by: op.Calling | None = None  # the call whose columns a table or row has


_CELL, _TABLE = _Held("cell"), _Held("table")


def sought_in_tables(lines: list[Line], tools: Mapping[str, Signature], glance: Glance | None) -> Iterator[Diagnostic]:
    """An error for each `in` that is sure to seek a text or number among rows."""
    kinds = None
    for line in lines:
        for node in op.walk(line.opcode):
            if not (isinstance(node, op.Binary) and node.operator in ("in", "not in")):
                continue
            kinds = kinds or _Kinds(lines, tools)
            if (table := kinds.of(node.right)) and table.kind == "table" and kinds.of(node.left) == _CELL:
                name = printer.value(node.right) if isinstance(node.right, op.Register) else "$rows"
                item = node.left.value if isinstance(node.left, op.Constant) else None
                rows = _rows(table.read_by, tools, glance)
                problem = values.not_a_row(shorten(printer.value(node.left)), name, called(node.left), rows, item)
                yield replace(problem.diagnostic, span=line.span, code="sought-in-table")


def _rows(call: op.Calling | None, tools: Mapping[str, Signature], glance: Glance | None) -> list[Value]:
    if call and glance:
        with suppress(Problem):  # the run reports a file that cannot be read
            given = bind(call, tools[call.tool])
            typed: dict[str, Value] = {k: each.value for k, each in given.items() if isinstance(each, op.Constant)}
            if len(typed) == len(given) and isinstance(rows := glance(UseTool(tools[call.tool], typed)), list):
                return rows
    return []


class _Kinds:
    """What a register holds, where every line that sets it agrees. The order of the lines plays no part."""

    def __init__(self, lines: list[Line], tools: Mapping[str, Signature]) -> None:
        self._tools = tools
        self._setters: dict[str, list[op.Node]] = defaultdict(list)
        self._parts: dict[str, list[op.Node]] = defaultdict(list)  # the values that are put inside it
        self._row_names: dict[str, list[str]] = defaultdict(list)  # of the loops that update it
        self._found: dict[str, _Held | None] = {}
        self._depth = self._steps = 0
        for opcode in (line.opcode for line in lines):
            value = opcode.value if isinstance(opcode, op.Assign) else opcode
            if name := op.register_set(opcode):
                self._setters[name].append(value)
            elif target := op.target_of(opcode):
                self._parts[target.name].append(value)
            if isinstance(opcode, op.ForEach) and opcode.updates and isinstance(opcode.items, op.Register):
                self._row_names[opcode.items.name].append(opcode.name)
            for node in op.walk(opcode):
                if isinstance(node, op.Parameter):
                    self._setters[node.name].append(node)
                elif isinstance(node, op.Where):
                    self._setters[node.name].append(op.ForEach(name=node.name, items=node.items))
                elif isinstance(node, op.Calling) and node.tool == "append":
                    for each in (*node.args[:1], *(each for key, each in node.named if key == "list")):
                        self._parts[each.name if isinstance(each, op.Register) else ""].append(node)

    def of(self, node: op.Node) -> _Held | None:
        match node:
            case op.Constant():
                return _CELL if values.is_cell(node.value) else None
            case op.Template() | op.Input(type="text" | "number") | op.Binary(operator="-" | "*" | "/"):
                return _CELL
            case op.Inferring(shape=None) if not node.confidence:
                return _CELL
            case op.ListOf(items=items) if items and all(isinstance(each, op.RecordOf) for each in items):
                return _TABLE
            case op.Register(path=()):
                return self._register(node.name)
            case op.Register(path=(_,)):
                row = self._register(node.name)
                return _CELL if row and row.kind == "row" and row.read_by else None
            case op.Where():
                return table if (table := self.of(node.items)) and table.kind == "table" else None
            case op.ForEach(items=op.ListOf(items=items)) if items and all(self.of(each) == _CELL for each in items):
                return _CELL
            case op.ForEach():
                return _Held("row", table.read_by) if (table := self.of(node.items)) and table.kind == "table" else None
            case op.Calling() if (tool := self._tools.get(node.tool)) and tool.is_standard:
                return self._result(node, tool)
        return None

    def _result(self, call: op.Calling, tool: Signature) -> _Held | None:
        if tool.returns != "list":
            return _CELL if tool.returns in ("text", "number") else None
        if tool.name == _READS_ROWS:
            return _Held("table", call)
        if tool.name in _KEEP_ROWS:
            return table if call.args and (table := self.of(call.args[0])) and table.kind == "table" else None
        takes_rows = any(param.name in ("rows", "tables") for param in tool.params[:1])
        return _TABLE if takes_rows or "items" in (result_schema(tool.listed) or {}) else None

    def _register(self, name: str) -> _Held | None:
        if name not in self._found and self._depth < _DEEPEST and self._steps < _MOST_STEPS:
            self._found[name] = None  # while it is worked out, since it may be set from itself
            self._depth, self._steps = self._depth + 1, self._steps + 1
            self._found[name] = self._agreed(name)
            self._depth -= 1
        return self._found.get(name)

    def _agreed(self, name: str) -> _Held | None:
        setters = self._setters[name]
        if not setters or not (first := self.of(setters[0])):
            return None
        before, self._found = self._found, {**self._found, name: first}  # so that `$rows = %sort $rows` agrees
        held = {first, *map(self.of, setters[1:])}
        self._found = before
        rows = self._row_names[name]
        replaced = any(not isinstance(each, op.ForEach) for row in rows for each in self._setters[row])
        if {each and each.kind for each in held} != {first.kind} or replaced:
            return None
        if first.kind == "table" and self._parts[name]:
            return None
        return _Held(first.kind) if len(held) > 1 or rows or self._parts[name] else first
