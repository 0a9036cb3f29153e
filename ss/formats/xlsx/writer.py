"""Rows become an Excel workbook that is ready to send. Text is always stored as text, never as a formula."""

import datetime
import io
import tempfile
from functools import cache, lru_cache
from html import escape
from itertools import count
from typing import Any
from zipfile import ZipFile

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.worksheet import Worksheet

from ss.formats.tables import display
from ss.formats.tables.outgoing import columns_of
from ss.formats.xlsx.addresses import COLUMNS, ROWS, column_letters, escaped, sheet_name
from ss.formats.xlsx.cells import HEADER_COLOUR, Column, column_of
from ss.formats.xlsx.losses import LONE_SHEET, seal_of
from ss.lang import values
from ss.lang.diagnostics import Problem, shorten
from ss.lang.values import Value

MOST_SHEETS = 1_000
UPRIGHT_PAGE = 90  # in digits
_MADE = datetime.datetime(2000, 1, 1)  # so that the same rows give the same bytes
_HEADER = {"bold": True, "bg_color": f"#{HEADER_COLOUR}", "text_wrap": True}


class _Sheet(Worksheet):  # type: ignore[misc]
    """XlsxWriter's own cells round a float's 17 digits to 16, and garble half an emoji or a text like _x0041_x0042_."""

    def _write_cell(self, row: int, col: int, cell: Any) -> None:
        start = f'<c r="{column_letters(col)}{row + 1}" s="{cell.format._get_xf_index()}"'
        if (number := getattr(cell, "number", None)) is not None:
            self.fh.write(f"{start}><v>{number!r}</v></c>")
        elif (text := getattr(cell, "string", None)) is not None:
            self.fh.write(f'{start} t="inlineStr"><is>{_text_element(text)}</is></c>')
        else:
            super()._write_cell(row, col, cell)


@lru_cache(4096)
def _text_element(text: str) -> str:
    inner = escape(escaped(text), quote=False)
    return f"<t>{inner}</t>" if text == text.strip() else f'<t xml:space="preserve">{inner}</t>'


def workbook_bytes(data: Value) -> bytes:
    """A sheet for each field of a record of tables, and one sheet for anything else."""
    if isinstance(data, dict) and {list} <= set(map(type, data.values())) <= {list, dict}:
        values.check_size(data)
        if len(data) > MOST_SHEETS:
            title = f"This would make {len(data):,} sheets, and the limit is {MOST_SHEETS:,}."
            raise Problem(title, "Put the rows in one list, with a field that says which group each is in.")
        sheets = dict(zip(_sheet_names(list(data)), (_field_columns(*each) for each in data.items()), strict=True))
    else:
        sheets = {LONE_SHEET: _columns(columns_of(data))}
    with tempfile.TemporaryDirectory() as scratch:
        book = Workbook(file := io.BytesIO(), {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        book.set_properties({"created": _MADE})
        for name, columns in sheets.items():
            sheet = book.add_worksheet(name, _Sheet)
            if columns:
                _lay_out(sheet, columns)
                _fill(book, sheet, columns)
            sheet._opt_close()  # or each sheet keeps a file open, and a thousand are too many
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError, as of a full disk
    with ZipFile(file, "a") as archive:
        archive.comment = seal_of(archive)
    return file.getvalue()


def _sheet_names(fields: list[str]) -> list[str]:
    """Names that Excel takes. A field whose name is fine keeps it."""
    names, taken = {}, set[str]()
    for field in sorted(fields, key=lambda field: sheet_name(field) != field):
        names[field] = next(name for number in count(1) if (name := sheet_name(field, number)).casefold() not in taken)
        taken.add(names[field].casefold())
    return [names[field] for field in fields]


def _field_columns(field: str, rows: Value) -> list[Column]:
    try:
        given = columns_of(rows)
        return _columns([[display.readable(c) if isinstance(c, (list, dict)) else c for c in each] for each in given])
    except Problem as problem:
        raise type(problem)(f'Sheet "{shorten(field)}": {problem.diagnostic.title}', problem.diagnostic.hint) from None


def check_fits(given: list[list[Value]]) -> None:
    if len(given) > COLUMNS or (given and len(given[0]) > ROWS):
        raise Problem("This table has more rows or columns than an Excel sheet holds.", "Write it to a .csv file.")


def _columns(given: list[list[Value]]) -> list[Column]:
    check_fits(given)
    return [column_of(number, cells) for number, cells in enumerate(given, 1)]


def _fill(book: Any, sheet: Any, columns: list[Column]) -> None:
    @cache
    def style(at: int, pattern: str | None) -> Any:
        """For a column's cells in this number format, or with None for its header."""
        column = columns[at]
        look = {"align": column.side, "valign": "top", "text_wrap": column.wraps, "indent": 1}
        if pattern is None:  # on the right, the filter's button needs room
            return book.add_format(look | _HEADER | {"indent": 2 if column.side == "right" else 1})
        return book.add_format(look | {"num_format": pattern or "General"})

    writers = {str: sheet.write_string, bool: sheet.write_boolean, int: sheet.write_number, float: sheet.write_number}
    for row, cells in enumerate(zip(*(column.cells for column in columns), strict=True)):
        for at, (value, pattern) in enumerate(cells):
            if value is not None:
                writers[type(value)](row, at, value, style(at, pattern if row else None))


def _lay_out(sheet: Any, columns: list[Column]) -> None:
    for at, column in enumerate(columns):
        sheet.set_column(at, at, column.width - 0.71)  # XlsxWriter adds that much for the margins
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(columns[0].cells) - 1, len(columns) - 1)
    sheet.repeat_rows(0)
    width = sum(column.width for column in columns)
    (sheet.set_landscape if width > UPRIGHT_PAGE else sheet.set_portrait)()
    if width < 3 * UPRIGHT_PAGE:  # a wider one would shrink past reading
        sheet.fit_to_pages(1, 0)
