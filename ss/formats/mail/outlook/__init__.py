"""Outlook's mails, .msg and winmail.dat. Each is turned into an ordinary mail, which is then read as an .eml file is.

item  the properties, recipients and attachments that both formats store
msg   reads them from a .msg file, through olefile
tnef  reads them from a winmail.dat file
rtf   the text or HTML in a body that is rich text
mime  writes an item as an ordinary mail
"""

from pathlib import Path

from ss.formats import office

TNEF = b"\x78\x9f\x3e\x22"


def is_outlooks(data: bytes) -> bool:
    return data.startswith((office.OLD_OFFICE, TNEF))


def as_eml(path: Path, data: bytes, charset: str = "") -> bytes:
    """`path` is only for messages, and `charset` is for text that names none."""
    from ss.formats.mail.outlook import mime, msg, tnef

    with office.reading(path, "an Outlook mail"):
        return mime.mail_bytes(tnef.item_of(data) if data.startswith(TNEF) else msg.item_of(data), charset)
