"""The tables of a web page as sheets. Banks and shops export such pages under the ending .xls."""

import email
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import html
from w3lib.encoding import html_body_declared_encoding

from ss.formats.html import marks
from ss.formats.spreadsheets.book import Book, Grid, number_cell
from ss.formats.tables.grids import Cell
from ss.formats.xlsx.number_formats import Format
from ss.host import disk
from ss.lang import money
from ss.lang.diagnostics import Problem
from ss.lang.spelling import spelt_number

_ROWS = "tr | thead/tr | tbody/tr | form/tr | form/tbody/tr"
_LINES = ("br", "p", "div", "li", "tr", "td", "th")
_WIDEST = 1_000


def page_text(path: Path, data: bytes, encoding: str) -> str:
    """Many exports declare an encoding that they do not use, so one that is plainly Unicode is taken as such."""
    declared = html_body_declared_encoding(data) or ""
    if not encoding and not declared.startswith("utf") and b"\0" not in data and not _is_utf8(data):
        encoding = declared
    return data.decode(encoding) if encoding else disk.as_text(path, data)


def _is_utf8(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data


def archived_pages(path: Path, data: bytes, encoding: str) -> list[str]:
    """The pages of a "single file web page"."""
    pages = [part for part in email.message_from_bytes(data).walk() if part.get_content_type() == "text/html"]
    return [
        page_text(path, body, encoding) for part in pages if isinstance(body := part.get_payload(None, True), bytes)
    ]


def fill(book: Book, pages: list[str]) -> None:
    """Each table is a sheet. One of a single row or column is a title, header or total, and joins its neighbour."""
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    groups: list[list[Any]] = []
    waiting: list[Any] = []
    for page in pages:
        if len(re.findall(r"(?i)<table\b", page)) > len(re.findall(r"(?i)</table\b", page)):
            raise ValueError("it is a web page that is cut short, with a table that has no end")
        for table in _tables(html.document_fromstring(b"<html>" + page.encode(errors="replace"), parser)):
            rows = _rows(table)
            waiting += [*rows, None]
            if len(rows) > 1 and any(len(_cells(row)) > 1 for row in rows):
                groups.append(waiting)
                waiting = []
    if not groups and not waiting:
        hint = "Open it in Excel, and save it as .xlsx. If it shows a sign-in page, download it again."
        raise Problem(f"{book.path} is really a web page, and holds no table.", hint)
    groups = groups or [[]]
    groups[-1] += waiting
    for number, group in enumerate(groups, 1):
        _fill_sheet(book, book.add(f"Table {number}"), group)


def _rows(table: Any) -> list[Any]:
    return [*table.xpath(_ROWS), *table.xpath("tfoot/tr")]


def _cells(row: Any) -> list[Any]:
    return [*row.iterchildren("td", "th")]


def _tables(element: Any) -> Iterator[Any]:
    """The tables that hold data, without those that only lay out others."""
    for child in element:
        if child.tag == "table":
            own = ([cell for cell in _cells(row) if cell.find(".//table") is None] for row in _rows(child))
            if child.find(".//table") is None or sum(sum(map(bool, map(_text, cells))) > 1 for cells in own) > 1:
                yield child
                continue
        yield from _tables(child)


def _fill_sheet(book: Book, grid: Grid, rows: list[Any]) -> None:
    reaches: dict[int, int] = {}  # by column, the last line that a cell above covers
    for line, row in enumerate(rows, 1):
        if row is None:  # the end of a table
            reaches = {}
            continue
        column = 0
        for cell in _cells(row):
            while reaches.get(column, 0) >= line:
                column += 1
            height, width = _span(cell, "rowspan", len(rows)), _span(cell, "colspan", _WIDEST)
            book.count(width - 1)
            grid.put(line, column, _value(cell))
            grid.merge(line, column, height, width)
            reaches |= dict.fromkeys(range(column, column := column + width), line + height - 1)


def _span(cell: Any, name: str, most: int) -> int:
    found = re.match(r"\s*([1-9][0-9]{0,8})", cell.get(name, ""))
    return min(int(found[1]), most) if found else 1


def _value(cell: Any) -> Cell:
    """What it shows. Beside a rounded amount, Excel saves the exact one."""
    text = _text(cell)
    exact = number_cell(cell.get("x:num", ""), Format())
    if not isinstance(exact, str) and not re.match(r"0\d", text) and (shown := money.amount_in(text)):
        return spelt_number(exact, "", shown.currency(".")) if shown.is_money else exact
    return found[1] if (found := re.fullmatch(r'="([^"]*)"', text)) else text  # as ="007" keeps its zeros


def _text(cell: Any) -> str:
    lines = (" ".join(line.split()) for line in _inside(cell).split("\0"))
    return "\n".join(filter(None, lines))


def _inside(element: Any) -> str:
    """Its text, with a NUL at the edge of each line."""
    if element.tag in ("script", "style", "comment"):  # LibreOffice puts a cell's note in <comment>
        return ""
    text = (element.text or "") + "".join(_inside(child) + (child.tail or "") for child in element)
    if element.tag in ("sup", "sub"):
        return marks.spelled_out(element.tag, text)
    return f"\0{text}\0" if element.tag in _LINES else text
