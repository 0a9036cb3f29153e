"""A table on its way through a query: the expression for its rows so far, and what is known of its columns."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ss.decoder import refusals
from ss.decoder.known import ANY, Cells, Known
from ss.decoder.line import LooseLine
from ss.decoder.pieces import key
from ss.decoder.translate.expressions import literal
from ss.lang import opcodes as op
from ss.stdlib.tables.names import unused

Argument = op.Expr | str | bool | int | list[str] | list[bool] | dict[str, str] | None


class Column(NamedTuple):
    kind: str = "any"  # or "number", "date", "text" or "yes/no"
    has_blanks: bool = False
    cells: Cells | None = None
    is_looked_up: bool = False


def column_of(known: Known, is_looked_up: bool = False) -> Column:
    if cells := known.cells:
        return Column(cells.kind, cells.has_blanks, cells, is_looked_up)
    return Column(known.kind if known != ANY else "any")


@dataclass(frozen=True, slots=True)
class Table:
    rows: op.Expr
    columns: Mapping[str, Column]
    names: tuple[str, ...] = ()  # what the query calls it, in small letters: its alias, or else its own name
    is_open: bool = False  # it may have columns beyond those
    computed: Mapping[str, str] = field(default_factory=dict)  # the column for an expression, by its `spelling`
    hidden: tuple[str, ...] = ()  # the columns that are only steps of the work

    def find(self, written: str) -> str | None:
        """The table's own spelling of a column's name."""
        for same in (str, str.casefold, key):
            if len(fitting := [name for name in self.columns if same(name) == same(written) != ""]) == 1:
                return fitting[0]
        return None

    def column(self, written: str, line: LooseLine) -> str:
        """Like `find`, but raises Objection if there is no such column."""
        if name := self.find(written):
            return name
        if self.is_open:
            return line.spelling(written)
        raise refusals.no_column(written, [name for name in self.columns if name not in self.hidden], line)

    def about(self, name: str) -> Column:
        return self.columns.get(name, Column())

    def free(self, name: str) -> str:
        """A name for a new column that takes none over."""
        return unused(name, dict(self.columns))

    def then(self, tool: str, *args: Argument, **named: Argument) -> "Table":
        """The table after a tool that takes its rows first."""
        return replace(self, rows=call(tool, self.rows, *args, **named))

    def having(self, name: str, about: Column, stands_for: str = "", hidden: bool = False) -> "Table":
        """The table with a column more, which its rows already have."""
        computed = {**self.computed, stands_for: name} if stands_for else self.computed
        columns, kept = {**self.columns, name: about}, (*self.hidden, name) if hidden else self.hidden
        return replace(self, columns=columns, computed=computed, hidden=kept)

    def without(self, *names: str) -> "Table":
        """The table without these columns and the hidden ones."""
        if not (dropped := [*dict.fromkeys([*names, *self.hidden])]):
            return self
        columns = {name: about for name, about in self.columns.items() if name not in dropped}
        return replace(self.then("drop_columns", dropped), columns=columns, hidden=())


def call(tool: str, *args: Argument, **named: Argument) -> op.CallExpr:
    """A call of a standard tool. A named argument that is None, false or empty is left out."""
    given = tuple((name, _expression(each)) for name, each in named.items() if each not in (None, "", [], False))
    return op.CallExpr(tool=tool, args=tuple(map(_expression, args)), named=given)


def one_or_all(names: list[str]) -> str | list[str]:
    return names[0] if len(names) == 1 else names


def _expression(given: Argument) -> op.Expr:
    if isinstance(given, list):
        return op.ListOf(items=tuple(map(literal, given)))
    if isinstance(given, dict):
        return op.RecordOf(fields=tuple((literal(old), literal(new)) for old, new in given.items()))
    return given if isinstance(given, op.Node) else literal(given)
