"""SQL's statements: a query's result is shown or kept, and the others change a table."""

import re

from sqlglot import exp

from ss.decoder.refusals import Objection
from ss.decoder.schemas import sql_name
from ss.decoder.scope import RESULT
from ss.decoder.translate.expressions import ValueTranslator, literal
from ss.decoder.translate.sql.formulas import Formulas
from ss.decoder.translate.sql.functions import TODAY, Formula
from ss.decoder.translate.sql.groups import figures_in
from ss.decoder.translate.sql.parsing import (
    QUERIES,
    Node,
    allow_only,
    conjuncts,
    function_of,
    inner,
    parse,
    spelling,
    unsupported,
)
from ss.decoder.translate.sql.queries import Queries
from ss.decoder.translate.sql.tables import Table, call
from ss.lang import opcodes as op

_SAVES = re.compile(r"(?is)COPY (\(.*\)|\w+(?:, *\w+)*) TO '(.*)'(?: (?:WITH )?\(?(?:,? ?(?:FORMAT|CSV|HEADER))+\)?)?")
_ADDS = re.compile(r'(?i)ALTER TABLE (\S+) ADD (?:COLUMN )?("[^"]+"|\w+)(?: \w+(?:\([\d, ]+\))?)?;?')


def translate(out: ValueTranslator, sql: str, into: str, is_last: bool) -> None:
    """Emit the opcodes for one statement. `into` is the name that the reply gives its result, if any."""
    if adds := _ADDS.fullmatch(sql):
        if not is_last:  # the UPDATE that follows makes the column
            return
        sql = f"UPDATE {adds[1]} SET {adds[2]} = NULL"
    if saves := _SAVES.fullmatch(sql):
        return _save(out, saves[1], saves[2])
    for each in _apart(sql):
        node = parse(each, _names(out))
        _Statement(out, node).translate(into)


def _save(out: ValueTranslator, what: str, path: str) -> None:
    """COPY a query or a table to a file, or several tables to a workbook."""
    if what.startswith("("):
        node = parse(what, _names(out))
        data = Queries(out, _Statement(out, node).settled).table(node).rows
    else:
        names = [out.table_name(name.strip()) for name in what.split(",")]
        sheets = tuple((literal(out.line.spelling(name)), op.Register(name=name)) for name in names)
        data = op.RecordOf(fields=sheets) if names[1:] else sheets[0][1]
    file = out.quoted(re.sub(r"\{:?(\w+)\}|' \|\| :?(\w+) \|\| '", r"${\1\2}", path))
    out.emit(op.Call(tool="write", args=(file, data)))


def _apart(sql: str) -> list[str]:
    """`ALTER TABLE t DROP COLUMN a, b` as a statement for each column."""
    if found := re.fullmatch(r"(?is)(ALTER TABLE \S+) (DROP|RENAME) (.*?);?", sql):
        changes = re.split(r',\s*(?=(?:[^"]*"[^"]*")*[^"]*$)', found[3])
        bare = (re.sub(r"(?i)^(?:(?:DROP|RENAME) )?(?:COLUMN )?", "", each) for each in changes)
        return [f"{found[1]} {found[2]} COLUMN {each}" for each in bare]
    return [sql]


def _names(out: ValueTranslator) -> set[str]:
    registers = out.scope.registers
    words = {piece.text for piece in out.line.pieces if piece.text.istitle()}
    return {*registers, *words, *(sql_name(name) for known in registers.values() for name, _ in known.row.fields)}


def _is_today(node: Node) -> bool:
    is_now = node.is_string and node.name == "now" and function_of(node.parent or node)
    return bool(is_now) or isinstance(node, (exp.CurrentDate, exp.CurrentTimestamp)) or function_of(node) in TODAY


