"""The text of a PDF, as a reader sees it.

reader      the whole file, with ../scans/ for the pages that have no text of their own
objects     limits and damage (pypdf)
fields      form fields and typed-on text (pypdf)
page        one page, through `drawing`, `visibility` and ../layout/
drawing     glyphs, rules and pictures (PDFium)
visibility  which glyphs are seen, and which pictures are not read
ticks       tick boxes that are drawn as shapes
"""

from pathlib import Path

from ss.formats.base import Binary, Document
from ss.lang.diagnostics import needs_extra
from ss.lang.values import Value


class Pdf(Binary):
    endings = (".pdf",)
    name = "a PDF"
    has_encoding = may_hold_csv = False
    is_searched = True

    def text(self, path: Path, encoding: str, attachments: bool) -> str:
        from ss.formats.pdf.reader import pdf_text

        return pdf_text(path)

    def pages(self, path: Path) -> Document:
        from ss.formats.pdf import reader

        reader.check_has_text(path, pages := reader.pages(path))
        gaps = [f"Page {page.number} of {path} {reader.NOTES[page.fault]}." for page in pages if page.unread]
        return Document([(page.number, page.text) for page in pages], gaps)

    def report(self, path: Path, given: Value) -> bytes:
        try:
            from ss.formats.reports.pdf import pdf_bytes
        except ModuleNotFoundError:
            raise needs_extra("pdf", "a report as a PDF") from None
        return pdf_bytes(path, given)
