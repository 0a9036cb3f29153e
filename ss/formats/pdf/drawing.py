"""What is drawn on a PDF page, from PDFium: glyphs, ruled lines, pictures, outlines and small shapes.

Positions are in points, before the page's own rotation, with y going up. Callers hold the lock in reader.py.
"""

import math
import unicodedata
from collections.abc import Iterator
from ctypes import addressof, c_double, c_float, c_int, c_uint, create_string_buffer
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from ss.formats.layout.words import Box, Glyph

UNKNOWN = "\ufffd"
_MOST_PIXELS = 100_000_000  # a larger picture is not painted
_SYMBOLS = {0xF0B7: "•", 0xF0A7: "▪", 0xF0D8: "➢", 0xF076: "❖", 0xF0FC: "✓", 0xF0A8: "☐", 0xF0FE: "☑"}  # Word's bullets
_SYMBOLS |= {0xF06F: "☐", 0xF0FD: "☒", 0xF0FB: "✗"}
_SMALLEST, _LARGEST = 5.5, 24  # the side of a tick box

_LIGATURES = {joined[::-1]: joined for joined in ("لا", "لأ", "لإ", "لآ")}


@dataclass
class Shape:
    """A path of about the size and proportions of a tick box."""

    box: Box
    steps: list[tuple[int, float, float]]  # PDFium's kind of segment, and the point that it goes to
    stroked: bool


@dataclass
class Drawing:
    glyphs: list[Glyph] = field(default_factory=list)
    texts: list[Any] = field(default_factory=list)
    rules: list[Box] = field(default_factory=list)
    pictures: list[tuple[Box, int]] = field(default_factory=list)  # each with the number of texts drawn before it
    outlines: list[int] = field(default_factory=list)  # the number of points in each filled shape as low as a letter
    shapes: list[Shape] = field(default_factory=list)


def drawing(page: pdfium.PdfPage) -> Drawing:
    found = Drawing()
    for thing, matrix in _objects(page.raw, raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject, pdfium.PdfMatrix()):
        kind = raw.FPDFPageObj_GetType(thing)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            found.texts.append(thing)
            _give_width(thing)
        elif kind == raw.FPDF_PAGEOBJ_IMAGE:
            found.pictures.append((_bounds(thing, matrix), len(found.texts)))
            raw.FPDFImageObj_GetImagePixelSize(thing, width := c_uint(), height := c_uint())
            raw.FPDFPageObj_SetIsActive(thing, width.value * height.value <= _MOST_PIXELS)
        elif kind == raw.FPDF_PAGEOBJ_PATH:
            _add_path(found, thing, matrix)
    text = page.get_textpage()
    found.glyphs = _glyphs(text.raw, {addressof(thing.contents): n for n, thing in enumerate(found.texts)})
    text.close()
    _name_unmapped(found.glyphs)
    return found


def _objects(holder: Any, count: Any, get: Any, matrix: Any) -> Iterator[tuple[Any, Any]]:
    for index in range(count(holder)):
        thing = get(holder, index)
        if raw.FPDFPageObj_GetType(thing) == raw.FPDF_PAGEOBJ_FORM:
            inner = _matrix(thing).multiply(matrix)
            yield from _objects(thing, raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject, inner)
        else:
            yield thing, matrix


def _matrix(thing: Any) -> Any:
    raw.FPDFPageObj_GetMatrix(thing, matrix := raw.FS_MATRIX())
    return pdfium.PdfMatrix.from_raw(matrix)


