"""Whatever brings another table's cells to a row: joins, subqueries and windows. Each becomes a look-up."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from sqlglot import exp

from ss.decoder.refusals import Objection
from ss.decoder.translate.expressions import literal
from ss.decoder.translate.sql import groups
from ss.decoder.translate.sql.functions import Formula
from ss.decoder.translate.sql.parsing import (
    QUERIES,
    Node,
    allow_only,
    conjuncts,
    figure_of,
    function_of,
    inner,
    key_column,
    parts,
    spelling,
    unsupported,
)
from ss.decoder.translate.sql.rows import Rows
from ss.decoder.translate.sql.tables import Argument, Column, Table, one_or_all

Keys = list[tuple[str, str]]  # a column of one table, and the other's that it must equal

_PLAIN = {"expressions", "from_", "where", "distinct"}  # the clauses of a query that only picks rows
_NONE_IS_0 = ("count", "sum")
_USED = Formula(literal(None))  # for a subquery whose work is done


def belongs(column: Node, table: Table, rather: Table) -> bool:
    """Whether a column is this table's. One that both have, and that names neither, is the one of `rather`."""
    if owner := column.text("table").lower():
        return owner in table.names and owner not in rather.names
    return bool(table.find(column.name) or (table.is_open and not rather.is_open)) and not rather.find(column.name)


