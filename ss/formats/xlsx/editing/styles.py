"""A workbook's cell styles. Old ones never change; a new one is added only if none is equal to it."""

from copy import deepcopy

from ss.formats.xlsx import number_formats
from ss.formats.xlsx.cells import HEADER_COLOUR
from ss.formats.xlsx.editing.parts import Node, Parts, child, ensured
from ss.formats.xlsx.number_formats import Format

_FIRST_OWN_FORMAT = 164  # the lower numbers are Excel's
_TEXT_FORMAT = "49"
BLANK = (
    '<styleSheet xmlns="{}"><fonts><font/></fonts><fills><fill><patternFill patternType="none"/></fill></fills>'
    '<borders><border/></borders><cellXfs><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellXfs></styleSheet>'
)


class Styles:
    """A style is its number as text, as in a cell's `s`."""

    def __init__(self, parts: Parts, part: str) -> None:
        self._parts, self._part, self._root = parts, part, parts.tree(part)
        self._codes = {str(number): code for number, code in number_formats.BUILT_IN.items()} | {_TEXT_FORMAT: "@"}
        self._codes |= {
            each.get("numFmtId"): each.get("formatCode", "") for each in self._root.iterfind("{*}numFmts/{*}numFmt")
        }
        self._formats: dict[str, Format] = {}
        self._made: dict[tuple[str, str], str] = {}

    def _style(self, style: str) -> Node:
        known = self._root.findall("{*}cellXfs/{*}xf")
        return known[int(style) if int(style) < len(known) else 0]

    def format_of(self, style: str) -> Format:
        """Its number format. That of a cell which is formatted as text has the pattern `@`."""
        if style not in self._formats:
            code = self._codes.get(self._style(style).get("numFmtId"), "General")
            self._formats[style] = Format(pattern="@") if code == "@" else number_formats.format_of(code)
        return self._formats[style]

    def with_format(self, style: str, code: str) -> str:
        if (style, code) not in self._made:
            number = "0" if code == "General" else self._number_of(code)
            is_same = (new := deepcopy(self._style(style))).get("numFmtId", "0") == number
            new.attrib.update({"numFmtId": number, "applyNumberFormat": "1"})
            self._made[style, code] = style if is_same else self._index("cellXfs", new)
        return self._made[style, code]

    def _number_of(self, code: str) -> str:
        own = {int(number): each for number, each in self._codes.items() if int(number) >= _FIRST_OWN_FORMAT}
        if found := [number for number, each in own.items() if each == code]:
            return str(found[0])
        in_rules = (int(each.get("numFmtId", 0)) for each in self._root.iter("{*}numFmt"))
        number = str(max([_FIRST_OWN_FORMAT - 1, *in_rules]) + 1)
        child(group := ensured(self._root, "numFmts", ""), "numFmt", numFmtId=number, formatCode=code)
        group.set("count", str(len(group)))
        self._codes[number] = code
        self._parts.touch(self._part)
        return number

    def aligned(self, side: str, wraps: bool, is_header: bool = False) -> str:
        """A style as in the workbooks that %write makes, in this workbook's own font."""
        new = deepcopy(self._style("0"))
        del new[:]
        indent = "2" if is_header and side == "right" else "1"  # the filter's button needs room
        child(new, "alignment", horizontal=side, vertical="top", wrapText=str(int(wraps or is_header)), indent=indent)
        new.set("applyAlignment", "1")
        if is_header:
            font = deepcopy(self._root.find("{*}fonts/{*}font"))
            ensured(font, "b", "").attrib.clear()
            if len(fills := self._root.find("{*}fills")) < 2:  # Excel takes the second for its own
                child(child(fills, "fill"), "patternFill", patternType="gray125")
            fills.remove(fill := child(fills, "fill"))
            child(child(fill, "patternFill", patternType="solid"), "fgColor", rgb=f"FF{HEADER_COLOUR}")
            new.attrib.update({"fontId": self._index("fonts", font), "applyFont": "1"})
            new.attrib.update({"fillId": self._index("fills", fill), "applyFill": "1"})
        return self._index("cellXfs", new)

    def _index(self, name: str, new: Node) -> str:
        group, wanted = self._root.find("{*}" + name), _shape(new)
        known = group.findall("{*}*")
        if found := [at for at, each in enumerate(known) if _shape(each) == wanted]:
            return str(found[0])
        group.append(new)
        group.set("count", str(len(known) + 1))
        self._parts.touch(self._part)
        return str(len(known))


def _shape(node: Node) -> list[tuple[str, dict[str, str]]]:
    return [(each.tag, dict(each.attrib)) for each in node.iter()]
