"""What is typed into a PDF or onto it: form fields and text annotations, which are not in its pages' contents."""

from dataclasses import dataclass, field
from typing import Any

from pypdf import PageObject, PdfReader
from pypdf.generic import DictionaryObject, NameObject, StreamObject

_HIDDEN = 2 | 32  # an annotation's Hidden and NoView flags
_PASSWORD, _PUSH_BUTTON = 1 << 13, 1 << 16
Typed = list[tuple[str, list[float]]]


@dataclass
class Facts:
    """One page: why it is damaged, if it is; typed-on texts with their rectangles; and its `name: value` lines."""

    damage: str = ""
    typed: Typed = field(default_factory=list)
    fields: list[str] = field(default_factory=list)


def entry(holder: Any, *keys: str) -> Any:
    """The value down a chain of keys, or None."""
    for key in keys:
        if not isinstance(holder, DictionaryObject) or key not in holder:
            return None
        holder = holder[key]
    return holder


def items(array: Any) -> list[Any]:
    return [item.get_object() for item in array] if isinstance(array, list) else []


class Form:
    """Reads the annotations that show text. A field that is shown in several places is given once."""

    def __init__(self, reader: PdfReader) -> None:
        self.root = reader.root_object
        self.layers_off = [id(layer) for layer in items(entry(self.root, "/OCProperties", "/D", "/OFF"))]
        self.met: set[str] = set()
        self.given: set[str] = set()

    def read(self, page: PageObject, facts: Facts) -> None:
        for note in items(entry(page, "/Annots")):
            try:
                self._read_one(page, note, facts)
            except Exception:
                facts.fields.append("[A form field or a note is damaged, and was not read.]")

    def unplaced(self) -> list[str]:
        """The filled fields that no page shows or hides."""
        fields = items(entry(self.root, "/AcroForm", "/Fields"))
        loose = [one for one in fields if isinstance(entry(one, "/V"), str) and _name(one) not in self.met]
        return [f"{_name(one)}: {_text(one['/V'])}" for one in loose if _text(one["/V"])]

    def _read_one(self, page: PageObject, note: Any, facts: Facts) -> None:
        if (kind := entry(note, "/Subtype")) not in ("/Widget", "/FreeText", "/Stamp", "/Watermark"):
            return
        if kind == "/Widget":
            self.met.add(_name(note))
        if int(entry(note, "/F") or 0) & _HIDDEN or id(entry(note, "/OC")) in self.layers_off:
            return
        rectangle = [float(side) for side in items(entry(note, "/Rect"))]
        if kind != "/Widget":
            text = _text(entry(note, "/Contents")) if kind == "/FreeText" else ""
            look = entry(note, "/AP", "/N")
            if not text and entry(look, "/BBox"):
                text = page.extract_xform_text(look).strip()
            if text and len(rectangle) == 4:
                facts.typed.append((text, rectangle))
            return
        flags = int(_inherited(note, "/Ff") or 0)
        if flags & (_PUSH_BUTTON | _PASSWORD):
            return
        value = _inherited(note, "/V")
        if _inherited(note, "/FT") == "/Btn":
            state = entry(note, "/AS") or value
            ticked = _text(state) not in ("", "Off")
            if len(rectangle) == 4:  # beside its label, since a field's name often says nothing
                facts.typed.append(("☒" if ticked else "☐", rectangle))
            answer = _text(value or state) if ticked else ""
            options = items(_inherited(note, "/Opt"))
            if answer.isdecimal() and int(answer) < len(options):
                answer = _text(options[int(answer)])
        else:
            pairs = [items(option) for option in items(_inherited(note, "/Opt"))]
            shown = {_text(pair[0]): _text(pair[1]) for pair in pairs if len(pair) == 2}
            answer = ", ".join(shown.get(_text(one), _text(one)) for one in items(value) or [value])
        if answer and (line := f"{_name(note)}: {answer}") not in self.given:
            self.given.add(line)
            facts.fields.append(line)


def _lineage(widget: Any) -> list[Any]:
    """A field and its parents, which in a damaged file may go round in a circle."""
    chain = [widget]
    while (parent := entry(chain[-1], "/Parent")) is not None and not any(parent is one for one in chain):
        chain.append(parent)
    return chain


def _inherited(widget: Any, key: str) -> Any:
    return next((value for one in _lineage(widget) if (value := entry(one, key)) is not None), None)


def _name(widget: Any) -> str:
    return ".".join(filter(None, (_text(entry(one, "/T")) for one in reversed(_lineage(widget)))))


def _text(value: Any) -> str:
    if isinstance(value, StreamObject):
        value = value.get_data()
    if isinstance(value, bytes):
        value = value.decode("utf-16" if value.startswith(b"\xfe\xff") else "utf-8-sig", "replace")
    if isinstance(value, NameObject):
        return value[1:]
    return "\n".join(str(value).splitlines()).strip() if isinstance(value, str | int | float) else ""
