"""Chooses the reader for a document."""

from pathlib import Path

from ss import limits, values
from ss.tools.documents import office, pdf, word


def document_text(path: Path) -> str:
    is_pdf = path.suffix.lower() == ".pdf"
    with office.reading(path, "a PDF" if is_pdf else "a Word document"):
        text = pdf.pdf_text(path) if is_pdf else word.word_text(path)
    if len(text) > limits.TEXT_LENGTH:
        raise values.too_long()
    return text