class Joins:
    def __init__(self, rows: Rows, table_of: Callable[[Node], Table], settle: Callable[[Node], None]) -> None:
        """`table_of` translates another query or source, and `settle` works out a subquery that needs no row."""
        self.rows, self.table_of, self.settle = rows, table_of, settle
        self._line = rows.out.line

    def _aside(self) -> Rows:
        return Rows(self.rows.out, self.rows.settled)

    def keys(self, outer: Table, other: Table, tests: Sequence[Node]) -> tuple[Keys, list[Node]]:
        """The pairs of columns that the tests make equal, and the other tests."""
        keys, rest = Keys(), list[Node]()
        for test in tests:
            sides = [key_column(test.this), key_column(test.expression)] if isinstance(test, exp.EQ) else []
            ours = [each for each in sides if each and belongs(each, outer, other)]
            theirs = [each for each in sides if each and each not in ours]
            if ours and theirs:
                keys.append((outer.column(ours[0].name, self._line), other.column(theirs[0].name, self._line)))
            else:
                rest.append(test)
        return keys, rest

    def lookup(
        self, table: Table, other: Table, keys: Keys, fields: Mapping[str, str], default: Argument = None
    ) -> Table:
        named: Argument = one_or_all([*fields]) if all(old == new for old, new in fields.items()) else dict(fields)
        table = paired("lookup", table, other, keys, fields=named, default=default)
        for old, new in fields.items():
            table = table.having(new, Column(other.about(old).kind, default is None, is_looked_up=True))
        return table

    def join(self, table: Table, join: Node, wanted: Sequence[Node], tests: list[Node]) -> Table:
        """The table with the other's columns that `wanted` and `tests` speak of. It takes the tests that it uses up."""
        allow_only(join, "this", "on", "using", "side", "kind")
        other, side = self.table_of(join.this), join.text("side").upper()
        keys, rest = self.keys(table, other, conjuncts(join.args.get("on")))
        keys += (
            (table.column(e.name, self._line), other.column(e.name, self._line)) for e in join.args.get("using") or []
        )
        if not keys:
            keys, tests[:] = self.keys(table, other, tests)
        if not keys or side not in ("", "LEFT") or join.text("kind").upper() not in ("", "INNER", "OUTER"):
            raise Objection("only a JOIN or LEFT JOIN on equal columns can be used")
        other = self._aside().filtered(other, rest)
        absent = [each for each in tests if isinstance(each, exp.Is) and belongs(each.this, other, table)]
        if side and absent and not absent[0].args.get("negate"):
            tests.remove(absent[0])
            return paired("rows_not_in", table, other, keys)
        needs = self._needs(table, other, keys, [*wanted, *tests])
        is_many = not all((cells := other.about(name).cells) is None or cells.is_unique for _, name in keys)
        if is_many and len(keys) == 1 and (groups.figures_in(*wanted) or (needs and not _has_star(wanted))):
            if side or ((cells := table.about(keys[0][0]).cells) and not cells.is_unique):
                raise Objection("a row may have several partners there, so use a subquery with an aggregate")
            table, other, keys = other, table, [(theirs, ours) for ours, theirs in keys]
            needs = self._needs(table, other, keys, [*wanted, *tests])
        if not needs:
            return table if side else paired("rows_in", table, other, keys)
        return self._bring(table, other, keys, needs)

    def _needs(self, table: Table, other: Table, keys: Keys, nodes: Sequence[Node]) -> list[tuple[str, Node | None]]:
        """The other table's columns that are spoken of, each with its mention. A star's have none."""
        found: list[tuple[str, Node | None]] = []
        for node in parts(*nodes):
            if isinstance(node, exp.Star) and not figure_of(node.parent or node):
                if not isinstance(node.parent, exp.Column) or node.parent.table.lower() in other.names:
                    found += ((name, None) for name in other.columns if name not in {each for _, each in keys})
            elif isinstance(node, exp.Column) and not node.is_star and belongs(node, other, table):
                found.append((other.column(node.name, self._line), node))
        return found

    def _bring(self, table: Table, other: Table, keys: Keys, needs: Sequence[tuple[str, Node | None]]) -> Table:
        fields, shown, named = dict[str, str](), set[str](), table
        for name, node in needs:
            item = node.parent if node and isinstance(node.parent, exp.Alias) else node
            if item is None or isinstance(item.parent, exp.Select):
                shown.add(name)
            if name not in fields:
                alias = item.alias if isinstance(item, exp.Alias) else ""
                fields[name] = named.free(self._line.spelling(alias) if alias else name)
                named = named.having(fields[name], Column())
        table = self.lookup(table, other, keys, fields)
        computed = {spelling(node): fields[name] for name, node in needs if node}
        hidden = tuple(new for name, new in fields.items() if name not in shown)
        return replace(table, computed={**table.computed, **computed}, hidden=table.hidden + hidden)

    def filtered(self, table: Table, tests: Sequence[Node], keep: bool = True) -> Table:
        """Like `Rows.filtered`, for tests that may hold subqueries."""
        rest = []
        for test in tests:
            is_denied = isinstance(test, exp.Not)
            if (keep or not tests[1:]) and (found := self._partners(table, inner(test.this) if is_denied else test)):
                table = paired("rows_in" if keep != is_denied else "rows_not_in", table, *found)
            else:
                rest.append(test)
        return self.rows.filtered(self.attach(table, rest), rest, keep)

    def _partners(self, table: Table, test: Node) -> tuple[Table, Keys] | None:
        """The table in which IN or EXISTS looks for a row, and by which keys."""
        if isinstance(test, exp.Exists) and isinstance(query := inner(test.this), exp.Select):
            other, keys = self._correlated(table, query)
            return (other, keys) if keys else None
        if not (isinstance(test, exp.In) and (among := test.args.get("query"))):
            return None
        sought = [
            key_column(each) for each in (test.this.expressions if isinstance(test.this, exp.Tuple) else [test.this])
        ]
        ours = [self.rows.column(table, each) if each else None for each in sought]
        query = inner(among)
        if isinstance(query, exp.Select) and {name for name, part in query.args.items() if part} <= _PLAIN:
            theirs = [key_column(each) for each in query.expressions]
            if all(theirs):  # no need to cut the other table down to its keys
                other = self.table_of(query.select("*", append=False).distinct(distinct=False))
                return _keyed(other, ours, [other.column(each.name, self._line) for each in theirs if each], test)
        other = self.table_of(query)
        return _keyed(other, ours, [*other.columns], test)

    def _correlated(self, table: Table, query: Node) -> tuple[Table, Keys]:
        """The rows that a subquery looks among, and the keys that tie it to the outer row, if any."""
        source, tests = query.args.get("from_"), conjuncts(query.args.get("where"))
        if not source or not isinstance(source.this, exp.Table):
            return table, []
        keys, rest = self.keys(table, other := self.table_of(source.this), tests)
        if keys:
            allow_only(query, *_PLAIN, "limit")
            other = self._aside().filtered(other, rest)
        return other, keys

    def attach(self, table: Table, nodes: Sequence[Node | None], names: Mapping[str, str] | None = None) -> Table:
        """Give a column to each subquery and window in these. It is hidden unless `names` has its `spelling`."""
        for node in parts(*nodes):
            if (said := spelling(node)) in table.computed or said in self.rows.settled:
                continue
            name = (names or {}).get(said) or table.free("found")
            if isinstance(node, (exp.In, exp.Exists)) and (found := self._partners(table, node)):
                table = self.lookup(table, *found, {found[1][0][1]: name}).having(name, Column(), said, hidden=True)
                table = self.rows.updated(table, [(name, exp.NEQ(this=exp.column(name), expression=exp.Null()))])
                self.rows.settled[spelling(node.args.get("query") or node.this)] = _USED
            elif isinstance(node, (*QUERIES, exp.Window)):
                made = self._window(table, node, name) if isinstance(node, exp.Window) else self._one(table, node, name)
                table = made.having(name, made.about(name), said, said not in (names or {})) if made else table
        return table

    def _one(self, table: Table, query: Node, name: str) -> Table | None:
        """The table with a subquery's one value as a column, or None if that is the same for every row."""
        other, keys = self._correlated(table, query)
        if not keys:
            self.settle(query)
            return None
        if len(query.expressions) != 1:
            raise unsupported(query)
        return self._looked_up(table, other, keys, query.expressions[0], name)

    def _looked_up(self, table: Table, other: Table, keys: Keys, wanted: Node, name: str) -> Table:
        aside, default = self._aside(), None
        if figures := groups.figures_in(wanted):
            other = groups.grouped(aside, other, [exp.column(theirs) for _, theirs in keys], figures)
            default = literal(0) if figure_of(inner(wanted)) in _NONE_IS_0 else None
        other, [field] = aside.columns(other, [wanted])
        return self.lookup(table, other, keys, {field: name}, default)

    def _window(self, table: Table, node: Node, name: str) -> Table | None:
        frame, order, what = node.args.get("spec"), node.args.get("order"), function_of(node.this)
        allow_only(node, "this", "partition_by", "order", "over", "spec")
        if frame and (frame.text("start"), frame.text("end")) not in (("UNBOUNDED", "CURRENT ROW"), ("UNBOUNDED", "")):
            raise unsupported(node)
        table, by = self.rows.columns(table, node.args.get("partition_by") or [])
        if figure_of(node.this) and not (order or frame):
            if by:
                return self._looked_up(
                    table := self.rows.held(table), table, [(each, each) for each in by], node.this, name
                )
            self.rows.settled[spelling(node)] = self._whole(table, node.this)
            return None
        if what not in ("sum", "lag", "row_number", "rank") or node.this.expressions[1:]:
            raise unsupported(node)
        is_in_place = order and spelling(order.expressions[0].this) == "rowid"
        table = self.rows.ordered(table, None if is_in_place else order)
        table, [field] = self.rows.columns(table, node.this.expressions or [exp.convert(1)])
        tool = "previous" if what == "lag" else "running"
        own = table.free(f"{tool} {field}")
        table = table.then(tool, field, by=one_or_all(by))
        if what == "rank" and order:  # equal rows share the place of the first
            table, tied = self.rows.columns(
                table.having(own, Column(), hidden=True), [e.this for e in order.expressions]
            )
            first = exp.Anonymous(this="min", expressions=[exp.column(own)])
            return self._looked_up(table := self.rows.held(table), table, [(e, e) for e in (*by, *tied)], first, name)
        about = Column(table.about(field).kind, has_blanks=what == "lag", is_looked_up=True)
        return (table if own == name else table.then("rename", {own: name})).having(name, about)

    def _whole(self, table: Table, figure: Node) -> Formula:
        [found] = groups.settle(self._aside(), table, [figure]).values()
        return found._replace(value=self.rows.out.kept(found.value, "figure"))


def _has_star(nodes: Sequence[Node]) -> bool:
    return any(each.is_star for each in nodes)


def _keyed(other: Table, ours: Sequence[str | None], theirs: list[str], test: Node) -> tuple[Table, Keys]:
    if len(ours) != len(theirs) or not all(ours):
        raise unsupported(test)
    return other, [*zip(filter(None, ours), theirs, strict=True)]


def paired(tool: str, table: Table, other: Table, keys: Keys, **named: Argument) -> Table:
    ours, theirs = ([pair[side] for pair in keys] for side in (0, 1))
    return table.then(tool, other.rows, one_or_all(ours), to=one_or_all(theirs) if ours != theirs else None, **named)
