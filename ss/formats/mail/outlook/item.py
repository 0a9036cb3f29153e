"""A mail, recipient or attachment as Outlook stores it: properties by number, as in Microsoft's [MS-OXPROPS]."""

from dataclasses import dataclass, field
from enum import IntEnum
from itertools import count

from ss.formats.mail.message import NESTING, PARTS

TEXT, UNICODE, BYTES, OBJECT = 0x1E, 0x1F, 0x102, 0x0D  # some types of a property


class Tag(IntEnum):
    KIND = 0x001A
    SUBJECT = 0x0037
    SENT = 0x0039
    AUTHOR_NAME = 0x0042
    AUTHOR_ADDRESS = 0x0065
    HEADERS = 0x007D
    RECIPIENT_TYPE = 0x0C15
    SENDER_NAME = 0x0C1A
    SENDER_ADDRESS = 0x0C1F
    CC_NAMES = 0x0E03
    TO_NAMES = 0x0E04
    RECEIVED = 0x0E06
    BODY = 0x1000
    RTF = 0x1009
    HTML = 0x1013
    NAME = 0x3001
    ADDRESS = 0x3003
    DATA = 0x3701
    SHORT_FILE_NAME = 0x3704
    FILE_NAME = 0x3707
    MIME_TYPE = 0x370E
    SMTP_ADDRESS = 0x39FE
    HTML_CODE_PAGE = 0x3FDE
    CODE_PAGE = 0x3FFD
    SENDER_SMTP_ADDRESS = 0x5D01
    AUTHOR_SMTP_ADDRESS = 0x5D02


@dataclass
class Item:
    properties: dict[int, str | bytes | int] = field(default_factory=dict)  # text in a code page is still bytes
    recipients: list["Item"] = field(default_factory=list)
    attachments: list["Item"] = field(default_factory=list)
    mail: "Item | None" = None  # of an attachment that is a mail

    def number(self, tag: Tag) -> int:
        return found if isinstance(found := self.properties.get(tag), int) else 0

    def data(self, tag: Tag) -> bytes | None:
        return found if isinstance(found := self.properties.get(tag), bytes) else None

    def add(self, tag: int, kind: int, stored: bytes) -> None:
        if kind == UNICODE:
            self.properties[tag] = stored.decode("utf-16-le", "replace").rstrip("\0")
        else:
            self.properties[tag] = stored if kind in (TEXT, BYTES) else int.from_bytes(stored, "little")


def check_size(depth: int, numbers: "count[int]") -> None:
    """Count one more part of a mail."""
    if depth > NESTING or next(numbers) > PARTS:
        raise ValueError(f"it is past the limit of {PARTS:,} attachments, or of {NESTING} mails inside one another")
