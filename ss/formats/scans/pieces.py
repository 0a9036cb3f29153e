"""A piece of recognised text, with marks for what is in doubt, and cut where its ink has a gap wider than a space."""

import re
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import Any

import numpy as np

DOUBT, UNREADABLE = "[?]", "[unreadable]"
_SURE = 0.8  # a word with a letter below this is marked
_GAP = 0.55  # of the height of the ink: wider than a space
_WIDER = 1.6  # times the spaces around it, which a typewriter or justifying makes wide


@dataclass(frozen=True)
class Piece:
    """A line, or a table's cell."""

    text: str
    corners: list[list[float]]  # x and y, clockwise from the top left
    odds: list[float]  # of each character


def marked(text: str, odds: list[float]) -> str:
    """The text with a mark after each doubtful word."""
    words = re.finditer(r"\S+", text)
    return " ".join(w[0] + DOUBT * (min(odds[w.start() : w.end()], default=0) < _SURE) for w in words) or UNREADABLE


@dataclass(frozen=True)
class Gap:
    """A stretch with no ink between two letters of a piece."""

    letter: int  # the index of the one after it
    start: float  # as a share of the piece's length
    end: float
    width: float  # in heights of the ink


def gaps(text: str, places: list[float], crop: Any) -> list[Gap]:
    """Those that were read as spaces, or are wider than one. `places` says how far along each letter is."""
    letters = [n for n, letter in enumerate(text) if not letter.isspace()]
    grey = crop[..., 1].astype(np.int16)
    contrast = np.abs(grey - int(np.median(grey)))
    ink = contrast > 0.4 * contrast.max()
    inked = np.flatnonzero(ink.any(axis=0))
    height, length = np.count_nonzero(ink.any(axis=1)), ink.shape[1]
    found: dict[int, Gap] = {}
    for n in np.flatnonzero(np.diff(inked) > 0.2 * height) if len(letters) == len(places) else []:
        start, end = (inked[n] + 1) / length, inked[n + 1] / length
        if 0 < (before := sum(place < (start + end) / 2 for place in places)) < len(letters):
            gap = Gap(letters[before], start, end, (end - start) * length / height)
            if text[gap.letter - 1].isspace() or gap.width > 2 * _GAP:
                found[before] = max(gap, found.get(before, gap), key=lambda each: each.width)
    return list(found.values())


def parted(read: list[tuple[Piece, list[Gap]]]) -> list[Piece]:
    """A page's pieces with their marks, and with the close cells that the engine took for one apart."""
    widths = sorted(gap.width for _, own in read for gap in own) or [0]
    usual = widths[(len(widths) - 1) // 4]
    found = []
    for piece, own in read:
        space = max(usual, median(gap.width for gap in own)) if len(own) > 3 else usual
        found += _cut(piece, [gap for gap in own if gap.width > min(max(_GAP, _WIDER * space), 4 * _GAP)])
    return found


def _cut(piece: Piece, at: list[Gap]) -> list[Piece]:
    a, b, c, d = np.array(piece.corners)
    found = []
    for before, after in pairwise([Gap(0, 0, 0, 0), *at, Gap(len(piece.text), 1, 1, 0)]):
        left, right = before.end, after.start
        corners = np.array([a + left * (b - a), a + right * (b - a), d + right * (c - d), d + left * (c - d)])
        odds = piece.odds[before.letter : after.letter or None]
        found.append(Piece(marked(piece.text[before.letter : after.letter], odds), corners.tolist(), odds))
    return found
