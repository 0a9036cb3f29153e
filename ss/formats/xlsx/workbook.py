"""What all the sheets of a workbook share: their list, the texts, the number formats and the calendar."""

import posixpath
from functools import cached_property
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ss.formats.tables.grids import Cell
from ss.formats.xlsx import number_formats
from ss.formats.xlsx.number_formats import Format
from ss.formats.xlsx.package import Package, namespace, rich_text, unescaped
from ss.formats.xlsx.stamp import stamp_in

_YES = ("1", "true")
_PLAIN = Format()


class Tab(NamedTuple):
    """A sheet of cells, as the workbook lists it."""

    name: str
    part: str
    visible: bool


class Workbook:
    """Reads only the parts that decide a cell's value, so nothing odd in another part can stop it."""

    def __init__(self, package: Package) -> None:
        self.package = package
        self.tabs: list[Tab] = []
        self._dressed: dict[tuple[str, str], Cell] = {}  # by style and stored text, so that equal cells are one object
        self.from_1904 = False
        self.uncalculated = False  # its maker asks the spreadsheet to work out every formula on opening
        self.main = main = dict(package.related("").values()).get("officeDocument", "xl/workbook.xml")
        related = package.related(main)
        beside = {kind: posixpath.join(posixpath.dirname(main), f"{kind}.xml") for kind in ("sharedStrings", "styles")}
        self._parts = beside | dict(related.values())
        for name, element in package.elements(main, "sheet", "workbookPr", "calcPr"):
            self.from_1904 |= element.get("date1904") in _YES
            self.uncalculated |= element.get("fullCalcOnLoad") in _YES
            link = next((value for key, value in element.items() if key.endswith("}id")), "")
            if name == "sheet" and link:
                if link not in related:
                    raise ValueError(f"its sheet {element.get('name')} is missing")
                kind, part = related[link]
                visible = element.get("state") not in ("hidden", "veryHidden")
                if kind == "worksheet":
                    self.tabs.append(Tab(unescaped(element.get("name", "")), part, visible))
        self.stamp = stamp_in(package.comment)
        if self.stamp and self.stamp.calculated:  # it was an edit that asked for that
            self.uncalculated = False

    def value(self, cell: Element, space: str) -> Cell:
        """The value that a cell stores, or `""`. `space` is its namespace."""
        kind, stored = cell.get("t"), cell.findtext(space + "v")
        if not stored:
            inline = cell.find(space + "is")
            return "" if inline is None else rich_text(inline)
        if kind in ("str", "inlineStr", "e"):
            return unescaped(stored)
        if not (stored := stored.strip()):
            return ""
        if kind == "s":
            if not stored.isdecimal() or int(stored) >= len(self.texts):
                raise ValueError(f"the text of cell {cell.get('r', '')} is missing")
            return self.texts[int(stored)]
        if kind == "b":
            return stored.lower() in _YES
        shown_as = self._formats.get(style := cell.get("s", "0"), _PLAIN)
        if kind == "d":
            return number_formats.dressed(number_formats.iso_cell(stored, shown_as), shown_as)
        if not shown_as.pattern:
            return number_formats.number_cell(stored, shown_as, self.from_1904)
        if (key := (style, stored)) not in self._dressed:
            value = number_formats.number_cell(stored, shown_as, self.from_1904)
            self._dressed[key] = number_formats.dressed(value, shown_as)
        return self._dressed[key]

    @cached_property
    def texts(self) -> list[str]:
        return [rich_text(each) for _, each in self.package.elements(self._parts["sharedStrings"], "si")]

    @cached_property
    def _formats(self) -> dict[str, Format]:
        """The number format of each style, by the style's number."""
        if not self.package.has(self._parts["styles"]):
            return {}
        known = {str(number): number_formats.format_of(code) for number, code in number_formats.BUILT_IN.items()}
        for name, group in self.package.elements(self._parts["styles"], "numFmts", "cellXfs"):
            if name == "cellXfs":
                styles = group.findall(namespace(group) + "xf")
                return {str(at): known.get(style.get("numFmtId", ""), _PLAIN) for at, style in enumerate(styles)}
            for each in group:
                if code := each.get("formatCode"):
                    known[each.get("numFmtId", "?")] = number_formats.format_of(code)
        return {}
