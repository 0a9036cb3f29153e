"""The text of a PDF."""

import io
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ss import disk
from ss.diagnostics import Problem
from ss.tools.documents import office

PDF_CONTENT_BYTES = 50_000_000
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})  # or "office" is not found


def pdf_text(path: Path) -> str:
    from pypdf import PasswordType, PdfReader
    from pypdf.errors import LimitReachedError

    texts, pictures, room = [], 0, PDF_CONTENT_BYTES
    try:
        with _stream_faults() as faults:
            reader = PdfReader(io.BytesIO(disk.read_bytes(path, office.FILE_BYTES)))
            if reader.is_encrypted and reader.decrypt("") == PasswordType.NOT_DECRYPTED:
                raise Problem(f"{path} is encrypted with a password.", "Open it and save a copy with no password.")
            for page in reader.pages:  # unpacking is quick and finding text is slow, so the limit comes first
                contents = page.get_contents()
                if (room := room - (0 if contents is None else len(contents.get_data()))) < 0:
                    raise office.expands_too_far(path, PDF_CONTENT_BYTES)
            for number, page in enumerate(reader.pages, 1):
                if not (text := page.extract_text().strip()) and len(page.images):
                    text = f"[Page {number} is a scan or a picture, and was not read.]"
                    pictures += 1
                texts.append(text.translate(_LIGATURES))
            if fields := reader.get_fields():  # what is typed into a form is not on its pages
                texts += [f"{name}: {field.value}" for name, field in fields.items() if isinstance(field.value, str)]
    except LimitReachedError:
        raise office.expands_too_far(path, PDF_CONTENT_BYTES) from None
    if faults:
        raise office.damaged(path, "a PDF", faults[0])
    if sum(map(bool, texts)) == pictures:
        raise Problem(f"{path} has no text to read: it is blank, or a scan.", office.OCR)
    return "\n\n".join(filter(None, texts))


@contextmanager
def _stream_faults() -> Iterator[list[str]]:
    """Collect pypdf's log of streams that it cannot unpack, since it goes on without their text."""
    faults: list[str] = []

    class Collector(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.name == "pypdf.filters":
                faults.append(record.getMessage())

    logger = logging.getLogger("pypdf")
    logger.addHandler(collector := Collector(logging.WARNING))
    try:
        yield faults
    finally:
        logger.removeHandler(collector)
