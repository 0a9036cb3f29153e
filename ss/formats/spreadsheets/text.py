"""A workbook as text: each visible sheet under its name, with a line for each row and a tab between cells."""

import re
from pathlib import Path

from ss.formats.html.marks import one_line
from ss.formats.spreadsheets.book import Book
from ss.formats.spreadsheets.opening import opened
from ss.formats.tables import display
from ss.formats.tables.grids import Cell
from ss.formats.xlsx.workbook import Tab
from ss.host import disk
from ss.lang import limits, values
from ss.lang.diagnostics import Problem


def workbook_text(path: Path) -> str:
    if (book := opened(path)) is None:
        return disk.read_text(path, limits.TEXT_LENGTH)
    return "\n\n".join(filter(None, (_sheet_text(book, tab) for tab in book.tabs)))


def _sheet_text(book: Book, tab: Tab) -> str:
    if not tab.visible:
        return f"[The hidden sheet {tab.name} was not read.]"
    try:
        rows = book.sheet(tab.name).rows
    except Problem as problem:
        return f"[The sheet {tab.name} was not read: {problem.diagnostic.title.replace(str(book.path), 'it')}]"
    lines, room = [f"[Sheet: {tab.name}]"], limits.TEXT_LENGTH
    for _, cells in rows:
        lines.append("\t".join(map(_shown, cells)).rstrip("\t"))
        if (room := room - len(lines[-1])) < 0:
            raise values.too_long()
    return "\n".join(lines) if rows else ""


def _shown(cell: Cell) -> str:
    """Money has its currency and a percentage its sign, and neither is rounded to what the sheet shows."""
    if not display.is_number(cell):
        return one_line(values.to_text(cell).replace("\t", " ").split("\n"))
    pattern: str = getattr(cell, "pattern", "")
    if "0%" in pattern.replace(" ", ""):
        return f"{cell * 100:.15g}%"
    if values.currency_of(cell):
        return display.number_text(cell, display.decimal_places([cell]))
    return f"{cell:.2f}" if re.search(r"0\.00(?![0E])", pattern) and round(cell, 2) == cell else values.to_text(cell)
