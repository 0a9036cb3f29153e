"""Writes lines with spaces between their phrases, so that each stands under what it stood under on the page.

Every edge of a phrase gets a column of the text. Edges keep their order, and equal ones get the same column. Where a
phrase needs more characters than its width allows, that stretch of the page is widened on all the lines alike.
"""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate, pairwise, takewhile
from statistics import median

from ss.formats.layout.lines import Line, Phrase
from ss.formats.layout.rules import snapped
from ss.formats.layout.spelling import is_right_to_left

_WIDEST = 400  # characters: a line is made longer only by its own text
_LEADER = re.compile(r"(?<=\.{5})\.+$")
_LEFT, _RIGHT, _CENTRE = 0.0, 1.0, 0.5


@dataclass(slots=True)
class _Span:
    text: str
    length: int
    left: float
    right: float
    size: float
    runs_on: bool = False  # it is running text, which belongs to no one column, and so need not end in any


def written(lines: list[Line]) -> list[str]:
    if not lines:
        return []
    rows = _spans(lines)
    _mark_running(rows)
    columns, alignments = _columns(rows), _alignments(rows)
    found = []
    for row in rows:
        text, used = "", 0
        for span in row:
            start = max(columns[span.left], used + 2 * bool(used))
            if not span.runs_on:
                share = alignments.get((span.left, span.right), _CENTRE if start else _LEFT)
                start += int((columns[span.right] - start - span.length) * share)
            text, used = text + " " * (start - used) + span.text, start + span.length
        found.append(text)
    return found


def _length(text: str) -> int:
    """How many columns it takes in a font of fixed width."""
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def _span(phrase: Phrase) -> _Span:
    """A phrase, with the row of dots that leads from it to a value cut short."""
    text = _LEADER.sub("", phrase.text) if phrase.text.endswith("..") else phrase.text
    dots = 0.25 * phrase.size * (len(phrase.text) - len(text))
    return _Span(text, _length(text), phrase.left, phrase.right - dots, phrase.size)


def _spans(lines: list[Line]) -> list[list[_Span]]:
    """The phrases in the direction of reading, with nearly equal edges made equal, and no overlap within a line."""
    rows = [list(map(_span, line)) for line in lines]
    if is_right_to_left("".join(span.text for row in rows for span in row)):
        rows = [[_Span(s.text, s.length, -s.right, -s.left, s.size) for s in reversed(row)] for row in rows]
    lefts = snapped([span.left for row in rows for span in row], 0.8)
    rights = snapped([span.right for row in rows for span in row], 0.8)
    for row in rows:
        for span in row:
            span.left, span.right = lefts[span.left], max(rights[span.right], lefts[span.left] + 0.1)
        for span, following in pairwise(row):
            following.left = max(following.left, span.left + 0.3)
            following.right = max(following.right, following.left + 0.1)
            span.right = min(span.right, following.left - 0.1)
    return rows


def _mark_running(rows: list[list[_Span]]) -> None:
    """Mark the phrases at the end of each line that have many words, and run across several columns or past all."""
    fullest = max(rows, key=len)
    last_start = max((row[-1].left for row in rows if len(row) > 1), default=float("-inf"))
    above = fullest
    for row in rows:
        for span in takewhile(lambda span: span.text.count(" ") > 5, reversed(row)):
            crossed = max(sum(s.left < span.right and span.left < s.right for s in one) for one in (fullest, above))
            if span.right <= last_start and crossed < 3:
                break
            span.runs_on = True
        above = row if len(row) > 1 else above


def _columns(rows: list[list[_Span]]) -> dict[float, int]:
    needs: dict[float, dict[float, int]] = defaultdict(dict)  # for an edge, how far it must be from earlier ones
    for row in rows:
        rooms = [
            (a.right, b.left, 4 if b.left - a.right > 3 * a.size else 2) for a, b in pairwise(row) if not a.runs_on
        ]
        for start, end, room in rooms + [(span.left, span.right, span.length) for span in row if not span.runs_on]:
            needs[end][start] = max(room, needs[end].get(start, 0))
    edges = sorted({*needs, *(span.left for row in rows for span in row)})
    unit = median((span.right - span.left) / max(span.length, 1) for row in rows for span in row)
    unit = max(unit, (edges[-1] - edges[0]) / _WIDEST, 0.1)
    columns: dict[float, int] = {}
    column = 0
    for edge, ideal in zip(edges, _widened(edges, needs, unit), strict=True):
        column = max(column, round(ideal), *(columns[start] + room for start, room in needs[edge].items()))
        columns[edge] = column
    return columns


def _widened(edges: list[float], needs: dict[float, dict[float, int]], unit: float) -> list[float]:
    """Where each edge would best be, if what a phrase lacks is spread over its whole width."""
    index = {edge: n for n, edge in enumerate(edges)}
    natural = [(b - a) / unit for a, b in pairwise(edges)]
    widths = list(natural)
    asked = [(end - start, index[start], index[end], room) for end in needs for start, room in needs[end].items()]
    for width, a, b, room in sorted(asked):
        if (lack := room - sum(widths[a:b])) > 0:
            widths[a:b] = [widths[n] + lack * natural[n] * unit / width for n in range(a, b)]
    return list(accumulate(widths, initial=0.0))


def _alignments(rows: list[list[_Span]]) -> dict[tuple[float, float], float]:
    """For each pair of edges, the share of its spare room that goes before the text.

    A phrase keeps to the edge, or the middle, that it shares with the nearest phrases of other widths.
    """
    middles = snapped([span.left + span.right for row in rows for span in row], 2)
    votes: dict[tuple[float, float], dict[float, float]] = defaultdict(lambda: defaultdict(float))
    seen: dict[tuple[float, float], tuple[int, tuple[float, float]]] = {}
    for n, row in enumerate(rows):
        for span in row:
            own = span.left, span.right
            for key in ((_LEFT, span.left), (_RIGHT, span.right), (_CENTRE, middles[sum(own)])):
                m, other = seen.get(key, (n, own))
                if m < n and abs(other[1] - other[0] - span.right + span.left) > 1:
                    weight = (0.9 if key[0] == _CENTRE else 1) / (n - m)
                    votes[own][key[0]] += weight
                    votes[other][key[0]] += weight
                seen[key] = n, own
    return {own: max(each, key=each.__getitem__) for own, each in votes.items()}
