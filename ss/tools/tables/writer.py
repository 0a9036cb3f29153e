"""Rows become a CSV, TSV or Excel file. Text that starts like a formula stays text."""

import csv
import io
import re

from ss import values
from ss.diagnostics import Problem
from ss.values import Value

_FORMULA = re.compile(r"['\ufeff]*[-=+@\t\r]")  # the user's own ' is guarded too, so that reading takes off only ours
_MARK = "\ufeff"  # a byte order mark, which a spreadsheet skips
_SIGNED = re.compile(r"[-+][$€£]?[\d.,]+([eE][-+]?\d+)? ?[%€]?")
_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_LIKE_MARKDOWN = re.compile(r"\s*(```|~~~)")
# XML cannot keep these characters, so Excel spells them as in _x000D_. A _ that would start such an escape gets one.
_UNKEPT = r"[\r\ud800-\udfff\ufffe\uffff]"
_TO_ESCAPE = re.compile(rf"{_UNKEPT}|_(?=x[0-9A-Fa-f]{{4}}(?:_|{_UNKEPT}))")
_EXCEL_CELL, _EXCEL_ROWS, _EXCEL_COLUMNS = 32_767, 1_048_576, 16_384


def table_bytes(suffix: str, data: Value) -> bytes:
    grid = grid_of(data)
    if suffix == ".xlsx":
        return _workbook(grid)
    return for_excel(delimited(grid, "\t" if suffix == ".tsv" else ","))


def for_excel(text: str) -> bytes:
    """Encode CSV text as UTF-8, with a byte order mark unless it is plain ASCII."""
    # Excel takes a file with no byte order mark for a Windows one, and would garble letters outside ASCII.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig", "backslashreplace")


def guarded_lines(text: str, separator: str) -> str:
    """Escape CSV text that the program built itself.

    Only cells that would run as formulas, or whose open quote would swallow the next ones, change.
    """

    def cell(found: re.Match[str]) -> str:
        inside = found[0] if found["quoted"] is None else found["quoted"]
        guard = "'" if inside.lstrip(_MARK).startswith(("=", "+", "-", "@")) and not _SIGNED.fullmatch(inside) else ""
        if found["quoted"] is not None:
            return f'"{guard}{inside}"'
        return '"' + inside.replace('"', '""') + '"' if inside.startswith('"') else guard + inside

    other = rf"[^{re.escape(separator)}\r\n]"
    cells = text.removeprefix(_MARK)
    return text[: len(text) - len(cells)] + re.sub(rf'"(?P<quoted>(?:[^"]|"")*+)"(?!{other})|{other}+', cell, cells)


def unguarded(cell: str) -> str:
    """Remove the apostrophe that writing put before a cell that looks like a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def grid_of(data: Value) -> list[list[Value]]:
    """Lay a value out as rows of cells. Records, and a list of plain items, get a header row."""
    values.check_size(data)
    rows = [data] if isinstance(data, dict) else values.to_list(data)
    records = [row for row in rows if isinstance(row, dict)]
    if rows and not any(isinstance(row, (dict, list)) for row in rows):
        return [["item"], *([row] for row in rows)]  # with no header, the first item would be read as one
    if not records:
        return [row if isinstance(row, list) else [row] for row in rows]
    if len(records) < len(rows):
        raise Problem("Some of these rows are records and some are not.", 'Make each a record, as in {"name": $name}.')
    columns = list(dict.fromkeys(name for record in records for name in record))
    return [list(columns), *([record.get(name) for name in columns] for record in records)]


def delimited(grid: list[list[Value]], separator: str) -> str:
    """Write rows as CSV or TSV text, escaping cells that look like formulas."""

    def cell(value: Value) -> str:
        text = "" if value is None else values.to_text(value)
        if isinstance(value, float) and separator != ",":
            text += "0" if _LIKE_THOUSANDS.fullmatch(text) else ""  # 1.2340 can be read in only one way
            return text.replace(".", ",") if separator == ";" else text
        return f"'{text}" if _FORMULA.match(text) and values.as_number(text) is None else text

    text = io.StringIO()
    plain, quoted = (csv.writer(text, delimiter=separator, quoting=how) for how in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL))
    for row in grid:
        cells = [cell(value) for value in row]
        # With one column there is no separator, and a bare ; would be taken for it.
        unclear = len(cells) == 1 and re.search(r"[;|\t]", cells[0])
        (quoted if unclear or (cells and _LIKE_MARKDOWN.match(cells[0])) else plain).writerow(cells)
    return text.getvalue()


def _workbook(grid: list[list[Value]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    if len(grid) > _EXCEL_ROWS or any(len(row) > _EXCEL_COLUMNS for row in grid):
        raise Problem("This table has more rows or columns than an Excel sheet holds.", "Write it to a .csv file.")
    book = Workbook()
    sheet = book.worksheets[0]
    for row, items in enumerate(grid, 1):
        for column, value in enumerate(items, 1):
            # Excel keeps 15 digits, so a longer whole number is only safe as text.
            if isinstance(value, (str, list, dict)) or (isinstance(value, int) and abs(value) >= 10**15):
                text = _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", values.to_text(value))
                if len(text) > _EXCEL_CELL or ILLEGAL_CHARACTERS_RE.search(text):
                    title = f"Row {row}, column {column} is too long for Excel, or has control characters."
                    raise Problem(title, f"A cell holds {_EXCEL_CELL:,} characters. Write the table to a .csv file.")
                sheet.cell(row, column, text).data_type = "s"
            else:
                sheet.cell(row, column, value)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()
