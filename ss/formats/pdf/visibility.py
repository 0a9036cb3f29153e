"""Which of a page's glyphs a reader sees.

The page is painted without its text and with it. A glyph that changes no pixel is not seen, whatever the reason: it is
clipped, covered, transparent, in a hidden layer, or the colour of its background.
"""

import math
from collections import defaultdict
from ctypes import c_uint
from typing import Any

import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray
from pypdfium2 import raw

from ss.formats.layout.words import Box, Glyph
from ss.formats.pdf.drawing import Drawing, around, holds

_STAMP_GLYPHS = 150  # the real text on a page-sized scan, such as a stamp, is shorter than this
_NUMBER_GLYPHS = 20  # and a page number, beside a smaller scan, than this
_PIXELS_A_POINT, _MOST_PIXELS = 1.5, 12_000_000
_FAINTEST, _SHARP = 6, 24  # of 255
_LAYERS = 8


class _Canvas:
    def __init__(self, page: pdfium.PdfPage) -> None:
        page.set_rotation(0)
        self.page = page
        self.left, self.bottom, self.right, self.top = page.get_bbox()
        self.area: float = max((self.right - self.left) * (self.top - self.bottom), 1)
        self.scale = min(_PIXELS_A_POINT, math.sqrt(_MOST_PIXELS / self.area))

    def paint(self) -> NDArray[np.uint8]:
        bitmap = self.page.render(self.scale, draw_annots=False, may_draw_forms=False, prefer_bgrx=True)
        pixels = np.array(bitmap.to_numpy())
        bitmap.close()
        return pixels

    def window(self, box: Box) -> tuple[slice, slice]:
        left, right = (box[0] - self.left) * self.scale, (box[2] - self.left) * self.scale
        top, bottom = (self.top - box[3]) * self.scale, (self.top - box[1]) * self.scale
        return slice(max(int(top), 0), max(int(bottom + 1), 0)), slice(max(int(left), 0), max(int(right + 1), 0))

    def share(self, box: Box) -> float:
        width, height = (
            min(box[2], self.right) - max(box[0], self.left),
            min(box[3], self.top) - max(box[1], self.bottom),
        )
        return float(max(width, 0) * max(height, 0) / self.area)


def visible_glyphs(page: pdfium.PdfPage, drawing: Drawing) -> tuple[list[Glyph], bool, list[Box]]:
    """The glyphs that are seen or spell out a scan, whether the page is a scan with none, and its unread pictures."""
    canvas = _Canvas(page)
    share = sum(canvas.share(box) for box, _ in drawing.pictures)
    pictured = share > 0.5
    if not drawing.glyphs:
        return [], bool(drawing.pictures), []
    texts: dict[int, list[Glyph]] = defaultdict(list)
    for glyph in drawing.glyphs:
        texts[glyph.source].append(glyph)
    windows = {source: canvas.window(around([glyph.ink for glyph in texts[source]])) for source in texts}
    _show(drawing.texts, False)
    bare = canvas.paint()
    _show([text for source, text in enumerate(drawing.texts) if source not in texts], True)  # copies that PDFium drops
    shown: dict[int, list[Glyph]] = {}
    inked = np.zeros(bare.shape[:2], bool)
    for layer in _layers(windows, bare.shape[:2]):
        _show([drawing.texts[source] for source in layer], True)
        full = canvas.paint()
        changed = (np.maximum(full, bare) - np.minimum(full, bare) > _FAINTEST).view(np.uint32)[..., 0] != 0
        _show([drawing.texts[source] for source in layer], False)
        inked |= changed
        for source in layer:
            shown[source] = _visible(texts[source], drawing.texts[source], changed, canvas)
    few = sum(map(len, shown.values())) < _STAMP_GLYPHS
    recognised: list[Glyph] = []
    spaces_drawn = 12 * sum(glyph.before == " " for glyph in drawing.glyphs) > len(drawing.glyphs)
    for source, glyphs in texts.items():
        behind = bare[windows[source]]
        if shown[source] or not behind.size or inked[windows[source]].mean() > 0.05:
            continue
        if _spells_picture(glyphs[0], drawing, pictured) and (few or np.ptp(behind[..., 1]) > 40):
            shown[source] = glyphs
            recognised.append(glyphs[0])
            if spaces_drawn and not glyphs[0].before:  # a recognised word is stretched to fit, often in pieces
                glyphs[0].before = "+"
    kept = {id(glyph) for glyphs in shown.values() for glyph in glyphs}
    stamped = (pictured and few) or (share > 0.2 and len(kept) < _NUMBER_GLYPHS)
    scan = (stamped and not recognised) or (bool(drawing.pictures) and not kept)
    unread = [
        box
        for box in _whole([box for box, _ in drawing.pictures if not scan])
        if _has_detail(bare[canvas.window(box)]) and not any(holds(box, glyph.x, glyph.y) for glyph in recognised)
    ]
    return [glyph for glyph in drawing.glyphs if id(glyph) in kept], scan, unread


