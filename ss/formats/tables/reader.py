"""A table becomes records: find its header, name its columns, and give each its type."""

from collections import Counter
from itertools import repeat
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from ss.formats.tables import grids, headers, markdown, merges
from ss.formats.tables.columns import cut_number, text_column, typed_columns
from ss.formats.tables.grids import Cell, Row, filled
from ss.formats.tables.totals import without_totals
from ss.host import disk
from ss.lang import limits, values
from ss.lang.diagnostics import Problem
from ss.lang.values import Value

_WORKBOOKS = (".xlsx", ".xlsm")


class Options(NamedTuple):
    """The arguments of %read_table. One that was left out is empty or 0."""

    sheet: str
    header: int
    separator: str
    decimal: str
    dates: str
    as_text: list[str]
    totals: str
    merged: str
    encoding: str


def read_table(path: Path, options: Options) -> list[Value]:
    _check(path, options)
    if path.suffix.lower() in _WORKBOOKS:
        head, body = _sheet_table(path, options)
        return _records(path, head, body, "", options) if head else []
    rows, separator = _text_rows(path, options)
    if not rows:
        return []
    (_, head), *body = rows[headers.header_at(path, rows, options.header, separator == ",") :]
    return _records(path, head, without_totals(path, body, set(), options.totals), separator, options)


def _check(path: Path, options: Options) -> None:
    if (
        options.decimal not in ("", ".", ",")
        or options.dates not in ("", "dmy", "mdy")
        or len(options.separator) > 1
        or options.separator in ('"', "\n")
    ):
        hint = 'decimal is "." or ",", dates is "dmy" or "mdy", and separator is one character, such as ";".'
        raise Problem("%read_table does not know this value for decimal, dates or separator.", hint)
    if options.merged not in ("", "once", "repeat"):
        raise Problem(f'%read_table does not know merged="{options.merged}".', 'Use merged="once" or merged="repeat".')
    if (suffix := path.suffix.lower()) in (".pdf", ".docx", ".json", ".xls", ".ods", ".numbers"):
        hint = "Save it as .xlsx or .csv. For PDF, Word and JSON files, use %read."
        raise Problem(f"%read_table reads CSV, TSV and xlsx files, and {path} is none of them.", hint)
    if options.sheet and suffix not in _WORKBOOKS:
        raise Problem(f"{path} has no sheets: only an Excel file does.", "Leave out the sheet's name.")
    if options.encoding and suffix in _WORKBOOKS:
        raise disk.needs_no_encoding(path)


def _sheet_table(path: Path, options: Options) -> tuple[list[Cell], list[Row]]:
    """The header of an Excel sheet, and the rows under it."""
    from ss.formats.tables.sheets import read_sheet

    sheet = read_sheet(path, options.sheet)
    if not sheet.rows:
        return [], []
    head, body = merges.header_and_body(path, sheet.rows, sheet.merges, options.header)
    body = without_totals(path, body, sheet.sums, options.totals)  # first, as a merged cell would hide their labels
    merges.filled_down(path, sheet.rows, body, sheet.merges, options.merged)
    return head, body


def _records(path: Path, head: list[Cell], body: list[Row], separator: str, options: Options) -> list[Value]:
    for line, cells in body:
        if len(cells) > len(head) and separator and any(map(filled, cells[len(head) :])):
            hint = f'Put quotes around a cell that holds "{separator}". If the header is further down, add header=LINE.'
            hint += headers.ONE_COLUMN if len(head) == 1 and separator == "," else ""
            raise Problem(f"Line {line} of {path} has {len(cells)} cells, but the header has {len(head)}.", hint)
    columns = _columns(path, head, body)
    for name in options.as_text:
        values.part(dict.fromkeys(columns), name)
    rest = {name: cells for name, cells in columns.items() if name not in options.as_text}
    typed = typed_columns(path, [line for line, _ in body], rest, options.decimal, options.dates, separator == ",")
    ready = [typed[name] if name in typed else text_column(cells) for name, cells in columns.items()]
    return [*map(dict, map(zip, repeat([*columns]), zip(*ready, strict=True)))]


def _text_rows(path: Path, options: Options) -> tuple[list[Row], str]:
    """Read a text file's rows and their separator. A file of one column has none, so its commas can pass for one."""
    text = markdown.unfenced(path, disk.read_text(path, limits.TEXT_LENGTH, options.encoding))
    if (drawn := markdown.pipe_rows(path, text)) is not None:
        return drawn, "|"
    separator = options.separator or grids.separator_of(path, text)
    rows = grids.delimited_rows(path, text, separator)
    if options.separator or separator != "," or not (cut := cut_number(rows)) or options.header >= cut[0]:
        return rows, separator
    if options.decimal:
        return grids.delimited_rows(path, text, ";"), ";"
    hint = 'For one number, add decimal="," or separator=";" to %read_table. For separate cells, name each column.'
    raise Problem(f"Line {cut[0]} of {path} has {cut[1]}, which could be one number or separate cells.", hint)


def _columns(path: Path, head: list[Cell], body: list[Row]) -> dict[str, list[Cell]]:
    rows = [cells for _, cells in body]
    widths = {len(head), *map(len, rows)}
    width = max(widths)
    grids.check_cells(path, width * len(body))
    names = [values.to_text(cell).strip() for cell in head] + [""] * (width - len(head))
    taken, seen = set(names), Counter[str]()
    columns: dict[str, list[Cell]] = {}
    for index, given in enumerate(names):
        ragged = index >= min(widths)
        cells = [row[index] if index < len(row) else "" for row in rows] if ragged else [*map(itemgetter(index), rows)]
        if given or any(map(filled, cells)):
            name = stem = given or f"column {index + 1}"
            while name in columns or (name != given and name in taken):
                seen[stem] += 1
                name = f"{stem} {seen[stem] + 1}"
            columns[name] = cells
    return columns
