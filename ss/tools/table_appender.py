"""Records become further rows of a CSV or TSV file, in its own column order and with its own separator."""

from pathlib import Path
from typing import Any

from ss import values
from ss.diagnostics import Problem
from ss.tools import table_grids, table_writer


def rows_after(path: Path, start: str, records: list[dict[str, Any]]) -> bytes:
    """`start` is the beginning of the file, so that a row costs the same however long the file is."""
    if not start.strip():
        return table_writer.table_bytes(path.suffix.lower(), records)
    values.check_size(records)
    separator = table_grids.separator_of(path, start)
    _, head = table_grids.delimited_rows(path, start.lstrip().partition("\n")[0] + "\nx", separator)[0]
    names = [str(cell).strip() for cell in head]
    for record in records:
        if unknown := sorted(record.keys() - set(names)):
            hint = f"Its first line names: {', '.join(names)}. Use these fields, or %write the whole table again."
            raise Problem(f'{path} has no column "{unknown[0]}".', hint)
    grid = [[record.get(name) for name in names] for record in records]
    return table_writer.delimited(grid, separator).encode("utf-8", "backslashreplace")
