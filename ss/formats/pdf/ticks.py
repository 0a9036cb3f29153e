"""Reads the tick boxes, radio buttons and ticks that are drawn on a page as shapes.

Its outline tells a box. Its pixels tell whether it is ticked, since a tick is drawn in too many ways to list.
"""

from collections import defaultdict
from contextlib import closing
from itertools import pairwise

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from ss.formats.layout.words import Box, Glyph
from ss.formats.pdf.drawing import UNKNOWN, Drawing, Shape, around, holds

_TICKS = frozenset(f"xX×✓✔✕✖✗✘√•●■{UNKNOWN}")
_MOST = 1000  # more are the dots of a chart
_PIXELS, _CONTRAST = 40, 60  # along a box's side, and of 255


def read(
    page: pdfium.PdfPage, drawing: Drawing, glyphs: list[Glyph], fields: list[Box]
) -> tuple[list[tuple[str, Box]], list[Glyph]]:
    """Each sign with its place, and the glyphs but those that tick a box. A box under a form's field is left to it."""
    boxes = _boxes(drawing) if glyphs else []
    marks = [shape.box for shape in drawing.shapes[:_MOST] if _is_tick(shape)] if glyphs else []
    outlined = {shape.box for shape in drawing.shapes if shape.stroked}
    signs: dict[Box, str] = {}
    used: set[int] = set()
    for box in boxes:
        x, y = _centre(box)
        if any(holds(other, x, y) for other in fields) or _is_in_a_row(box, boxes):
            continue
        inside = [glyph for glyph in glyphs if abs(glyph.y - y) < 30 and holds(box, *_centre(glyph.ink), 0)]
        if len(inside) == 1 and inside[0].text in _TICKS:
            signs[box] = "☒"
            used.add(id(inside[0]))
        elif not inside:
            signs[box] = _sign(page, box, box in outlined)
    # An icon is also a filled shape with something in it. A box has an outline, a tick, or an empty one like it.
    empty = [box[2] - box[0] for box, sign in signs.items() if sign == "☐"]
    for box in {shape.box for shape in drawing.shapes} - outlined:
        if signs.get(box) == "☒" and not any(abs(box[2] - box[0] - side) < 2 for side in empty):
            ticks = [*marks, *(glyph.ink for glyph in glyphs if id(glyph) in used)]
            signs[box] = "☒" * any(holds(box, *_centre(tick)) for tick in ticks)
    signs |= {mark: "✓" for mark in marks if not any(holds(box, *_centre(mark)) for box in boxes + fields)}
    return [(sign, box) for box, sign in signs.items() if sign], [glyph for glyph in glyphs if id(glyph) not in used]


def _boxes(drawing: Drawing) -> list[Box]:
    """The outermost frames, but for those that are the O of a word drawn as shapes."""
    if len(drawing.shapes) > _MOST:
        return []
    frames = [shape.box for shape in drawing.shapes if _is_frame(shape)]
    letters = [shape.box for shape in drawing.shapes if not shape.stroked and not _is_frame(shape)]
    boxes: list[Box] = []
    for box in sorted(frames + _ruled_frames(drawing.rules), key=lambda box: box[0] - box[2]):
        beside = [other for other in letters if not holds(box, *_centre(other))]
        if not any(holds(other, *_centre(box), 0) for other in boxes) and not _is_in_a_row(box, beside):
            boxes.append(box)
    return boxes


def _centre(box: Box) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def _is_frame(shape: Shape) -> bool:
    """Whether its first outline is a square, with round corners or not, or a circle."""
    moves = [n for n, (kind, _, _) in enumerate(shape.steps) if n and kind == raw.FPDF_SEGMENT_MOVETO]
    steps = shape.steps[: moves[0]] if moves else shape.steps
    left, bottom, right, top = around([(x, y, x, y) for _, x, y in steps])
    side = min(right - left, top - bottom)
    if len(steps) < 5 or side < 5 or max(right - left, top - bottom) > 1.25 * side:
        return False
    lines = [(a, b) for a, b in pairwise(steps) if b[0] == raw.FPDF_SEGMENT_LINETO]
    square = all(min(abs(a[1] - b[1]), abs(a[2] - b[2])) < 0.1 * side for a, b in lines)
    return square and all(min(x - left, right - x, y - bottom, top - y) < 0.2 * side for _, x, y in steps)


def _ruled_frames(rules: list[Box]) -> list[Box]:
    """The squares whose four sides are drawn one by one."""
    short = [rule for rule in rules if 5 < max(rule[2] - rule[0], rule[3] - rule[1]) < 20]
    level: dict[int, list[Box]] = defaultdict(list)
    for rule in sorted((rule for rule in short if rule[2] - rule[0] > rule[3] - rule[1]), key=lambda rule: rule[1]):
        level[round(rule[0])].append(rule)
    pairs = [around([a, b]) for same in level.values() for a, b in pairwise(same)]
    squares = [box for box in pairs if 0.8 < (box[3] - box[1]) / (box[2] - box[0]) < 1.25][:_MOST]
    upright = [_centre(rule) for rule in short if rule[2] - rule[0] < rule[3] - rule[1]] if squares else []
    return [
        box
        for box in squares
        if all(any(abs(x - side) < 2 and abs(y - _centre(box)[1]) < 2 for x, y in upright) for side in box[::2])
    ]


def _is_in_a_row(box: Box, boxes: list[Box]) -> bool:
    """Whether it touches one to its left or right, as the boxes for the letters of a name do."""
    y = _centre(box)[1]
    return any(other is not box and (holds(other, box[0], y) or holds(other, box[2], y)) for other in boxes)


def _is_tick(shape: Shape) -> bool:
    """Whether it is a short stroke down and a long one up."""
    if not shape.stroked or len(shape.steps) != 3:
        return False
    left, foot, right = sorted(step[1:] for step in shape.steps)
    return foot == shape.steps[1][1:] and 0 < 1.3 * (left[1] - foot[1]) < right[1] - foot[1]


def _sign(page: pdfium.PdfPage, box: Box, outlined: bool) -> str:
    """What a frame shows, or "" if it is only a patch of colour, such as a bullet."""
    left, bottom, right, top = page.get_bbox()
    crop = (box[0] - left, box[1] - bottom, right - box[2], top - box[3])
    if min(crop) < 0:
        return ""
    with closing(page.render(_PIXELS / (box[2] - box[0]), crop=crop, grayscale=True, may_draw_forms=False)) as bitmap:
        shades = np.array(bitmap.to_numpy(), np.int16).reshape(bitmap.height, bitmap.width)
    down, along = (np.linspace(-1, 1, count) for count in shades.shape)
    reach = np.hypot(*np.meshgrid(along, down))  # from the middle, where the frame is at 1
    middle, rim = shades[reach < 0.5], shades[(reach > 0.5) & (reach < 0.95)]
    if np.ptp(middle) > _CONTRAST:
        return "☒"
    if middle.mean() - rim.min() > _CONTRAST / 2:
        return "☐"
    if shades[(reach > 0.5) & (reach < 0.75)].max() - middle.mean() > _CONTRAST:  # a dot in a ring
        return "☒"
    return "" if not outlined else "■" if middle.mean() < 160 else "☐"
