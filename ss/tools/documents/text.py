"""Chooses the reader for a document."""

from pathlib import Path

from ss import limits, values
from ss.tools.documents import office


def document_text(path: Path) -> str:
    if path.suffix.lower() == ".pdf":
        from ss.tools.documents.pdf.reader import pdf_text

        kind, read = "a PDF", pdf_text
    else:
        from ss.tools.documents.word.reader import word_text

        kind, read = "a Word document", word_text
    with office.reading(path, kind):
        text = read(path)
    if len(text) > limits.TEXT_LENGTH:
        raise values.too_long()
    return text
