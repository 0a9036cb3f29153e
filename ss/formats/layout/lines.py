"""Sets words in lines, and cuts each line into phrases at every gap that is not a space between words.

A needless cut costs only an extra space, and a missed one joins two cells, so a gap in doubt is cut.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import pairwise

from ss.formats.layout.rules import Rules
from ss.formats.layout.spelling import spell, touching
from ss.formats.layout.words import SPACE, Word

_NARROW, _WIDE = 0.4, 0.7  # ems: wider than an ordinary space, and wider than a typewriter's
_BULLETS = frozenset("•◦▪■●○‣➢❖☒☑☐")
_THOUSANDS = re.compile(r"\D?\d{1,3} \d{3}([.,]\d+)?")
_NUMBERING = re.compile(r"\(?(\d{1,3}|[a-zA-Z]|[ivx]+)[.)]")


@dataclass(slots=True)
class Phrase:
    text: str
    left: float
    right: float
    y: float
    size: float
    words: list[Word]


Line = list[Phrase]


def step(above: Line, below: Line) -> float:
    """The distance between two lines, in ems."""
    return (below[0].y - above[0].y) / max(above[0].size, below[0].size)


def is_figure(text: str) -> bool:
    """Whether it is an amount or a date, with a unit or a month at most."""
    return any(map(str.isdecimal, text)) and sum(map(str.isalpha, text)) <= 3


def is_marker(text: str) -> bool:
    """Whether it is what starts an item of a list."""
    return text in _BULLETS or bool(_NUMBERING.fullmatch(text))


def lines(words: list[Word], rules: Rules) -> list[Line]:
    level: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.y):
        if level and word.y - level[-1][0].y < 0.4 * min(word.size, level[-1][0].size):
            level[-1].append(word)
        else:
            level.append([word])
    rows = [row for each in level for row in _untangled(each)]
    seams = [[(a, b) for a, b in pairwise(row) if _may_part(a, b) and touching(a, b)] for row in rows]
    rows = [_whole_words(row, rules, _borders(seams[n], seams[max(n - 3, 0) : n + 4])) for n, row in enumerate(rows)]
    draws_spaces = any(word.spaced for word in words)
    found = []
    for index, row in enumerate(rows):
        near = rows[max(index - 3, 0) : index] + rows[index + 1 : index + 4]
        near = [other for other in near if abs(other[0].y - row[0].y) < 5 * row[0].size]
        cuts = [0, *_cuts(row, near, rules, draws_spaces), len(row)]
        found.append([_phrase(row[start:end]) for start, end in pairwise(cuts)])
    return found


def _untangled(row: list[Word]) -> list[list[Word]]:
    """A line's words from left to right. Texts that are printed over one another are not shuffled together."""
    row = sorted(row, key=lambda word: word.left)
    if all(_gap(a, b) > -0.5 for a, b in pairwise(row)):
        return [row]
    starts = {word.source: word.left for word in reversed(row)}
    layers: dict[tuple[int, int], list[Word]] = defaultdict(list)
    for word in sorted(row, key=lambda word: starts[word.source] if word.source >= 0 else word.left):
        layers[round(word.y), round(word.size)].append(word)
    return [layers[key] for key in sorted(layers)]


def _borders(seams: list[tuple[Word, Word]], near: list[list[tuple[Word, Word]]]) -> set[float]:
    """The places where two texts touch, and so do two others on a line nearby: cells with no room between them."""
    return {b.left for a, b in seams if any(_are_twins(a, b, c, d) for other in near for c, d in other)}


def _may_part(a: Word, b: Word) -> bool:
    """Whether the second text could start a cell, however close it is. A word or a number is often drawn in pieces."""
    end, start = a.letters[-1][-1], b.letters[0][0]
    return (start.isupper() and not end.isupper()) or (end.isdecimal() and start.isalpha())


def _are_twins(a: Word, b: Word, c: Word, d: Word) -> bool:
    """Whether two pairs of different words meet at the same place."""
    if abs(c.right - a.right) > 0.25 or abs(d.left - b.left) > 0.25:
        return False
    return c.text != a.text and d.text != b.text and len(a.text + b.text + c.text + d.text) > 8


def _whole_words(row: list[Word], rules: Rules, borders: set[float]) -> list[Word]:
    whole: list[Word] = []
    for word in row:
        if whole and touching(last := whole[-1], word) and word.left not in borders and not _ruled(last, word, rules):
            whole[-1] = replace(last, letters=last.letters + word.letters, right=word.right, source=word.source)
        else:
            whole.append(word)
    return whole


def _phrase(words: list[Word]) -> Phrase:
    main = max(words, key=lambda word: len(word.letters))
    return Phrase(spell(words), words[0].left, max(word.right for word in words), main.y, main.size, words)


def _gap(a: Word, b: Word) -> float:
    return (b.left - a.right) / max(a.size, b.size)


def _ruled(a: Word, b: Word, rules: Rules) -> bool:
    return bool(rules.upright) and rules.between(a.right - 0.5, b.left + 0.5, b.y, b.size)


