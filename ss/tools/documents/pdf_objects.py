"""What PDFium does not tell about a PDF, read with pypdf: how far it unpacks, what is damaged, and what was typed in.

PDFium unpacks a stream of any size and skips a damaged one in silence, so this runs before it sees the file.
"""

import io
import logging
import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pypdf import PageObject, PasswordType, PdfReader
from pypdf.errors import LimitReachedError
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from ss.diagnostics import Problem
from ss.tools.documents import office

_HIDDEN = 2 | 32  # an annotation's Hidden and NoView flags
_PASSWORD, _PUSH_BUTTON = 1 << 13, 1 << 16
_DRAWN = re.compile(rb"(/[^\s/]+)\s+Do\b")


@dataclass
class Facts:
    """One page: why it is damaged, if it is; typed-on texts with their rectangles; and its `name: value` lines."""

    damage: str = ""
    typed: list[tuple[str, list[float]]] = field(default_factory=list)
    fields: list[str] = field(default_factory=list)


def inspect(path: Path, data: bytes, limit: int) -> tuple[list[Facts], bool]:
    """The facts of each page, and whether the pages only stand in for an XFA form."""
    try:
        reader = PdfReader(io.BytesIO(data))
        if reader.is_encrypted and reader.decrypt("") == PasswordType.NOT_DECRYPTED:
            raise Problem(f"{path} is encrypted with a password.", "Open it and save a copy with no password.")
        meter, form = _Meter(limit), _Form(reader)
        found = [Facts(meter.damage(page)) for page in reader.pages]
        for page, facts in zip(reader.pages, found, strict=True):
            form.read(page, facts)
        if found:
            found[-1].fields += form.unplaced()
    except LimitReachedError:
        raise office.expands_too_far(path, limit) from None
    acro = _get(reader.root_object, "/AcroForm")
    dynamic = getattr(_get(reader.root_object, "/NeedsRendering"), "value", False)
    return found, _get(acro, "/XFA") is not None and (dynamic or not _get(acro, "/Fields"))


def _get(holder: Any, *keys: str) -> Any:
    """The value down a chain of keys, or None."""
    for key in keys:
        if not isinstance(holder, DictionaryObject) or key not in holder:
            return None
        holder = holder[key]
    return holder


def _items(array: Any) -> list[Any]:
    return [item.get_object() for item in array] if isinstance(array, list) else []


class _Meter:
    """Counts unpacked page contents against a limit. A form XObject counts each time that it is drawn."""

    def __init__(self, room: int) -> None:
        self.room = room
        self.sizes: dict[int, int] = {}

    def damage(self, page: PageObject) -> str:
        with _stream_faults() as faults:
            try:
                contents = _get(page, "/Contents")
                for stream in _items(contents) if isinstance(contents, list) else [contents] * ("/Contents" in page):
                    if isinstance(stream, StreamObject):
                        self._spend(self._size(stream, _get(page, "/Resources")))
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
        for font in _items(list((_get(resources, "/Font") or {}).values())):
            if isinstance(mapping := _get(font, "/ToUnicode"), StreamObject) and id(mapping) not in self.sizes:
                self._spend(self._size(mapping, None))
        for name, times in Counter(_DRAWN.findall(data) if b"Do" in data else []).items():
            form = _get(resources, "/XObject", name.decode("latin-1"))
            if _get(form, "/Subtype") == "/Form" and size <= self.room:
                size += times * self._size(form, _get(form, "/Resources") or resources)
        self.sizes[id(stream)] = size
        return size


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


class _Form:
    """Reads the annotations that show text. A field that is shown in several places is given once."""

    def __init__(self, reader: PdfReader) -> None:
        self.root = reader.root_object
        self.layers_off = [id(layer) for layer in _items(_get(self.root, "/OCProperties", "/D", "/OFF"))]
        self.met: set[str] = set()
        self.given: set[str] = set()

    def read(self, page: PageObject, facts: Facts) -> None:
        for note in _items(_get(page, "/Annots")):
            try:
                self._read_one(page, note, facts)
            except Exception:
                facts.fields.append("[A form field or a note is damaged, and was not read.]")

    def unplaced(self) -> list[str]:
        """The filled fields that no page shows or hides."""
        fields = _items(_get(self.root, "/AcroForm", "/Fields"))
        loose = [one for one in fields if isinstance(_get(one, "/V"), str) and _name(one) not in self.met]
        return [f"{_name(one)}: {_text(one['/V'])}" for one in loose if _text(one["/V"])]

    def _read_one(self, page: PageObject, note: Any, facts: Facts) -> None:
        if (kind := _get(note, "/Subtype")) not in ("/Widget", "/FreeText", "/Stamp", "/Watermark"):
            return
        if kind == "/Widget":
            self.met.add(_name(note))
        if int(_get(note, "/F") or 0) & _HIDDEN or id(_get(note, "/OC")) in self.layers_off:
            return
        rectangle = [float(side) for side in _items(_get(note, "/Rect"))]
        if kind != "/Widget":
            text = _text(_get(note, "/Contents")) if kind == "/FreeText" else ""
            if not text and isinstance(look := _get(note, "/AP", "/N"), StreamObject):
                text = page.extract_xform_text(look).strip()
            if text and len(rectangle) == 4:
                facts.typed.append((text, rectangle))
            return
        flags = int(_inherited(note, "/Ff") or 0)
        if flags & (_PUSH_BUTTON | _PASSWORD):
            return
        value = _inherited(note, "/V")
        if _inherited(note, "/FT") == "/Btn":
            state = _get(note, "/AS") or value
            ticked = _text(state) not in ("", "Off")
            if len(rectangle) == 4:  # beside its label, since a field's name often says nothing
                facts.typed.append(("☒" if ticked else "☐", rectangle))
            answer = _text(value or state) if ticked else ""
            options = _items(_inherited(note, "/Opt"))
            if answer.isdecimal() and int(answer) < len(options):
                answer = _text(options[int(answer)])
        else:
            pairs = [_items(option) for option in _items(_inherited(note, "/Opt"))]
            shown = {_text(pair[0]): _text(pair[1]) for pair in pairs if len(pair) == 2}
            answer = ", ".join(shown.get(_text(one), _text(one)) for one in _items(value) or [value])
        if answer and (line := f"{_name(note)}: {answer}") not in self.given:
            self.given.add(line)
            facts.fields.append(line)


def _lineage(widget: Any) -> list[Any]:
    """A field and its parents, which in a damaged file may go round in a circle."""
    chain = [widget]
    while (parent := _get(chain[-1], "/Parent")) is not None and not any(parent is one for one in chain):
        chain.append(parent)
    return chain


def _inherited(widget: Any, key: str) -> Any:
    return next((value for one in _lineage(widget) if (value := _get(one, key)) is not None), None)


def _name(widget: Any) -> str:
    return ".".join(filter(None, (_text(_get(one, "/T")) for one in reversed(_lineage(widget)))))


def _text(value: Any) -> str:
    if isinstance(value, StreamObject):
        value = value.get_data()
    if isinstance(value, bytes):
        value = value.decode("utf-16" if value.startswith(b"\xfe\xff") else "utf-8-sig", "replace")
    if isinstance(value, NameObject):
        return value[1:]
    return "\n".join(str(value).splitlines()).strip() if isinstance(value, str | int | float) else ""
