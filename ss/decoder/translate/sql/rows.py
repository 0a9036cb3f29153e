"""The steps that go through a table's rows: filters, computed columns and sorting."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from ss.decoder.translate.expressions import END, ValueTranslator, denied, literal
from ss.decoder.translate.sql.formulas import Formulas, both
from ss.decoder.translate.sql.functions import Formula
from ss.decoder.translate.sql.parsing import Node, allow_only, inner, spelling
from ss.decoder.translate.sql.tables import Column, Table, one_or_all
from ss.lang import opcodes as op


class Rows:
    """`work` is the register in which a table is changed. It is a new one, unless the result's own will do."""

    def __init__(self, out: ValueTranslator, settled: dict[str, Formula], work: str = "") -> None:
        self.out, self.settled = out, settled
        self._work = work

    def held(self, table: Table) -> Table:
        """The table in the register in which it may be changed."""
        self._work = self._work or self.out.fresh("step")
        if table.rows != (work := op.Register(name=self._work)):
            self.out.emit(op.store(table.rows, work))
        return replace(table, rows=work)

    def filtered(self, table: Table, tests: Sequence[Node], keep: bool = True) -> Table:
        """The rows that pass all the tests, or the others."""
        if not tests:
            return table
        row, trial = self.out.fresh("row"), self.out.aside()
        test = both(*map(Formulas(trial, self.settled, table, row).test, tests))
        if trial.opcodes:  # a `where` has no room for steps, so the test becomes a column
            name = table.free("passes")
            table = self.updated(table, [(name, exp.and_(*tests))], hidden=True)
            test = op.Register(name=row, path=(literal(name),))
        return replace(table, rows=op.Where(name=row, items=table.rows, condition=test if keep else denied(test)))

    def updated(
        self, table: Table, changes: Sequence[tuple[str, Node]], only: Node | None = None, hidden: bool = False
    ) -> Table:
        """The table with each of these columns set, in the rows that pass the test `only`."""
        if not changes:
            return table
        table, row = self.held(table), self.out.fresh("row")
        self.out.emit(op.ForEach(name=row, items=table.rows, updates=True))
        new = [name for name, _ in changes if name not in table.columns and not table.is_open] if only else []
        self.out.emit(*(op.store(literal(""), op.Register(name=row, path=(literal(name),))) for name in new))
        if only:
            self.out.emit(op.Conditional(op="IF", condition=Formulas(self.out, self.settled, table, row).test(only)))
        for name, node in changes:
            found = Formulas(self.out, self.settled, table, row).assign(
                op.Register(name=row, path=(literal(name),)), node
            )
            has_blanks = found.may_be_blank or name in new or bool(only and table.about(name).has_blanks)
            stands_for = "" if only or name in table.columns or isinstance(node, exp.Column) else spelling(node)
            table = table.having(name, Column(found.kind, has_blanks), stands_for, hidden)
        self.out.emit(*[END] * (2 if only else 1))
        return table

    def column(self, table: Table, node: Node) -> str | None:
        """The column that an expression is, if it is one already."""
        node = inner(node)
        if name := table.computed.get(spelling(node)):
            return name
        if not isinstance(node, exp.Column) or (node.table and node.table.lower() not in table.names):
            return None
        is_register = not table.find(node.name) and self.out.name(node.name) in self.out.scope.registers
        return None if is_register else table.column(node.name, self.out.line)

    def columns(self, table: Table, nodes: Sequence[Node]) -> tuple[Table, list[str]]:
        """A column for each expression. Those that have to be worked out are hidden."""
        names, changes = list[str](), dict[str, Node]()
        for node in nodes:
            if not (name := self.column(table, node)):
                name = replace(table, columns={**table.columns, **dict.fromkeys(changes, Column())}).free(title(node))
                changes[name] = node
            names.append(name)
        return self.updated(table, [*changes.items()], hidden=True), names

    def ordered(self, table: Table, order: Node | None) -> Table:
        if not order:
            return table
        allow_only(order, "expressions")
        table, names = self.columns(table, [each.this for each in order.expressions])
        ways = dict(
            zip(reversed(names), (bool(each.args.get("desc")) for each in reversed(order.expressions)), strict=True)
        )
        down = [ways[name] for name in dict.fromkeys(names)]
        by = one_or_all([*dict.fromkeys(names)])
        return table.then("sort", by=by, descending=down[0] if len(set(down)) == 1 else down)


def title(node: Node) -> str:
    """A name for a column that is worked out and was given none."""
    node = inner(node)
    return node.name.lower().replace("_", " ") if isinstance(node, exp.Anonymous) else "value"
