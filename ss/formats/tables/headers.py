"""Which row of a table names its columns. What stands above it is a title."""

from pathlib import Path

from ss.formats.tables.columns import is_number, is_value
from ss.formats.tables.grids import Cell, Row, filled
from ss.lang.diagnostics import Problem

ONE_COLUMN = ' If the file has one column, with commas in its cells, add separator=";".'
_SAMPLE, _TITLE_ROWS = 50, 10


def header_at(path: Path, rows: list[Row], header: int, commas: bool) -> int:
    """The index of the header row, or of the row on line `header` if that is given. Raises Problem if unsure.

    Titles are lone cells, `Label:` and value pairs, or narrow rows with an empty line under them.
    """
    lines = [line for line, _ in rows]
    if header:
        if header not in lines:
            raise Problem(f"No row starts on line {header} of {path}.", "Give the line that names the columns.")
        return lines.index(header)
    rows = rows[:_SAMPLE]
    widths = [0 if _labelled(cells) else _width(cells) for _, cells in rows]
    widest = max(widths)
    at = next(index for index, width in enumerate(widths) if width >= min(2, widest))
    full = widths.index(widest)
    if full > at and lines[full] > lines[full - 1] + 1 and 2 * max(widths[:full]) <= widest:
        at = full
    at = _past_wide_titles(path, rows, widths, at)
    if at:
        (above, title_cells), (line, cells) = rows[at - 1 : at + 1]
        touching, numbered = line == above + 1, any(map(is_number, cells))
        prose = commas and any(str(cell).startswith(" ") for cell in cells[1:])  # as in an address
        if (touching and (widest == 2 or numbered or prose)) or (numbered and _width(title_cells) >= widest):
            raise _either(path, above, line, ONE_COLUMN if commas and len(title_cells) == 1 else "")
    if not at < full or 2 * widths[at] > widest:
        return at
    title = f"Line {lines[at]} of {path} could be a title, or a header with names missing."
    hint = f"Say which line names the columns, as in header={lines[full]}, in %read_table."
    raise Problem(title, f"{hint} To join both lines, use header=[{lines[at]}, {lines[full]}].")


def _past_wide_titles(path: Path, rows: list[Row], widths: list[int], at: int) -> int:
    """Move `at` past titles of several cells.

    An empty line may follow a title or a header. The rows under it show which it was.
    """
    for index in range(at + 1, min(at + _TITLE_ROWS, len(rows))):
        line, cells = rows[index]
        before = max(each for each in range(at, index) if each == at or widths[each] > 1)
        if line - rows[before][0] == index - before or widths[index] < max(2, *widths[index:]):
            continue
        below = [[row[column] for _, row in rows[index + 1 :] if row[column:]] for column in range(len(cells))]
        narrow = max(widths[at:index]) < widths[index]
        if any(map(_is_data, cells, below)):
            if narrow and before == at and index == widths.index(max(widths)):
                raise _either(path, rows[at][0], line)
            continue
        heads_values = any(any(map(filled, each)) and all(map(is_value, filter(filled, each))) for each in below)
        if narrow and heads_values:
            at = index
        elif heads_values or (before == at and (narrow or line + 1 in dict(rows))):  # else every row stands apart
            raise _either(path, rows[at][0], line)
    return at


def _is_data(cell: Cell, below: list[Cell]) -> bool:
    return filled(cell) and (is_value(cell) or "@" in str(cell) or cell in below)


def _width(cells: list[Cell]) -> int:
    return sum(map(filled, cells))


def _labelled(cells: list[Cell]) -> bool:
    colons = [str(cell).rstrip().endswith(":") for cell in cells if filled(cell)]
    return colons == [True, False] * (len(colons) // 2)


def _either(path: Path, one: int, other: int, more: str = "") -> Problem:
    title = f"The header of {path} could be line {one} or line {other}."
    return Problem(title, f"Add header={one} or header={other} to %read_table.{more}")
