"""A table becomes records: find its header, name its columns, and give each its type."""

from collections import Counter
from pathlib import Path

from ss import disk, limits, values
from ss.diagnostics import Problem
from ss.tools.tables import grids, headers
from ss.tools.tables.columns import cut_number, text_column, typed_columns
from ss.tools.tables.grids import Cell, Row, filled
from ss.tools.tables.totals import without_totals
from ss.values import Value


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
    sums: set[int] = set()
    if (suffix := path.suffix.lower()) in (".xlsx", ".xlsm"):
        (rows, sums), separator = grids.sheet_rows(path, sheet), ""
    elif suffix in (".pdf", ".docx", ".json", ".xls", ".ods", ".numbers"):
        hint = "Save it as .xlsx or .csv. For PDF, Word and JSON files, use %read."
        raise Problem(f"%read_table reads CSV, TSV and xlsx files, and {path} is none of them.", hint)
    elif sheet:
        raise Problem(f"{path} has no sheets: only an Excel file does.", "Leave out the sheet's name.")
    else:
        rows, separator = _text_rows(path, separator, decimal, header)
    if not rows:
        return []
    (_, head), *body = rows[headers.header_at(path, rows, header, separator == ",") :]
    body = without_totals(path, body, sums, totals)
    for line, cells in body:
        if separator and any(map(filled, cells[len(head) :])):
            hint = f'Put quotes around a cell that holds "{separator}". If the header is further down, add header=LINE.'
            hint += headers.ONE_COLUMN if len(head) == 1 and separator == "," else ""
            raise Problem(f"Line {line} of {path} has {len(cells)} cells, but the header has {len(head)}.", hint)
    columns = _columns(path, head, body)
    for name in as_text:
        values.part(dict.fromkeys(columns), name)
    rest = {name: cells for name, cells in columns.items() if name not in as_text}
    typed = typed_columns(path, [line for line, _ in body], rest, decimal, dates, separator == ",")
    ready = [typed[name] if name in typed else text_column(cells) for name, cells in columns.items()]
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*ready, strict=True)]


def _text_rows(path: Path, given: str, decimal: str, header: int) -> tuple[list[Row], str]:
    """Read a text file's rows and their separator. A file of one column has none, so its commas can pass for one."""
    text = disk.read_text(path, limits.TEXT_LENGTH)
    separator = given or grids.separator_of(path, text)
    rows = grids.delimited_rows(path, text, separator)
    if given or separator != "," or not (cut := cut_number(rows)) or header >= cut[0]:
        return rows, separator
    if decimal:
        return grids.delimited_rows(path, text, ";"), ";"
    hint = 'For one number, add decimal="," or separator=";" to %read_table. For separate cells, name each column.'
    raise Problem(f"Line {cut[0]} of {path} has {cut[1]}, which could be one number or separate cells.", hint)


def _columns(path: Path, head: list[Cell], body: list[Row]) -> dict[str, list[Cell]]:
    width = max([len(head), *(len(cells) for _, cells in body)])
    grids.check_cells(path, width * len(body))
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
