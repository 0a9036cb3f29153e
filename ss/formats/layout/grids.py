"""Finds the tables whose cells are proved by drawn lines. Any doubt leaves a table to be written with spaces."""

import unicodedata
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise, product

from ss.formats.layout.lines import Line, Phrase, is_figure, is_marker
from ss.formats.layout.rules import NEAR, Rule, Rules, snapped, within
from ss.formats.layout.spelling import is_right_to_left

_MOST_CELLS = 20_000  # more is graph paper
Rows = list[list[str]]


@dataclass
class _Cell:
    rows: range
    columns: range
    width: float
    lines: dict[int, Line] = field(default_factory=lambda: defaultdict(list))

    def texts(self) -> list[str]:
        return [" ".join(phrase.text for phrase in line) for line in self.lines.values()]


def tables(lines: list[Line], rules: Rules) -> list[tuple[int, int, Rows]]:
    """From top to bottom: each table's first line, the line after its last, and its cells."""
    found: list[tuple[int, int, Rows]] = []
    for upright, level in _nets(rules):
        xs = _places(upright, level)
        ys = _places(level, upright)
        if min(len(xs), len(ys)) < 3 or len(xs) * len(ys) > _MOST_CELLS:
            continue
        inside = [n for n, line in enumerate(lines) if any(ys[0] < _middle(phrase) < ys[-1] for phrase in line)]
        if not inside or (found and inside[0] < found[-1][1]):
            continue
        start, end = inside[0], inside[-1] + 1
        if _stands_apart(lines[:start], lines[end:], xs, ys):
            cells = _cells(xs, ys, upright, level)
            if cells and _fill(cells, lines[start:end], xs, ys) and (rows := _rows(cells, xs)):
                found.append((start, end, rows))
    return found


def _middle(phrase: Phrase) -> float:
    return phrase.y - 0.3 * phrase.size


def _nets(rules: Rules) -> list[tuple[list[Rule], list[Rule]]]:
    """The upright and the level rules of each set that touch one another, from the top of the page."""
    nets: list[tuple[list[Rule], set[Rule]]] = []
    for rule in rules.upright:
        x, top, bottom = rule
        met = {one for one in within(rules.level, top - NEAR, bottom + NEAR) if one[1] - NEAR <= x <= one[2] + NEAR}
        if met:
            same = [net for net in nets if not met.isdisjoint(net[1])]
            nets = [net for net in nets if met.isdisjoint(net[1])]
            nets.append(([rule, *(one for net in same for one in net[0])], met.union(*(net[1] for net in same))))
    return sorted(((sorted(upright), sorted(level)) for upright, level in nets), key=lambda net: net[1][0])


def _places(rules: list[Rule], crossing: list[Rule]) -> list[float]:
    """Where the cells' borders lie. A table with no frame ends where its other rules do."""
    places = sorted(set(snapped([place for place, _, _ in rules], 2 * NEAR).values()))
    low, high = min(start for _, start, _ in crossing), max(end for _, _, end in crossing)
    return [low] * (low < places[0] - 4 * NEAR) + places + [high] * (high > places[-1] + 4 * NEAR)


def _stands_apart(above: list[Line], below: list[Line], xs: list[float], ys: list[float]) -> bool:
    """Whether no headings stand over the grid and no totals under it, which tabs would part from their columns."""
    over = [line for line in above[-3:] if ys[0] - line[0].y < 2 * line[0].size]
    under = [phrase for line in below[:2] for phrase in line if phrase.y - ys[-1] < 2.5 * phrase.size]
    headed = any(sum(xs[0] < phrase.right and phrase.left < xs[-1] for phrase in line) > 1 for line in over)
    return not headed and not any(phrase.left > xs[1] and is_figure(phrase.text) for phrase in under)


def _cells(xs: list[float], ys: list[float], upright: list[Rule], level: list[Rule]) -> dict[tuple[int, int], _Cell]:
    """The cell at each row and column, where merged places share one. There are none unless all are rectangles."""

    def walls(rules: list[Rule], places: list[float], spans: list[float]) -> list[list[bool]]:
        """For each row or column, which of its places have a rule after them."""
        near = [within(rules, place - 0.01, place + 2 * NEAR + 0.01) for place in places[1:-1]]
        middles = [(a + b) / 2 for a, b in pairwise(spans)]
        return [[*(any(a < middle < b for _, a, b in each) for each in near), True] for middle in middles]

    right_of, under = walls(upright, xs, ys), walls(level, ys, xs)
    cells: dict[tuple[int, int], _Cell] = {}
    for row, column in product(range(len(ys) - 1), range(len(xs) - 1)):
        if (row, column) not in cells:
            bottom, right = under[column].index(True, row), right_of[row].index(True, column)
            cell = _Cell(range(row, bottom + 1), range(column, right + 1), xs[right + 1] - xs[column])
            for r, c in product(cell.rows, cell.columns):
                if (r, c) in cells or right_of[r][c] != (c == right) or under[c][r] != (r == bottom):
                    return {}
                cells[r, c] = cell
    return cells


