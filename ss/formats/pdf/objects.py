"""What PDFium does not tell about a PDF, read with pypdf: how far it unpacks, what is damaged, and what was typed in.

PDFium unpacks a stream of any size and skips a damaged one in silence, so this runs before it sees the file.
"""

import io
import logging
import re
import threading
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pypdf import PageObject, PasswordType, PdfReader
from pypdf.errors import LimitReachedError
from pypdf.generic import DictionaryObject, StreamObject

from ss.formats import office
from ss.formats.pdf.fields import Facts, Form, entry, items
from ss.lang.diagnostics import Problem

_DRAWN = re.compile(rb"(/[^\s/]+)\s+Do\b")


def needs_password(path: Path) -> Problem:
    return Problem(f"{path} is encrypted with a password.", "Open it and save a copy with no password.")


def inspect(path: Path, data: bytes, limit: int) -> tuple[list[Facts], bool]:
    """The facts of each page, and whether the pages only stand in for an XFA form."""
    try:
        reader = PdfReader(io.BytesIO(data))
        if reader.is_encrypted and reader.decrypt("") == PasswordType.NOT_DECRYPTED:
            raise needs_password(path)
        meter, form = _Meter(limit), Form(reader)
        found = [Facts(meter.damage(page)) for page in reader.pages]
        for page, facts in zip(reader.pages, found, strict=True):
            form.read(page, facts)
        if found:
            found[-1].fields += form.unplaced()
    except LimitReachedError:
        raise office.expands_too_far(path, limit) from None
    acro = entry(reader.root_object, "/AcroForm")
    dynamic = getattr(entry(reader.root_object, "/NeedsRendering"), "value", False)
    return found, entry(acro, "/XFA") is not None and (dynamic or not entry(acro, "/Fields"))


class _Meter:
    """Counts unpacked page contents against a limit. A form XObject counts each time that it is drawn."""

    def __init__(self, room: int) -> None:
        self.room = room
        self.sizes: dict[int, int] = {}

    def damage(self, page: PageObject) -> str:
        with _stream_faults() as faults:
            try:
                contents = entry(page, "/Contents") if "/Contents" in page else []
                for stream in items(contents) if isinstance(contents, list) else [contents]:
                    if isinstance(stream, StreamObject):
                        self._spend(self._size(stream, entry(page, "/Resources")))
                        if _cut_short(stream):
                            faults.append("a page's contents are cut short")
                    elif stream is None or isinstance(stream, DictionaryObject):
                        faults.append("a page's contents are missing")
            except LimitReachedError:
                raise
            except Exception as error:  # pypdf raises all sorts, and the other pages may be whole
                faults.append(str(error) or type(error).__name__)
        return faults[0] if faults else ""

    def _spend(self, size: int) -> None:
        self.room -= size
        if self.room < 0:
            raise LimitReachedError

    def _size(self, stream: StreamObject, resources: Any) -> int:
        if id(stream) in self.sizes:
            return self.sizes[id(stream)]
        self.sizes[id(stream)] = 0  # a form may draw itself
        size = len(data := stream.get_data())
        for font in items(list((entry(resources, "/Font") or {}).values())):
            if isinstance(mapping := entry(font, "/ToUnicode"), StreamObject) and id(mapping) not in self.sizes:
                self._spend(self._size(mapping, None))
            for face in items(entry(font, "/DescendantFonts")) or [font]:
                _refuse_font_bomb(entry(face, "/FontDescriptor"))
        for name, times in Counter(_DRAWN.findall(data) if b"Do" in data else []).items():
            form = entry(resources, "/XObject", name.decode("latin-1"))
            if entry(form, "/Subtype") == "/Form" and size <= self.room:
                size += times * self._size(form, entry(form, "/Resources") or resources)
        self.sizes[id(stream)] = size
        return size


def _cut_short(stream: StreamObject) -> bool:
    """Whether a packed stream stops before its end, which neither library remarks on. Its size is already checked."""
    if entry(stream, "/Filter") not in ("/FlateDecode", ["/FlateDecode"]) or not stream.get_data():
        return False
    unpacker, packed = zlib.decompressobj(-zlib.MAX_WBITS), StreamObject.get_data(stream)
    unpacker.decompress(packed[2:], len(stream.get_data()) + 1)
    return not unpacker.eof and b"\0\0\xff\xff" not in packed[-10:]  # some writers flush and never finish


def _refuse_font_bomb(descriptor: Any) -> None:
    """Unpack a font under pypdf's own limit for one stream."""
    for key in ("/FontFile", "/FontFile2", "/FontFile3"):
        if isinstance(program := entry(descriptor, key), StreamObject):
            program.get_data()


@contextmanager
def _stream_faults() -> Iterator[list[str]]:
    """Collect this thread's log of streams that pypdf cannot unpack, since it goes on without them."""
    faults: list[str] = []
    thread = threading.get_ident()

    class Collector(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.name == "pypdf.filters" and record.thread == thread:
                faults.append(record.getMessage())

    logger = logging.getLogger("pypdf")
    logger.addHandler(collector := Collector(logging.WARNING))
    try:
        yield faults
    finally:
        logger.removeHandler(collector)
