"""The text of a PDF, page by page, with a note where a page cannot be read."""

import threading
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from ss import disk
from ss.diagnostics import Problem
from ss.tools.documents import office

PDF_CONTENT_BYTES = 50_000_000
PDFIUM = threading.Lock()  # PDFium is not thread-safe: hold this from opening a document until it is closed
NOTES = {
    "scan": "is a scan or a picture, and was not read",
    "font": "has text in a font that does not say which letters it draws, and that text was not read",
    "outlines": "is a drawing, or has text that is drawn as shapes, and that was not read",
    "damaged": "is damaged, and some or all of it was not read",
    "xfa": "stands in for an XFA form, which was not read",
    "characters": "has characters that could not be read, each shown as \ufffd",
}
_NO_TEXT = {
    "font": ("its fonts do not say which letters they draw", office.OCR),
    "outlines": ("it is a drawing, or its text is drawn as shapes", office.OCR),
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
        return self.fault not in ("", "characters")

    @property
    def note(self) -> str:
        return f"[Page {self.number} {NOTES[self.fault]}.]" if self.fault else ""


def pdf_text(path: Path) -> str:
    found = pages(path)
    if not any(page.text for page in found):
        if damage := next((page.damage for page in found if page.damage), ""):
            raise office.damaged(path, "a PDF", damage)
        fault = next((page.fault for page in found if page.fault), "")
        reason, hint = _NO_TEXT.get(fault, ("it is blank, or a scan", office.OCR))
        raise Problem(f"{path} has no text to read: {reason}.", hint)
    return "\n\n".join(filter(None, (f"{page.note}\n{page.text}".strip("\n") for page in found)))


def pages(path: Path) -> list[Page]:
    """Every page, blank and unread ones too. A file that will not open, or is too large, is a Problem."""
    import pypdfium2 as pdfium

    from ss.tools.documents.pdf import fields, objects
    from ss.tools.documents.pdf import page as pdf_page

    data, found = disk.read_bytes(path, office.FILE_BYTES), []
    columns: list[tuple[float, float]] = []
    with office.reading(path, "a PDF"):
        facts, only_xfa = objects.inspect(path, data, PDF_CONTENT_BYTES)
        if only_xfa and len(facts) <= 1:  # the page says only "Please wait..."
            return [Page(1, "", "xfa")]
        with PDFIUM, closing(pdf_page.opened(path, data)) as document:
            for index in range(max(len(document), len(facts))):
                fact = facts[index] if index < len(facts) else fields.Facts()
                try:
                    with closing(document[index]) as page:
                        text, fault = pdf_page.read(page, fact.typed, columns)
                except pdfium.PdfiumError as error:
                    text, fault, fact.damage = "", "", fact.damage or str(error)
                fault = "damaged" if fact.damage else "xfa" if only_xfa else fault
                found.append(Page(index + 1, "\n".join(filter(None, [text, *fact.fields])), fault, fact.damage))
    return found
