"""Writes lines as text. A table has a line a row and a tab between cells, with its empty cells kept."""

import math
import re
from dataclasses import dataclass
from itertools import pairwise

from ss.formats.layout.lines import Cell, Line, Rules, step
from ss.formats.layout.spelling import is_right_to_left

_CLOSE = 2.3  # ems between the rows of one table, unless their cells line up
_ROWS_BETWEEN = 5  # lines of one cell that a table may hold in a run: subheadings and wrapped text
_MARKER = re.compile(r"[-–*]|\(?(\d{1,3}|[a-zA-Z]|[ivx]+)[.)]")
_FIGURE = re.compile(r"[^\w]*\d[\d\W]*")

Spans = list[tuple[float, float]]


@dataclass
class _Column:
    left: float
    right: float
    cells: dict[int, list[Cell]]  # by row

    def take(self, other: "_Column") -> None:
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)
        for row, cells in other.cells.items():
            self.cells.setdefault(row, []).extend(cells)


def written(lines: list[Line], rules: Rules, earlier: Spans) -> list[str]:
    """`earlier` holds the columns of the last table, which may run on from the page before. It is kept up to date."""
    found: list[str] = []
    start = 0
    while start < len(lines):
        end = _table_end(lines, start, rules)
        found += _table(lines[start:end], rules, earlier) if end > start else [lines[start][0].text]
        start = max(end, start + 1)
    return found


def _table_end(lines: list[Line], start: int, rules: Rules) -> int:
    """Where the table that starts at a line ends. It is that line itself if there is no table."""
    widest, end = lines[start], start + 1
    if len(widest) == 1:
        centred = end < len(lines) and len(lines[end]) > 1 and step(widest, lines[end]) < 0.8
        return _table_end(lines, end, rules) if centred else start
    for index in range(start + 1, len(lines)):
        line, close = lines[index], step(lines[index - 1], lines[index]) < _CLOSE
        if len(line) > 1:
            if index == end and close:
                belongs = not _clash(line, widest)
            else:
                padded = index == end and step(lines[index - 1], line) < 4
                belongs = _lines_up(line, widest) and (
                    padded or _flush(line, [widest, *lines[max(start, end - 20) : end]])
                )
            if not belongs and not (len(line) == len(widest) and index == start + 1 and len(line) > 2):
                break
            widest, end = max(widest, line, key=len), index + 1
        elif index == end and close and _hangs(line, lines[index - 1], widest, rules):
            end += 1
        elif index - end >= _ROWS_BETWEEN:
            break
    return end


def _hangs(line: Line, above: Line, widest: Line, rules: Rules) -> bool:
    """Whether a line of one cell, straight below a row, is still of the table."""
    cell = line[0]
    boxed = rules.between(cell.right, widest[-1].right, cell)
    indented = cell.left > widest[0].right and (step(above, line) < 1.5 or bool(_FIGURE.fullmatch(cell.text)))
    return _meets(cell, widest) < 2 and (indented or step(above, line) < 0.8 or bool(boxed))


def _meets(cell: Cell, line: Line) -> int:
    return sum(cell.left < other.right and other.left < cell.right for other in line)


def _flush(line: Line, above: list[Line]) -> bool:
    """Whether most cells after the first start, end or are centred where one above does."""
    shifts = [[(a.left - b.left, a.right - b.right) for row in above for b in row] for a in line[1:]]
    flush = [any(min(abs(left), abs(right), abs(left + right)) < 1.5 for left, right in cell) for cell in shifts]
    return 2 * sum(flush) > len(flush) or (len(line) > 2 and all(_meets(cell, above[0]) == 1 for cell in line))


def _clash(line: Line, widest: Line) -> bool:
    """Whether a line starts a table of its own, straight below a pair of labels or addresses."""
    return len(widest) == 2 and len(line) > 3 and any(_meets(cell, line) > 1 for cell in widest)


def _lines_up(line: Line, widest: Line) -> bool:
    if len(line) > len(widest) + (len(widest) > 2):
        return False
    return all(_meets(cell, widest) < 2 for cell in line[1:]) and all(_meets(cell, line) < 2 for cell in widest)


def _table(lines: list[Line], rules: Rules, earlier: Spans) -> list[str]:
    if all(len(line) == 1 or (len(line) == 2 and _MARKER.fullmatch(line[0].text)) for line in lines):
        return [" ".join(cell.text for cell in line) for line in lines]  # a numbered list
    columns = _continued(_columns(lines, rules), earlier)
    rows = [
        [" ".join(cell.text for cell in sorted(column.cells.get(row, []), key=lambda c: c.left)) for column in columns]
        for row in range(len(lines))
    ]
    rows = _unwrapped(rows, lines, rules)
    if is_right_to_left("".join(map("".join, rows))):
        rows = [row[::-1] for row in rows]
    return ["\t".join(row) if any(row[1:]) else row[0] for row in rows]


