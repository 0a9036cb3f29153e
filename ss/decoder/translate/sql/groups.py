"""Aggregates: over a whole table, for each group of its rows, and in a pivot."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from ss.decoder.refusals import Objection
from ss.decoder.translate.expressions import denied, literal
from ss.decoder.translate.sql.formulas import is_blank
from ss.decoder.translate.sql.functions import Formula
from ss.decoder.translate.sql.parsing import (
    Node,
    allow_only,
    figure_of,
    function_of,
    inner,
    key_column,
    parts,
    spelling,
)
from ss.decoder.translate.sql.rows import Rows
from ss.decoder.translate.sql.tables import Argument, Column, Table, call, one_or_all
from ss.lang import opcodes as op

_PERIODS = ("day", "week", "month", "quarter", "year")
_IN_ORDER = ("sum", "average", "min", "max", "median", "distinct")  # as %totals gives its columns


def figures_in(*nodes: Node | None) -> list[Node]:
    return [*{spelling(each): each for each in parts(*nodes) if figure_of(each)}.values()]


def _measure(figure: Node) -> tuple[str, Node | None]:
    """What an aggregate works out, and of what. Counting rows is of nothing."""
    what, of = figure_of(figure), next(iter(figure.expressions), None)
    if isinstance(of, exp.Distinct):
        if what != "count" or len(of.expressions) != 1:
            raise Objection("DISTINCT goes only in a count of one column")
        return "distinct", key_column(of.expressions[0]) or of.expressions[0]
    if of is None or of.is_star or (what == "count" and isinstance(of, exp.Literal)):
        if what != "count":
            raise Objection(f"{what} needs a column")
        return what, None
    return what, of


def _measured(rows: Rows, table: Table, figures: Sequence[Node]) -> tuple[Table, list[tuple[str, str]]]:
    """Each aggregate as what it works out and of which column."""
    found = []
    for what, of in map(_measure, figures):
        if of and what == "count":
            name = rows.column(table, of)
            filled = exp.If(
                this=exp.NEQ(this=of.copy(), expression=exp.Null()), true=exp.convert(1), false=exp.convert(0)
            )
            what, of = ("count", None) if name and not table.about(name).has_blanks else ("sum", filled)
        table, names = rows.columns(table, [of] if of else [])
        found.append((what, "".join(names)))
    return table, found


def label(rows: Rows, table: Table, figure: Node) -> str:
    """A name for an aggregate that was given none."""
    what, of = _measure(figure)
    name = rows.column(table, of) if of and what != "count" else ""
    return f"{'total' if what == 'sum' else what} {name or ''}".strip()


def settle(rows: Rows, table: Table, figures: Sequence[Node]) -> dict[str, Formula]:
    """The value of each aggregate over the whole table."""
    table, measures = _measured(rows, table, figures)
    if figures[1:] and not isinstance(table.rows, op.Register):
        table = rows.held(table)
    found = {}
    for figure, (what, name) in zip(figures, measures, strict=True):
        about = table.about(name)
        if what == "count":
            value = call("length", table.rows)
        elif what == "distinct":
            cells: op.Expr = call("column", table.rows, name)
            if about.has_blanks:
                cell = op.Register(name=rows.out.fresh("cell"))
                cells = op.Where(name=cell.name, items=cells, condition=denied(is_blank(cell)))
            value = call("length", call("unique", cells))
        else:
            value = call(what, table.rows, by=name, skip_blanks=about.has_blanks and what in ("sum", "average"))
        found[spelling(figure)] = Formula(value, about.kind if what in ("min", "max", "median") else "number")
    return found


def _period(rows: Rows, table: Table, node: Node) -> tuple[str, Node]:
    """The period that a key such as month(Date) stands for, and its dates. Any other key has no period."""
    node = inner(node)
    name, args = function_of(node), node.expressions
    if name == "date_trunc" and len(args) == 2:
        name, args = args[0].name.lower(), args[1:]
    if name in _PERIODS and len(args) == 1 and rows.column(table, args[0]):
        return name, args[0]
    return "", key_column(node) or node


def grouped(rows: Rows, table: Table, keys: Sequence[Node], figures: Sequence[Node]) -> Table:
    """A row for each group, in which each key and aggregate is a column."""
    period, first = _period(rows, table, keys[0])
    table, names = rows.columns(table, [first, *(key_column(each) or each for each in keys[1:])])
    table, measures = _measured(rows, table, figures)
    wanted = {what: [*dict.fromkeys(name for each, name in measures if each == what)] for what in _IN_ORDER}
    skips = any(table.about(name).has_blanks for name in (*wanted["sum"], *wanted["average"]))
    named: dict[str, Argument] = {what: one_or_all(fields) for what, fields in wanted.items()}
    made = table.then("totals", one_or_all(names), period=period, skip_blanks=skips, **named)
    result = Table(made.rows, {}, table.names)
    for at, (node, name) in enumerate(zip(keys, names, strict=True)):
        own, about = (period, Column("text")) if period and not at else (name, table.about(name))
        result = result.having(result.free(own), about._replace(cells=None), spelling(node))
    places = {("count", ""): result.free("count")}
    result = result.having(places["count", ""], Column("number"))
    for what, name in ((what, name) for what, fields in wanted.items() for name in fields):
        places[what, name] = result.free(name if what == "sum" else f"{what} {name}")
        about = table.about(name)
        kind = about.kind if what in ("min", "max", "median") else "number"
        result = result.having(places[what, name], Column(kind, about.has_blanks and what != "distinct"))
    computed = {spelling(figure): places[each] for figure, each in zip(figures, measures, strict=True)}
    return replace(result, computed={**result.computed, **computed})


def extremes(rows: Rows, table: Table, keys: Sequence[Node], figure: Node) -> Table:
    """The row that holds each group's lowest or highest value, as SQLite gives for `SELECT name, max(x)`."""
    table, [(what, name)] = _measured(rows, table, [figure])
    table, names = rows.columns(table, keys)
    table = table.then("sort", by=name, descending=what == "max")
    table = table.then("unique", by=one_or_all(names)) if names else table.then("first", count=1)
    return replace(table, computed={**table.computed, spelling(figure): name})


