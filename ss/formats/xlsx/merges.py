"""What merged cells mean: a heading over several columns, or a value that belongs to several rows."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from ss.formats.tables import headers
from ss.formats.tables.columns import is_number, is_value
from ss.formats.tables.grids import Cell, Row, check_cells, filled
from ss.lang import values
from ss.lang.diagnostics import Problem

_SAMPLE, _HEADER_ROWS = 50, 6
_LINE = itemgetter(0)


class Merge(NamedTuple):
    """Its first and last line, and the indexes of its first and last column."""

    top: int
    bottom: int
    left: int
    right: int


def uncovered(path: Path, rows: list[Row], merges: list[Merge]) -> list[Row]:
    """Blank the cells that a merged cell hides, which may hold old values, and leave out empty rows."""
    check_cells(path, count := sum(merge.right - merge.left for merge in merges))
    for merge in merges:
        for line, cells in _within(rows, merge.top, merge.bottom):
            hidden = range(merge.left + (line == merge.top), min(merge.right + 1, len(cells)))
            check_cells(path, count := count + max(len(hidden), 1))
            cells[hidden.start : hidden.stop] = [""] * len(hidden)
    return [row for row in rows if any(map(filled, row[1]))]


def header_and_body(path: Path, rows: list[Row], merges: list[Merge], header: int) -> tuple[list[Cell], list[Row]]:
    """The names of the columns, and the rows under them. A header of several rows gives names such as `Q1 Units`."""
    lines = dict(rows)
    sample = rows[:_SAMPLE]
    wide = {line: list(cells) for line, cells in sample if sum(map(filled, cells)) > 1}  # a lone cell is a title
    for merge in merges:
        if merge.top in wide and _heads_a_group(lines, merge):
            for column in _columns_of(merge, lines[merge.bottom + 1]):
                _put(wide[merge.top], column, _at(lines[merge.top], merge.left))
    at = headers.header_at(path, [(line, wide.get(line, cells)) for line, cells in rows], header, False)
    head, (top, _) = list(rows[at][1]), rows[at]
    near = [merge for merge in merges if merge.top < top + _HEADER_ROWS and merge.bottom >= top - 1]
    for merge in near:
        if merge.top < top <= merge.bottom:
            _put(head, merge.left, _at(lines.get(merge.top, []), merge.left))
    last = at
    while last - at + 1 < _HEADER_ROWS and _goes_on(path, rows, lines, last, near, bool(header)):
        last += 1
    if last == at:
        return head, rows[at + 1 :]
    return _joined([(top, head), *rows[at + 1 : last + 1]], near), rows[last + 1 :]


def filled_down(path: Path, rows: list[Row], body: list[Row], merges: list[Merge], merged: str) -> None:
    """Give each row of the body the value of a cell that is merged down over it. `merged` says what a number does."""
    if not merges or not body:
        return
    lines, count = dict(rows), 0
    first = min(next(column for column, cell in enumerate(cells) if filled(cell)) for _, cells in body)
    for merge in merges:
        value = _at(lines.get(merge.top, []), merge.left)
        if not filled(value) or merge.top < body[0][0]:
            continue
        covered = list(_within(body, merge.top, merge.bottom))
        names_its_rows = merge.left == first and str(value).isdigit()  # such as a year or an order number
        if len(covered) > 1 and is_number(value) and not names_its_rows and merged != "repeat":
            if not merged:
                title = f"Lines {merge.top} to {merge.bottom} of {path} share the number {value} in one merged cell."
                hint = 'Add merged="once" to %read_table so that a sum counts it once, or merged="repeat" for each row.'
                raise Problem(title, hint)
            covered = covered[:1]
        for _, cells in covered:
            check_cells(path, count := count + max(merge.left - len(cells), 1))
            _put(cells, merge.left, value)


def _goes_on(
    path: Path, rows: list[Row], lines: dict[int, list[Cell]], at: int, merges: list[Merge], told: bool
) -> bool:
    """Whether the row under this row of the header is part of it too. Unless `told`, doubt raises Problem."""
    if at + 1 == len(rows):
        return False
    (line, cells), (next_line, under) = rows[at : at + 2]
    named = [each for each in merges if each.top <= line and filled(_at(lines.get(each.top, []), each.left))]
    down = any(merge.bottom >= next_line for merge in named)
    groups = {merge.left for merge in named if merge.bottom == next_line - 1 and _heads_a_group(lines, merge)}
    if not (down or groups):
        return False
    under_names = [cell for column, cell in enumerate(under) if filled(_at(cells, column)) and column not in groups]
    if down and not any(map(filled, under_names)):
        return True
    if any(filled(cell) and is_value(cell) for cell in under_names):
        return False
    if not any(filled(cell) and is_value(cell) for cell in under):
        for column, name in enumerate(under):
            below = [cell for _, row in rows[at + 2 : at + _SAMPLE] if filled(cell := _at(row, column))]
            if filled(name) and below and all(map(is_value, below)):
                return True
    if told or (not down and any(map(filled, under_names))):
        return False
    title = f"Line {line} of {path} has merged headings, so line {next_line} could be a record or more of the header."
    raise Problem(title, f"Add header={line} to %read_table if it is a record, or header={next_line} if it is not.")


def _heads_a_group(lines: dict[int, list[Cell]], merge: Merge) -> bool:
    """Whether several filled cells stand straight under it."""
    return sum(map(filled, lines.get(merge.bottom + 1, [])[merge.left : merge.right + 1])) > 1


def _joined(stack: list[Row], merges: list[Merge]) -> list[Cell]:
    longest = max((cells for _, cells in stack), key=len)
    levels = {line: list(cells) for line, cells in stack[:-1]}
    for merge in merges:
        if merge.top in levels and merge.bottom < stack[-1][0]:
            for column in _columns_of(merge, longest):
                _put(levels[merge.top], column, _at(levels[merge.top], merge.left))
    rows = [*levels.values(), stack[-1][1]]
    words = ([values.to_text(_at(row, column)).strip() for row in rows] for column in range(len(longest)))
    return [" ".join(filter(None, each)) for each in words]


def _within(rows: list[Row], top: int, bottom: int) -> Iterator[Row]:
    return map(rows.__getitem__, range(bisect_left(rows, top, key=_LINE), bisect_right(rows, bottom, key=_LINE)))


def _columns_of(merge: Merge, cells: list[Cell]) -> range:
    return range(merge.left, min(merge.right + 1, len(cells)))


def _at(cells: list[Cell], column: int) -> Cell:
    return cells[column] if column < len(cells) else ""


def _put(cells: list[Cell], column: int, value: Cell) -> None:
    cells += [""] * (column + 1 - len(cells))
    cells[column] = value