def _cuts(row: list[Word], near: list[list[Word]], rules: Rules, draws_spaces: bool) -> list[int]:
    """The index of each word that starts a new phrase."""
    gaps = {n: _gap(a, b) for n, (a, b) in enumerate(pairwise(row), 1)}
    stretched = _stretched(row, gaps, near)
    is_prose = sum(word.letters[0].islower() for word in row) >= max(4, len(row) / 3)
    cuts = []
    for n, gap in gaps.items():
        a, b = row[n - 1], row[n]
        placed = not b.spaced and (draws_spaces or a.source != b.source)  # it was put there, with no space before it
        if _ruled(a, b, rules) or gap < -0.5:
            cut = True
        elif a.text in _BULLETS and gap < min(2.5, gaps.get(n - 1, 2.5)):
            cut = False
        elif gap < 1 and len(a.text + b.text) == 2 and a.text.isalpha() and 0 < gaps.get(n - 1, 1) < _NARROW < gap:
            cut = False  # between the words of a letter-spaced heading
        elif gap <= _NARROW:
            cut = placed and _are_close_cells(a, b, near, draws_spaces)
        elif is_prose and gap < 1.1 and not (placed and draws_spaces) and not (is_figure(a.text) or is_figure(b.text)):
            cut = _shared_edges(a, b, near) > 1
        elif gap <= _WIDE and not placed:
            typewritten = abs((a.right - a.left) / len(a.letters) - (b.left - a.right)) < 0.01 * a.size
            cut = not typewritten and _shared_edges(a, b, near) > (n in stretched)
        else:
            cut = n not in stretched or (placed and draws_spaces) or _shared_edges(a, b, near) > 1
        if cut:
            cuts.append(n)
    return cuts


def _are_close_cells(a: Word, b: Word, near: list[list[Word]], draws_spaces: bool) -> bool:
    """Whether two words that were placed no further apart than a space are in different columns."""
    if _THOUSANDS.fullmatch(f"{a.text} {b.text}") and _gap(a, b) > SPACE:
        return any(abs(word.right - a.right) < 0.25 for other in near for word in other)
    if spell([a, b]) == a.text + b.text:  # as close as letters, so another line must have other words just there
        twins = (_are_twins(a, b, c, d) for other in near for c, d in pairwise(other))
        return touching(a, b) or ((_may_part(a, b) or (a.text[-1] + b.text[0]).isdecimal()) and any(twins))
    if a.text[-1].isdecimal() and b.text[0].isdecimal() and a.source != b.source:
        return True
    return len(a.letters) + len(b.letters) > 2 and _shared_edges(a, b, near) > (not draws_spaces)


def _shared_edges(a: Word, b: Word, near: list[list[Word]]) -> int:
    """How many other lines leave a gap open, and have a word that stops or starts just where it does."""

    def shares(other: list[Word]) -> bool:
        after = bisect_left(other, b.left - 0.25, key=lambda word: word.left)
        end = other[after - 1].right if after else float("-inf")
        start = other[after].left if after < len(other) else float("inf")
        return end < b.left and (abs(end - a.right) < 0.25 or abs(start - b.left) < 0.25)

    return sum(map(shares, near))


def _stretched(row: list[Word], gaps: dict[int, float], near: list[list[Word]]) -> set[int]:
    """The wide gaps that are the spaces of justified prose: all alike, with the next line's words running through."""
    groups: list[list[int]] = []
    last = 0
    for n, gap in gaps.items():
        if gap > _NARROW:
            if groups and groups[-1][-1] == last and abs(gap - gaps[last]) < 0.08 + 0.03 * gap:
                groups[-1].append(n)
            else:
                groups.append([n])
        last = n if gap > SPACE else last
    next_to = [other for other in near if abs(other[0].y - row[0].y) < 2.4 * row[0].size]
    found: set[int] = set()
    for group in groups:
        words = row[group[0] - 1 : group[-1] + 1]
        if 2 * sum(any(map(str.isalpha, word.text)) for word in words) <= len(words) or gaps[group[0]] > 12:
            continue
        flush = [other for other in next_to if _is_flush(words, other)]
        crossed = sum(any(_crosses(other, row[n - 1], row[n]) for other in flush) for n in group)
        if (len(group) > max(1, gaps[group[0]]) and 2 * crossed > len(group)) or any(
            _fills(words, other) for other in next_to
        ):
            found.update(group)
    return found


def _is_flush(words: list[Word], other: list[Word]) -> bool:
    """Whether another line, in the same size of type, starts or ends where these words do."""
    same = [word for word in other if abs(word.size - words[0].size) < 0.5]
    return any(abs(word.left - words[0].left) < 1 or abs(word.right - words[-1].right) < 1 for word in same)


def _crosses(other: list[Word], a: Word, b: Word) -> bool:
    """Whether another line has words in the gap between two words, with no such gap of its own."""
    first = max(bisect_left(other, a.right, key=lambda word: word.left) - 1, 0)
    edge, widest = a.right, 0.0
    for word in other[first : bisect_left(other, b.left, key=lambda word: word.left)]:
        widest, edge = max(widest, word.left - edge), max(edge, word.right)
    return max(widest, b.left - edge) < min(_WIDE * a.size, 0.9 * (b.left - a.right))


def _fills(words: list[Word], other: list[Word]) -> bool:
    """Whether another line has the same two margins, and more words between them with no wide gap."""
    under = [word for word in other if words[0].left - 1 < word.left < words[-1].right]
    if len(under) <= len(words) or max(abs(under[0].left - words[0].left), abs(under[-1].right - words[-1].right)) > 1:
        return False
    gaps, em = [b.left - a.right for a, b in pairwise(under)], under[0].size
    return max(gaps) < min(2 * em, words[1].left - words[0].right, min(gaps) + 0.4 * em)
