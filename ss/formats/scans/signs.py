"""Finds in the ink what the engine overlooks: tick boxes, and a minus that stands alone or ends a piece."""

import math
import re
from dataclasses import replace
from statistics import median
from typing import Any

import cv2
import numpy as np

from ss.formats.layout.words import UNSPACED
from ss.formats.scans.pieces import DOUBT, Piece

_DASH = re.compile("[-‐‑‒–—―−_~一=]")


def restored(pieces: list[Piece], pixels: Any) -> list[Piece]:
    """The pieces with the dashes that the picture has. One whose place in a number is not clear leaves a mark."""
    height = _height(pieces)
    blots = [(x + w / 2, y + h / 2, w, h) for x, y, w, h in _ink(pixels, height)[1]]
    dashes = {b for b in blots if 0.12 * height < b[2] < 1.1 * height and b[3] < min(0.2 * height, 0.7 * b[2])}
    if not dashes:
        return pieces
    middles = np.array([blot[:2] for blot in blots])
    is_dash = np.array([blot in dashes for blot in blots])
    taken, beside = np.zeros(len(blots), bool), np.zeros(len(blots), bool)
    found = []
    for piece in pieces:
        along, down = _within(piece, middles)
        inside = (along > 0) & (along < 1) & (down > 0) & (down < 1)
        level = is_dash & (down > 0.3) & (down < 0.72)
        taken |= inside
        beside |= level
        if any(map(str.isdecimal, piece.text)):
            piece = _signed(piece, along[inside & level], along[inside & ~is_dash])
        found.append(piece)
    for n in np.flatnonzero(beside & ~taken):
        x, y, width, _ = blots[n]
        row = (np.abs(middles[:, 1] - y) < 0.15 * height) & (np.abs(middles[:, 0] - x) < width + 0.8 * height)
        if np.count_nonzero(row & is_dash) == 1:  # more are a dashed line
            found.append(_piece("-", x, y - 0.05 * height, width + 4, height))
    return found


def take_tick_boxes(pieces: list[Piece], pixels: Any) -> list[Piece]:
    """The picture's square tick boxes, which are rubbed out of it."""
    if len(UNSPACED.findall("".join(piece.text for piece in pieces))) > len(pieces):  # some of its letters are squares
        return []
    height = _height(pieces)
    ink, blots = _ink(pixels, height)
    found = []
    for x, y, w, h in blots:
        if min(w, h) < max(0.45 * height, 11) or w > 2 * height:
            continue
        level, room = ink[y : y + h], round(0.25 * h)
        alone = not level[:, max(x - room, 0) : x].any() and not level[:, x + w : x + w + room].any()  # unlike a letter
        if alone and (sign := _tick_box(level[:, x : x + w])):
            found.append(_piece(sign, x + w / 2, y + h / 2, w, height))
            around = pixels[max(y - 2, 0) : y + h + 2, max(x - 2, 0) : x + w + 2]
            around[:] = around[0, 0].copy()
    return found


def _tick_box(ink: Any) -> str:
    """The sign for a blot that is a square frame, which its tick may overshoot. Or else ""."""
    rows, columns = np.flatnonzero(ink.mean(axis=1) > 0.6), np.flatnonzero(ink.mean(axis=0) > 0.6)
    if not rows.size or not columns.size:
        return ""
    frame = ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    side = min(frame.shape)
    edges = (frame[:2], frame[-2:], frame.T[:2], frame.T[-2:])
    if side < max(11, 0.85 * max(frame.shape)) or any(edge.any(axis=0).mean() < 0.95 for edge in edges):
        return ""
    across, down = ink[(rows[0] + rows[-1]) // 2], ink[:, (columns[0] + columns[-1]) // 2]
    if across[: max(columns[0] - 1, 0)].any() or down[: max(rows[0] - 1, 0)].any():  # it bulges, as an O does
        return ""
    if np.count_nonzero(frame.mean(axis=0) > 0.8) > 0.36 * side:  # its sides are as thick as a bold letter's
        return ""
    inside = frame[side // 4 : -(side // 4), side // 4 : -(side // 4)].mean()
    return "☐" if inside < 0.04 else "☒" if frame.mean() < 0.8 else ""


def _height(pieces: list[Piece]) -> float:
    return median([math.dist(piece.corners[0], piece.corners[3]) for piece in pieces] or [1])


def _piece(text: str, x: float, y: float, width: float, height: float) -> Piece:
    left, right, top, bottom = x - width / 2, x + width / 2, y - height / 2, y + height / 2
    return Piece(text, [[left, top], [right, top], [right, bottom], [left, bottom]], [1])


def _ink(pixels: Any, height: float) -> tuple[Any, list[tuple[int, int, int, int]]]:
    """Which pixels are ink, and the left, top, width and height of each patch of it that is as low as a line."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    grey = grey if np.median(grey[::8, ::8]) > 110 else 255 - grey
    ink = cv2.adaptiveThreshold(grey, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, int(height) * 2 + 3, 35)
    _, _, sizes, _ = cv2.connectedComponentsWithStats(ink)
    return ink > 0, [(x, y, w, h) for x, y, w, h, area in sizes[1:].tolist() if area > 2 and h < 2 * height]


def _within(piece: Piece, points: Any) -> tuple[Any, Any]:
    """How far along a piece each point is, and how far down it, from 0 to 1."""
    first, right, _, under = np.array(piece.corners)
    along, down = right - first, under - first
    return (points - first) @ along / (along @ along), (points - first) @ down / (down @ down)


def _signed(piece: Piece, dashes: Any, others: Any) -> Piece:
    text = piece.text
    if not others.size or len(_DASH.findall(text)) >= dashes.size:
        return piece
    if dashes.min() < others.min() and not _DASH.match(text):
        text = f"-{text}"
    if dashes.max() > others.max() and not _DASH.match(text.removesuffix(DOUBT)[-1]):
        text = f"{text}-"
    if len(_DASH.findall(text)) < dashes.size:
        text = re.sub(r"\S*\d\S*", lambda number: number[0].removesuffix(DOUBT) + DOUBT, text)
    return replace(piece, text=text)
