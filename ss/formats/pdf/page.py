"""Reads one PDF page: its text in reading order, and what keeps that from being all of it."""

import re
from itertools import pairwise
from pathlib import Path

import pypdfium2 as pdfium

from ss.formats.layout import columns, tables
from ss.formats.layout import lines as pdf_lines
from ss.formats.layout.spelling import spell
from ss.formats.layout.words import Box, Word, turned, words_by_angle
from ss.formats.pdf import drawing as pdf_drawing
from ss.formats.pdf import fields, objects, visibility
from ss.formats.pdf.drawing import UNKNOWN

_POINTS_A_LETTER = 25  # in a letter's outline, roughly


def opened(path: Path, data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise objects.needs_password(path) from None
        raise


def read(page: pdfium.PdfPage, typed: fields.Typed, earlier: tables.Spans) -> tuple[str, str]:
    """The page's text, and its fault as a key of reader.NOTES, or ""."""
    upright = page.get_rotation()
    drawing = pdf_drawing.drawing(page)
    glyphs, scan = visibility.visible_glyphs(page, drawing)
    unknown = sum(UNKNOWN in glyph.text for glyph in glyphs)
    letters = sum(drawing.outlines) / _POINTS_A_LETTER
    varied = len(set(drawing.outlines)) > 5 or max(drawing.outlines, default=0) > 100  # unlike a chart's dots
    faults = {
        "scan": scan,
        "font": unknown > 0.2 * len(glyphs),
        "outlines": letters > 0 if not glyphs else varied and letters > max(20, len(glyphs)),
        "characters": unknown > 0,
    }
    fault = next((name for name, found in faults.items() if found), "")
    text = _text(words_by_angle(glyphs), upright, drawing.rules, typed, earlier)
    if fault == "font":
        text = "\n".join(line for line in text.split("\n") if 2 * line.count(UNKNOWN) < len("".join(line.split())))
    return text, fault


def _text(
    words: dict[int, list[Word]], upright: int, rules: list[Box], typed: fields.Typed, earlier: tables.Spans
) -> str:
    """The main direction of writing comes first, then the others."""
    angles = sorted(words, key=lambda angle: -sum(len(word.letters) for word in words[angle])) or [upright]
    main = words.setdefault(angles[0], [])
    for angle in angles[1:]:
        if headings := _headings(words[angle], angle - angles[0], main):
            main += headings
            del words[angle]
    for text, (a, b, c, d) in typed:
        main += _typed(text, turned((min(a, c), min(b, d), max(a, c), max(b, d)), angles[0]), main)
    found: list[str] = []
    for angle in filter(words.__contains__, angles):
        ruled = pdf_lines.Rules([turned(rule, angle) for rule in rules] if angle % 90 == 0 else [])
        for region in columns.regions(pdf_lines.lines(words[angle], ruled), ruled):
            found += tables.written(region, ruled, earlier)
    return "\n".join(found)


def _headings(words: list[Word], turn: int, main: list[Word]) -> list[Word]:
    """Labels that stand side by side on end, as a table's headings do, as words in the main frame. Or else none."""
    lines = pdf_lines.lines(words, pdf_lines.Rules([]))
    if turn % 360 != 90 or len(lines) < 2 or any(len(line) > 1 or len(line[0].text) > 40 for line in lines):
        return []
    cells = [line[0] for line in lines]
    if max(cell.left for cell in cells) > min(cell.right for cell in cells):
        return []
    if any(b.y - a.y < 1.6 * a.size for a, b in pairwise(cells)):
        return []
    top, foot = -max(cell.right for cell in cells), -min(cell.left for cell in cells)
    y = max((word.y for word in main if top < word.y < foot + 3), default=foot)
    return [Word([spell(cell.words)], cell.y - 0.7 * cell.size, cell.y, y, cell.size) for cell in cells]


def _typed(text: str, box: Box, words: list[Word]) -> list[Word]:
    """An annotation's text as one word, on the line of the printed text beside it if there is one."""
    left, top, right, bottom = box
    beside = [word for word in words if top + 0.3 * word.size < word.y < min(bottom + 3, top + 24)]
    nearest = min(beside, key=lambda word: abs(word.left - left), default=None)
    y, size = (nearest.y, nearest.size) if nearest else (min(top + 10, bottom), 10)
    end = min(right, left + 0.5 * size * len(text))
    return [Word([re.sub(r"\s+", " ", text)], left, end, y, size, spaced=True)]
