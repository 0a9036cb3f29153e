"""Rows become an Excel workbook that is ready to send. Text is always stored as text, never as a formula."""

import datetime
import io
import re
from itertools import count, zip_longest
from typing import Any, NamedTuple
from zipfile import ZipFile

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell, WriteOnlyCell
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.properties import PageSetupProperties

from ss.formats.tables import display
from ss.formats.tables.grids import grid_of
from ss.formats.xlsx.losses import LONE_SHEET, seal_of
from ss.lang import values
from ss.lang.diagnostics import Problem, shorten
from ss.lang.values import Value

_EXCEL_CELL, _EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_NAME = 32_767, 1_048_576, 16_384, 31
_MOST_SHEETS = 1_000
_NARROWEST, _WIDEST, _UPRIGHT_PAGE = 8, 60, 90  # in digits
# XML cannot keep these characters, so Excel spells them as in _x000D_. A _ that would start such an escape gets one.
_UNKEPT = r"[\r\ud800-\udfff\ufffe\uffff]"
_TO_ESCAPE = re.compile(rf"{_UNKEPT}|_(?=x[0-9A-Fa-f]{{4}}(?:_|{_UNKEPT}))")
_NOT_IN_NAME = re.compile(rf"[][:*?/\\\x00-\x1f]|{_TO_ESCAPE.pattern}")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?", re.ASCII)
_FIRST_DATE = datetime.datetime(1900, 3, 1)  # spreadsheets disagree on the days before it

Stored = bool | int | float | str | datetime.datetime | None


class _Column(NamedTuple):
    cells: list[Stored]  # the header's first
    width: float
    alignment: Alignment
    formats: dict[type, str]  # the number format for each type of cell


def workbook_bytes(data: Value) -> bytes:
    """A sheet for each field of a record of tables, and one sheet for anything else."""
    values.check_size(data)
    # All is laid out first, since openpyxl leaves temporary files behind if it is stopped halfway.
    if isinstance(data, dict) and {list} <= set(map(type, data.values())) <= {list, dict}:
        if len(data) > _MOST_SHEETS:
            title = f"This would make {len(data):,} sheets, and the limit is {_MOST_SHEETS:,}."
            raise Problem(title, "Put the rows in one list, with a field that says which group each is in.")
        sheets = dict(zip(_sheet_names(list(data)), (_field_columns(*each) for each in data.items()), strict=True))
    else:
        sheets = {LONE_SHEET: _columns(grid_of(data))}
    book = Workbook(write_only=True)
    book.properties.creator = None
    for name, columns in sheets.items():
        _fill(book.create_sheet(name), columns)
    book.save(file := io.BytesIO())
    with ZipFile(file, "a") as archive:
        archive.comment = seal_of(archive)
    return file.getvalue()


def _sheet_names(fields: list[str]) -> list[str]:
    """Names that Excel takes. A field whose name is fine keeps it."""

    def mended(field: str, number: int = 1) -> str:
        end = f" ({number})" if number > 1 else ""
        units = _NOT_IN_NAME.sub("-", field[:_EXCEL_NAME]).encode("utf-16-le")  # Excel counts an emoji as two
        return (units[: 2 * (_EXCEL_NAME - len(end))].decode("utf-16-le", "ignore").strip("' ") or "Sheet") + end

    names, taken = {}, {"history"}  # Excel keeps that name for itself
    for field in sorted(fields, key=lambda field: mended(field) != field):
        names[field] = next(name for number in count(1) if (name := mended(field, number)).casefold() not in taken)
        taken.add(names[field].casefold())
    return [names[field] for field in fields]


def _field_columns(field: str, rows: Value) -> list[_Column]:
    try:
        grid = grid_of(rows)
        return _columns([[display.readable(c) if isinstance(c, (list, dict)) else c for c in row] for row in grid])
    except Problem as problem:
        raise type(problem)(f'Sheet "{shorten(field)}": {problem.diagnostic.title}', problem.diagnostic.hint) from None


def _columns(grid: list[list[Value]]) -> list[_Column]:
    if len(grid) > _EXCEL_ROWS or any(len(row) > _EXCEL_COLUMNS for row in grid):
        raise Problem("This table has more rows or columns than an Excel sheet holds.", "Write it to a .csv file.")
    return [_column(number, cells) for number, cells in enumerate(zip_longest(*grid), 1)]


