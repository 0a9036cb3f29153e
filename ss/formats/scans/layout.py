"""Sets recognised pieces in reading order. It makes them as regular as a PDF's words, which ../layout/ expects."""

import math
from itertools import pairwise
from statistics import median

from ss.formats.layout import columns, lines, tables
from ss.formats.layout.words import Word
from ss.formats.scans.engine import Piece

_EM = 10  # the usual letters are scaled to this size, for which the layout's distances are made
_BOX = 1.25  # the height of a piece's box, in ems


def text_of(pieces: list[Piece]) -> str:
    if not pieces:
        return ""
    words, rules = _straightened(pieces), lines.Rules([])
    for edge in ("left", "right"):
        _align(words, edge)
    for row in _align(words, "y"):
        for word, following in pairwise(sorted(row, key=lambda word: word.left)):
            word.right = min(word.right, following.left - 0.3 * _EM)  # boxes that overlap are still two words
    earlier: tables.Spans = []
    regions = columns.regions(lines.lines(words, rules), rules)
    return "\n".join(line for region in regions for line in tables.written(region, rules, earlier))


def _straightened(pieces: list[Piece]) -> list[Word]:
    """Each piece as one word, with the page's slant taken out."""
    tops = sorted((piece.corners[:2] for piece in pieces), key=lambda top: -math.dist(*top))
    slant = median(math.atan2(b[1] - a[1], b[0] - a[0]) for a, b in tops[: len(tops) // 3 + 1])
    scale = _EM * _BOX / median(math.dist(piece.corners[0], piece.corners[3]) for piece in pieces)
    cos, sin = scale * math.cos(slant), scale * math.sin(slant)
    words = []
    for piece in pieces:
        xs, ys = [x * cos + y * sin for x, y in piece.corners], [y * cos - x * sin for x, y in piece.corners]
        words.append(Word([piece.text], min(xs) + 1, max(xs) - 1, sum(ys) / 4, _EM, spaced=True))
    return words


def _align(words: list[Word], edge: str) -> list[list[Word]]:
    """Give the words that nearly share an edge exactly the same one. Returns those groups."""
    groups: list[list[Word]] = []
    for word in sorted(words, key=lambda word: getattr(word, edge)):
        if groups and getattr(word, edge) - getattr(groups[-1][0], edge) < 0.6 * _EM:
            setattr(word, edge, getattr(groups[-1][0], edge))
            groups[-1].append(word)
        else:
            groups.append([word])
    return groups
