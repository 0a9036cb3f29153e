"""A mail (.eml, .msg or winmail.dat) as a mail program shows it. docs/documents.md says what is kept.

reader   a mail as a record, and as text or pages with those of the attachments
message  the file's parts, or what is wrong with it, with `packing` for their bytes
parts    which parts are its text, and which are attachments, with `versions` for a text that it has twice
outlook  turns Outlook's formats into an ordinary mail
words    headers and bodies as text
markup   the text that is seen in an HTML body
names    safe names for attachments
draft    an outgoing mail, from a record, with its `addresses`

Invariants:
- What is still encoded is never given as text: a damaged mail is an error, and a damaged attachment is marked.
- An odd header is given as it was written.
- An attachment's name is a plain file name, unlike the others of its mail.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ss.formats import office
from ss.formats.attachments import attached
from ss.formats.base import Binary, Document
from ss.formats.mail import outlook
from ss.formats.plain import Text
from ss.lang.values import Value

_START = 20


class Eml(Text):
    endings = (".eml",)
    name = "a mail"
    is_searched = True

    def text(self, path: Path, encoding: str, attachments: bool) -> str:
        from ss.formats.mail.reader import mail_text

        return mail_text(path, encoding, attachments, self.format_of)

    def pages(self, path: Path) -> Document:
        from ss.formats.mail.reader import mail_pages

        return mail_pages(path, self.format_of)

    def write(self, path: Path, data: Value, locate: Callable[[str], Path] = Path) -> bytes:
        if not isinstance(data, (dict, list)) or attached(data) is not None:
            return super().write(path, data)
        from ss.formats.mail.draft import file_bytes

        return file_bytes(data, locate)


class Dat(Text):
    """Other programs keep plain text under the endings of Outlook's mails, so the bytes decide."""

    endings: tuple[str, ...] = (".dat",)
    starts: tuple[bytes, ...] = (outlook.TNEF,)

    def text(self, path: Path, encoding: str, attachments: bool) -> str:
        return (Eml if self._is_mail(path) else Text)(self.format_of).text(path, encoding, attachments)

    def pages(self, path: Path) -> Document:
        return (Eml if self._is_mail(path) else Text)(self.format_of).pages(path)

    def _is_mail(self, path: Path) -> bool:
        with suppress(OSError, ValueError), path.open("rb") as file:  # else reading it as text says what is wrong
            return file.read(_START).startswith(self.starts)
        return False


class Msg(Binary, Dat):
    endings = (".msg", ".oft", ".tnef")
    starts = (outlook.TNEF, office.OLD_OFFICE, b"Received:", b"Return-Path:", b"Delivered-To:", b"From:", b"MIME-")
    name = "a mail"
    is_searched = True
    may_hold_png = False
    preview = "read"
    instead = ".eml, which Outlook opens too"
