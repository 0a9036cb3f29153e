"""Finds prose that is set in columns, to be read column by column. All else that stands side by side stays so."""

from collections import Counter
from itertools import pairwise
from statistics import median_low

from ss.formats.layout import lines as page_lines
from ss.formats.layout.lines import Line, Phrase, step
from ss.formats.layout.rules import Rules
from ss.formats.layout.spelling import is_right_to_left
from ss.formats.layout.words import UNSPACED

_GUTTERS_TRIED = 12


def regions(lines: list[Line], rules: Rules) -> list[list[Line]]:
    """The parts of a page in reading order, each to be read from top to bottom."""
    starts = Counter(round(phrase.left) for line in lines for phrase in line if _wordy(phrase))
    ends = Counter(round(phrase.right) + 2 for line in lines for phrase in line if _wordy(phrase))
    gutters = [x - 1 for x, count in (starts + ends).most_common(_GUTTERS_TRIED) if count > 1]
    found = [(end - start, -x, start, end) for x in gutters for start, end in _stretches(lines, x, rules)]
    if not found:
        return [lines]
    _, x, start, end = max(found)
    sides = [_set_again(side, rules) for side in _sides(lines[start:end], -x)]
    if is_right_to_left("".join(phrase.text for line in lines[start:end] for phrase in line)):
        sides.reverse()
    return [region for part in (lines[:start], *sides, lines[end:]) for region in regions(part, rules)]


def _set_again(side: list[Line], rules: Rules) -> list[Line]:
    """Lay out a column's lines again, without the words of its neighbours."""
    return page_lines.lines([word for line in side for phrase in line for word in phrase.words], rules)


def _sides(lines: list[Line], x: float) -> tuple[list[Line], list[Line]]:
    left = [[phrase for phrase in line if phrase.left < x] for line in lines]
    right = [[phrase for phrase in line if phrase.left >= x] for line in lines]
    return list(filter(None, left)), list(filter(None, right))


def _stretches(lines: list[Line], x: float, rules: Rules) -> list[tuple[int, int]]:
    """Each run of lines in which x is a gutter between columns of prose."""
    crossing = [n for n, line in enumerate(lines) if any(phrase.left < x < phrase.right for phrase in line)]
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


def _wordy(phrase: Phrase) -> bool:
    text = phrase.text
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
    if min(len(left), len(right)) < (3 if len(lines) < 6 else 2):
        return False
    if left[0][0].y > right[-1][0].y or right[0][0].y > left[-1][0].y:
        return False
    ruled = sum(rules.across(a[0].y, b[0].y, x) for a, b in pairwise(lines))
    if ruled > 1 or (ruled and len(lines) < 8):
        return False
    return all(_prose(side) and _flows(side) for side in (left, right)) and not _in_rows(left, right)


def _in_rows(left: list[Line], right: list[Line]) -> bool:
    """Whether the paragraphs of the two sides start level with each other, as the cells of a table do."""
    ours, theirs = sorted((_starts(left), _starts(right)), key=len)
    level = sum(any(abs(y - other) < 2 for other in theirs) for y in ours)
    return 3 * level > 2 * len(ours) and (level > 1 or len(theirs) == 1)


def _starts(side: list[Line]) -> list[float]:
    """The height of each line that starts anew, after a short line or a gap."""
    left, right = min(line[0].left for line in side), max(line[-1].right for line in side)
    usual = min(step(a, b) for a, b in pairwise(side))
    return [
        b[0].y
        for a, b in pairwise(side)
        if not b[0].text[0].islower() and (a[-1].right < right - 0.25 * (right - left) or step(a, b) > usual + 0.2)
    ]
