"""The names of a table's columns, and tables made from columns."""

from collections.abc import Container, Iterable
from itertools import chain, repeat
from typing import Any

from ss.lang import limits, values
from ss.lang.amounts import field_names, in_row
from ss.lang.diagnostics import Problem, shorten
from ss.lang.spelling import TruthColumn, truth_column
from ss.lang.values import Value

_MOST_CELLS = limits.TEXT_LENGTH // 3  # a larger table could never be written out


def header_of(rows: list[Any], of: str = "") -> dict[str, Any]:
    """Each column that any row has, in first order. A name leads to itself, so that a TruthColumn stays one."""
    if not set(map(type, rows)) <= {dict}:
        at = next(at for at, row in enumerate(rows) if type(row) is not dict)
        title = f"A table's rows are records, but this is {values.describe(rows[at])}."
        raise in_row(at, Problem(title, 'Read a table with %read_table, or write one as [{"item": "tea"}].'), of)
    return {name: name for name in dict.fromkeys(chain.from_iterable(rows))}


def named(header: dict[str, Any], name: str, table: str = "this table") -> str:
    """A column's name as the table spells it."""
    if (found := values.field_named(header, name)) is None:
        hint = f"Its columns are: {shorten(', '.join(header), 300)}. Use one of those."
        raise Problem(f'There is no column "{shorten(name)}" in {table}.', hint)
    spelt: str = header[found]
    return spelt


def new_names(header: dict[str, Any], given: Value, tool: str, table: str = "this table") -> dict[str, str]:
    """What each column is to be called, from a name, a list of names, or {"old": "new"}."""
    if not isinstance(given, dict):
        return {(found := named(header, name, table)): found for name in field_names(given, tool)}
    names = {}
    for name, new in given.items():
        if new is None or isinstance(new, (list, dict)) or not values.to_text(new).strip():
            hint = 'Give each old name a new one, as in {"Amt": "amount"}.'
            raise Problem(f'The new name of "{name}" cannot be {values.describe(new)}.', hint)
        if (old := named(header, name, table)) in names:
            raise Problem(f'%{tool} is given two new names for the column "{old}".', "Give it one.")
        names[old] = called(old, values.to_text(new))
    return names


def called(column: str, name: str) -> str:
    """A new name for a column, which keeps how it spelt true and false."""
    return truth_column(name, *column.words) if isinstance(column, TruthColumn) else name


def unused(name: str, taken: Container[str]) -> str:
    """The name, with a number after it if it is taken."""
    number, free = 1, name
    while free in taken:
        free = called(name, f"{name} {(number := number + 1)}")
    return free


def check_room(rows: int, columns: int) -> None:
    if rows > limits.LIST_LENGTH or rows * columns > _MOST_CELLS:
        most = f"{limits.LIST_LENGTH:,} rows and {_MOST_CELLS:,} cells"
        title = f"This table would have {rows:,} rows and {columns:,} columns. The limit is {most}."
        raise Problem(title, "Leave out some rows or columns first.")


def rows_from(columns: dict[str, list[Any]]) -> list[Any]:
    return [*map(dict, map(zip, repeat([*columns]), zip(*columns.values(), strict=True)))]


def with_columns(rows: list[Any], columns: Iterable[tuple[str, Iterable[Any]]]) -> list[Any]:
    """A copy of a table, with more columns."""
    rows = [*map(dict.copy, rows)]
    for name, cells in columns:
        for row, cell in zip(rows, cells, strict=True):
            row[name] = cell
    return rows
