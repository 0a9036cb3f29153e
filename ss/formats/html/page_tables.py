"""Rewrites a page's tables as grids of plain cells, because trafilatura drops or fuses what is nested in a cell."""

import re
from typing import Any

from ss.formats.html import marks

_BLOCKS = frozenset(
    re.split(" ", "address blockquote br caption dd details div dl dt figcaption figure h3 h4 h5 h6 hr li ol p pre ul")
)
_UNSEEN = ("script", "style", "template", "noscript", "svg")
_PAGE_PARTS = ("h1", "h2", "article", "main", "nav")
_CELL_LENGTH = 5_000  # a longer cell holds a page, not a value
_ADDED = 5_000_000  # characters that spans may add to a page; past that they are left to trafilatura


def flatten(tree: Any) -> None:
    """Tables that only lay out the page are left as they are."""
    room = _ADDED
    for table in reversed([*tree.iter("table")]):  # the innermost first
        if not _holds_data(table) or (grid := _grid(table, room)) is None:
            continue
        room -= max(0, sum(len(text) + 1 for row in grid for _, text in row) - len(table.text_content()))
        caption = [_text(each) for each in table.findall("caption")]
        outer = next(table.iterancestors("table"), None)
        is_menu = table.find(".//th") is None and not table.xpath(".//text()[normalize-space()][not(ancestor::a)]")
        if outer is not None and _holds_data(outer):
            table.text = " ".join([*caption, marks.inner_table([text for _, text in row] for row in grid)])
            table.tag = "div"
            del table[:]
        elif not is_menu:  # trafilatura tells a menu by its links
            del table[:]
            for text in caption:
                _add(table, "caption", text)
            for row in grid:
                line = _add(table, "tr", None)
                for tag, text in row:
                    _add(line, tag, text)


def _add(parent: Any, tag: str, text: str | None) -> Any:
    parent.append(child := parent.makeelement(tag))
    child.text = text
    return child


def _holds_data(table: Any) -> bool:
    if table.get("data-holds") is None:  # remembered, as each table inside it asks again
        cells = table.xpath("tr/td | tr/th | */tr/td | */tr/th")
        is_page = next(table.iter(*_PAGE_PARTS), None) is not None or table.get("role") == "presentation"
        is_regular = len(cells) > 1 and not table.xpath("*[not(self::tr)][td or th] | td | th | */*/tr[not(../../tr)]")
        fits = all(len(cell.text_content()) <= _CELL_LENGTH for cell in cells)
        table.set("data-holds", "data" if is_regular and fits and not is_page else "page")
    return bool(table.get("data-holds") == "data")


def _grid(table: Any, room: int) -> list[list[tuple[str, str]]] | None:
    """The tag and text for each row and column. A cell that spans rows is repeated in each."""
    grid: list[list[tuple[str, str]]] = []
    held: dict[int, tuple[int, str]] = {}  # by column: the last row that a cell reaches, and its text
    group = None
    for number, line in enumerate(each for each in table.xpath("tr | */tr") if not _is_hidden(each)):
        held = {column: span for column, span in held.items() if span[0] >= number and line.getparent() is group}
        row, group = {column: ("td", text) for column, (_, text) in held.items()}, line.getparent()
        column = 0
        for cell in line.xpath("td | th"):
            while column in row:
                column += 1
            last, text = number + (_span(cell, "rowspan") or _ADDED) - 1, _text(cell)
            for part in [text] + [""] * (_span(cell, "colspan") - 1):
                row[column], held[column] = (cell.tag, part), (last, part)
                column += 1
            if column > room:
                return None
        grid.append([row.get(column, ("td", "")) for column in range(max(row, default=-1) + 1)])
        if (room := room - sum(len(text) + 1 for _, text in grid[-1])) < 0:
            return None
    return grid


def _span(cell: Any, name: str) -> int:
    found = re.match(r"\s*([0-9]{1,9})", cell.get(name, ""))
    return min(int(found[1]), 1000) if found else 1


def _is_hidden(element: Any) -> bool:
    if not isinstance(element.tag, str) or element.tag in _UNSEEN or element.get("hidden") is not None:
        return True
    return bool(re.search(r"display:\s*none", element.get("style", "")))


def _text(cell: Any) -> str:
    return marks.one_line(" ".join(line.split()) for line in _inside(cell).split("\0"))


def _inside(element: Any) -> str:
    """An element's text, with a NUL at the edge of each block."""
    parts = [element.text or ""]
    for child in element:
        if not _is_hidden(child):
            edge = "\0" if child.tag in _BLOCKS or child.tag in ("tr", "td", "th") else ""
            text = _inside(child)
            parts += [edge, text.rstrip().removesuffix(":") + ":" if child.tag == "dt" else text, edge]
        parts.append(child.tail or "")
    return "".join(parts)
