"""Where a sheet's table stands: its header, its columns, its rows, and what is under them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

from ss.formats.tables.grids import Cell, Row, filled
from ss.formats.xlsx.addresses import ROWS, Area
from ss.formats.xlsx.editing.book import Book
from ss.formats.xlsx.editing.grid import Grid, Table
from ss.formats.xlsx.editing.references import area_of
from ss.formats.xlsx.merges import Merge, header_and_body
from ss.lang import values
from ss.lang.diagnostics import Problem

_TOP_ROWS = 50


@dataclass
class Layout:
    book: Book
    grid: Grid
    header: int  # its last line
    names: dict[int, str]  # by column, with no gaps
    table: Table | None = None
    last: int = 0  # the last line with a record, or else the header's
    room: int = ROWS  # the last line that can be filled without moving what is under it
    has_totals: bool = False
    _typed: dict[int, dict[int, Cell]] = field(default_factory=dict)

    @property
    def first(self) -> int:
        return self.header + 1

    def area(self, top: int, bottom: int) -> Area:
        return Area(top, bottom, min(self.names), max(self.names))

    def refusal(self, why: str, hint: str) -> Problem:
        return self.book.refusal(self.grid, why, hint)

    def column_of(self, wanted: str) -> int | None:
        columns: dict[str, values.Value] = {name: column for column, name in self.names.items()}
        name = values.field_named(columns, wanted.strip())
        return None if name is None else values.to_whole(columns[name])

    def typed(self, line: int) -> dict[int, Cell]:
        """The values in a row of the table that are no formula's result, as they were before the change."""
        if line not in self._typed:
            self._typed[line] = self._read(line)
        return self._typed[line]

    def _read(self, line: int) -> dict[int, Cell]:
        grid, cells = self.grid, self.grid.cells(line).items()
        own = ((at, cell) for at, cell in cells if at in self.names and len(cell) and not grid.formula(cell))
        return {at: value for at, cell in own if filled(value := self.book.cells.value(cell, grid.space))}


def merges_of(grid: Grid) -> list[Area]:
    return [area_of(each.get("ref", "")) for each in grid.outside_cells("mergeCell")]


def layout_of(book: Book, grid: Grid, fields: Sequence[str]) -> Layout | None:
    """The table whose header names the most of these fields, with its rows still to be found. None if it is empty."""

    def named(layout: Layout) -> int:
        return sum(bool(values.fields_like([*layout.names.values()], each.strip())) for each in fields)

    tables = [Layout(book, grid, table.body.top - 1, table.names, table) for table in grid.tables]
    plain = (Layout(book, grid, line, _names(cells, fields)) for line, cells in _headers(book, grid, fields))
    found = None
    for each in chain(tables, plain):
        found = each if found is None or named(each) > named(found) else found
        if named(found) == len(fields):
            break
    if not found:
        return None
    alike = [each.table.name for each in tables if each.table and named(each) == named(found)]
    if alike[1:]:
        why = f"these rows could belong to its table {alike[0]} or {alike[1]}"
        raise found.refusal(why, "Give each of the tables a sheet of its own.")
    if found.table and found.table.root.get("tableType", "worksheet") != "worksheet":
        why = f"its table {found.table.name} is filled from other data, which would replace these rows"
        raise found.refusal(why, "Name another sheet.")
    return found


def _headers(book: Book, grid: Grid, fields: Sequence[str]) -> Iterator[Row]:
    """The rows that could be the header. Unless the first plainly is, the one that %read_table takes leads."""
    first = [*islice(_filled_rows(book, grid), 1)]
    named = [cell for _, cells in first for cell in cells if values.fields_like(fields, values.to_text(cell))]
    if named[1:] and not merges_of(grid):
        yield first[0]
    rows: list[Row] = [*islice(_filled_rows(book, grid), _TOP_ROWS)]
    try:
        if rows:
            head, body = header_and_body(book.path, rows, [Merge(*each) for each in merges_of(grid)], 0)
            yield rows[-len(body) - 1][0], head
    except Problem:
        if not fields:  # which would show it
            hint = 'Give records, as in {"name": $name}, whose fields are named like the columns.'
            raise book.refusal(grid, "it is not clear which row is its header", hint) from None
    yield from rows


def _filled_rows(book: Book, grid: Grid) -> Iterator[Row]:
    for line in grid.lines:
        found = {at: book.cells.value(cell, grid.space) for at, cell in grid.cells(line).items() if len(cell)}
        if used := [at for at, value in found.items() if filled(value)]:
            yield line, [found.get(at, "") for at in range(max(used) + 1)]


def _names(cells: list[Cell], fields: Sequence[str]) -> dict[int, str]:
    """The headings that stand together with those that the fields name, called as %read_table calls them."""
    texts = {at: values.to_text(cell).strip() for at, cell in enumerate(cells) if filled(cell)}
    wanted = [at for at, text in texts.items() if values.fields_like(fields, text)]
    left, right = (min(wanted), max(wanted)) if wanted else (min(texts), max(texts))
    while left - 1 in texts:
        left -= 1
    while right + 1 in texts or f"column {right + 2}" in fields:
        right += 1
    names: dict[str, int] = {}
    for at in range(left, right + 1):
        name = stem = texts.get(at) or f"column {at + 1}"
        number = 1
        while name in names:
            name = f"{stem} {(number := number + 1)}"
        names[name] = at
    return {at: name for name, at in names.items()}
