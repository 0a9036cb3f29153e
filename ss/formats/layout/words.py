"""Joins glyphs into words.

A word's position is in the frame of its own direction of writing: x runs along the line, and y down the page.
Distances that are compared with a size are in ems.
"""

import math
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

Box = tuple[float, float, float, float]  # left, bottom, right, top
SPACE = 0.13
UNSPACED = re.compile("[\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uff9f\U00020000-\U0003ffff]")
_ACCENTS = dict(
    zip(
        "`´ˆ˜¯˘˙¨˚˝ˇ¸˛^~",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328\u0302\u0303",
        strict=True,
    )
)
_RAISED = dict(zip("0123456789+-−=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿ", strict=True))
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass(slots=True)
class Glyph:
    text: str
    x: float
    y: float
    size: float
    angle: int
    ink: Box
    room: Box  # as wide as the pen moves
    source: int  # which text object, in the order of drawing
    before: str  # " " after a drawn space, "+" if it goes straight on in the same object, or else ""
    mapped: bool = True


@dataclass(slots=True)
class Word:
    letters: list[str]  # from left to right, a glyph each
    left: float
    right: float
    y: float
    size: float
    source: int = -1
    spaced: bool = False  # a space is drawn before it

    @property
    def text(self) -> str:
        return "".join(self.letters)


