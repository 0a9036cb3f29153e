"""A header and the rows under it become records, with a name and a type for each column."""

from collections import Counter
from itertools import repeat
from pathlib import Path

from ss.formats.tables import headers
from ss.formats.tables.body import Body
from ss.formats.tables.columns import text_column, typed_columns
from ss.formats.tables.grids import Cell, Options, check_cells, filled
from ss.lang import values
from ss.lang.diagnostics import Problem
from ss.lang.values import Value


def records(path: Path, head: list[Cell], body: Body, separator: str, options: Options) -> list[Value]:
    """It uses up the body. `separator` is the one between the cells of a text, and empty for a workbook."""
    if separator and head:
        _refuse_long_rows(path, len(head), body, separator)
    columns = _columns(path, head, body)
    names: dict[str, Value] = {name: name for name in columns}
    as_text = {str(values.part(names, name)) for name in options.as_text}
    for name in as_text:
        columns[name][:] = text_column(columns[name])
    rest = {name: cells for name, cells in columns.items() if name not in as_text}
    renamed = typed_columns(path, body.lines, rest, options, separator == ",")
    fields = [renamed.get(name, name) for name in columns]
    return [*map(dict, map(zip, repeat(fields), zip(*columns.values(), strict=True)))]


def _refuse_long_rows(path: Path, width: int, body: Body, separator: str) -> None:
    for at, extra in enumerate(zip(*body.columns[width:], strict=True)):
        if any(map(filled, extra)):
            count = width + max(index for index, cell in enumerate(extra, 1) if filled(cell))
            hint = f'Put quotes around a cell that holds "{separator}". If the header is further down, add header=LINE.'
            hint += headers.ONE_COLUMN if width == 1 and separator == "," else ""
            raise Problem(f"Line {body.lines[at]} of {path} has {count} cells, but the header has {width}.", hint)


def _columns(path: Path, head: list[Cell], body: Body) -> dict[str, list[Cell]]:
    width = max(len(head), len(body.columns))
    check_cells(path, width * len(body))
    names = [str(values.to_text(cell)).strip() for cell in head] + [""] * (width - len(head))
    taken, seen = set(names), Counter[str]()
    columns: dict[str, list[Cell]] = {}
    for index, given in enumerate(names):
        cells: list[Cell] = body.columns[index] if index < len(body.columns) else [""] * len(body)
        if given or any(map(filled, cells)):
            name = stem = given or f"column {index + 1}"
            while name in columns or (name != given and name in taken):
                seen[stem] += 1
                name = f"{stem} {seen[stem] + 1}"
            columns[name] = cells
    return columns
