"""The item in a .msg file, which is a small file system with a stream for each property. See [MS-OXMSG]."""

import io
import re
from itertools import count
from struct import iter_unpack
from typing import Any

import olefile

from ss.formats import office
from ss.formats.mail.outlook.item import BYTES, TEXT, UNICODE, Item, check_size

_PROPERTIES, _MAIL = "__properties_version1.0", "__substg1.0_3701000d"
_VALUE = re.compile(r"__substg1\.0_([0-9a-f]{4})([0-9a-f]{4})")
_WIDTHS = {0x03: 4, 0x40: 8}  # of a whole number and a time, by type
_TOP, _ATTACHED_MAIL, _PART = 32, 24, 8  # the bytes before the list of properties in each


def item_of(data: bytes) -> Item:
    with olefile.OleFileIO(io.BytesIO(data)) as file:
        if not file.exists(_PROPERTIES):
            raise ValueError("it is another of Office's files, or is cut short")
        return _Reader(file).item(file.root, [], _TOP)


class _Reader:
    def __init__(self, file: Any) -> None:
        self._file, self._numbers, self._room = file, count(1), office.EXPANDED_BYTES

    def item(self, storage: Any, place: list[str], skipped: int) -> Item:
        item = Item()
        for name, entry in sorted(storage.kids_dict.items()):
            inside = [*place, name]
            if name == _PROPERTIES:
                listed = self._stream(inside, entry)[skipped:]
                for kind, tag, stored in iter_unpack("<HH4x8s", listed[: len(listed) // 16 * 16]):
                    if kind in _WIDTHS:
                        item.add(tag, kind, stored[: _WIDTHS[kind]])
            elif name.startswith("__recip_"):
                item.recipients.append(self.item(entry, inside, _PART))
            elif name.startswith("__attach_"):
                check_size(len(place) // 2, self._numbers)
                item.attachments.append(self.item(entry, inside, _PART))
            elif name == _MAIL and _PROPERTIES in entry.kids_dict:
                item.mail = self.item(entry, inside, _ATTACHED_MAIL)
            elif (found := _VALUE.fullmatch(name)) and (kind := int(found[2], 16)) in (TEXT, UNICODE, BYTES):
                item.add(int(found[1], 16), kind, self._stream(inside, entry))
        return item

    def _stream(self, place: list[str], entry: Any) -> bytes:
        self._room -= entry.size
        if self._room < 0:
            raise ValueError(f"it expands past the limit of {office.EXPANDED_BYTES:,} bytes")
        data: bytes = self._file.openstream(place).read()
        if len(data) < entry.size:
            raise ValueError("it is cut short")
        return data
