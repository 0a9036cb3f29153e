"""The item in a winmail.dat file, which is a run of attributes. See [MS-OXTNEF]."""

import io
from datetime import datetime
from itertools import count
from struct import unpack_from

from ss.formats.mail.outlook import TNEF
from ss.formats.mail.outlook.item import BYTES, OBJECT, TEXT, UNICODE, Item, Tag, check_size

_FROM, _SENT, _PROPERTIES, _RECIPIENTS, _ATTACHMENT_PROPERTIES = 0x8000, 0x8005, 0x9003, 0x9004, 0x9005
_CODE_PAGE, _NEW_ATTACHMENT, _OF_ATTACHMENT = 0x9007, 0x9002, 2
_SAME = {0x8004: Tag.SUBJECT, 0x8008: Tag.KIND, 0x800C: Tag.BODY, 0x800F: Tag.DATA, 0x8010: Tag.SHORT_FILE_NAME}
_WIDTHS = {**dict.fromkeys((1, 2, 3, 4, 0x0A, 0x0B), 4), **dict.fromkeys((5, 6, 7, 0x14, 0x40), 8), 0x48: 16}
_SEVERAL, _FIRST_NAMED, _GUID, _HEAD = 0x1000, 0x8000, 16, 9


class _Stream(io.BytesIO):
    def take(self, length: int) -> bytes:
        if len(data := self.read(length)) < length:
            raise ValueError("it is cut short")
        return data

    def number(self, width: int = 4) -> int:
        return int.from_bytes(self.take(width), "little")

    def padded(self) -> bytes:
        """Bytes that follow their length, and are filled up to a multiple of four."""
        data = self.take(self.number())
        self.read(-len(data) % 4)
        return data


def item_of(data: bytes, depth: int = 0, numbers: "count[int] | None" = None) -> Item:
    item, stream, numbers = Item(), _Stream(data), numbers or count(1)
    stream.take(len(TNEF) + 2)
    while data[stream.tell() : stream.tell() + _HEAD].strip(b"\r\n\0 "):  # a line's end may follow the last
        level, name = stream.number(1), stream.number() & 0xFFFF
        stored, checksum = stream.take(stream.number()), int.from_bytes(stream.read(2), "little")
        if _SAME.get(name) in (Tag.DATA, Tag.BODY) and sum(stored) & 0xFFFF != checksum:  # others are often wrong
            raise ValueError("a part of it does not match its checksum")
        if name == _NEW_ATTACHMENT or (level == _OF_ATTACHMENT and not item.attachments):
            check_size(depth, numbers)
            item.attachments.append(Item())
        owner = item.attachments[-1] if level == _OF_ATTACHMENT else item
        if name in (_PROPERTIES, _ATTACHMENT_PROPERTIES):
            if (inner := _add_properties(owner, _Stream(stored))).startswith(TNEF):
                owner.mail = item_of(inner, depth + 1, numbers)
            elif inner:  # another program's object, for which the attachment's data only stands in
                owner.properties.pop(Tag.DATA, None)
        else:
            _add_attribute(owner, name, stored)
    return item


def _add_attribute(item: Item, name: int, stored: bytes) -> None:
    """Most are older forms of a property, which is taken instead where the file has both."""
    if name in _SAME:
        item.properties.setdefault(_SAME[name], stored)
    elif name == _CODE_PAGE:
        item.properties[Tag.CODE_PAGE] = _Stream(stored).number()
    elif name == _SENT and any(stored):  # in the sender's time, with no zone
        year, month, day, hour, minute, second = unpack_from("<6H", stored)
        item.properties.setdefault(Tag.SENT, datetime(year, month, day, hour, minute, second).isoformat())
    elif name == _FROM:
        length: int = unpack_from("<H", stored, 4)[0]
        item.properties.setdefault(Tag.SENDER_NAME, stored[8 : 8 + length])
        item.properties.setdefault(Tag.SENDER_ADDRESS, stored[8 + length :].split(b":", 1)[-1].partition(b"\0")[0])
    elif name == _RECIPIENTS:
        rows = _Stream(stored)
        for _ in range(rows.number()):
            item.recipients.append(Item())
            _add_properties(item.recipients[-1], rows)


def _add_properties(item: Item, stream: _Stream) -> bytes:
    """Gives the object among them, if there is one."""
    inner = b""
    for _ in range(stream.number()):
        kind, tag = stream.number(2), stream.number(2)
        if tag >= _FIRST_NAMED:
            stream.take(_GUID)
            has_text_name = stream.number()
            stream.take(-(-stream.number() // 4) * 4 if has_text_name else 4)
        is_sized = (single := kind & ~_SEVERAL) in (TEXT, UNICODE, BYTES, OBJECT)
        if not is_sized and single not in _WIDTHS:
            raise ValueError("it has a property of an unknown type")
        for _ in range(stream.number() if is_sized or kind & _SEVERAL else 1):
            stored = stream.padded() if is_sized else stream.take(_WIDTHS[single])
            if kind == OBJECT:
                inner = stored[_GUID:]
            elif kind == single and stored.strip(b"\0"):
                item.add(tag, kind, stored)
    return inner