def turned(box: Box, angle: int) -> Box:
    """A box of the page as (left, top, right, bottom) in the frame of text at an angle."""
    if not angle:
        return box[0], -box[3], box[2], -box[1]
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    corners = [(x * cos + y * sin, x * sin - y * cos) for x in box[::2] for y in box[1::2]]
    xs, ys = zip(*corners, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def words_by_angle(glyphs: list[Glyph]) -> dict[int, list[Word]]:
    """The words of each direction of writing."""
    _turn_vertical_writing(glyphs)
    pieces: dict[int, list[tuple[Glyph, Word]]] = defaultdict(list)
    for glyph in _without_duplicates(glyphs):
        left, y, _, _ = turned((glyph.x, glyph.y) * 2, glyph.angle)
        start, _, right, _ = turned(glyph.room, glyph.angle)
        if glyph.angle % 90:  # a slanted glyph's upright box is too wide
            right = left + max(2 * ((start + right) / 2 - left), 0.2 * glyph.size)
        if glyph.text in _ACCENTS or unicodedata.category(glyph.text[0]) == "Mn":
            left, _, right, _ = turned(glyph.ink, glyph.angle)
        piece = Word([glyph.text], left, max(left, right), y, glyph.size, glyph.source, glyph.before == " ")
        pieces[glyph.angle].append((glyph, piece))
    return {angle: _with_scripts(_words(_with_accents(found))) for angle, found in pieces.items()}


def _turn_vertical_writing(glyphs: list[Glyph]) -> None:
    """Treat upright Chinese or Japanese that runs down the page as a line turned by a right angle."""
    pairs = [(a, b) for a, b in pairwise(glyphs) if a.angle == 0 and UNSPACED.match(a.text) and UNSPACED.match(b.text)]
    down = [(a, b) for a, b in pairs if abs(a.x - b.x) < 0.2 * a.size and 0.7 < (a.y - b.y) / a.size < 1.15]
    if len(down) > max(2, len(pairs) / 2):
        lines = {round(glyph.x) for pair in down for glyph in pair}
        for glyph in glyphs:
            if glyph.angle == 0 and round(glyph.x) in lines:
                glyph.angle, glyph.room = 270, (glyph.x, glyph.y - glyph.size, glyph.x + glyph.size, glyph.y)


def _without_duplicates(glyphs: list[Glyph]) -> list[Glyph]:
    """Leave out the second copy of a glyph that is drawn twice, as for a shadow or a bold look."""
    kept: list[Glyph] = []
    near: dict[tuple[str, int, float, float], list[Glyph]] = defaultdict(list)  # by letter, size and part of the page
    copy = False
    for glyph in glyphs:
        text, x, y, size, reach = glyph.text, glyph.x, glyph.y, round(glyph.size), 0.16 * glyph.size
        side = 4 * size + 4
        was_copy, copy = copy, False
        for twin in near[text, size, x // side, y // side]:
            copy = copy or (abs(twin.x - x) < reach and abs(twin.y - y) < reach and twin.angle == glyph.angle)
        if not copy:
            glyph.before = glyph.before.strip("+") if was_copy else glyph.before
            for column in {(x - reach) // side, (x + reach) // side}:
                for row in {(y - reach) // side, (y + reach) // side}:
                    near[text, size, column, row].append(glyph)
            kept.append(glyph)
    return kept


def _with_accents(pieces: list[tuple[Glyph, Word]]) -> list[tuple[Glyph, Word]]:
    """Put each accent that is a glyph of its own on the letter that it stands over."""
    marks = [piece for glyph, piece in pieces if glyph.text in _ACCENTS or unicodedata.category(glyph.text[0]) == "Mn"]
    if not marks:
        return pieces
    marked, placed = set(map(id, marks)), set()
    letters = sorted((p for _, p in pieces if id(p) not in marked and p.text[0].isalpha()), key=lambda p: p.y)
    for mark in marks:
        middle = (mark.left + mark.right) / 2
        slack = 0 if mark.text in _ACCENTS else 0.15 * mark.size
        under = [p for p in _level_with(letters, mark, 0.55) if p.left - slack < middle < p.right + slack]
        if under:
            base = min(under, key=lambda p: abs((p.left + p.right) / 2 - middle) + abs(p.y - mark.y))
            base.letters[0] = base.letters[0].replace("ı", "i") + _ACCENTS.get(mark.text, mark.text)
            base.spaced = base.spaced or (mark.spaced and mark.text in _ACCENTS)
            placed.add(id(mark))
    return [(glyph, piece) for glyph, piece in pieces if id(piece) not in placed]


def _level_with(words: list[Word], word: Word, ems: float) -> list[Word]:
    """Those of the words, sorted by y, that are at about the height of one."""
    low = bisect_left(words, word.y - ems * word.size, key=lambda other: other.y)
    return words[low : bisect_right(words, word.y + ems * word.size, key=lambda other: other.y)]


def _words(pieces: list[tuple[Glyph, Word]]) -> list[Word]:
    """Join glyphs that were drawn in one go. Texts that overlap are thus never shuffled together."""
    words: list[Word] = []
    for glyph, piece in pieces:
        word = words[-1] if words else None
        if word and (word.source == piece.source or glyph.before == "+") and abs(word.y - piece.y) < 0.05 * piece.size:
            figures = word.letters[-1].isdigit() and glyph.text.isdigit()
            widest = (0.25 if figures else 0.45) if glyph.before == "+" else 0.02
            if -0.3 < (piece.left - word.right) / piece.size < widest and not piece.spaced:
                word.letters += piece.letters
                word.right, word.source = max(word.right, piece.right), piece.source
                continue
        words.append(piece)
    return words


def _with_scripts(words: list[Word]) -> list[Word]:
    """Bring superscripts and subscripts to their line, written so that they cannot pass for part of a number."""
    ordered = sorted(words, key=lambda word: word.y)
    heights = [word.y for word in ordered]
    moves = []
    for word in words:
        y, em = word.y, word.size
        hosts = ordered[bisect_left(heights, y + 0.15 * em) : bisect_right(heights, y + em)]
        hosts += ordered[bisect_left(heights, y - 0.6 * em) : bisect_right(heights, y - 0.1 * em)]
        for host in hosts if len(word.letters) < 40 else []:
            rise, smaller = (host.y - y) / host.size, em < 0.87 * host.size
            follows = -0.2 < (word.left - host.right) / host.size < (0.3 if smaller else 0.1)
            leads = -0.2 < (host.left - word.right) / host.size < 0.4
            if smaller and -0.4 < rise < 0.65 and (follows or leads):
                moves.append((word, host, rise))
                break
            if follows and 0.2 < rise < 0.6 and em <= host.size and len(word.letters) < 4 and word.text.isdigit():
                moves.append((word, host, rise))
                break
    moved = {id(word) for word, _, _ in moves}
    for word, _, rise in moves:  # a script may be drawn a glyph at a time, so that only its first touches the host
        for other in sorted(_level_with(ordered, word, 0.05), key=lambda other: other.left):
            if id(other) not in moved and other.size == word.size and abs(other.left - word.right) < SPACE * word.size:
                moved.add(id(other))
                word.letters, word.right, other.letters = word.letters + other.letters, other.right, []
        word.letters = [_script(word.text, rise)]
    for word, host, _ in moves:
        word.y, word.size = host.y, host.size
    return [word for word in words if word.letters]


def _script(text: str, rise: float) -> str:
    if rise < 0:
        return text.translate(_LOWERED)
    if all(letter in _RAISED or letter == "," for letter in text):
        return "".join(_RAISED.get(letter, letter) for letter in text)
    if not any(map(str.isalnum, text)) or text in ("st", "nd", "rd", "th", "er", "e", "re", "ème", "TM"):
        return text
    return f"^{text}" if len(text) == 1 else f"^({text})"
