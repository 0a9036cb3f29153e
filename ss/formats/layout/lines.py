"""Sets words in lines, and cuts each line into cells at ruled lines and at gaps that are not a word space."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from ss.formats.layout.spelling import spell, touching
from ss.formats.layout.words import Box, Word

_WIDE = 0.7  # ems: wider than the space of a typewriter's font
_BULLETS = frozenset("•◦▪■●○‣➢❖☒☐")


@dataclass
class Cell:
    words: list[Word]
    left: float
    right: float
    y: float
    size: float

    @cached_property
    def text(self) -> str:
        return spell(self.words)


Line = list[Cell]


class Rules:
    """A page's ruled lines, in the frame of its words."""

    def __init__(self, boxes: list[Box]) -> None:
        self.upright = sorted(((a + c) / 2, b, d) for a, b, c, d in boxes if d - b > c - a)
        self.level = sorted(((b + d) / 2, a, c) for a, b, c, d in boxes if d - b <= c - a)

    def between(self, left: float, right: float, at: Word | Cell) -> list[float]:
        """Where upright rules cross a line of text between two places."""
        near = self.upright[bisect_left(self.upright, (left,)) : bisect_right(self.upright, (right,))]
        return [x for x, top, bottom in near if top < at.y - 0.6 * at.size and bottom > at.y]

    def across(self, top: float, bottom: float, x: float) -> bool:
        """Whether a level rule passes x between two heights."""
        near = self.level[bisect_left(self.level, (top,)) : bisect_right(self.level, (bottom,))]
        return any(left - 1 <= x <= right + 1 for _, left, right in near)


def step(above: Line, below: Line) -> float:
    """The distance between two lines, in ems."""
    return (below[0].y - above[0].y) / max(above[0].size, below[0].size)


def lines(words: list[Word], rules: Rules) -> list[Line]:
    rows: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.y):
        if rows and word.y - rows[-1][0].y < 0.4 * min(word.size, rows[-1][0].size):
            rows[-1].append(word)
        else:
            rows.append([word])
    rows = [_whole_words(row, rules) for row in rows]
    found = []
    for index, row in enumerate(rows):
        near = rows[max(index - 5, 0) : index] + rows[index + 1 : index + 6]
        near = [other for other in near if abs(other[0].y - row[0].y) < 3.4 * row[0].size]
        cuts = [0, *_cuts(row, near, rules), len(row)]
        found.append([_cell(row[start:end]) for start, end in pairwise(cuts)])
    return found


def _whole_words(row: list[Word], rules: Rules) -> list[Word]:
    whole: list[Word] = []
    for word in sorted(row, key=lambda word: word.left):
        if whole and touching(last := whole[-1], word) and not rules.between(last.right - 0.5, word.left + 0.5, word):
            whole[-1] = replace(last, letters=last.letters + word.letters, right=word.right, source=word.source)
        else:
            whole.append(word)
    return whole


def _cell(words: list[Word]) -> Cell:
    main = max(words, key=lambda word: len(word.letters))
    return Cell(words, words[0].left, max(word.right for word in words), main.y, main.size)


def _cuts(row: list[Word], near: list[list[Word]], rules: Rules) -> list[int]:
    """The index of each word that starts a new cell."""
    gaps = {n: (b.left - a.right) / max(a.size, b.size) for n, (a, b) in enumerate(pairwise(row), 1)}
    ruled = {n for n in gaps if rules.between(row[n - 1].right - 0.5, row[n].left + 0.5, row[n])}
    groups: list[list[int]] = []  # justifying stretches all the spaces of a line alike
    for n, gap in gaps.items():
        figures = row[n - 1].text[-1].isdecimal() and row[n].text[0].isdecimal() and not row[n].spaced
        if gap > _WIDE or (figures and gap > 0.4 and row[n].source != row[n - 1].source):
            if groups and abs(gap - gaps[groups[-1][-1]]) < 0.08 + 0.03 * gap and _touch(gaps, groups[-1][-1], n):
                groups[-1].append(n)
            else:
                groups.append([n])
    next_to = [other for other in near if abs(other[0].y - row[0].y) < 2.4 * row[0].size]
    wide = {n for group in groups if not _spaces(row, group, gaps[group[0]], next_to) for n in group}
    wide |= {n for group in groups for n in group if _starts_column(row[n - 1], row[n], near)}
    return sorted(ruled | {n for n in wide if row[n - 1].text not in _BULLETS or gaps[n] > 2.5})


def _starts_column(a: Word, b: Word, near: list[list[Word]]) -> bool:
    """Whether other lines leave the gap open, and start again just where this one does."""
    level = [other for other in near if any(abs(word.left - b.left) < 0.3 for word in other)]
    return sum(_passage(a, b, other) != "blocked" for other in level) > 1


def _touch(gaps: dict[int, float], first: int, second: int) -> bool:
    return all(gaps[n] < 0.13 for n in range(first + 1, second))


def _spaces(row: list[Word], group: list[int], gap: float, near: list[list[Word]]) -> bool:
    """Whether equal wide gaps are word spaces: those of a table run on through the lines above and below."""
    verdicts = [[_passage(row[n - 1], row[n], other) for other in near] for n in group]
    blocked, shared = (sum(kind in verdict for verdict in verdicts) for kind in ("blocked", "shared"))
    words = row[group[0] - 1 : group[-1] + 1]
    wordy = 2 * sum(any(map(str.isalpha, word.text)) for word in words) > len(words)
    if len(group) > 1 and wordy and gap < 6 and blocked and (shared < len(group) or blocked == len(group)):
        return True
    stretched = gap < 12 and all(any(map(str.isalpha, word.text)) for word in words)
    return (wordy and gap < 1.3 and not shared) or (stretched and any(_fills(words, other) for other in near))


def _fills(words: list[Word], other: list[Word]) -> bool:
    """Whether another line has the same two margins, and more words between them with no wide gap."""
    under = [word for word in other if words[0].left - 1 < word.left < words[-1].right]
    if len(under) <= len(words) or max(abs(under[0].left - words[0].left), abs(under[-1].right - words[-1].right)) > 1:
        return False
    gaps, em = [b.left - a.right for a, b in pairwise(under)], under[0].size
    return max(gaps) < min(2 * em, words[1].left - words[0].right, min(gaps) + 0.4 * em)


def _passage(a: Word, b: Word, other: list[Word]) -> str:
    """How another line treats the gap between two words: it has "blocked" it, "shared" it, or left it "open"."""
    first = max(bisect_left(other, a.right, key=lambda word: word.left) - 1, 0)
    edge, widest = a.right, 0.0
    for word in other[first : bisect_left(other, b.left, key=lambda word: word.left)]:
        widest, edge = max(widest, word.left - edge), max(edge, word.right)
    if max(widest, b.left - edge) < min(_WIDE * a.size, 0.9 * (b.left - a.right)):
        return "blocked"
    return "shared" if other[0].left < a.right and other[-1].right > b.left else "open"
