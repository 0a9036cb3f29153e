"""Writes recognised pieces where they stand. It makes them as regular as a PDF's words, which ../layout/ expects."""

import math
from itertools import pairwise
from statistics import median

import numpy as np

from ss.formats.layout import blocks
from ss.formats.layout.rules import Rules
from ss.formats.layout.words import Word
from ss.formats.scans.pieces import Piece

_EM = 10  # the usual letters are scaled to this size, for which the layout's distances are made
_BOX = 1.25  # the height of a piece's box, in ems


def text_of(pieces: list[Piece]) -> str:
    if not pieces:
        return ""
    words = _straightened(pieces)
    for edge in ("left", "right"):
        _align(words, edge)
    for row in _align(words, "y"):
        for word, following in pairwise(sorted(row, key=lambda word: word.left)):
            word.right = max(word.left, min(word.right, following.left - 0.5 * _EM))  # two pieces are two phrases
    return blocks.texts([blocks.blocks(words, Rules([]))])[0]


def _straightened(pieces: list[Piece]) -> list[Word]:
    """Each piece as one word, with the page's slant taken out."""
    slant = _slant(pieces)
    scale = _EM * _BOX / median(math.dist(piece.corners[0], piece.corners[3]) for piece in pieces)
    cos, sin = scale * math.cos(slant), scale * math.sin(slant)
    words: list[Word] = []
    for piece in pieces:
        xs, ys = [x * cos + y * sin for x, y in piece.corners], [y * cos - x * sin for x, y in piece.corners]
        words.append(Word([piece.text], min(xs) + 1, max(xs) - 1, sum(ys) / 4, _EM, len(words)))
    return words


def _slant(pieces: list[Piece]) -> float:
    """The angle of the longest pieces. Short ones tell it only roughly, so it is then the one that levels the rows."""
    tops = sorted((piece.corners[:2] for piece in pieces), key=lambda top: -math.dist(*top))[: len(pieces) // 3 + 1]
    rough = median(math.atan2(b[1] - a[1], b[0] - a[0]) for a, b in tops)
    height = median(math.dist(piece.corners[0], piece.corners[3]) for piece in pieces)
    if median(math.dist(*top) for top in tops) > 10 * height:
        return rough
    xs, ys = np.array([piece.corners for piece in pieces]).mean(axis=1).T

    def levelness(slant: float) -> float:
        steps = np.diff(np.sort(ys * math.cos(slant) - xs * math.sin(slant)))
        return float(np.exp(-((4 * steps / height) ** 2)).sum()) - 20 * abs(slant - rough)

    return max((rough + n / 1000 for n in range(-25, 26)), key=levelness)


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
