"""Writes rows into a table, with the styles, heights, merged cells and formulas of the rows above them."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from ss.formats.xlsx.addresses import ROWS, Area, address
from ss.formats.xlsx.editing.contents import Content
from ss.formats.xlsx.editing.grid import BEFORE_MERGES, Formula
from ss.formats.xlsx.editing.layout import Layout, merges_of
from ss.formats.xlsx.editing.parts import Node, child, ensured, is_on
from ss.formats.xlsx.editing.references import Name, copied, pieces, references

_MOST_CELLS = 1_000_000
_LOOK_BACK = 6  # rows
_ROW_LOOK = ("s", "customFormat", "ht", "customHeight", "thickTop", "thickBot")


class Fill(NamedTuple):
    """The formula of a calculated column, as it reads on one line."""

    line: int
    text: str
    is_array: bool = False
    metadata: str = ""  # which tells a dynamic array from an old one

    def on(self, line: int) -> str:
        return copied(self.text, line - self.line)


def calculated_columns(layout: Layout) -> dict[int, Fill]:
    """The columns whose last rows repeat a formula, or for which their Excel table holds one."""
    grid, fills = layout.grid, dict[int, Fill]()
    lines = grid.between(layout.first, max(layout.last, layout.first))[-_LOOK_BACK:]
    rows = [grid.cells(line) for line in lines]
    for column in layout.names:
        found = [each for cells in rows if (each := grid.formula(cells.get(column))) and _can_be_filled(each)]
        repeated = [low for high, low in pairwise(found) if _fill_of(high).on(low.line) == low.text]
        starting = [each for each in found if each.line >= layout.last and layout.last <= layout.first + 1]
        own = layout.table.columns.get(column) if layout.table else None
        if repeated[-1:] == found[-1:] != [] and 2 * len(found) > len(rows):
            fills[column] = _fill_of(repeated[-1])
        elif own is not None and (stored := own.find("{*}calculatedColumnFormula")) is not None and stored.text:
            fills[column] = Fill(layout.first, stored.text, is_on(stored, "array"))
        elif usual := [each for each in repeated if each.line >= layout.last - 1] or starting:
            fills[column] = _fill_of(usual[-1])
    return fills


def _can_be_filled(formula: Formula) -> bool:
    """A sum of typed numbers, such as =12+5, belongs to its own row."""
    uses_cells = references(formula.text) or any(isinstance(each, Name) for each in pieces(formula.text))
    return bool(uses_cells) and formula.area.top == formula.area.bottom and formula.area.left == formula.area.right


def _fill_of(formula: Formula) -> Fill:
    return Fill(formula.line, formula.text, formula.node.get("t") == "array", formula.node.getparent().get("cm", ""))


class Looks:
    """The style that each column has in a new row. Stripes go on if the last four rows have them."""

    def __init__(self, layout: Layout) -> None:
        self._last, grid = layout.last, layout.grid
        lines = range(max(layout.first, layout.last - _LOOK_BACK + 1), layout.last + 1)
        rows = [{at: cell.get("s", "0") for at, cell in grid.cells(line).items()} for line in lines]
        spans = [
            (int(each.get("min", 1)), int(each.get("max", 1)), each.get("style", "0"))
            for each in grid.outside_cells("col")
        ]
        usual = {at: next((style for low, high, style in spans if low <= at + 1 <= high), "0") for at in layout.names}
        for styles in rows:  # an empty cell may be left out
            usual |= styles
        is_striped = len(rows) >= 4 and rows[-1] == rows[-3] != rows[-2] == rows[-4]
        self._styles = [usual, usual | rows[-2] if is_striped else usual]
        above = grid.rows[layout.last].attrib if lines else {}
        self.row = {name: above[name] for name in _ROW_LOOK if name in above}
        if self.row.get("customHeight") not in ("1", "true"):  # it was fitted to that row's own text
            self.row.pop("ht", None)

    def style(self, line: int, column: int, cell: Node) -> str:
        """A cell that has been formatted ahead keeps its style."""
        own = "0" if cell is None else str(cell.get("s", "0"))
        return own if own != "0" or (line <= self._last and cell is not None) else self._usual(line, column)

    def _usual(self, line: int, column: int) -> str:
        return str(self._styles[(line - self._last) % 2].get(column, "0"))


def refuse_obstacles(layout: Layout, area: Area) -> None:
    """Raise Problem if something that cannot be written over stands in these cells."""
    if area.bottom > ROWS:
        raise layout.refusal(f"a sheet holds at most {ROWS:,} rows", "Start a new sheet, or use a .csv file.")
    if (area.bottom - area.top + 1) * len(layout.names) > _MOST_CELLS:
        hint = "Write the table to a workbook of its own, without sheet=, or to a .csv file."
        raise layout.refusal(f"one change may fill at most {_MOST_CELLS:,} cells", hint)
    area = area._replace(bottom=min(area.bottom, layout.room))
    grid = layout.grid
    things = [("a pivot table", each.area) for each in layout.book.pivots() if each.grid is grid]
    things += [(f"the table {each.name}", each.area) for each in grid.tables if each != layout.table]
    for place in (each.area for each in grid.arrays() if ":" in str(each.area)):
        is_column = place.bottom == layout.last >= layout.first  # it could not be filled down
        things.append(("an array formula", place._replace(bottom=place.bottom + is_column)))
    for what, place in things:
        if place.meets(area):
            why = f"{what} at {address(place.top, place.left)} is in the way of these rows"
            raise layout.refusal(why, "Name another sheet, or move that in Excel.")


def fill(layout: Layout, top: int, columns: dict[int, list[Content]], fills: dict[int, Fill], looks: Looks) -> None:
    """Write the columns from the line `top` down. A formula that is there already stays, unless a value replaces it."""
    grid, book, count = layout.grid, layout.book, max(map(len, columns.values()), default=0)
    hidden = _merged_alike(layout, layout.area(top, top + count - 1))
    widths = Counter[int]()  # of the cells that get a number format of their own
    for index, line in enumerate(range(top, top + count)):
        if line not in grid.rows:
            grid.row(line).attrib.update(looks.row)
        grid.rows[line].attrib.pop("hidden", None)
        cells = grid.cells(line)
        for column in layout.names:
            style, value = looks.style(line, column, cells.get(column)), None
            if column in columns:
                value, pattern = columns[column][index].stored(book.styles.format_of(style), book.cells.from_1904)
                if pattern:
                    style = book.styles.with_format(style, pattern)
                    is_date = "y" in pattern
                    widths[column] = max(widths[column], len(pattern if is_date else f"{value:,.2f}") + 3)
            if value is None and style == "0" and column not in fills and column not in cells:
                continue
            cell = grid.cell(line, column, cells)
            if style != cell.get("s", "0"):
                cell.set("s", style)
            if value is not None:
                _refuse_covering(layout, line, column, cell, hidden)
                grid.store(cell, value)
            elif column in fills and not grid.formula(cell):
                grid.store(cell, None)
                _put_formula(cell, fills[column], line)
    for column, width in widths.items():
        grid.widen(column, width)


def _refuse_covering(layout: Layout, line: int, column: int, cell: Node, merges: list[Area]) -> None:
    if found := [each for each in merges if each.holds(line, column) and (each.top, each.left) != (line, column)]:
        why = f"the merged cells {found[0]} would hide the value for {address(line, column)}"
        raise layout.refusal(why, "Unmerge them in Excel.")
    if len(cell) and layout.grid.formula(cell):
        why = f'{address(line, column)} holds a formula, which the value for "{layout.names[column]}" would replace'
        raise layout.refusal(why, "Leave that field out, and the formula works it out.")


def _put_formula(cell: Node, formula: Fill, line: int) -> None:
    (node := child(cell, "f")).text = formula.on(line)
    if formula.is_array:
        node.attrib.update({"t": "array", "ref": cell.get("r")})
        cell.attrib.update({"cm": formula.metadata} if formula.metadata else {})


def _merged_alike(layout: Layout, area: Area) -> list[Area]:
    """Merge cells across in the new rows as in the last record. Gives the merged cells that were in the area before."""
    merges = merges_of(layout.grid)
    there = [each for each in merges if each.meets(area)]
    above = [each for each in merges if each.top == each.bottom == layout.last >= layout.first]
    for merge in (each for each in above if each.left in layout.names):
        group = ensured(layout.grid.root, "mergeCells", BEFORE_MERGES)
        new = [merge._replace(top=line, bottom=line) for line in range(max(area.top, layout.last + 1), area.bottom + 1)]
        for each in [each for each in new if not any(map(each.meets, there))]:
            child(group, "mergeCell", ref=str(each))
            there.append(each)
        group.set("count", str(len(group)))
    return there
