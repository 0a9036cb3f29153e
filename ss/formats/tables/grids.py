"""A table as rows of cells. A row that was read has its line number, and empty ones are left out."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from ss.lang import values
from ss.lang.dates import ORDERS
from ss.lang.diagnostics import Problem
from ss.lang.values import Value

Cell: TypeAlias = str | int | float | bool
Row: TypeAlias = tuple[int, list[Cell]]

CELLS = 10_000_000
FILE_BYTES = 200_000_000  # of a table in a text file


def filled(cell: Cell) -> bool:
    """Whether a cell holds more than white space."""
    return not isinstance(cell, str) or bool(cell.strip())


def check_cells(path: Path, count: int) -> None:
    if count > CELLS:
        raise Problem(f"{path} has more than the limit of {CELLS:,} cells.", "Split it into smaller files.")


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


@dataclass(frozen=True)
class Options:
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
    has_header: bool | None = None  # what header=true or header=false says
    header_end: int = 0  # the last line of a header of several

    def __post_init__(self) -> None:
        if (
            self.decimal not in ("", ".", ",")
            or self.dates not in ("", *ORDERS)
            or len(self.separator) > 1
            or self.separator in ('"', "\n")
        ):
            hint = 'decimal is "." or ",", dates is "dmy", "mdy" or "ymd", and separator is one character, as in ";".'
            raise Problem("%read_table does not know this value for decimal, dates or separator.", hint)
        if self.merged not in ("", "once", "repeat"):
            raise Problem(f'%read_table does not know merged="{self.merged}".', 'Use merged="once" or merged="repeat".')
