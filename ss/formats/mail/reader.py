"""A mail as a record, and as text with that of its attachments."""

import base64
import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from ss.formats import office
from ss.formats.base import Document, Format
from ss.formats.mail import outlook, words
from ss.formats.mail.names import ending_for
from ss.formats.mail.parts import Attachment, Mail
from ss.formats.scans.reader import NoEngine
from ss.host import disk
from ss.lang import limits, values
from ss.lang.diagnostics import Problem
from ss.lang.values import Value

_OUTLOOK = (".msg", ".oft", ".dat", ".tnef", "")

FormatOf = Callable[[Path | str], Format]


def opened(path: Path, charset: str = "") -> Mail:
    with office.reading(path, "a mail"):
        mail = Mail(path, disk.read_bytes(path, office.FILE_BYTES), charset)
    if len(mail.text) > limits.TEXT_LENGTH:
        raise values.too_long()
    return mail


def mail_record(path: Path) -> dict[str, Value]:
    return record_of(opened(path))


def record_of(mail: Mail) -> dict[str, Value]:
    headers = {name: mail.headers[name] for name in ("from", "to", "subject", "date")}
    return {**headers, "text": mail.text, "attachments": [_record(each) for each in mail.attachments]}


def _record(file: Attachment) -> Value:
    data = base64.b64encode(file.data).decode()
    return {"type": "file", "name": file.name, "mime_type": file.mime_type, "size": len(file.data), "data": data}


def mail_text(path: Path, charset: str, attachments: bool, format_of: FormatOf) -> str:
    mail = opened(path, charset)
    if not attachments:
        unread = "\n".join(f"[The attachment {each.name} was not read.]" for each in mail.attachments)
        return f"{mail}\n\n{unread}".strip("\n")
    found = [str(mail)]
    for name, text in _attached_texts(mail, format_of):
        if isinstance(text, NoEngine):
            raise NoEngine(f"Cannot read an attachment of {path}. {text.diagnostic.title}", text.diagnostic.hint)
        if isinstance(text, Problem):
            found.append(f"[The attachment {name} was not read: {text.diagnostic.title}]")
        else:
            found.append(f"[Attachment: {name}]\n{text}")
    return "\n\n".join(found)


def mail_pages(path: Path, format_of: FormatOf) -> Document:
    """A page for the mail, and one for each attachment."""
    found = Document([(None, str(mail := opened(path)))], [])
    for name, text in _attached_texts(mail, format_of):
        if isinstance(text, Problem):
            found.gaps.append(f"The attachment {name} of {path} was not read: {text.diagnostic.title}")
        else:
            found.pages.append((None, text))
    return found


def _attached_texts(mail: Mail, format_of: FormatOf) -> Iterator[tuple[str, str | Problem]]:
    """The name of each attachment, and of theirs, with its text or the reason that it has none."""
    room = limits.TEXT_LENGTH
    for name, text in _attached(mail, 1, format_of):
        if (room := room - len(str(text))) < 0:
            raise values.too_long()
        yield name, text


def _attached(mail: Mail, depth: int, format_of: FormatOf) -> Iterator[tuple[str, str | Problem]]:
    for file in mail.attachments:
        # Its name's ending chooses its reader, or else that of its stated type.
        endings = (Path(file.name).suffix.lower(), ending_for(file.mime_type))
        ending = next((each for each in endings if format_of("attachment" + each).name), endings[0])
        ending = endings[0] if endings[0] in (".csv", ".tsv") else ending  # Windows calls these Excel's
        try:
            if file.fault:
                raise Problem(f"{file.name} could not be unpacked, since {file.fault}.")
            if ending != ".eml" and not (ending in _OUTLOOK and outlook.is_outlooks(file.data)):
                yield file.name, _text(file, ending, format_of("attachment" + ending)).strip("\n")
                continue
            inner = Mail(Path(file.name), file.data, depth=depth)
            yield file.name, str(inner)
            yield from ((f"{name} in {file.name}", text) for name, text in _attached(inner, depth + 1, format_of))
        except Problem as problem:
            yield file.name, problem


def _text(file: Attachment, ending: str, file_format: Format) -> str:
    if file_format.name:
        with tempfile.TemporaryDirectory(prefix="strusky-mail-") as folder:  # the readers take paths
            (copy := Path(folder, "attachment" + ending)).write_bytes(file.data)
            try:
                if file_format.preview == "cells":
                    from ss.formats.spreadsheets.text import workbook_text

                    return workbook_text(copy)
                return file_format.read(copy)
            except Problem as problem:
                title = problem.diagnostic.title.replace(os.fspath(copy), file.name)
                raise type(problem)(title, problem.diagnostic.hint) from None
    if not file.charset:
        disk.as_text(Path(file.name), file.data)  # refuses what is not text
    text, note = words.body(file.data, file.charset)
    if "\0" in text:
        raise Problem(f"{file.name} is not a text file.")
    if ending in (".html", ".htm") or file.mime_type == "text/html":
        from ss.formats.mail.markup import visible_text

        text = visible_text(Path(file.name), text)
    return f"{note}\n{text}"
