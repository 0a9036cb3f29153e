"""A header and the rows under it become records, with a name and a type for each column."""

from collections import Counter
from itertools import repeat
from operator import itemgetter
from pathlib import Path

from ss.formats.tables import grids, headers
from ss.formats.tables.columns import text_column, typed_columns
from ss.formats.tables.grids import Cell, Options, Row, filled
from ss.lang import values
from ss.lang.diagnostics import Problem
from ss.lang.values import Value


def records(path: Path, head: list[Cell], body: list[Row], separator: str, options: Options) -> list[Value]:
    """`separator` is the one between the cells of a text, and empty for a workbook."""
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