def _column(number: int, given: tuple[Value, ...]) -> _Column:
    cells = [_stored(value, row, number) for row, value in enumerate(given, 1)]
    body = given[1:]
    dates = _dates(body)
    cells[1:] = [dates.get(cell, cell) if isinstance(cell, str) else cell for cell in cells[1:]]
    date_format = "yyyy-mm-dd" + (" hh:mm" if any(each.hour or each.minute for each in dates.values()) else "")
    date_format = "yyyy-mm-dd hh:mm:ss" if any(each.second for each in dates.values()) else date_format

    places = display.decimal_places(body)
    number_format = "General" if places is None else "#,##0." + "0" * places if places else "0"
    numbers = [cell for cell in cells if isinstance(cell, (int, float))]
    texts = {cell for cell in cells[1:] if isinstance(cell, str)}
    widths = [
        _NARROWEST,
        display.width_of(values.to_text(given[0])) + 2,  # bold, beside the filter's button
        len(date_format) if dates else 0,
        *(len(display.number_text(end(numbers), places)) for end in (min, max) if numbers),
        *map(display.width_of, texts),
    ]
    wraps = any("\n" in text for text in texts)
    side = "right" if display.holds_amounts(body) else "left"
    formats = {int: number_format, float: number_format, datetime.datetime: date_format}
    width = min(max(widths) * 1.1 + 3, _WIDEST + 3)
    return _Column(cells, width, Alignment(side, "top", wrap_text=wraps or width > _WIDEST, indent=1), formats)


def _stored(value: Value, row: int, column: int) -> Stored:
    # Excel keeps 15 digits, so a longer whole number is only safe as text.
    if not isinstance(value, (str, list, dict)) and not (isinstance(value, int) and abs(value) >= 10**15):
        return value
    text = _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", values.to_text(value))
    if len(text) > _EXCEL_CELL or ILLEGAL_CHARACTERS_RE.search(text):
        title = f"Row {row}, column {column} is too long for Excel, or has control characters."
        raise Problem(title, f"A cell holds {_EXCEL_CELL:,} characters. Write the table to a .csv file.")
    return text


def _dates(body: tuple[Value, ...]) -> dict[str, datetime.datetime]:
    """The texts in a column that become real dates."""
    dates = {}
    for text in {cell for cell in body if isinstance(cell, str) and _DATE.fullmatch(cell)}:
        try:
            if (moment := datetime.datetime.fromisoformat(text)) >= _FIRST_DATE:
                dates[text] = moment
        except ValueError:
            continue  # such as 2026-02-30, which stays text
    if all(cell is None or (isinstance(cell, str) and (not cell or cell in dates)) for cell in body):
        return dates
    # %read_table keeps a mixed column's spelling, so there a date must come back letter for letter.
    return {text: moment for text, moment in dates.items() if str(moment).removesuffix(" 00:00:00") == text}


def _fill(sheet: Any, columns: list[_Column]) -> None:
    """Stream the rows out, through one styled cell for each column and type."""
    if columns:
        _lay_out(sheet, columns)
    styled: dict[tuple[bool, int, type], Cell] = {}
    for at, row in enumerate(zip(*(column.cells for column in columns), strict=True)):
        cells = []
        for index, value in enumerate(row):
            if (cell := styled.get(key := (at == 0, index, type(value)))) is None:
                cell = styled[key] = WriteOnlyCell(sheet)
                cell.alignment = columns[index].alignment
                if at:
                    cell.number_format = columns[index].formats.get(type(value), "General")
                else:
                    cell.font, cell.fill = Font("Calibri", 11, bold=True), PatternFill("solid", "FFE8EEF5")
                    side = columns[index].alignment.horizontal  # on the right, the filter's button needs room
                    cell.alignment = Alignment(side, "top", wrap_text=True, indent=2 if side == "right" else 1)
            cell.value = value
            if isinstance(value, str):
                cell.data_type = "s"
            cells.append(None if value is None else cell)
        sheet.append(cells)
    sheet.close()


def _lay_out(sheet: Any, columns: list[_Column]) -> None:
    for number, column in enumerate(columns, 1):
        sheet.column_dimensions[get_column_letter(number)].width = column.width
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(columns))}{len(columns[0].cells)}"
    sheet.print_title_rows = "1:1"
    width = sum(column.width for column in columns)
    sheet.page_setup.orientation = "landscape" if width > _UPRIGHT_PAGE else "portrait"
    if width < 3 * _UPRIGHT_PAGE:  # a wider one would shrink past reading
        sheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
        sheet.page_setup.fitToHeight = 0
