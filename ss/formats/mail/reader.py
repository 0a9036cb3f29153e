"""A mail as a record, and as text with that of its attachments."""

import base64
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ss.formats import office
from ss.formats.mail import message, words
from ss.formats.mail.names import ending_for
from ss.formats.mail.parts import Attachment, Mail
from ss.formats.scans.reader import NoEngine
from ss.formats.text import KINDS, document_text
from ss.host import disk
from ss.lang import limits, values
from ss.lang.diagnostics import Problem
from ss.lang.values import Value


def opened(path: Path, charset: str = "") -> Mail:
    with office.reading(path, "a mail"):
        mail = Mail(path, disk.read_bytes(path, office.FILE_BYTES), charset)
    if len(mail.text) > limits.TEXT_LENGTH:
        raise values.too_long()
    return mail


def mail_record(path: Path) -> dict[str, Value]:
    mail = opened(path)
    headers = {name: mail.headers[name] for name in ("from", "to", "subject", "date")}
    return {**headers, "text": mail.text, "attachments": [_record(each) for each in mail.attachments]}


def _record(file: Attachment) -> Value:
    data = base64.b64encode(file.data).decode()
    return {"type": "file", "name": file.name, "mime_type": file.mime_type, "size": len(file.data), "data": data}


def mail_text(path: Path, charset: str, attachments: bool) -> str:
    mail = opened(path, charset)
    if not attachments:
        unread = "\n".join(f"[The attachment {each.name} was not read.]" for each in mail.attachments)
        return f"{mail}\n\n{unread}".strip("\n")
    found = [str(mail)]
    for name, text in attached_texts(mail):
        if isinstance(text, NoEngine):
            raise NoEngine(f"Cannot read an attachment of {path}. {text.diagnostic.title}", text.diagnostic.hint)
        if isinstance(text, Problem):
            found.append(f"[The attachment {name} was not read: {text.diagnostic.title}]")
        else:
            found.append(f"[Attachment: {name}]\n{text}")
    return "\n\n".join(found)


def attached_texts(mail: Mail) -> Iterator[tuple[str, str | Problem]]:
    """The name of each attachment, and of theirs, with its text or the reason that it has none."""
    room = limits.TEXT_LENGTH
    for name, text in _attached(mail, 1):
        if (room := room - len(str(text))) < 0:
            raise values.too_long()
        yield name, text


def _attached(mail: Mail, depth: int) -> Iterator[tuple[str, str | Problem]]:
    for file in mail.attachments:
        try:
            if _ending(file) != ".eml":
                yield file.name, _text(file).strip("\n")
                continue
            inner = Mail(Path(file.name), file.data, depth=depth)
            yield file.name, str(inner)
            yield from ((f"{name} in {file.name}", text) for name, text in _attached(inner, depth + 1))
        except Problem as problem:
            yield file.name, problem


def _ending(file: Attachment) -> str:
    """The ending that chooses its reader: its name's, or else that of its stated type."""
    endings = (Path(file.name).suffix.lower(), ending_for(file.mime_type))
    return next((ending for ending in endings if ending in KINDS), endings[0])


def _text(file: Attachment) -> str:
    if (ending := _ending(file)) in KINDS:
        with tempfile.TemporaryDirectory(prefix="strusky-mail-") as folder:  # the readers take paths
            (copy := Path(folder, "attachment" + ending)).write_bytes(file.data)
            try:
                return document_text(copy)
            except Problem as problem:
                title = problem.diagnostic.title.replace(os.fspath(copy), file.name)
                raise type(problem)(title, problem.diagnostic.hint) from None
    if not file.charset:
        disk.as_text(Path(file.name), file.data)  # refuses what is not text
    text, note = words.body(file.data, file.charset)
    if "\0" in text:
        raise Problem(f"{file.name} is not a text file.")
    if ending in (".html", ".htm") or file.mime_type == "text/html":
        from ss.formats.mail.markup import seen_text

        text = seen_text(Path(file.name), text)
    return f"{note}\n{text}"


def outlook_text(path: Path, encoding: str) -> str:
    """Other programs keep plain text in .msg files."""
    if disk.read_bytes(path, office.FILE_BYTES).startswith(office.OLD_OFFICE):
        raise message.from_outlook(path)
    return disk.read_text(path, limits.TEXT_LENGTH, encoding)