def follows_from(table: Table, keys: list[str], name: str) -> bool:
    """Whether rows with the same keys have the same value in this column, as far as today's rows show."""
    columns = [cells.all for each in (*keys, name) if (cells := table.about(each).cells)]
    if len(columns) <= len(keys) or len({*map(len, columns)}) > 1:
        return False
    spelled = [tuple(str(cell).strip().casefold() for cell in row) for row in zip(*columns, strict=True)]
    return len(set(spelled)) == len({row[:-1] for row in spelled})


def pivoted(rows: Rows, table: Table, node: Node) -> Table:
    allow_only(node, "this", "expressions", "using", "group", "unpivot", "into")
    if node.args.get("unpivot"):
        return _unpivoted(rows, table, node)
    using, group = [*map(inner, node.args.get("using") or [])], node.args.get("group")
    if len(node.expressions) != 1 or using[1:] or not group or not all(map(figure_of, using)):
        raise Objection("write PIVOT table ON column USING sum(column) GROUP BY column")
    table, measures = _measured(rows, table, using)
    what, name = measures[0] if measures else ("count", "")
    if what not in ("count", "sum", "average"):
        raise Objection("a pivot holds a count, a sum or an average")
    period, across = _period(rows, table, node.expressions[0])
    table, [top, *down] = rows.columns(table, [across, *group.expressions])
    figure: dict[str, Argument] = {what: name} if name else {}
    made = table.then("pivot", one_or_all(down), top, period=period, skip_blanks=table.about(name).has_blanks, **figure)
    return Table(made.rows, {each: table.about(each) for each in down}, is_open=True)


def _unpivoted(rows: Rows, table: Table, node: Node) -> Table:
    table, turned = rows.columns(table, node.expressions)
    if table.is_open:
        raise Objection("UNPIVOT needs a table whose columns are known")
    into, spelled = node.args.get("into"), rows.out.line.spelling
    name, value = (spelled(into.this.name), spelled(into.expressions[0].name)) if into else ("column", "value")
    kept = {each: about for each, about in table.columns.items() if each not in turned}
    made = table.then("unpivot", one_or_all([*kept]), name=literal(name), value=literal(value))
    return Table(made.rows, {**kept, name: Column("text"), value: table.about(turned[0])})