def _whole(pictures: list[Box]) -> list[Box]:
    """Join the strips and tiles that one picture is often stored as."""
    found: list[Box] = []
    for box in pictures:
        last = found[-1] if found else None
        if last and all(box[n] < last[n + 2] + 1 and last[n] < box[n + 2] + 1 for n in (0, 1)):
            found[-1] = around([last, box])
        else:
            found.append(box)
    return found


def _has_detail(pixels: NDArray[np.uint8]) -> bool:
    """Whether a picture shows more than a fill, a shade or a line."""
    inner = pixels[1:-1, 1:-1, 1].astype(np.int16)
    return min(inner.shape) > 4 and all(np.abs(np.diff(inner, axis=axis)).max() > _SHARP for axis in (0, 1))


def _show(texts: list[Any], active: bool) -> None:
    for text in texts:
        raw.FPDFPageObj_SetIsActive(text, active)


def _layers(windows: dict[int, tuple[slice, slice]], shape: tuple[int, ...]) -> list[list[int]]:
    """Separate the texts that overlap, so that a covered text is not seen through the ink of its replacement."""
    taken = np.zeros(shape, np.uint8)
    layers: list[list[int]] = [[] for _ in range(_LAYERS)]
    for source, (rows, columns) in windows.items():
        core = taken[rows.start + 1 : max(rows.stop - 1, 0), columns.start + 1 : max(columns.stop - 1, 0)]
        used = int(np.bitwise_or.reduce(core, axis=None))
        free = next((layer for layer in range(_LAYERS) if not used >> layer & 1), _LAYERS - 1)
        core |= 1 << free
        layers[free].append(source)
    return [layer for layer in layers if layer]


def _visible(glyphs: list[Glyph], text: Any, changed: NDArray[np.bool_], canvas: _Canvas) -> list[Glyph]:
    marks = [changed[canvas.window(glyph.ink)] for glyph in glyphs]
    inked = [1 in mark.tobytes() for mark in marks]
    if all(inked):
        return glyphs
    if _transparent(text):
        return []
    # Pixels say nothing of a text that is a stencil, or of a letter that this computer has no font for.
    stencil = raw.FPDFTextObj_GetTextRenderMode(text) == raw.FPDF_TEXTRENDERMODE_CLIP
    embedded = raw.FPDFFont_GetIsEmbedded(raw.FPDFTextObj_GetFont(text))
    unsure = [stencil or g.ink[3] - g.ink[1] < 0.02 or (not embedded and g.text > "\u00ff") for g in glyphs]
    if not any(inked) and not all(unsure):
        return []
    return [g for g, mark, ink, doubt in zip(glyphs, marks, inked, unsure, strict=True) if ink or (doubt and mark.size)]


def _transparent(text: Any) -> bool:
    mode, alpha = raw.FPDFTextObj_GetTextRenderMode(text), c_uint(255)
    raw.FPDFPageObj_GetFillColor(text, c_uint(), c_uint(), c_uint(), alpha)
    return bool(mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE or (mode == raw.FPDF_TEXTRENDERMODE_FILL and not alpha.value))


def _spells_picture(glyph: Glyph, drawing: Drawing, pictured: bool) -> bool:
    """Whether an unseen glyph lies as text recognition puts it: invisible on a picture, or beneath a page-sized one."""
    transparent = _transparent(drawing.texts[glyph.source])
    return any(
        holds(box, glyph.x, glyph.y)
        for box, texts_before in drawing.pictures
        if transparent or (pictured and glyph.source < texts_before)
    )
