"""The text of one stretch of a Word file, such as the body, a header or a note: its paragraphs, runs and tables."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ss.formats.html import marks
from ss.formats.word.math import Equation
from ss.formats.word.numbers import Numbering
from ss.formats.word.package import is_true, value, whole
from ss.formats.word.styles import Look, Styles, properties
from ss.formats.word.symbols import in_font, symbol
from ss.lang import limits, values

# XML cannot hold these two. The second starts a page only if the present one has text.
NEW_PAGE, PAGE_TOP = "\x01", "\x02"
NO_PAGES = str.maketrans("", "", NEW_PAGE + PAGE_TOP)
_COLUMNS = 256  # the most that one cell spans; Word allows 63
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_INSERTS = ("footnoteReference", "endnoteReference", "drawing", "pict", "object", "contentPart", "altChunk", "subDoc")


class Span(NamedTuple):
    text: str
    struck: bool = False
    shift: str = ""  # "sup", "sub", "math" or ""
    height: int = 0


class Story:
    def __init__(self, styles: Styles, numbering: Numbering, insert: Callable[[Element], str]) -> None:
        """`insert` gives the text for what is not text: a note's mark, a drawing, an object."""
        self._styles, self._numbering, self._insert = styles, numbering, insert
        self._style = self._table_style = ""
        self._in_cell = self._has_label = False

    def text(self, parent: Element) -> str:
        """A line for each paragraph and table row."""
        blocks = _within(parent, "p", "tbl", "altChunk", "r", "m_oMathPara", "m_oMath")
        return "".join(self._table(block) if block.tag == "tbl" else self._paragraph(block) for block in blocks)

    def _paragraph(self, paragraph: Element) -> str:
        own = properties(paragraph.find("pPr"))
        self._style = style = own.get("pStyle") or self._styles.usual
        settings = self._styles.of(style, "pPr") | own
        mark = paragraph.find("pPr/rPr")
        # A paragraph whose closing mark is hidden or deleted runs on into the next.
        runs_on = self._look(mark).hidden or bool(properties(mark).keys() & {"del", "moveFrom"})
        spans: list[Span] = []
        self._collect(paragraph, spans)
        text = _joined(spans)
        if runs_on and not text.translate(NO_PAGES).strip():
            return ""
        only_ends_section = "sectPr" in own and not text
        label = "" if self._has_label or only_ends_section else self._numbering.label(settings, style)
        self._has_label = runs_on and bool(label or self._has_label)
        on_top = text.startswith(PAGE_TOP) or is_true(settings.get("pageBreakBefore", "0"))
        ending = PAGE_TOP if paragraph.find("pPr/sectPr[@endsPage]") is not None else ""
        start = PAGE_TOP if on_top else ""
        return start + label + text.removeprefix(PAGE_TOP) + ("" if runs_on else "\n") + ending

    def _look(self, direct: Element | None) -> Look:
        return self._styles.look(direct, self._style, self._table_style)

    def _collect(self, element: Element, spans: list[Span], look: Look | None = None) -> None:
        """Add an element's text to `spans`. `look` is that of the run around it."""
        tag = element.tag
        if tag in ("r", "m_r"):
            look = self._look(element.find("rPr"))
            if look.hidden:
                return
        if tag in _INSERTS or tag == "txbxContent":
            spans.append(Span(self._insert(element)))
        elif tag == "m_oMathPara":
            spans.append(Span("\n".join(map(self._equation, _within(element, "m_oMath"))), shift="math"))
        elif tag == "m_oMath":
            spans.append(Span(self._equation(element), shift="math"))
        elif tag == "lastRenderedPageBreak":
            spans.append(Span(PAGE_TOP))
        elif tag == "br" and element.get("type") == "page":
            spans.append(Span("\n" + NEW_PAGE))
        elif tag == "ruby":
            base, reading = (self._inline(element.find(name)) for name in ("rubyBase", "rt"))
            spans.append(Span(f"{base}({reading})" if reading else base))
        elif look and (text := _characters(element, look.font)):
            spans.append(Span(text, look.struck, look.shift or _moved(text, look, spans), look.height))
        elif not tag.endswith("Pr"):
            for child in element:
                self._collect(child, spans, look)

    def _inline(self, element: Element | None) -> str:
        spans: list[Span] = []
        if element is not None:
            self._collect(element, spans)
        return _joined(spans)

    def _equation(self, element: Element) -> str:
        top = PAGE_TOP if element.find(".//lastRenderedPageBreak") is not None else ""
        return top + Equation(lambda run: self._inline(run).translate(NO_PAGES)).text(element)

    def _table(self, table: Element) -> str:
        outer_style, is_inner = self._table_style, self._in_cell
        self._table_style, self._in_cell = value(table, "tblPr/tblStyle"), True
        rows: list[list[str]] = []
        tops, size = [], 0
        for row in _within(table, "tr"):
            cells, pages = self._row(row, rows[-1] if rows else [])
            if (size := size + len(cells) + sum(map(len, cells))) > limits.TEXT_LENGTH:
                raise values.too_long()
            if any(cells) or row.find("trPr/hidden") is None:
                rows.append(cells)
                tops.append(pages)
        self._table_style, self._in_cell = outer_style, is_inner
        if is_inner:
            return "".join(map("".join, tops)) + marks.inner_table(rows) + "\n"
        return "".join(
            before + "\t".join(cells) + "\n" + after for cells, (before, after) in zip(rows, tops, strict=True)
        )

    def _row(self, row: Element, above: list[str]) -> tuple[list[str], tuple[str, str]]:
        """A text for each column, and the page breaks that go before and after the row."""
        cells = _empty(value(row, "trPr/gridBefore"))
        before, breaks = "", 0
        for cell in _within(row, "tc"):
            self._has_label, text = False, self.text(cell)
            before = PAGE_TOP if text.startswith(PAGE_TOP) else before
            breaks = max(breaks, len(re.findall(f"[{NEW_PAGE}{PAGE_TOP}]+", text.lstrip(PAGE_TOP))))
            text = marks.one_line(re.split("[\t\n]", text.translate(NO_PAGES)))
            if cell.find("tcPr/vMerge") is not None and value(cell, "tcPr/vMerge") != "restart":
                text = text or "".join(above[len(cells) : len(cells) + 1])
            cells += [text, *_empty(value(cell, "tcPr/gridSpan"))[1:]]
        return cells + _empty(value(row, "trPr/gridAfter")), (before, NEW_PAGE * breaks)