def _bounds(thing: Any, matrix: Any) -> Box:
    sides = [c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(thing, *sides)
    box: Box = matrix.on_rect(*(side.value for side in sides))
    return box


def _give_width(text: Any) -> None:
    """PDFium skips a text with no ink, such as a letter that this computer has no font for. A stroke widens it."""
    raw.FPDFPageObj_GetBounds(text, left := c_float(), c_float(), right := c_float(), c_float())
    if right.value - left.value < 0.01:
        mode = raw.FPDFTextObj_GetTextRenderMode(text)
        raw.FPDFTextObj_SetTextRenderMode(text, raw.FPDF_TEXTRENDERMODE_STROKE)
        raw.FPDFPageObj_SetStrokeWidth(text, 1)
        raw.FPDFPageObj_Transform(text, 1, 0, 0, 1, 0, 0)
        raw.FPDFTextObj_SetTextRenderMode(text, mode)


def _add_path(found: Drawing, path: Any, matrix: Any) -> None:
    raw.FPDFPath_GetDrawMode(path, filled := c_int(), stroked := c_int())
    box, points = _bounds(path, matrix), raw.FPDFPath_CountSegments(path)
    narrow, long = sorted((box[2] - box[0], box[3] - box[1]))
    if narrow > _SMALLEST and long < min(_LARGEST, 1.7 * narrow) and points < 250:
        found.shapes.append(Shape(box, list(_steps(path, matrix)), bool(stroked.value)))
    if narrow <= 2.5 and long > 5 and points <= 6:
        found.rules.append(box)
    elif filled.value and points > 6 and (narrow < 40 or points > 300):
        found.outlines.append(points)
    elif stroked.value and points < 2000:
        for (_, *last), (kind, *here) in pairwise(_steps(path, matrix)):
            (left, right), (bottom, top) = sorted((last[0], here[0])), sorted((last[1], here[1]))
            straight = kind == raw.FPDF_SEGMENT_LINETO
            if straight and min(right - left, top - bottom) < 0.5 and max(right - left, top - bottom) > 5:
                found.rules.append((left, bottom, right, top))


def _steps(path: Any, matrix: Any) -> Iterator[tuple[int, float, float]]:
    matrix, x, y = _matrix(path).multiply(matrix), c_float(), c_float()
    for index in range(raw.FPDFPath_CountSegments(path)):
        raw.FPDFPathSegment_GetPoint(step := raw.FPDFPath_GetPathSegment(path, index), x, y)
        yield raw.FPDFPathSegment_GetType(step), *matrix.on_point(x.value, y.value)


def _glyphs(text: Any, sources: dict[int, int]) -> list[Glyph]:
    glyphs: list[Glyph] = []
    x, y, left, right, bottom, top = (c_double() for _ in range(6))
    room, matrix = raw.FS_RECTF(), raw.FS_MATRIX()
    last, size, angle, before = -1, 0.0, 0, ""
    for index in range(raw.FPDFText_CountChars(text)):
        code = raw.FPDFText_GetUnicode(text, index)
        mapped = not raw.FPDFText_HasUnicodeMapError(text, index)
        if code == 0xAD or (code in (2, 0xFFFE) and raw.FPDFText_IsHyphen(text, index)):
            code = ord("-")
        letter = _SYMBOLS.get(code) or (chr(code) if code <= 0x10FFFF else UNKNOWN)
        if (letter.isspace() and (mapped or letter == " ")) or letter in "\u200b\ufeff":
            before = "" if raw.FPDFText_IsGenerated(text, index) else " "
            continue
        if not (thing := raw.FPDFText_GetTextObject(text, index)):
            continue
        if letter == "`" and b"rupee" in _font_name(thing).lower():  # such fonts put the sign on that key
            letter = "₹"
        if (source := sources[addressof(thing.contents)]) != last:
            raw.FPDFText_GetMatrix(text, index, matrix)
            scale = raw.FPDFText_GetFontSize(text, index)
            height = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
            size = max(abs(scale) * height, 0.1)
            angle = round(math.degrees(math.atan2(matrix.b * scale, matrix.a * scale))) % 360
            square = round(angle / 90) * 90
            angle = square % 360 if abs(angle - square) <= 3 else angle  # the lines of a crooked scan
            before = before.strip("+")
        raw.FPDFText_GetCharOrigin(text, index, x, y)
        raw.FPDFText_GetCharBox(text, index, left, right, bottom, top)
        raw.FPDFText_GetLooseCharBox(text, index, room)
        ink, loose = (left.value, bottom.value, right.value, top.value), (room.left, room.bottom, room.right, room.top)
        same = glyphs[-1] if source == last else None
        if same and same.x == x.value and same.y == y.value and not unicodedata.combining(same.text[0]):
            # A ligature, a surrogate pair, or a span's ActualText. PDFium turns an Arabic ligature's letters round.
            turned = same.ink == ink and unicodedata.bidirectional(letter) in ("R", "AL")
            same.text = letter + same.text if turned else same.text + before.strip("+") + letter
            same.text = _LIGATURES.get(same.text, same.text)
            same.ink, same.room = around([same.ink, ink]), around([same.room, loose])
        else:
            glyphs.append(Glyph(letter, x.value, y.value, size, angle, ink, loose, source, before, mapped))
        last, before = source, "+"
    return glyphs


def _font_name(text: Any) -> bytes:
    raw.FPDFFont_GetBaseFontName(raw.FPDFTextObj_GetFont(text), name := create_string_buffer(128), len(name))
    return name.value


def around(boxes: list[Box]) -> Box:
    left, bottom, right, top = zip(*boxes, strict=True)
    return min(left), min(bottom), max(right), max(top)


def holds(box: Box, x: float, y: float, slack: float = 2) -> bool:
    return box[0] - slack <= x <= box[2] + slack and box[1] - slack <= y <= box[3] + slack


def _name_unmapped(glyphs: list[Glyph]) -> None:
    """Put UNKNOWN for each glyph that its font gives no character for.

    TeX's bitmap fonts name none, yet use ASCII's codes. Those are kept if they have the vowels of words.
    """
    codes = "".join(glyph.text for glyph in glyphs if not glyph.mapped)
    vowels, small = sum(map(codes.count, "aeiou")), sum("a" <= code <= "z" for code in codes)
    is_ascii = len(codes) >= 20 and small > 0.5 * len(codes) and vowels > 0.3 * small
    for glyph in glyphs:
        if not glyph.mapped and not (is_ascii and glyph.text.isascii()):
            glyph.text = UNKNOWN
        elif not glyph.text.isprintable():
            whole = glyph.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            glyph.text = "".join(UNKNOWN if unicodedata.category(c) in ("Cc", "Co") else c for c in whole)
