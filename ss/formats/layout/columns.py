"""Puts a page's lines in reading order: prose that is set in columns goes column by column."""

from collections import Counter
from itertools import pairwise
from statistics import median_low

from ss.formats.layout import lines as page_lines
from ss.formats.layout.lines import Cell, Line, Rules, step
from ss.formats.layout.spelling import is_right_to_left
from ss.formats.layout.words import UNSPACED

_GUTTERS_TRIED = 12


def regions(lines: list[Line], rules: Rules) -> list[list[Line]]:
    """The parts of a page in reading order, each to be read from top to bottom."""
    starts = Counter(round(cell.left) for line in lines for cell in line if _wordy(cell))
    ends = Counter(round(cell.right) + 2 for line in lines for cell in line if _wordy(cell))
    gutters = [x - 1 for x, count in (starts + ends).most_common(_GUTTERS_TRIED) if count > 1]
    found = [(end - start, -x, start, end) for x in gutters for start, end in _stretches(lines, x, rules)]
    if not found:
        return _blocks(lines)
    _, x, start, end = max(found)
    sides = [_set_again(side, rules) for side in _sides(lines[start:end], -x)]
    if is_right_to_left("".join(cell.text for line in lines[start:end] for cell in line)):
        sides.reverse()
    return [region for part in (lines[:start], *sides, lines[end:]) for region in regions(part, rules)]


def _set_again(side: list[Line], rules: Rules) -> list[Line]:
    """Lay out a column's lines again, without the words of its neighbours."""
    return page_lines.lines([word for line in side for cell in line for word in cell.words], rules)


def _blocks(lines: list[Line]) -> list[list[Line]]:
    """Separate blocks that stand side by side with their lines out of step, as two addresses may."""
    breaks = [n for n, (a, b) in enumerate(pairwise(lines), 1) if step(a, b) > 0.9]
    found: list[list[Line]] = [[]]
    for start, end in pairwise([0, *breaks, len(lines)]):
        run = lines[start:end]
        if len(run) > 3 and all(len(line) == 1 for line in run):
            left, right = _sides(run, min(line[0].right for line in run))
            if len(right) > 1 and max(line[0].right for line in left) < min(line[0].left for line in right):
                found += [left, right, []]
                continue
        found[-1] += run
    return list(filter(None, found))


def _sides(lines: list[Line], x: float) -> tuple[list[Line], list[Line]]:
    left = [[cell for cell in line if cell.left < x] for line in lines]
    right = [[cell for cell in line if cell.left >= x] for line in lines]
    return list(filter(None, left)), list(filter(None, right))


def _stretches(lines: list[Line], x: float, rules: Rules) -> list[tuple[int, int]]:
    """Each run of lines in which x is a gutter between columns of prose."""
    crossing = [n for n, line in enumerate(lines) if any(cell.left < x < cell.right for cell in line)]
    found = []
    for before, after in pairwise([-1, *crossing, len(lines)]):
        if after - before < 3:
            continue
        steps = {n: step(lines[n - 1], lines[n]) for n in range(before + 2, after)}
        apart = max(1.8, 1.4 * median_low(steps.values()))
        breaks = [n for n in steps if steps[n] > apart]
        bands = list(pairwise([before + 1, *breaks, after]))
        for end in (0, -1):  # a running head, a page number or a table may stand above or below the columns
            while len(bands) > 1 and _stands_alone(lines[slice(*bands[end])], x, end == 0):
                bands.pop(end)
        if _in_columns(lines[bands[0][0] : bands[-1][1]], x, rules):
            found.append((bands[0][0], bands[-1][1]))
    return found


def _stands_alone(band: list[Line], x: float, on_top: bool) -> bool:
    left, right = _sides(band, x)
    if left and right:
        return len(band) == 1 or not (_prose(left) or _prose(right))
    return len(band) == 1 and (on_top or not _wordy(band[0][0]))


def _wordy(cell: Cell) -> bool:
    text = cell.text
    if len(text) >= 8 and len(UNSPACED.findall(text)) >= 8:
        return True
    return len(text) >= 16 and text.count(" ") >= 2 and sum(map(str.isalpha, text)) > 0.55 * len(text)


def _prose(side: list[Line]) -> bool:
    return 2 * sum(all(map(_wordy, line)) for line in side) > len(side)


def _flows(side: list[Line]) -> bool:
    """Whether sentences run on from line to line, as far as small letters tell."""
    return 3 * sum(line[0].text[0].isalpha() and not line[0].text[0].isupper() for line in side) >= len(side)


def _in_columns(lines: list[Line], x: float, rules: Rules) -> bool:
    left, right = _sides(lines, x)
    if min(len(left), len(right)) < 2 or left[0][0].y > right[-1][0].y or right[0][0].y > left[-1][0].y:
        return False
    ruled = sum(rules.across(a[0].y, b[0].y, x) for a, b in pairwise(lines))
    if ruled > 1 or (ruled and len(lines) < 8):
        return False
    if not (_prose(left) and _prose(right)):
        # Beside running prose may stand a table, a list or a side bar, whose lines keep a step of their own.
        level = len({round(line[0].y) for line in left} & {round(line[0].y) for line in right})
        running = any(len(side) >= 6 and _prose(side) and _flows(side) for side in (left, right))
        return running and 2 * level < min(len(left), len(right))
    if _flows(left) and _flows(right):
        return True
    headed = len(lines[0]) > 1 and not any(map(_wordy, lines[0]))
    return not headed and max(len(left), len(right)) >= 3
