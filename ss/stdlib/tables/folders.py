"""The table in a file, or the tables of a folder or a pattern as one."""

import os
from pathlib import Path
from typing import Any

from ss.formats import format_of
from ss.formats.tables.grids import Options, check_cells
from ss.lang import notices, values
from ss.lang.diagnostics import Problem, shorten
from ss.lang.values import Value
from ss.stdlib.files.folder import Files
from ss.stdlib.tables.stacking import stacked

# Those that cannot be read are here too, so that they are refused and not passed over.
_ENDINGS = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".fods", ".numbers")
_FILE = "file"


def read_tables(files: Files, path: str, options: Options) -> list[Value]:
    place = files.locate(path)
    is_pattern = ("*" in path or "?" in path) and not os.path.exists(place)
    if not is_pattern and not (path and os.path.isdir(place)):
        return _table(files, path, options)
    tables, cells = list[list[Value]](), 0
    for name in _names(files, path, is_pattern and not path.endswith("*")):
        rows = _table(files, name, options)
        check_cells(Path(path), cells := cells + len(rows) * (len(rows[0]) + 1 if rows else 0))
        tables.append(_with_file(rows, Path(name).name))
    return stacked(tables)


def _table(files: Files, path: str, options: Options) -> list[Any]:
    source = files.source(path)
    return format_of(source).table(source, options)


def _names(files: Files, path: str, has_ending: bool) -> list[str]:
    found = [*map(str, files.listing(path))]
    if not (names := [name for name in found if has_ending or name.lower().endswith(_ENDINGS)]):
        hint = 'Check the name. A folder gives its CSV, TSV and workbook files; for others, use a pattern: "in/*.txt".'
        raise Problem(f"There is no table in {path}.", hint)
    if others := sorted({*found} - {*names}):
        left_out = shorten(", ".join(Path(name).name for name in others), 200)
        notices.say(f"no tables in {path}", f"These files in {path} are no tables, and were not read: {left_out}.")
    return names


def _with_file(rows: list[Any], name: str) -> list[Value]:
    """A column that has the name already is numbered, as a repeated header is."""
    if rows and (own := values.field_named(rows[0], _FILE)):
        free = next(each for count in range(2, len(rows[0]) + 3) if (each := f"{own} {count}") not in rows[0])
        notices.say("column file", f'{name} has a column "{own}" of its own, which is now "{free}".')
        rows = [{free if field == own else field: cell for field, cell in row.items()} for row in rows]
    for row in rows:
        row[_FILE] = name
    return rows
