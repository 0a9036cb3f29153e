"""One sheet of an Excel file becomes rows of cells, with its sums and merged cells, and then records."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from ss.formats import office
from ss.formats.tables import header_checks
from ss.formats.tables.body import Body
from ss.formats.tables.grids import Cell, Options, Row, check_cells, filled
from ss.formats.tables.records import records
from ss.formats.tables.totals import total_lines
from ss.formats.xlsx.addresses import address, column_index
from ss.formats.xlsx.merges import Merge, filled_down, header_and_body, uncovered
from ss.formats.xlsx.package import Package, namespace
from ss.formats.xlsx.workbook import Tab, Workbook
from ss.host import disk
from ss.lang.diagnostics import Problem
from ss.lang.spelling import SpeltFloat, SpeltInt, plain
from ss.lang.values import Value

# SUM(B2:B9), or what the total row of an Excel table holds: SUBTOTAL(109,Sales[Qty])
_SUM = re.compile(
    r"=?\+?(?:ROUND\()?(?:SUM\(|SUBTOTAL\(\d+, ?)\$?(?P<column>[A-Z]{1,3})\$?\d+:\$?(?P=column)\$?(?P<last>\d+)\)"
    r"|=?SUBTOTAL\(\d+, ?\w*\[[^][@]+\]\)$",
    re.IGNORECASE,
)
_RANGE = re.compile(r"([A-Z]{1,3})(\d+):([A-Z]{1,3})(\d+)", re.IGNORECASE)
_STALE = "(not worked out yet)"
CALCULATE = "Open the file in Excel and save it, to work it out. In LibreOffice, press Ctrl+Shift+F9 before you save."


@dataclass(slots=True)
class Sheet:
    rows: list[Row] = field(default_factory=list)
    sums: set[int] = field(default_factory=set)  # the lines on which a formula adds up the cells above it
    merges: list[Merge] = field(default_factory=list)
    stale: dict[int, list[int]] = field(default_factory=dict)  # by line, the columns whose result an edit took away


def read_table(path: Path, options: Options) -> list[Value]:
    if options.encoding:
        raise disk.needs_no_encoding(path)
    return table_of(path, read_sheet(path, options.sheet), options)


def table_of(path: Path, sheet: Sheet, options: Options) -> list[Value]:
    """A sheet's rows as records, whichever kind of workbook it is from."""
    if not sheet.rows:
        return []
    for line, cells in sheet.rows if sheet.stale else ():
        for column in sheet.stale.get(line, ()):
            cells[column] = 0  # which only helps to find the header and the totals
    try:
        head, rows = header_checks.as_told(path, sheet.rows, options) or _found(path, sheet, options)
    except Problem:
        _refuse_stale(path, sheet, len(sheet.rows), sheet.sums, options)  # the likelier cause
        raise
    body = Body.of(path, rows)
    skipped = total_lines(path, body, sheet.sums, options.totals)  # first, as a merged cell would hide their labels
    _refuse_stale(path, sheet, len(rows), skipped, options)
    if skipped or sheet.merges:
        rows = [row for row in rows if row[0] not in skipped]
        filled_down(path, sheet.rows, rows, sheet.merges, options.merged)
        body = Body.of(path, rows)
    return records(path, head, body, "", options)


def _refuse_stale(path: Path, sheet: Sheet, count: int, skipped: set[int], options: Options) -> None:
    """A title and a skipped total need no result. `count` is the number of rows under the header."""
    header = options.header or sheet.rows[max(len(sheet.rows) - count - 1, 0)][0]
    header = min(
        [header, *(merge.top for merge in sheet.merges if merge.top < header <= merge.bottom + 1 and merge.left)]
    )
    if needed := [line for line in sheet.stale if line >= header and line not in skipped]:
        raise _out_of_date(path, address(needed[0], sheet.stale[needed[0]][0]))


def _out_of_date(path: Path, cell: str) -> Problem:
    title = f"Cell {cell} of {path} is a formula with no saved value, since a program has changed the cells it uses."
    return Problem(title, f"{CALCULATE}\nOr read the sheet before the change, or work out the figure in the program.")


def _found(path: Path, sheet: Sheet, options: Options) -> tuple[list[Cell], list[Row]]:
    head, rows = header_and_body(path, sheet.rows, sheet.merges, options.header)
    header_checks.refuse_doubtful(path, (sheet.rows[-len(rows) - 1][0], head), rows, options)
    return [plain(cell) if isinstance(cell, (SpeltInt, SpeltFloat)) else cell for cell in head], rows


def sheet_names(path: Path) -> list[str]:
    with office.reading(path, "an Excel workbook"), ZipFile(office.unpackable(path)) as archive:
        return [tab.name for tab in Workbook(Package(archive)).tabs]


def read_sheet(path: Path, name: str) -> Sheet:
    """Read the sheet with this name, or else the only visible one that holds data."""
    with office.reading(path, "an Excel workbook"), ZipFile(office.unpackable(path)) as archive:
        book = Workbook(Package(archive))
        return _read(path, book, chosen(path, book.tabs, name, partial(holds_data, book)))


