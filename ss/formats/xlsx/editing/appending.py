"""Adds rows under a sheet's last record."""

from pathlib import Path
from typing import Any

from ss.formats.appending import by_position
from ss.formats.tables.outgoing import columns_of
from ss.formats.xlsx.addresses import ROWS
from ss.formats.xlsx.editing import footers, ranges
from ss.formats.xlsx.editing.book import Book, opened
from ss.formats.xlsx.editing.contents import Content, contents_of
from ss.formats.xlsx.editing.filling import Looks, calculated_columns, fill, refuse_obstacles
from ss.formats.xlsx.editing.fresh import fill_empty
from ss.formats.xlsx.editing.grid import Grid
from ss.formats.xlsx.editing.layout import Layout, layout_of
from ss.formats.xlsx.editing.parts import Node
from ss.formats.xlsx.editing.staleness import forget_results
from ss.lang import values
from ss.lang.diagnostics import Problem, shorten
from ss.lang.values import Value


def with_rows(path: Path, source: Path, sheet: str, data: Value) -> bytes:
    """The workbook in `source`, with a record, a list of records, or lists of cells added to one sheet."""
    values.check_size(data)
    items: list[Any] = data if isinstance(data, list) else [data]
    with opened(path, source, sheet) as book:
        if not any(items) and not any(each in (0, False) for each in items) and source.exists():
            return book.parts.data
        grid = book.to_change(sheet)
        if layout := _layout(book, grid, items):
            _add(layout, _columns(layout, items))
        else:
            is_one_row = not any(isinstance(item, (dict, list)) for item in items)
            fill_empty(book, grid, columns_of([items] if is_one_row and items else items))
        return book.save()


def _layout(book: Book, grid: Grid, items: list[Any]) -> Layout | None:
    fields = dict.fromkeys(field for item in items if isinstance(item, dict) for field in item)
    if layout := layout_of(book, grid, [*fields]):
        footers.find_end(layout)
    return layout


def _columns(layout: Layout, items: list[Any]) -> dict[int, list[Content]]:
    if not any(isinstance(item, dict) for item in items):
        rows = by_position(layout.book.path, [[*layout.names.values()]], items)
        return {
            at: [*contents_of(at, [*cells])] for at, cells in zip(layout.names, zip(*rows, strict=True), strict=True)
        }
    columns: dict[int, list[Value]] = {}
    for field, *cells in columns_of(items):
        if (at := layout.column_of(str(field))) is None:
            title = f'The sheet "{layout.grid.name}" of {layout.book.path} has no column "{shorten(str(field))}".'
            names = shorten(", ".join(layout.names.values()), 300)
            raise Problem(title, f"Its columns are: {names}. Use these fields, or add that heading in Excel.")
        for index, earlier in enumerate(columns.get(at, ())):  # records may spell a field differently
            if earlier is not None and cells[index] is not None:
                raise layout.refusal(f'a record has two fields for its column "{layout.names[at]}"', "Leave one out.")
            cells[index] = cells[index] if earlier is None else earlier
        columns[at] = cells
    return {at: [*contents_of(at, cells)] for at, cells in columns.items()}


def _add(layout: Layout, columns: dict[int, list[Content]]) -> None:
    footers.refuse_unclear_end(layout)
    for at in calculated_columns(layout).keys() & columns.keys():
        if any(each.usual[0] is not None for each in columns[at]):
            why = f'a formula works out its column "{layout.names[at]}", and these rows have a value for it'
            raise layout.refusal(why, "Leave that field out (%drop_columns does), and the formula is filled down.")
    area = layout.area(layout.last + 1, layout.last + max(map(len, columns.values())))
    refuse_obstacles(layout, area)
    ranges.resize(layout, area.bottom)
    fill(layout, area.top, columns, calculated_columns(layout), Looks(layout))
    ranges.set_dimension(layout)
    forget_results(layout.book, layout.grid, area._replace(bottom=ROWS) if layout.room < ROWS else area)


def count_like(path: Path, source: Path, sheet: str, data: Value) -> int:
    """How many of the sheet's rows hold what the last of these would. An append raises it, whatever is sorted later."""
    items: list[Any] = data if isinstance(data, list) else [data]
    with opened(path, source, sheet) as book:
        if not (items and (grid := book.sheet(sheet)) and (layout := _layout(book, grid, items))):
            return 0
        columns = _columns(layout, items)
        rows = zip(*columns.values(), strict=True)
        filled = (
            [(at, each) for at, each in zip(columns, row, strict=True) if each.usual[0] is not None] for row in rows
        )
        if not (wanted := [*filter(None, filled)][-1:]):
            return 0
        lines = grid.between(layout.header, layout.last)
        for at, content in sorted(wanted[0], key=lambda each: isinstance(each[1].usual[0], str)):
            held = _Holding(book, grid, content)
            lines = [line for line in lines if (cell := grid.find(line, at)) is not None and held.by(cell)]
        return len(lines)


class _Holding:
    """Tells whether a cell holds a value, also once a spreadsheet has saved it in its own way."""

    def __init__(self, book: Book, grid: Grid, content: Content) -> None:
        self._book, self._space, self._content = book, grid.space, content
        self._stored: dict[str, Value] = {}  # by style

    def by(self, cell: Node) -> bool:
        if (style := cell.get("s", "0")) not in self._stored:
            shown_as = self._book.styles.format_of(style)
            self._stored[style] = self._content.stored(shown_as, self._book.cells.from_1904)[0]
        if isinstance(wanted := self._stored[style], (str, bool)):
            is_shared = cell.get("t") == "s" and len(cell)
            found = (
                self._book.cells.texts[int(cell[0].text)] if is_shared else self._book.cells.value(cell, self._space)
            )
            return str(found).split() == str(wanted).split()
        stored = cell[-1].text if len(cell) and cell[-1].tag.endswith("}v") and cell.get("t", "n") == "n" else None
        return f"{float(stored or 'nan'):.13g}" == f"{wanted:.13g}"
