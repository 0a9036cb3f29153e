"""The text of a PDF, page by page, with a note where a page cannot be read."""

import math
import platform
import threading
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ss.formats import office
from ss.formats.layout import blocks
from ss.formats.scans import reader as scans
from ss.host import disk
from ss.lang.diagnostics import Problem, reinstall_hint

if TYPE_CHECKING:
    from PIL.Image import Image

PDF_CONTENT_BYTES = 50_000_000
PDFIUM = threading.Lock()  # PDFium is not thread-safe: hold this from opening a document until it is closed
NOTES = {
    "scan": "is a scan or a picture, and was not read",
    "font": "has text in a font that does not say which letters it draws, and that text was not read",
    "outlines": "is a drawing, or has text that is drawn as shapes, and that was not read",
    "damaged": "is damaged, and some or all of it was not read",
    "xfa": "stands in for an XFA form, which was not read",
    "characters": "has characters that could not be read, each shown as \ufffd",
    "drawing": "is a drawing, or has text that is drawn as shapes: only its words were recognised",
}
_RECOGNISED = {"scan": "", "font": "", "outlines": "drawing"}  # the faults that OCR mends, and what is left of each
_PIXELS, _SCALE = 4_000_000, 300 / 72  # a page is drawn with at most so many pixels, and so many to a point
_NO_TEXT = {
    "font": ("its fonts do not say which letters they draw", office.RESCAN),
    "outlines": ("it is a drawing, or its text is drawn as shapes", office.RESCAN),
    "xfa": ("it is an XFA form", "Open it in Adobe Reader, print it to a new PDF, and read that."),
}


@dataclass(frozen=True)
class Page:
    number: int  # from 1
    text: str  # what could be read, with no note. On a scan it may be a stamp, or nothing
    fault: str = ""  # a key of NOTES
    damage: str = ""  # the library's words for what is damaged

    @property
    def unread(self) -> bool:
        return self.fault not in ("", "characters", "drawing")

    @property
    def note(self) -> str:
        return f"[Page {self.number} {NOTES[self.fault]}.]" if self.fault else ""


def pdf_text(path: Path) -> str:
    check_has_text(path, found := pages(path))
    return "\n\n".join(filter(None, (f"{page.note}\n{page.text}".strip("\n") for page in found)))


def check_has_text(path: Path, found: list[Page]) -> None:
    if any(page.text for page in found):
        return
    if damage := next((page.damage for page in found if page.damage), ""):
        raise office.damaged(path, "a PDF", damage)
    fault = next((page.fault for page in found if page.fault), "")
    reason, hint = _NO_TEXT.get(fault, ("it is blank, or a scan", office.RESCAN))
    title = f"{path} has no text to read: {reason}."
    raise scans.not_installed(title) if fault in _RECOGNISED and not scans.is_installed() else Problem(title, hint)


def pages(path: Path) -> list[Page]:
    """Every page, blank and unread ones too, with OCR where it helps. A file that will not open is a Problem."""
    try:
        import pypdfium2 as pdfium
    except (ImportError, OSError):
        is_old_mac = platform.system() == "Darwin" and int(platform.release().partition(".")[0]) < 22
        fix = "Reading PDFs needs macOS 13 or later." if is_old_mac else reinstall_hint()
        hint = f"{fix}\nOr save the document as a Word or text file, and read that."
        raise Problem(f"Cannot read {path}: the PDF reader, pypdfium2, is missing or does not load.", hint) from None

    from ss.formats.pdf import fields, objects
    from ss.formats.pdf import page as pdf_page

    data, found = disk.read_bytes(path, office.FILE_BYTES), []
    laid_out: list[list[blocks.Block]] = []
    with office.reading(path, "a PDF"):
        facts, only_xfa = objects.inspect(path, data, PDF_CONTENT_BYTES)
        if only_xfa and len(facts) <= 1:  # the page says only "Please wait..."
            return [Page(1, "", "xfa")]
        with PDFIUM, closing(pdf_page.opened(path, data)) as document:
            for index in range(max(len(document), len(facts))):
                fact = facts[index] if index < len(facts) else fields.Facts()
                try:
                    with closing(document[index]) as page:
                        parts, fault = pdf_page.read(page, fact.typed)
                except pdfium.PdfiumError as error:
                    parts, fault, fact.damage = [], "", fact.damage or str(error)
                fault = "damaged" if fact.damage else "xfa" if only_xfa else fault
                laid_out.append(parts)
                found.append(Page(index + 1, "\n".join(fact.fields), fault, fact.damage))
        texts = zip(found, blocks.texts(laid_out), strict=True)
        found = [replace(page, text="\n".join(filter(None, [text, page.text]))) for page, text in texts]
        if (wanted := [page.number - 1 for page in found if page.fault in _RECOGNISED]) and scans.is_installed():
            for index, text in zip(wanted, scans.recognise(path, data, wanted, partial(_drawn, data)), strict=True):
                found[index] = _with_recognised(found[index], text)
    return found


def _drawn(data: bytes, index: int) -> "Image":
    import pypdfium2 as pdfium

    with PDFIUM, closing(pdfium.PdfDocument(data)) as document, closing(document[index]) as page:
        scale = min(_SCALE, math.sqrt(_PIXELS / math.prod(page.get_size())))
        with closing(page.render(scale)) as bitmap:
            picture: Image = bitmap.to_pil().convert("RGB")
    return picture


def _with_recognised(page: Page, recognised: str) -> Page:
    """Add what OCR saw. The page's own text is exact, so any line of it that OCR missed or misread is kept."""

    def bare(text: str) -> str:
        return "".join(text.replace("[?]", "").split())

    own, seen = bare(page.text), bare(recognised)
    if all(bare(line) in own or line.endswith("[unreadable]") for line in recognised.split("\n")):
        return page
    missed = [line for line in page.text.split("\n") if bare(line) not in seen and "\ufffd" not in line]
    return replace(page, text="\n".join([recognised, *missed]), fault=_RECOGNISED[page.fault])