def chosen(path: Path, tabs: list[Tab], name: str, has_data: Callable[[Tab], bool]) -> Tab:
    """The sheet with this name, or else the only visible one that holds data."""
    if not tabs:
        raise Problem(f"{path} has no sheet of cells.", "Check that it is the right file. A chart cannot be read.")
    names = ", ".join(tab.name for tab in tabs)
    if name:
        for tab in tabs:
            if tab.name.casefold() == name.casefold():
                return tab
        raise Problem(f'{path} has no sheet "{name}" with cells.', f"Its sheets are: {names}.")
    if len(tabs) == 1:
        return tabs[0]
    used = [tab for tab in tabs if tab.visible and has_data(tab)]
    if len(used) > 1:
        title = f"{path} has several sheets with data: {', '.join(tab.name for tab in used)}."
        raise Problem(title, f'Name the one to read, as in sheet="{used[0].name}".')
    if not used and (hidden := next((tab for tab in tabs if has_data(tab)), None)):
        raise Problem(f"Only a hidden sheet of {path} holds data.", f'To read it, add sheet="{hidden.name}".')
    return used[0] if used else max(tabs, key=lambda tab: tab.visible)


def holds_data(book: Workbook, tab: Tab) -> bool:
    return any(filled(book.value(cell, namespace(cell))) for _, cell in book.package.elements(tab.part, "c"))


def _read(path: Path, book: Workbook, tab: Tab) -> Sheet:
    lines: dict[int, list[Cell]] = {}
    merges: list[Merge] = []
    formulas = _Formulas(path, bool(book.stamp))
    if book.stamp and tab.name in book.stamp.stale_pivots:
        title = f'The pivot table on the sheet "{tab.name}" of {path} is out of date: a program has changed its rows.'
        raise Problem(title, "Open the file in Excel and save it. Or read those rows, and use %totals or %pivot.")
    line = count = 0
    for name, element in book.package.elements(tab.part, "row", "mergeCell"):
        check_cells(path, count := count + max(len(element), 1))
        if name == "mergeCell":
            if found := _RANGE.fullmatch(element.get("ref", "").replace("$", "")):
                top, bottom = sorted((int(found[2]), int(found[4])))
                left, right = sorted((column_index(found[1]), column_index(found[3])))
                merges.append(Merge(top, bottom, left, right))
            continue
        line, column, space = int(float(element.get("r") or line + 1)), -1, namespace(element)
        for cell in element.findall(space + "c"):
            place = cell.get("r", "")
            letters = place.rstrip("0123456789")
            column = column_index(letters) if letters else column + 1
            line = int(place[len(letters) :] or line)
            value = book.value(cell, space)
            if (formula := cell.find(space + "f")) is not None:
                formulas.see(cell, formula, value, line, column)
                value = _STALE if column in formulas.stale.get(line, ()) else value
            if value != "":
                cells = lines.setdefault(line, [])
                if column > len(cells):
                    check_cells(path, count := count + column - len(cells))
                    cells += [""] * (column - len(cells))
                cells[column : column + 1] = [value]
    if book.uncalculated:
        formulas.refuse_placeholders()
    return Sheet(uncovered(path, sorted(lines.items()), merges), formulas.sums, merges, formulas.stale)


class _Formulas:
    """Checks that the formulas of a sheet have been worked out, and notes those that add up their column."""

    def __init__(self, path: Path, was_edited: bool) -> None:
        self.path, self._was_edited = path, was_edited
        self.stale: dict[int, list[int]] = {}
        self.sums: set[int] = set()
        self._shared_sums: set[str] = set()  # a formula that was copied is spelled out only in its first cell
        self._first = ""
        self._any_result = False

    def see(self, cell: Element, formula: Element, value: Cell, line: int, column: int) -> None:
        if value == "":
            stores_text = cell.get("t") in ("str", "s", "inlineStr") and len(cell) > 1  # as IF(A1, "", 1) may
            if not stores_text and self._was_edited:
                self.stale.setdefault(line, []).append(column)
                if formula.get("t") in ("array", "dataTable") and ":" in formula.get("ref", ""):  # it fills other rows
                    raise _out_of_date(self.path, address(line, column))
            elif not stores_text:
                title = f"Cell {address(line, column)} of {self.path} is a formula with no saved value."
                raise Problem(title, CALCULATE)
        if column not in self.stale.get(line, ()):
            self._first = self._first or address(line, column)
        self._any_result |= value != "" and cell.findtext(namespace(cell) + "v") != "0"
        if adds_above(formula.text or "", line, column) or formula.get("si") in self._shared_sums:
            self.sums.add(line)
            self._shared_sums.add(formula.get("si", ""))

    def refuse_placeholders(self) -> None:
        """A program that cannot calculate stores 0 or nothing for every formula. One result shows that it could."""
        if self._first and not self._any_result:
            title = f"Cell {self._first} of {self.path} is a formula with no saved value, only a placeholder."
            raise Problem(title, CALCULATE)


def adds_above(formula: str, line: int, column: int) -> bool:
    found = _SUM.match(formula)
    if not found or not found["column"]:
        return bool(found)
    return column_index(found["column"]) == column and int(found["last"]) < line