def _within(parent: Element, *tags: str) -> Iterator[Element]:
    """The outermost elements of these kinds, whatever wraps them, such as a content control."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif not child.tag.endswith("Pr"):
            yield from _within(child, *tags)


def _empty(count: str) -> list[str]:
    return [""] * min(whole(count), _COLUMNS)


def _characters(element: Element, font: str) -> str:
    if element.tag in ("t", "m_t"):
        return in_font(font, element.text or "")
    if element.tag in ("sym", "symEx"):
        code = element.get("char", "")
        return symbol(element.get("font", font), int(code, 16) if re.fullmatch("[0-9a-fA-F]{1,6}", code) else 0)
    return element.text or "" if element.tag == "answer" else _SIGNS.get(element.tag, "")


def _moved(text: str, look: Look, spans: list[Span]) -> str:
    """A short number that is moved a point or more off the word before it is a power or an index too."""
    if not (look.height and spans and re.fullmatch(r"[-−+]?\d{0,3} ?", text)) or spans[-1].text[-1:].isspace():
        return ""
    rise = look.height - spans[-1].height
    return spans[-1].shift if not rise else "" if abs(rise) < 2 else "sup" if rise > 0 else "sub"


def _joined(spans: list[Span]) -> str:
    """Word splits text into runs anywhere, so neighbours that look alike are marked as one."""
    stretches: list[str] = []
    for struck, stretch in groupby((span for span in spans if span.text), lambda span: span.struck):
        parts, after_math = [""], False
        for shift, alike in groupby(stretch, lambda span: span.shift):
            text = (" " if shift == "math" else "").join(span.text for span in alike)
            if (after_math or shift == "math") and parts[-1][-1:].isalnum() and text[0].isalnum():
                text = " " + text  # or 2 and ½ would read as 21/2
            parts.append(marks.spelled_out(shift, text) if shift in ("sup", "sub") else text)
            after_math = shift == "math"
        text = "".join(parts)
        stretches.append(marks.spelled_out("s", text) if struck else text)
    return "".join(stretches)
