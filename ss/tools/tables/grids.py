"""A CSV, TSV or Excel file becomes its rows of cells, each with its line number. Empty rows are left out."""

import csv
import datetime
import io
import re
from collections import Counter
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

from ss import limits, values
from ss.diagnostics import Problem
from ss.tools.documents import office
from ss.tools.tables.writer import unguarded

Cell: TypeAlias = str | int | float | bool
Row: TypeAlias = tuple[int, list[Cell]]

CELLS = 5_000_000
_SAMPLE = 200_000
# SUM(B2:B9), or what the total row of an Excel table holds: SUBTOTAL(109,Sales[Qty])
_SUM = re.compile(
    r"=\+?(?:ROUND\()?(?:SUM\(|SUBTOTAL\(\d+, ?)\$?(?P<column>[A-Z]+)\$?\d+:\$?(?P=column)\$?(?P<last>\d+)\)"
    r"|=SUBTOTAL\(\d+, ?\w*\[[^][@]+\]\)$",
    re.IGNORECASE,
)


def filled(cell: Cell) -> bool:
    """Whether a cell holds more than white space."""
    return not isinstance(cell, str) or bool(cell.strip())


def check_cells(path: Path, count: int) -> None:
    if count > CELLS:
        raise Problem(f"{path} has more than the limit of {CELLS:,} cells.", "Split it into smaller files.")


def separator_of(path: Path, text: str) -> str:
    """Detect a file's separator: the declared one, a tab for .tsv, or the one that cuts most rows to one width."""
    if declared := re.match(r"sep=(.)\r?\n", text):
        return declared[1]
    if path.suffix.lower() == ".tsv":
        return "\t"

    def fit(separator: str) -> tuple[int, int]:
        rows = csv.reader(io.StringIO(text[:_SAMPLE], newline=""), delimiter=separator, skipinitialspace=True)
        widths = Counter(len(row) for row in islice(filter(None, rows), 200))
        count, width = max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))
        return (count, width) if widths.total() - widths[1] >= min(widths[1], 5) else (0, 0)

    csv.field_size_limit(limits.TEXT_LENGTH)
    best = max("\t;,|", key=fit)
    return best if fit(best)[0] else ","


def delimited_rows(path: Path, text: str, separator: str, only_first: int = 0) -> list[Row]:
    """Parse CSV or TSV text. With `only_first`, take that many rows of a text that may be cut off inside a cell."""
    csv.field_size_limit(limits.TEXT_LENGTH)
    first = text[:_SAMPLE].lstrip().partition("\n")[0]
    spaced = first.count(separator) == first.count(separator + " ") > 0  # typed by hand, as in `a, b, c`
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=spaced, strict=not only_first
    )
    rows: list[Row] = []
    line, count = 1, 0
    try:
        for cells in reader:
            check_cells(path, count := count + len(cells))
            if any(map(filled, cells)) and not (line == 1 and first.strip("\r") == f"sep={separator}"):
                rows.append((line, [unguarded(cell) for cell in cells]))
                if len(rows) == only_first:
                    break
            line = reader.line_num + 1
    except csv.Error:
        hint = 'End the cell with a ", and write a quote inside it as "".'
        raise Problem(f"Line {line} of {path} has a quote that is not closed at the end of its cell.", hint) from None
    return rows


def sheet_rows(path: Path, sheet: str) -> tuple[list[Row], set[int]]:
    """Read an Excel sheet's rows, and the lines on which a formula adds up the cells above it."""
    from openpyxl import load_workbook

    rows: list[Row] = []
    sums: set[int] = set()
    count = 0
    with office.reading(path, "an Excel workbook"):
        file = office.unpackable(path)
        # openpyxl shows a cell's formula or its saved value, never both.
        with (
            closing(load_workbook(file, read_only=True, data_only=True)) as saved,
            closing(load_workbook(file, read_only=True)) as typed,
        ):
            both = zip(_sheet(path, saved, sheet).rows, _sheet(path, typed, sheet).rows, strict=True)
            for line, (results, sources) in enumerate(both, 1):
                check_cells(path, count := count + max(len(results), 1))
                for result, source in zip(results, sources, strict=True):
                    if source.data_type == "f" and result.value is None and result.data_type != "str":
                        title = f"Cell {source.coordinate} of {path} is a formula with no saved value."
                        raise Problem(title, "Open the file in Excel or LibreOffice and save it, to work it out.")
                    if source.data_type == "f" and _adds_above(source):
                        sums.add(line)
                if any(map(filled, cells := [_cell(each.value, each.number_format) for each in results])):
                    rows.append((line, cells))
    return rows, sums


def _adds_above(cell: Any) -> bool:
    found = _SUM.match(str(getattr(cell.value, "text", cell.value)))  # an array formula is an object
    if not found or not found["column"]:
        return bool(found)
    return bool(found["column"].upper() == cell.column_letter and int(found["last"]) < cell.row)


def _sheet(path: Path, book: Any, name: str) -> Any:
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs state them wrongly, which would cut the table short
        if sheet.title.casefold() == name.casefold():
            return sheet
    if name:
        raise Problem(f'{path} has no sheet "{name}".', f"Its sheets are: {', '.join(book.sheetnames)}.")
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    used = [sheet for sheet in visible if any(any(row) for row in islice(sheet.values, 1000))]
    if len(used) > 1:
        title = f"{path} has several sheets with data: {', '.join(sheet.title for sheet in used)}."
        raise Problem(title, f'Name the one to read, as in sheet="{used[0].title}".')
    return (used or visible)[0]


def _cell(value: object, shown_as: str | None) -> Cell:
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, bool):
        return value
    if isinstance(value, int) and shown_as and re.fullmatch("00+", shown_as):  # a code such as 007
        return str(value).zfill(len(shown_as))
    if isinstance(value, (int, float)):
        return values.tidy(value)
    return "" if value is None else str(value).replace("\r\n", "\n")
