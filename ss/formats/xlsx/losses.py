"""What replacing a workbook would destroy, besides the plain cells that the new one is meant to replace."""

import hashlib
import io
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from ss.formats.office import EXPANDED_BYTES, OLD_OFFICE
from ss.formats.xlsx.package import Package
from ss.formats.xlsx.workbook import Workbook
from ss.lang.diagnostics import shorten

LONE_SHEET = "Sheet"  # the name that a table gets when the program gives none
_CHUNK, _NAMED = 1 << 20, 5

# Each thing that %write cannot make, in the singular and the plural. These are found by a tag in a sheet or drawing,
_TAGS = {
    b"f": ("a formula", "{} formulas"),
    b"hyperlink": ("a link", "{} links"),
    b"dataValidation": ("a drop-down list or entry rule", "{} drop-down lists or entry rules"),
    b"cfRule": ("a conditional format", "{} conditional formats"),
    b"sparkline": ("a sparkline", "{} sparklines"),
    b"sp": ("a shape or text box", "{} shapes or text boxes"),
}
# and these by the name of a part.
_PARTS = {
    r"/charts/chart[^/]*\.xml$": ("a chart", "{} charts"),
    r"/pivottables/[^/]*\.xml$": ("a pivot table", "{} pivot tables"),
    r"/media/[^/]+$": ("a picture", "{} pictures"),
    r"/(comments/)?comment[^/]*\.xml$": ("comments", "comments"),
    r"/vbaproject\.bin$|/macrosheets/": ("macros", "macros"),
    r"/embeddings/[^/]+$": ("an embedded file", "{} embedded files"),
    r"/connections\.xml$|/externallinks/": ("connections to other data", "connections to other data"),
}
_TAG = re.compile(rb"<(?:\w{1,20}:)?(%b)[\s/>]" % b"|".join(_TAGS))
_FILLED = re.compile(rb"<(?:\w{1,20}:)?(?:v|is|f)[\s>]")
_DRAWING = re.compile(r"/drawings/[^/]*\.xml$")


class _Inventory(NamedTuple):
    sheets: dict[str, bool]  # whether each has anything in its cells
    things: Counter[tuple[str, str]]
    sealed: bool


def seal_of(archive: ZipFile) -> bytes:
    """The zip comment that marks a workbook as Strusky's. It stops fitting once any part changes."""
    parts = sorted((part.filename, part.CRC, part.file_size) for part in archive.infolist())
    return b"Strusky " + hashlib.sha256(ascii(parts).encode()).hexdigest().encode()


def would_lose(existing: Path, new: bytes, in_use: bool = False) -> list[str]:
    """What would be destroyed, in plain words, if the workbook `new` took the place of the file `existing`.

    An earlier result that nobody has changed may give way to sheets of other names. `in_use` says that this run has
    read or written the file, so that it is no earlier result.
    """
    if not existing.is_file() or not (size := existing.stat().st_size):
        return []
    if size > EXPANDED_BYTES:
        return ["all that it holds (it is too large to check)"]
    if (data := existing.read_bytes()) == new:
        return []
    if (old := _inventory(data)) is None:
        reason = "has a password, or is in Excel's old format"
        return [
            f"all that it holds (it {reason if data.startswith(OLD_OFFICE) else 'is damaged or too large to check'})"
        ]
    coming = _inventory(new) or _Inventory({}, Counter(), False)
    kept = {name.casefold() for name in coming.sheets}
    filled = [name for name, has_cells in old.sheets.items() if has_cells]
    if [*coming.sheets] == [LONE_SHEET]:
        gives_way = len(filled) == 1  # one table for another
    else:
        gives_way = old.sealed and (not in_use or filled == [LONE_SHEET])
    gone = [] if gives_way else [name for name in filled if name.casefold() not in kept]
    lost = [f'the sheet "{shorten(name)}"' for name in gone]
    if len(lost) > _NAMED + 1:
        lost[_NAMED:] = [f"{len(lost) - _NAMED:,} more sheets"]
    things = [(words, count) for words, count in old.things.items() if words not in coming.things]
    return lost + [one if count == 1 else many.format(f"{count:,}") for (one, many), count in things]


def _inventory(data: bytes) -> _Inventory | None:
    """What a workbook holds, or None if that cannot be found out."""
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            return _survey(archive)
    except Exception:  # zipfile and the XML parsers raise all sorts on a damaged file
        return None


def _survey(archive: ZipFile) -> _Inventory | None:
    sealed, package = archive.comment == seal_of(archive), Package(archive)
    sizes = [part.file_size for part in archive.infolist() if not sealed or "/worksheets/" not in part.filename]
    if sum(sizes) > EXPANDED_BYTES or {part.compress_type for part in archive.infolist()} - {ZIP_STORED, ZIP_DEFLATED}:
        return None
    tabs = Workbook(package).tabs
    if sealed:  # it holds only plain cells, so no sheet need be unpacked
        return _Inventory({tab.name: True for tab in tabs}, Counter(), True)
    names = ["/" + name.replace("\\", "/").lower() for name in archive.namelist()]
    things, filled, room = Counter[tuple[str, str]](), set[str](), EXPANDED_BYTES
    for part in dict.fromkeys([*(tab.part for tab in tabs), *filter(_DRAWING.search, names)]):
        with package.open(part) as file:
            rest = b""
            while chunk := file.read(_CHUNK):
                if (room := room - len(chunk)) < 0:  # many sheets can name one part
                    return None
                text = rest + chunk.replace(b"\0", b"")  # the zeros of UTF-16
                tags = Counter(_TAG.findall(text)) - Counter(_TAG.findall(rest))
                things.update({_TAGS[tag]: count for tag, count in tags.items()})
                if part not in filled and _FILLED.search(text):
                    filled.add(part)
                rest = text[-50:]  # a tag may lie across two chunks
    things.update(words for pattern, words in _PARTS.items() for name in names if re.search(pattern, name))
    return _Inventory({tab.name: tab.part in filled for tab in tabs}, things, False)
