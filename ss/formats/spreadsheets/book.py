"""The sheets of a workbook, collected cell by cell."""

from pathlib import Path

from ss.formats.tables.grids import Cell, check_cells, filled
from ss.formats.xlsx import number_formats
from ss.formats.xlsx.addresses import column_letters
from ss.formats.xlsx.merges import Merge, uncovered
from ss.formats.xlsx.number_formats import Format
from ss.formats.xlsx.sheets import CALCULATE, Sheet, chosen
from ss.formats.xlsx.workbook import Tab
from ss.lang.diagnostics import Problem


class Book:
    """A reader adds each sheet, and puts the cells into it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.tabs: list[Tab] = []
        self._grids: dict[Tab, Grid] = {}
        self._cells = 0

    def add(self, name: str, visible: bool = True) -> "Grid":
        self.tabs.append(tab := Tab(name, str(len(self.tabs)), visible))
        self._grids[tab] = Grid(self)
        return self._grids[tab]

    def count(self, cells: int) -> None:
        self._cells += cells
        check_cells(self.path, self._cells)

    def sheet(self, name: str) -> Sheet:
        """The sheet with this name, or else the only visible one that holds data."""
        grid = self._grids[chosen(self.path, self.tabs, name, lambda tab: self._grids[tab].has_data())]
        if grid.uncalculated:
            line, column = grid.uncalculated
            title = f"Cell {column_letters(column)}{line} of {self.path} is a formula with no saved value."
            raise Problem(title, CALCULATE)
        return Sheet(uncovered(self.path, sorted(grid.lines.items()), grid.merges), grid.sums, grid.merges)


class Grid:
    """The cells of one sheet. Lines count from 1, and columns from 0."""

    def __init__(self, book: Book) -> None:
        self._book = book
        self.lines: dict[int, list[Cell]] = {}
        self.sums: set[int] = set()
        self.merges: list[Merge] = []
        self.uncalculated: tuple[int, int] | None = None  # the first formula that has no result

    def put(self, line: int, column: int, value: Cell) -> None:
        if value != "":
            cells = self.lines.setdefault(line, [])
            self._book.count(max(column + 1 - len(cells), 1))
            cells += [""] * (column - len(cells))
            cells[column : column + 1] = [value]

    def merge(self, line: int, column: int, height: int, width: int) -> None:
        if height > 1 or width > 1:
            self._book.count(1)
            self.merges.append(Merge(line, line + height - 1, column, column + width - 1))

    def has_data(self) -> bool:
        return any(any(map(filled, cells)) for cells in self.lines.values())


def number_cell(stored: str, shown_as: Format, from_1904: bool = False) -> Cell:
    """A stored number as the date, code or amount that its format shows."""
    return number_formats.dressed(number_formats.number_cell(stored, shown_as, from_1904), shown_as)


def moment_cell(stored: str, shown_as: Format) -> Cell:
    """A date, time or duration that is stored in ISO 8601."""
    return number_formats.dressed(number_formats.iso_cell(stored, shown_as), shown_as)
