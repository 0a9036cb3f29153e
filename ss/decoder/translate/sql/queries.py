"""SELECT, and the other queries that give a table or an answer."""

from dataclasses import replace

from sqlglot import exp

from ss.decoder import refusals
from ss.decoder.pieces import key
from ss.decoder.refusals import Objection
from ss.decoder.translate.expressions import ValueTranslator, literal
from ss.decoder.translate.sql import groups
from ss.decoder.translate.sql.formulas import Formulas
from ss.decoder.translate.sql.functions import Formula
from ss.decoder.translate.sql.joins import Joins, paired
from ss.decoder.translate.sql.parsing import (
    Node,
    allow_only,
    conjuncts,
    figure_of,
    inner,
    key_column,
    parts,
    spelling,
    unsupported,
)
from ss.decoder.translate.sql.rows import Rows, title
from ss.decoder.translate.sql.tables import Column, Table, call, column_of, one_or_all
from ss.lang import opcodes as op

_ENDINGS = ("order", "limit", "offset", "with_")
_CLAUSES = ("expressions", "from_", "joins", "where", "group", "having", "qualify", "distinct", *_ENDINGS)


class Queries:
    def __init__(self, out: ValueTranslator, settled: dict[str, Formula], work: str = "") -> None:
        self.out = out
        self.rows = Rows(out, settled, work)
        self.joins = Joins(self.rows, lambda node: self._aside().table(node), self._settle)
        self._named: dict[str, Table] = {}  # by WITH

    def _aside(self) -> "Queries":
        """For a query inside this one, which must leave its rows alone."""
        other = Queries(self.out, self.rows.settled)
        other._named = self._named
        return other

    def _settle(self, query: Node) -> None:
        found = self._aside().answer(query, one_value=True)
        self.rows.settled[spelling(query)] = found._replace(value=self.out.kept(found.value, "figure"))

    def answer(self, node: Node, one_value: bool = False) -> Formula:
        """What a query gives: one value, a record of several figures, or a table."""
        found = self._query(node := inner(node))
        if isinstance(found, dict):
            if len(found) == 1:
                return next(iter(found.values()))
            return Formula(op.RecordOf(fields=tuple((literal(name), each.value) for name, each in found.items())))
        limit = node.args.get("limit")
        if len(found.columns) == 1 and not found.is_open and (one_value or (limit and limit.expression.sql() == "1")):
            [(name, about)] = found.columns.items()
            return Formula(call("first", call("column", _unwrapped(found.rows), name)), about.kind)
        if one_value:
            raise unsupported(node)
        return Formula(found.rows, "table")

    def table(self, node: Node) -> Table:
        if isinstance(node, exp.Table):
            allow_only(node, "this", "alias")
            return replace(self._source(node), names=((node.alias or node.name).lower(),))
        found = self._query(inner(node))
        if isinstance(found, dict):
            row = op.RecordOf(fields=tuple((literal(name), each.value) for name, each in found.items()))
            found = Table(op.ListOf(items=(row,)), {name: Column(each.kind) for name, each in found.items()})
        return replace(found, names=(node.alias.lower(),), computed={})

    def _source(self, node: exp.Table) -> Table:
        if named := self._named.get(node.name.lower()):
            return named
        scope, name = self.out.scope, self.out.table_name(node.name)
        if not name.isidentifier() or (node.this.quoted and name not in scope.registers):
            rows: op.Expr = call("read_table", self.out.quoted(node.name))
        elif name in scope.registers:
            rows = op.Register(name=name)
        else:
            raise refusals.no_table(node.name, self.out.line)
        if (known := scope.known(rows)).kind not in ("list", "any") or known.row.kind not in ("record", "any"):
            raise Objection(f"{node.name} is not a table")
        columns = {field: column_of(each, field in scope.looked_up) for field, each in known.row.fields}
        return Table(rows, columns, is_open=not columns)

    def _query(self, node: Node) -> Table | dict[str, Formula]:
        for each in node.args["with_"].expressions if node.args.get("with_") else ():
            table = self._aside().table(each.this)
            self._named[each.alias.lower()] = replace(table, rows=self.out.kept(table.rows, "step"))
        if isinstance(node, exp.Pivot):
            return groups.pivoted(self.rows, self.table(node.this), node)
        if isinstance(node, exp.SetOperation):
            return self._cut(self.rows.ordered(self._combined(node), node.args.get("order")).without(), node)
        if not isinstance(node, exp.Select):
            raise unsupported(node)
        allow_only(node, *_CLAUSES)
        if not node.args.get("from_"):
            self.joins.attach(Table(op.ListOf(), {}), node.expressions)
            return self._figures(node, Table(op.ListOf(), {}), {})
        table = self.table(node.args["from_"].this)
        _expand_aliases(node, table)
        later = [*node.expressions, *filter(None, map(node.args.get, ("group", "having", "qualify", "order")))]
        tests = conjuncts(node.args.get("where"))
        if late := [each for each in tests if groups.figures_in(each)]:  # only a group can pass these
            tests = [each for each in tests if each not in late]
            node.set("having", exp.Having(this=exp.and_(*late, *conjuncts(node.args.get("having")))))
        for join in node.args.get("joins") or ():
            table = self.joins.join(table, join, later, tests)
        found = self._summed_up(node, self.joins.filtered(table, tests))
        return found if isinstance(found, dict) else self._finished(node, found)

    def _combined(self, node: Node) -> Table:
        allow_only(node, "this", "expression", "distinct", "by_name", *_ENDINGS)
        one, other = self._aside().table(node.this), self._aside().table(node.expression)
        ours, theirs = [*one.columns], [*other.columns]
        if isinstance(node, exp.Union):
            if len(ours) == len(theirs) and not (node.expression.is_star or all(map(one.find, theirs))):
                other = other.then("columns", dict(zip(theirs, ours, strict=True)))
            elif not node.expression.is_star and len(ours) != len(theirs):
                raise Objection("both sides of a UNION need the same number of columns")
            is_stack = isinstance(one.rows, op.CallExpr) and one.rows.tool == "stack"
            earlier = op.items_of(one.rows.args[0]) if isinstance(one.rows, op.CallExpr) and is_stack else (one.rows,)
            blanks = {name: Column(about.kind, has_blanks=True) for name, about in one.columns.items()}
            table = Table(call("stack", op.ListOf(items=(*earlier, other.rows))), blanks, is_open=True)
        elif ours and len(ours) == len(theirs):
            tool = "rows_in" if isinstance(node, exp.Intersect) else "rows_not_in"
            table = paired(tool, one, other, [*zip(ours, theirs, strict=True)])
        else:
            raise unsupported(node)
        return table.then("unique") if node.args.get("distinct") else table

    def _summed_up(self, node: Node, table: Table) -> Table | dict[str, Formula]:
        group, having = node.args.get("group"), node.args.get("having")
        figures = groups.figures_in(*node.expressions, having, node.args.get("order"))
        if not (figures or group):
            return self.joins.filtered(table, conjuncts(having))
        keys = [*group.expressions] if group else []
        bare = self._ungrouped(node, table, keys)
        if not (keys or bare):
            allow_only(node, "expressions", "from_", "joins", "where", "distinct", *_ENDINGS)
            self.joins.attach(table, node.expressions)
            return self._figures(node, table, groups.settle(self.rows, table, figures))
        if (
            bare
            and len(figures) == 1
            and figure_of(figures[0]) in ("min", "max")
            and not (group and group.args.get("all"))
        ):
            table = groups.extremes(self.rows, table, keys, figures[0])
        elif keys and not figures and bare:
            table, names = self.rows.columns(table, keys)
            table = table.then("unique", by=one_or_all(names))
        else:
            names = [self.rows.column(table, key_column(each) or each) or "" for each in keys]
            for each in bare if keys else ():
                if each.is_star or not groups.follows_from(table, names, self.rows.column(table, each) or ""):
                    raise Objection(f"{each.sql()} is neither grouped nor summed up")
            if any(each.is_star for each in bare):
                raise Objection("* is neither grouped nor summed up")
            table = groups.grouped(self.rows, table, [*keys, *bare], figures)
        return self.joins.filtered(table, conjuncts(having))

    def _ungrouped(self, node: Node, table: Table, keys: list[Node]) -> list[Node]:
        """The selected columns that are neither keys nor inside an aggregate."""

        def place(each: Node) -> str:
            each = key_column(each) or inner(each)
            return (isinstance(each, exp.Column) and not each.is_star and self.rows.column(table, each)) or spelling(
                each
            )

        grouped = {*map(place, keys)}
        items = [inner(each) for each in node.expressions if not groups.figures_in(each)]
        varying = (each for each in items if each.is_star or any(isinstance(part, exp.Column) for part in parts(each)))
        return [each for each in varying if place(each) not in grouped]

    def _figures(self, node: Node, table: Table, settled: dict[str, Formula]) -> dict[str, Formula]:
        formulas, found = Formulas(self.out, self.rows.settled | settled), dict[str, Formula]()
        for item in node.expressions:
            own = groups.label(self.rows, table, inner(item)) if figure_of(inner(item)) else title(item)
            name = Table(table.rows, dict.fromkeys(found, Column())).free(self._alias(item) or own)
            found[name] = formulas.value(item)
        return found

    def _alias(self, item: Node) -> str:
        return self.out.line.spelling(item.alias) if isinstance(item, exp.Alias) else ""

    def _finished(self, node: Node, table: Table) -> Table:
        """The selected columns of the rows, in order."""
        items = [each for each in node.expressions if not each.is_star]
        stars = [each.find(exp.Star) for each in node.expressions if each.is_star]
        wanted = {spelling(each): name for each in items if (name := self._alias(each)) and not table.find(name)}
        table = self.joins.attach(table, [*items, node.args.get("order")], wanted)
        new = [(wanted[spelling(each)], each) for each in items if spelling(each) in wanted]
        table = self.rows.updated(table, [(name, each) for name, each in new if not self.rows.column(table, each)])
        table, names = self.rows.columns(table, items)
        table = self.joins.filtered(table, conjuncts(test.this) if (test := node.args.get("qualify")) else [])
        table = self.rows.ordered(table, node.args.get("order"))
        distinct = node.args.get("distinct")
        if on := distinct and distinct.args.get("on"):
            table, by = self.rows.columns(table, [key_column(each) or each for each in on.expressions])
            table = table.then("unique", by=one_or_all(by))
        chosen = {name: self._alias(item) or name for item, name in reversed([*zip(items, names, strict=True)])}
        chosen = {name: chosen[name] for name in names}
        table = self._beside_all(table, stars, chosen) if stars else self._only(node, table, chosen)
        return self._cut(table.then("unique") if distinct and not on else table, node)

    def _only(self, node: Node, table: Table, chosen: dict[str, str]) -> Table:
        is_renamed = any(key(old) != key(new) for old, new in chosen.items())
        left_out = [name for name in table.columns if name not in chosen]
        is_whole = not table.is_open and [*table.columns] == [*chosen]
        # Figures for each group keep the form that %totals gives them, with their count.
        are_totals = node.args.get("group") and groups.figures_in(*node.expressions) and left_out in ([], ["count"])
        if is_renamed or not (is_whole or are_totals):
            table = table.then("columns", chosen if is_renamed else [*chosen])
            return Table(table.rows, {new if is_renamed else old: table.about(old) for old, new in chosen.items()})
        return replace(table, hidden=())

    def _beside_all(self, table: Table, stars: list[exp.Star | None], chosen: dict[str, str]) -> Table:
        copies = [(table.find(new) or new, exp.column(old)) for old, new in chosen.items() if key(old) != key(new)]
        dropped = []
        for star in filter(None, stars):
            allow_only(star, "except_")
            dropped += [table.column(each.name, self.out.line) for each in star.args.get("except_") or ()]
        shown = {old for old, new in chosen.items() if key(old) == key(new)}
        table = replace(table, hidden=tuple(name for name in table.hidden if name not in shown))
        return self.rows.updated(table, copies).without(*dropped)

    def _cut(self, table: Table, node: Node) -> Table:
        formulas = Formulas(self.out, self.rows.settled)
        if offset := node.args.get("offset"):
            table = table.then("slice", formulas.value(offset.expression).value)
        if limit := node.args.get("limit"):
            allow_only(limit, "expression")
            table = table.then("first", count=formulas.value(limit.expression).value)
        return table


def _unwrapped(rows: op.Expr) -> op.Expr:
    """The rows without the last steps that change neither their first row nor a column's name."""
    while isinstance(rows, op.CallExpr) and (
        rows.tool in ("first", "unique") or (rows.tool == "columns" and isinstance(rows.args[1], op.ListOf))
    ):
        rows = rows.args[0]
    return rows


def _expand_aliases(node: Node, table: Table) -> None:
    """Put each selected expression where a later clause names it by its alias or its place."""
    aliases = {key(each.alias): inner(each) for each in node.expressions if isinstance(each, exp.Alias)}
    for clause in filter(None, map(node.args.get, ("where", "group", "having", "qualify", "order"))):
        for each in [*parts(clause)]:
            is_item = isinstance(each.parent, (exp.Ordered, exp.Group))
            if is_item and each.is_int and 0 < int(each.name) <= len(node.expressions):
                each.replace(inner(node.expressions[int(each.name) - 1]).copy())
            elif isinstance(each, exp.Column) and not each.table and key(each.name) in aliases:
                is_summed = figure_of(each.parent or each)
                if not table.find(each.name) or (isinstance(clause, (exp.Order, exp.Having)) and not is_summed):
                    each.replace(exp.Paren(this=aliases[key(each.name)].copy()))
