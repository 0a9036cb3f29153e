"""Chooses the reader for a file, by its ending. Each reader is imported on use."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ss.formats import office
from ss.host import disk
from ss.lang import limits, values
from ss.lang.diagnostics import Problem


@dataclass(frozen=True)
class Kind:
    name: str
    read: Callable[[Path, str, bool], str]  # takes the path, encoding= and attachments=
    has_encoding: bool = False


def _pdf(path: Path, encoding: str, attachments: bool) -> str:
    from ss.formats.pdf.reader import pdf_text

    return pdf_text(path)


def _word(path: Path, encoding: str, attachments: bool) -> str:
    from ss.formats.word.reader import word_text

    return word_text(path)


def _picture(path: Path, encoding: str, attachments: bool) -> str:
    from ss.formats.scans.reader import picture_text

    return picture_text(path)


def _mail(path: Path, encoding: str, attachments: bool) -> str:
    from ss.formats.mail.reader import mail_text

    return mail_text(path, encoding, attachments)


def _outlook(path: Path, encoding: str, attachments: bool) -> str:
    from ss.formats.mail.reader import outlook_text

    return outlook_text(path, encoding)


def _workbook(path: Path, encoding: str, attachments: bool) -> str:
    raise Problem(f"{path} is a spreadsheet, not text.", "Use %read_table, which gives its rows as records.")


PDF, WORD, PICTURE = Kind("a PDF", _pdf), Kind("a Word document", _word), Kind("a picture", _picture)
MAIL = Kind("a mail", _mail, has_encoding=True)
KINDS = {  # any other file is plain text
    ".pdf": PDF,
    **dict.fromkeys((".docx", ".docm", ".dotx", ".dotm"), WORD),
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".gif"), PICTURE),
    ".eml": MAIL,
    ".msg": Kind("a mail", _outlook, has_encoding=True),
    **dict.fromkeys((".xlsx", ".xlsm"), Kind("a spreadsheet", _workbook, has_encoding=True)),
}


def document_text(path: Path, encoding: str = "", attachments: bool = False) -> str:
    if (kind := KINDS.get(path.suffix.lower())) is None:
        return disk.read_text(path, limits.TEXT_LENGTH, encoding)
    if encoding and not kind.has_encoding:
        raise disk.needs_no_encoding(path)
    with office.reading(path, kind.name):
        text = kind.read(path, encoding, attachments)
    if len(text) > limits.TEXT_LENGTH:
        raise values.too_long()
    return text
