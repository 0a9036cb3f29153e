"""Reads one PDF page: its blocks of text, and what keeps that from being all of it."""

import re
from itertools import pairwise
from pathlib import Path

import pypdfium2 as pdfium

from ss.formats.layout import lines as pdf_lines
from ss.formats.layout.blocks import Block, blocks
from ss.formats.layout.rules import Rules
from ss.formats.layout.words import Box, Word, turned, words_by_angle
from ss.formats.pdf import drawing as pdf_drawing
from ss.formats.pdf import fields, objects, ticks, visibility
from ss.formats.pdf.drawing import UNKNOWN, holds

PICTURE = "[picture, not read]"
_POINTS_A_LETTER = 25  # in a letter's outline, roughly


def opened(path: Path, data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise objects.needs_password(path) from None
        raise


def read(page: pdfium.PdfPage, typed: fields.Typed) -> tuple[list[Block], str]:
    """The page's blocks, and its fault as a key of reader.NOTES, or ""."""
    upright = page.get_rotation()
    drawing = pdf_drawing.drawing(page)
    glyphs, scan, pictures = visibility.visible_glyphs(page, drawing)
    placed = [(text, (min(a, c), min(b, d), max(a, c), max(b, d))) for text, (a, b, c, d) in typed]
    boxes, glyphs = ticks.read(page, drawing, glyphs, [box for _, box in placed])
    rules = [r for r in drawing.rules if not any(holds(box, *r[:2]) and holds(box, *r[2:]) for _, box in boxes)]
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
    found = _blocks(words_by_angle(glyphs), upright, rules, placed + boxes, pictures)
    if fault == "font":
        found = [Block(list(filter(_is_legible, block.lines)), []) for block in found]
    return found, fault


def _is_legible(line: pdf_lines.Line) -> bool:
    text = "".join(phrase.text for phrase in line).replace(" ", "")
    return 2 * text.count(UNKNOWN) < len(text) and line[0].text != PICTURE


def _blocks(
    words: dict[int, list[Word]], upright: int, rules: list[Box], placed: list[tuple[str, Box]], pictures: list[Box]
) -> list[Block]:
    """The main direction of writing comes first, then the others."""
    angles = sorted(words, key=lambda angle: -sum(len(word.letters) for word in words[angle])) or [upright]
    main = words.setdefault(angles[0], [])
    for angle in angles[1:]:
        if headings := _headings(words[angle], angle - angles[0], main):
            main += headings
            del words[angle]
    for text, box in placed:
        main.append(_placed(text, turned(box, angles[0]), main))
    for box in pictures:
        main.append(_picture(turned(box, angles[0]), main))
    found: list[Block] = []
    for angle in filter(words.__contains__, angles):
        found += blocks(words[angle], Rules([turned(rule, angle) for rule in rules] if angle % 90 == 0 else []))
    return found


def _headings(words: list[Word], turn: int, main: list[Word]) -> list[Word]:
    """Labels that stand side by side on end, as a table's headings do, as words in the main frame. Or else none."""
    lines = pdf_lines.lines(words, Rules([]))
    if turn % 360 != 90 or len(lines) < 2 or any(len(line) > 1 or len(line[0].text) > 40 for line in lines):
        return []
    cells = [line[0] for line in lines]
    if max(cell.left for cell in cells) > min(cell.right for cell in cells):
        return []
    if any(b.y - a.y < 1.6 * a.size for a, b in pairwise(cells)):
        return []
    top, foot = -max(cell.right for cell in cells), -min(cell.left for cell in cells)
    y = max((word.y for word in main if top < word.y < foot + 3), default=foot)
    return [Word([cell.text], cell.y - 0.7 * cell.size, cell.y, y, cell.size) for cell in cells]


def _placed(text: str, box: Box, words: list[Word]) -> Word:
    """A tick box or an annotation's text as one word, on the line of the printed text beside it if there is one."""
    left, top, right, bottom = box
    beside = [word for word in words if top + 0.3 * word.size < word.y < min(bottom + 3, top + 24)]
    nearest = min(beside, key=lambda word: abs(word.left - left), default=None)
    y, size = (nearest.y, nearest.size) if nearest else (min(top + 10, bottom), 10)
    end = min(right, left + 0.5 * size * len(text)) if len(text) > 1 else right
    return Word([re.sub(r"\s+", " ", text)], left, end, y, size, spaced=True)


def _picture(box: Box, words: list[Word]) -> Word:
    """The mark for a picture: where it stands or, if it is behind the text, after the page."""
    left, top, right, bottom = box
    if any(holds(box, (word.left + word.right) / 2, word.y - 0.3 * word.size, 0) for word in words):
        return Word([PICTURE], left := min(word.left for word in words), left + 90, max(w.y for w in words) + 50, 10)
    mark = _placed(PICTURE, (left, max(top, (top + bottom) / 2 - 10), right, bottom), words)
    mark.spaced = False
    return mark
