"""A mail (.eml) as a mail program shows it. docs/documents.md says what is kept.

reader   a mail as a record, and as text or pages with those of the attachments
message  the file's parts and their bytes, or what is wrong with it
parts    which parts are its text, and which are attachments
words    headers and bodies as text
markup   the text that is seen in an HTML body
names    safe names for attachments
draft    an outgoing mail, from a record, with its `addresses`

Invariants:
- What is still encoded is never given as text: a damaged mail is an error. An odd header is given as it was written.
- An attachment's name is a plain file name, unlike the others of its mail.
"""

from collections.abc import Callable
from pathlib import Path

from ss.formats import office
from ss.formats.attachments import attached
from ss.formats.base import Document
from ss.formats.plain import Text
from ss.host import disk
from ss.lang.values import Value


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


class Msg(Text):
    """Outlook's own format is refused. Other programs keep plain text under this ending."""

    endings = (".msg",)
    name = "a mail"

    def text(self, path: Path, encoding: str, attachments: bool) -> str:
        from ss.formats.mail.message import from_outlook

        if disk.read_bytes(path, office.FILE_BYTES).startswith(office.OLD_OFFICE):
            raise from_outlook(path)
        return super().text(path, encoding, attachments)
