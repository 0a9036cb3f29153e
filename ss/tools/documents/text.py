"""The text of PDF and Word files."""

import io
import logging
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree.ElementTree import Element

from ss import disk, limits, values
from ss.diagnostics import Problem
from ss.tools.documents import office

PDF_CONTENT_BYTES = 50_000_000
_OCR = "Run it through text recognition (OCR), for example with ocrmypdf, and read the result."
_WORD_PARTS = ("header", "document", "footnotes", "endnotes", "footer")
_MARKS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})  # or "office" is not found
_UNSEEN = ("pPr", "del", "moveFrom", "Fallback")  # a Fallback repeats a text box for old versions of Word


def document_text(path: Path) -> str:
    is_pdf = path.suffix.lower() == ".pdf"
    with office.reading(path, "a PDF" if is_pdf else "a Word document"):
        text = _pdf(path) if is_pdf else _word(path)
    if len(text) > limits.TEXT_LENGTH:
        raise values.too_long()
    return text


def _pdf(path: Path) -> str:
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
        raise Problem(f"{path} has no text to read: it is blank, or a scan.", _OCR)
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


def _word(path: Path) -> str:
    from defusedxml.ElementTree import fromstring

    with zipfile.ZipFile(office.unpackable(path)) as archive:
        names = sorted(archive.namelist())
        texts = {
            kind: [
                _words(fromstring(archive.read(name))).strip()
                for name in names
                if re.fullmatch(rf"word/{kind}\d*\.xml", name)
            ]
            for kind in _WORD_PARTS
        }
    if not texts["document"]:
        raise ValueError("it holds no document")
    if not any(texts["document"]) and any("media/" in name for name in names):
        raise Problem(f"{path} holds a scan or a picture, with no text to read.", "Save it as a PDF. " + _OCR)
    return "\n\n".join(dict.fromkeys(text for kind in _WORD_PARTS for text in texts[kind] if text))


def _words(element: Element) -> str:
    """The text of a Word XML element: a line for each paragraph and table row, with tabs between the cells."""
    tag = element.tag.rpartition("}")[2]
    if tag in _UNSEEN:
        return ""
    if tag == "t":
        return element.text or ""
    if tag == "altChunk":
        raise ValueError("part of its text is in another format, which Word converts on saving")
    inside = "".join(map(_words, element))
    match tag:
        case "p":
            return inside + "\n"
        case "tc":
            return inside.strip().replace("\n", " ") + "\t"
        case "tr":
            return inside.removesuffix("\t") + "\n"
        case "txbxContent":
            return "\n" + inside
    return _MARKS.get(tag, inside)