def _continued(columns: list[_Column], earlier: Spans) -> list[_Column]:
    """Give the rest of a table the columns that it had before, though some of them are now empty."""
    places = [
        [
            n
            for n, (a, b) in enumerate(earlier)
            if min(abs(a - c.left), abs(b - c.right), abs(a + b - c.left - c.right)) < 1
        ]
        for c in columns
    ]
    figures = any(_FIGURE.fullmatch(cell.text) for cells in columns[-1].cells.values() for cell in cells)
    placed = {place[0]: column for place, column in zip(places, columns, strict=True) if len(place) == 1}
    if figures and len(placed) == len(columns):
        return [placed.get(n, _Column(*span, {})) for n, span in enumerate(earlier)]
    if len(columns) > 2 and any(len(column.cells) > 1 for column in columns):
        earlier[:] = [(column.left, column.right) for column in columns]
    return columns


def _columns(lines: list[Line], rules: Rules) -> list[_Column]:
    """Gather cells that stand under one another. Narrow ones go first, so that a wide one cannot join two columns."""
    most = max(map(len, lines))
    head = next(row for row, line in enumerate(lines) if len(line) > max(1, 0.6 * most))
    cells = [_span(line, n, row, rules) for row, line in enumerate(lines) for n in range(len(line))]
    columns: list[_Column] = []
    for cell in sorted(cells, key=lambda cell: (len(lines[min(cell.cells)]) == 1, cell.right - cell.left)):
        row = min(cell.cells)
        met = [column for column in columns if column.left < cell.right and cell.left < column.right]
        met.sort(key=lambda column: column.left)
        alone = len(lines[row]) == 1
        if not met and not alone:
            columns.append(cell)
        elif len(met) == 1 and not alone and row not in met[0].cells:
            met[0].take(cell)
        elif len(met) == 2 and not alone and not met[0].cells.keys() & met[1].cells.keys() and row == head:
            met[0].take(met[1])
            met[0].take(cell)
            columns.remove(met[1])
        elif free := [column for column in met if row not in column.cells]:
            free[0].cells[row] = cell.cells[row]
        elif alone:
            min(columns, key=lambda column: abs(column.left - cell.left)).cells[row] = cell.cells[row]
        else:
            columns.append(cell)
    return _under_headings(sorted(columns, key=lambda column: column.left + column.right), head)


def _span(line: Line, index: int, row: int, rules: Rules) -> _Column:
    """A cell as a column of one. If it has rules on both sides, it is as wide as they say."""
    cell = line[index]
    before = rules.between(line[index - 1].right - 0.5 if index else -math.inf, cell.left + 0.5, cell)
    after = rules.between(cell.right - 0.5, line[index + 1].left + 0.5 if index + 1 < len(line) else math.inf, cell)
    if before and after and len(line) > 1:
        return _Column(before[-1] + 1, after[0] - 1, {row: [cell]})
    return _Column(cell.left, cell.right, {row: [cell]})


def _under_headings(columns: list[_Column], head: int) -> list[_Column]:
    """Join a heading that has nothing under it to its neighbour with no heading: the two are aligned differently."""
    joined = columns[:1]
    for column in columns[1:]:
        last = joined[-1]
        low, high = sorted((last, column), key=lambda one: min(one.cells))
        if max(low.cells) <= head < min(high.cells) and head in low.cells:
            last.take(column)
        else:
            joined.append(column)
    return joined


def _unwrapped(rows: list[list[str]], lines: list[Line], rules: Rules) -> list[list[str]]:
    """Make one row of the lines that its cells wrap onto, where rules or a half step between lines tell which."""
    cuts = [n for n, (a, b) in enumerate(pairwise(lines), 1) if rules.across(a[0].y, b[0].y, b[0].left)]
    boxed = bool(rules.between(lines[0][0].right, lines[0][-1].left, lines[0][0]))
    reach = 1.7 if len(cuts) >= (1 if boxed else 3) else 0.8
    cuts = sorted({*cuts, *(n for n, (a, b) in enumerate(pairwise(lines), 1) if step(a, b) > reach)})
    found = []
    for start, end in pairwise([0, *cuts, len(rows)]):
        parts = [list(filter(None, column)) for column in zip(*rows[start:end], strict=True)]
        figures = [sum(bool(_FIGURE.fullmatch(text)) for text in part) for part in parts]
        stacked = any(count and len(part) > 1 for count, part in zip(figures, parts, strict=True))
        if stacked or not any(len(part) == 1 for part in parts):
            found += rows[start:end]
        else:
            found.append([" ".join(part) for part in parts])
    return found
