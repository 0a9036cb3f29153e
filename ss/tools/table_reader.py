"""A table becomes records: find its header, name its columns, and give each its type."""

import re
from collections import Counter
from pathlib import Path

from ss import disk, limits, values
from ss.diagnostics import Problem
from ss.tools import table_columns, table_grids
from ss.tools.table_grids import Cell, Row, filled
from ss.values import Value

_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|totaal|totale)\s*:?", re.IGNORECASE)


def read_table(
    path: Path, sheet: str, header: int, separator: str, decimal: str, dates: str, as_text: list[str], totals: str
) -> list[Value]:
    if (
        decimal not in ("", ".", ",")
        or dates not in ("", "dmy", "mdy")
        or len(separator) > 1
        or separator in ('"', "\n")
    ):
        hint = 'decimal is "." or ",", dates is "dmy" or "mdy", and separator is one character, such as ";".'
        raise Problem("%read_table does not know this value for decimal, dates or separator.", hint)
    if (suffix := path.suffix.lower()) in (".xlsx", ".xlsm"):
        rows, separator = table_grids.sheet_rows(path, sheet), ""
    elif suffix in (".pdf", ".docx", ".json", ".xls", ".ods", ".numbers"):
        hint = "Save it as .xlsx or .csv. For PDF, Word and JSON files, use %read."
        raise Problem(f"%read_table reads CSV, TSV and xlsx files, and {path} is none of them.", hint)
    elif sheet:
        raise Problem(f"{path} has no sheets: only an Excel file does.", "Leave out the sheet's name.")
    else:
        text = disk.read_text(path, limits.TEXT_LENGTH)
        separator = separator or table_grids.separator_of(path, text)
        rows = table_grids.delimited_rows(path, text, separator)
    if not rows:
        return []
    (_, head), *body = rows[_header_at(path, rows, header) :]
    body = _without_totals(path, body, totals)
    for line, cells in body:
        if separator and any(map(filled, cells[len(head) :])):
            hint = f'Put quotes around a cell that holds "{separator}". If the header is further down, add header=LINE.'
            raise Problem(f"Line {line} of {path} has {len(cells)} cells, but the header has {len(head)}.", hint)
    columns = _columns(path, head, body)
    for name in as_text:
        values.part(dict.fromkeys(columns), name)
    rest = {name: cells for name, cells in columns.items() if name not in as_text}
    typed = table_columns.typed(path, [line for line, _ in body], rest, decimal, dates, separator == ",")
    ready = [typed[name] if name in typed else table_columns.as_text(cells) for name, cells in columns.items()]
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*ready, strict=True)]


def _header_at(path: Path, rows: list[Row], header: int) -> int:
    """Titles are lone cells, or narrow rows with an empty line between them and the table."""
    lines = [line for line, _ in rows]
    if header:
        if header not in lines:
            raise Problem(f"No row starts on line {header} of {path}.", "Give the line that names the columns.")
        return lines.index(header)
    widths = [sum(map(filled, cells)) for _, cells in rows[:50]]
    widest = max(widths)
    at = next(index for index, width in enumerate(widths) if width >= min(2, widest))
    full = next(index for index, width in enumerate(widths) if width == widest)
    if full > at and lines[full] > lines[full - 1] + 1 and 2 * max(widths[:full]) <= widest + 1:
        at = full
    if at and lines[at] == lines[at - 1] + 1 and (widest == 2 or any(map(table_columns.is_number, rows[at][1]))):
        title = f"The header of {path} could be line {lines[at - 1]} or line {lines[at]}."
        raise Problem(title, f"Add header={lines[at - 1]} or header={lines[at]} to %read_table.")
    if not at < full or 2 * widths[at] > widest:
        return at
    title = f"Line {lines[at]} of {path} could be a title, or a header with names missing."
    raise Problem(title, f"Say which line names the columns, as in header={lines[full]}, in %read_table.")


def _without_totals(path: Path, body: list[Row], totals: str) -> list[Row]:
    """Taken for a record, a closing line of totals would double every sum."""
    if totals not in ("", "skip", "keep"):
        raise Problem(f'%read_table does not know totals="{totals}".', 'Use totals="skip" or totals="keep".')
    if len(body) < 2 or totals == "keep":
        return body
    line, cells = body[-1]
    label, *rest = filter(filled, cells)
    if not (_TOTAL.fullmatch(str(label).strip()) and any(map(table_columns.is_number, rest))):
        return body
    if not totals:
        hint = 'Add totals="skip" to %read_table to leave it out, or totals="keep" to read it as a row.'
        raise Problem(f'Line {line} of {path} starts with "{label}", so it may add up the rows above it.', hint)
    return body[:-1]


def _columns(path: Path, head: list[Cell], body: list[Row]) -> dict[str, list[Cell]]:
    width = max([len(head), *(len(cells) for _, cells in body)])
    table_grids.check_cells(path, width * len(body))
    names = [values.to_text(cell).strip() for cell in head] + [""] * (width - len(head))
    taken, seen = set(names), Counter[str]()
    columns: dict[str, list[Cell]] = {}
    for index, given in enumerate(names):
        cells = [row[index] if index < len(row) else "" for _, row in body]
        if given or any(map(filled, cells)):
            name = stem = given or f"column {index + 1}"
            while name in columns or (name != given and name in taken):
                seen[stem] += 1
                name = f"{stem} {seen[stem] + 1}"
            columns[name] = cells
    return columns