class _Statement:
    def __init__(self, out: ValueTranslator, node: Node) -> None:
        self.out, self.node = out, node
        self.settled: dict[str, Formula] = {}
        if dates := [each for each in node.walk() if _is_today(each)]:  # asked once, and not for each row
            today = Formula(out.kept(call("today"), "today"), "date")
            self.settled = {spelling(each): today for each in dates}

    def translate(self, into: str) -> None:
        node = self.node
        if isinstance(node, exp.Create) and node.expression:
            into, node = node.this.name, node.expression
        if isinstance(inner(node), QUERIES):
            return self._query(inner(node), into)
        if into:
            raise Objection("only a SELECT has a result to name")
        match node:
            case exp.Create() if node.text("kind") == "TABLE" and (table := node.find(exp.Table)):
                self.out.emit(op.store(op.ListOf(), op.Register(name=self.out.name(table.name))))
            case exp.Insert():
                self._insert(node)
            case exp.Update() | exp.Delete() | exp.Alter():
                self._change(node)
            case _:
                raise unsupported(node)

    def _query(self, node: Node, into: str) -> None:
        name = self.out.result_name(into) if into else RESULT
        mentions = [each for each in node.find_all(exp.Table) if self.out.table_name(each.name) == name]
        is_free = all(each.parent is node.args.get("from_") for each in mentions) and not figures_in(*node.expressions)
        # An answer is kept for a later "it", unless that holds the table in hand.
        is_kept = bool(into) or self.out.scope.in_hand != RESULT
        found = Queries(self.out, self.settled, name if is_free and is_kept else "").answer(node).value
        if not into and (isinstance(found, op.Register) or not is_kept):
            return self.out.emit(op.Call(tool="print", args=(found,)))
        if found != (target := op.Register(name=name)):
            self.out.emit(op.store(found, target))
        elif not self.out.opcodes:
            raise Objection("it changes nothing")
        if not into:
            self.out.emit(op.Call(tool="print", args=(target,)))

    def _change(self, node: Node) -> None:
        queries = Queries(self.out, self.settled, self.out.table_name(node.this.name))
        before = queries.table(node.this)
        if not isinstance(before.rows, op.Register):
            raise Objection("a file must be read into a table before it is changed")
        if isinstance(node, exp.Delete):
            allow_only(node, "this", "where")
            if not (tests := conjuncts(node.args.get("where"))):
                raise Objection("it deletes every row")
            after = queries.joins.filtered(before, tests, keep=False)
        else:
            after = self._update(queries, before, node) if isinstance(node, exp.Update) else self._alter(before, node)
        if (rows := after.without().rows) != before.rows:
            self.out.emit(op.store(rows, before.rows))

    def _update(self, queries: Queries, table: Table, node: Node) -> Table:
        allow_only(node, "this", "expressions", "where", "from_")
        if not all(isinstance(each, exp.EQ) and isinstance(each.this, exp.Column) for each in node.expressions):
            raise unsupported(node)
        changes = [
            (table.find(e.this.name) or self.out.line.spelling(e.this.name), e.expression) for e in node.expressions
        ]
        tests, values = conjuncts(node.args.get("where")), [value for _, value in changes]
        if source := node.args.get("from_"):
            table = queries.joins.join(table, exp.Join(this=source.this, side="LEFT"), values, tests)
        new = {spelling(value): name for name, value in changes if name not in table.columns and not tests}
        table = queries.joins.attach(table, [*values, *tests], new)
        changes = [(name, value) for name, value in changes if table.computed.get(spelling(value)) != name]
        made = queries.rows.updated(table, changes, exp.and_(*tests) if tests else None)
        kept = {name for name, _ in changes} | {table.computed.get(spelling(value)) for value in values} & {
            *new.values()
        }
        return Table(made.rows, made.columns, hidden=tuple(name for name in made.hidden if name not in kept))

    def _alter(self, table: Table, node: Node) -> Table:
        [action], line = node.args["actions"], self.out.line
        if isinstance(action, exp.RenameColumn):
            return table.then("rename", {table.column(action.this.name, line): line.spelling(action.args["to"].name)})
        if isinstance(action, exp.Drop) and action.text("kind") == "COLUMN":
            return table.without(*(table.column(each.name, line) for each in action.args["tables"]))
        raise unsupported(node)

    def _insert(self, node: Node) -> None:
        allow_only(node, "this", "expression", "by_name")
        queries, schema = Queries(self.out, self.settled), node.this
        table = queries.table(schema.this if isinstance(schema, exp.Schema) else schema)
        if not isinstance(table.rows, op.Register):
            raise unsupported(node)
        if not isinstance(node.expression, exp.Values):
            more = op.ListOf(items=(table.rows, queries.table(node.expression).rows))
            return self.out.emit(op.store(call("stack", more), table.rows))
        names = [table.column(each.name, self.out.line) for each in schema.expressions] or [*table.columns]
        for row in node.expression.expressions:
            if len(row.expressions) != len(names):
                raise Objection("name a column for each value")
            cells = dict(
                zip(names, (Formulas(self.out, self.settled).value(e).value for e in row.expressions), strict=True)
            )
            fields = (
                (literal(name), cell) for name, cell in (dict.fromkeys(table.columns, literal("")) | cells).items()
            )
            self.out.emit(op.Call(tool="append", args=(table.rows, op.RecordOf(fields=tuple(fields)))))
