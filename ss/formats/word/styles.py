"""The formatting that changes what Word text means, from the defaults, styles and direct settings."""

from functools import cache
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ss.formats.word.package import is_true, whole

Properties = dict[str, str]

_BASES = 100  # ends a circle of styles that are based on each other
_TOGGLES = ("vanish", "strike")  # set by two kinds of style at once, these cancel out
_SHIFTS = {"superscript": "sup", "subscript": "sub"}


class Look(NamedTuple):
    hidden: bool
    struck: bool
    shift: str  # "sup", "sub" or ""
    height: int  # above the line, in half points
    font: str


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {style.get("styleId", ""): style for style in root.iter("style")}
        usual = (key for key, style in self._styles.items() if is_true(style.get("default", "0")))
        self.usual = next((key for key in usual if self._styles[key].get("type") == "paragraph"), "")
        self._defaults = properties(root.find("docDefaults/rPrDefault/rPr"))
        self.of = cache(self._inherited)
        self._combined = cache(self._combine)

    def look(self, direct: Element | None, paragraph_style: str, table_style: str) -> Look:
        own = properties(direct)
        found = self._combined(table_style, paragraph_style, own.get("rStyle", "")) | own
        hidden, strike, double = (is_true(found.get(name, "0")) for name in ("vanish", "strike", "dstrike"))
        shift = _SHIFTS.get(found.get("vertAlign", ""), "")
        return Look(hidden, strike or double, shift, whole(found.get("position")), found.get("rFonts", ""))

    def _inherited(self, key: str, kind: str) -> Properties:
        """A style's run (rPr) or paragraph (pPr) properties, with those of the styles that it is based on."""
        found: Properties = {}
        for _ in range(_BASES):
            if (style := self._styles.get(key)) is None:
                break
            found = properties(style.find(kind)) | found
            if (base := style.find("basedOn")) is None:
                break
            key = base.get("val", "")
        return found

    def _combine(self, *keys: str) -> Properties:
        found: Properties = {}
        for layer in (self.of(key, "rPr") for key in keys):
            toggled = [name for name in _TOGGLES if name in layer and is_true(found.get(name, "0"))]
            found |= layer | {name: str(not is_true(layer[name])) for name in toggled}
        return self._defaults | found


def properties(element: Element | None) -> Properties:
    found: Properties = {}
    for child in () if element is None else element:
        if child.tag == "numPr":
            found |= properties(child)
        elif child.tag != "rFonts":
            found[child.tag] = child.get("val", "")
        elif font := child.get("asciiTheme") or child.get("ascii") or child.get("hAnsi"):
            found[child.tag] = font
    return found
