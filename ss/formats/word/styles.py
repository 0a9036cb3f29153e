"""The formatting that changes what Word text means, from the defaults, styles and direct settings, and symbol fonts."""

import re
from functools import cache
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ss.formats.word.package import is_true, whole

Properties = dict[str, str]

_BASES = 100  # ends a circle of styles that are based on each other
_TOGGLES = ("vanish", "strike")  # set by two kinds of style at once, these cancel out
_SHIFTS = {"superscript": "sup", "subscript": "sub"}
_SYMBOL_FONT = re.compile(
    r"(?i)symbol|wingdings( [23])?|webdings|mt extra|marlett|(itc )?zapf ?dingbats|monotype sorts"
)
_FONT_CODES = re.compile("[\uf020-\uf0ff]")  # Word's stand-ins for the codes of a symbol font
_FAMILIAR = str.maketrans("μ🗶🗴🗹🗷🗵⌧🞎🞏❑❒◻□", "µ✗✗☑☒☒☒☐☐☐☐☐☐")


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


def in_font(font: str, text: str) -> str:
    """Text as its font shows it: in Symbol, an m is a µ."""
    if _SYMBOL_FONT.fullmatch(font):
        return "".join(symbol(font, ord(letter)) for letter in text)
    return _FONT_CODES.sub(lambda found: symbol(font, ord(found[0])), text)


def symbol(font: str, code: int) -> str:
    """The character for a font's code, or a mark that names both."""
    place = code - 0xF000 if 0xF000 <= code <= 0xF0FF else code
    if place in (0x9, 0x20, 0xA0):
        return chr(place)
    if place <= 0xFF and _SYMBOL_FONT.fullmatch(font):
        from mammoth.docx.dingbats import dingbats  # type: ignore[import-untyped]

        if known := dingbats.get((font.title(), place)):
            return chr(known).translate(_FAMILIAR)
    elif code <= 0x10FFFF and (chr(code).isprintable() or chr(code).isspace()) and code > 0x20:
        return chr(code)
    return f"[symbol {code:04X} of the font {font or 'in use'}]"
