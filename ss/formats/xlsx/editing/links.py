"""What points at a sheet from outside its cells: names, charts, pivot tables, entry rules, formats and links."""

import re
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple

from ss.formats.xlsx.editing.book import Book
from ss.formats.xlsx.editing.grid import Grid
from ss.formats.xlsx.editing.parts import Node, Parts

_CHART = re.compile(r"(^|/)charts/chart[^/]*\.xml$")
_CACHE = re.compile(r"(^|/)pivotcachedefinition[^/]*\.xml$")
_TEXTS = re.compile(rb'[<:](?:f|formula[12]?)(?: [^<>]*)?(?<!/)>([^<]+)| location="([^"]*)')
_WORD = re.compile(r"\w+")


class Link(NamedTuple):
    what: str  # in a message
    parts: Parts
    part: str
    node: Node
    home: str = ""  # the sheet that a reference with no sheet's name means
    attribute: str = ""  # which holds it, unless the node's text does

    @property
    def text(self) -> str:
        return str((self.node.get(self.attribute) if self.attribute else self.node.text) or "")

    def point(self, text: str) -> None:
        if text != self.text:
            if self.attribute:
                self.node.set(self.attribute, text)
            else:
                self.node.text = text
            self.parts.touch(self.part)


def words_in(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


def may_use(grid: Grid, name: str) -> bool:
    """Whether the sheet's formulas may hold this name. It spares parsing the sheets that a change cannot reach."""
    if grid.words is None:
        with grid.parts.open(grid.part) as file:
            data = file.read()
        data = data.decode("utf-16").encode() if data[:2] in (b"\xff\xfe", b"\xfe\xff") else data
        texts = b" ".join({text for found in _TEXTS.findall(data) for text in found})
        grid.words = words_in(unescape(texts.decode(errors="replace")))
    return words_in(name) <= grid.words


def mentioning(book: Book, grid: Grid) -> list[Grid]:
    """The sheet itself, and those whose formulas may name it."""
    return [each for each in book.grids if each is grid or may_use(each, grid.name)]


def caches(book: Book) -> Iterator[tuple[str, Node]]:
    """Each pivot cache whose rows come from this workbook, with the element that says where."""
    for part in filter(_CACHE.search, book.parts.names()):
        for source in book.parts.tree(part).iter("{*}worksheetSource", "{*}rangeSet"):
            if not any(name.endswith("}id") for name in source.attrib):
                yield part, source


def links_to(book: Book, grid: Grid) -> Iterator[Link]:
    """Those that may point at the sheet."""
    parts = book.parts
    for name in book.names:
        yield Link(f"the name {name.get('name')}", parts, book.cells.main, name)
    for part in filter(_CHART.search, parts.names()):
        yield from (Link("a chart", parts, part, node) for node in parts.tree(part).iter("{*}f"))
    for part, source in caches(book):
        yield Link("a pivot table", parts, part, source, source.get("sheet", "").casefold(), "ref")
    for each in mentioning(book, grid):
        for node in each.outside_cells("f", "formula", "formula1", "formula2"):
            yield Link(f'a rule or list on "{each.name}"', parts, each.part, node, each.key)
        for node in each.outside_cells("hyperlink"):
            if not any(name.endswith("}id") for name in node.attrib):
                yield Link("a link", parts, each.part, node, each.key, "location")
    for each in book.grids:
        for table in each.tables:
            for node in table.root.iter("{*}calculatedColumnFormula", "{*}totalsRowFormula"):
                yield Link(f"the table {table.name}", parts, table.part, node, each.key)