def _fill(cells: dict[tuple[int, int], _Cell], lines: list[Line], xs: list[float], ys: list[float]) -> bool:
    """Put each phrase in its cell. False if one lies beside the grid, or across a border."""
    for n, line in enumerate(lines):
        for phrase in line:
            row, slack = bisect_right(ys, _middle(phrase)) - 1, min(NEAR, (phrase.right - phrase.left) / 2)
            first, last = (
                cells.get((row, bisect_right(xs, x) - 1)) for x in (phrase.left + slack, phrase.right - slack)
            )
            if first is None or first is not last:
                return False
            first.lines[n].append(phrase)
    return True


def _rows(cells: dict[tuple[int, int], _Cell], xs: list[float]) -> Rows:
    """The text of the cells, or nothing if the rules leave some rows or columns undivided."""
    starting: dict[int, list[_Cell]] = defaultdict(list)
    for (row, column), cell in cells.items():
        if cell.lines and (row, column) == (cell.rows[0], cell.columns[0]):
            starting[row].append(cell)
    full = [row for row, found in starting.items() if len(found) > 1]
    if len(full) < 2 or not all(_is_one_value(cell) for found in starting.values() for cell in found):
        return []
    heights = {row: max(len(cell.lines) for cell in starting[row]) for row in full}
    if not all(_is_one_row(starting[row], 2 * heights[row] >= sum(heights.values())) for row in full[1:]):
        return []
    rows = [[""] * (len(xs) - 1) for _ in range(max(cells)[0] + 1)]
    for cell in (cell for found in starting.values() for cell in found):
        for row in cell.rows:
            rows[row][cell.columns[0]] = " ".join(cell.texts())
    rows = [rows[row] for row in starting]
    return [row[::-1] for row in rows] if is_right_to_left("".join(map("".join, rows))) else rows


def _is_one_value(cell: _Cell) -> bool:
    texts = cell.texts()
    for first, *rest in cell.lines.values():
        leads = is_marker(first.text) or unicodedata.category(first.text[-1]) == "Sc"
        if len(rest) > leads and not _is_paragraph(cell):
            return False
    if len(cell.columns) > 1 and is_figure(texts[0]) and cell.rows[0]:
        return False
    if len(cell.rows) > 1 and cell.rows[0] and (_is_list(cell) or (is_figure(texts[0]) and not texts[0].isdecimal())):
        return len(texts) == 1 and texts[0].endswith("%")
    return sum(map(is_figure, texts)) < 2 or _is_paragraph(cell)


def _is_paragraph(cell: _Cell) -> bool:
    """Whether it is prose that wraps, in which a wide gap is a stretched space."""
    gaps = [(b.left - a.right) / a.size for line in cell.lines.values() for a, b in pairwise(line)]
    words = [word for text in cell.texts() for word in text.split() if word.isalpha()]
    return len(words) > 4 * len(cell.lines) > 8 and max(gaps, default=0) < 2 and not _is_list(cell)


def _is_list(cell: _Cell) -> bool:
    """Whether most of its lines end although the next word would have fitted, and the next starts anew."""
    ends = [
        a[-1].right - a[0].left + b[0].words[0].right - b[0].left + 1.5 * a[0].size < cell.width
        and not b[0].text[0].islower()
        for a, b in pairwise(cell.lines.values())
    ]
    return 2 * sum(ends) >= max(len(ends), 1)


def _is_one_row(cells: list[_Cell], is_most: bool) -> bool:
    """Whether the cells between two rules are one row. `is_most` says that they are most of the table."""
    lists = [cell for cell in cells if _is_list(cell)]
    if not lists:
        return True
    heights = [line[0].y for cell in cells if len(cell.lines) == len(cell.rows) == 1 for line in cell.lines.values()]
    others = [cell for cell in cells if not any(text[0].islower() for text in cell.texts()[1:])]
    in_step = any(a.lines.keys() == b.lines.keys() for a in lists for b in others if a is not b)
    em = min(line[0].size for line in lists[0].lines.values())
    return not is_most and not in_step and max(heights, default=0) - min(heights, default=0) < 0.9 * em
