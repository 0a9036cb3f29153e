"""OpenDocument spreadsheets. The XML is read as a stream, and empty rows and cells that repeat cost nothing."""

import re
from bisect import bisect_right
from typing import Any

from ss.formats.opendocument import package
from ss.formats.opendocument.package import name_of, settings, whole
from ss.formats.spreadsheets.book import Book, Grid, moment_cell, number_cell
from ss.formats.spreadsheets.ods_formats import Styles
from ss.formats.tables.grids import Cell
from ss.formats.xlsx.sheets import adds_above

_ERROR = re.compile(r"#[A-Z/0]+[!?]?|Err:\d+")


def fill(book: Book) -> None:
    styles, sheet, is_spreadsheet = Styles(), None, False
    wanted = ("styles", "automatic-styles", "spreadsheet", "table", "table-column", "table-row")
    with package.parts(book.path) as parts:
        for event, element in (each for part in parts for each in package.stream(part, *wanted)):
            match event, name_of(element):
                case "end", "styles" | "automatic-styles":
                    styles.add(element)
                case "start", "spreadsheet":
                    is_spreadsheet = True
                case "start", "table" if name_of(element.getparent()) == "spreadsheet":
                    given = settings(element)
                    grid = book.add(given.get("name", ""), given.get("style-name") not in styles.hidden)
                    sheet = _Sheet(element, grid, styles)
                case "end", "table-column" if sheet and sheet.holds(element):
                    sheet.add_columns(settings(element))
                case "end", "table-row" if sheet and sheet.holds(element):
                    sheet.add_rows(element)
                    element.clear()
    if not is_spreadsheet:
        raise ValueError("it is another kind of OpenDocument file")


class _Sheet:
    def __init__(self, table: Any, grid: Grid, styles: Styles) -> None:
        self._table, self._grid, self._styles = table, grid, styles
        self._line = 1
        self._column_ends: list[int] = [0]  # of each run of columns, which share a style
        self._column_styles: list[str] = [""]

    def holds(self, element: Any) -> bool:
        """A table in a drawing, or in a link to another file, has rows too."""
        return next(element.iterancestors("{*}table"), None) is self._table

    def add_columns(self, given: dict[str, str]) -> None:
        self._column_ends.append(self._column_ends[-1] + whole(given, "number-columns-repeated"))
        self._column_styles.append(given.get("default-cell-style-name", ""))

    def add_rows(self, row: Any) -> None:
        own, column = settings(row), 0
        lines = range(self._line, self._line + whole(own, "number-rows-repeated"))
        for cell in row.iterchildren("{*}table-cell", "{*}covered-table-cell"):
            given = settings(cell)
            columns = range(column, column := column + whole(given, "number-columns-repeated"))
            is_merged = whole(given, "number-rows-spanned") > 1 or whole(given, "number-columns-spanned") > 1
            if name_of(cell) == "table-cell" and (len(cell) or is_merged or given.keys() & {"value-type", "formula"}):
                self._add(cell, given, lines, columns, given.get("style-name") or own.get("default-cell-style-name"))
        self._line = lines.stop

    def _add(self, cell: Any, given: dict[str, str], lines: range, columns: range, style: str | None) -> None:
        text = "\n".join(map(_text, cell.iterchildren("{*}p", "{*}h")))
        height, width = whole(given, "number-rows-spanned"), whole(given, "number-columns-spanned")
        if formula := given.get("formula", ""):
            if not len(cell) and not any(name.endswith("value") for name in given):
                self._grid.uncalculated = self._grid.uncalculated or (lines.start, columns.start)
            in_excel = re.sub(r"\[\.(\S+?):\.(\S+?)\]", r"\1:\2", formula.partition("=")[2]).replace(";", ",")
            if adds_above(in_excel, lines.start, columns.start):
                self._grid.sums.add(lines.start)
        for column in columns:
            value = self._value(given, text, style or self._column_style(column))
            if value == "" and height == width == 1:
                return
            for line in lines:
                self._grid.put(line, column, value)
                self._grid.merge(line, column, height, width)

    def _column_style(self, column: int) -> str:
        at = bisect_right(self._column_ends, column)
        return self._column_styles[at] if at < len(self._column_styles) else ""

    def _value(self, given: dict[str, str], text: str, style: str) -> Cell:
        kind = given.get("value-type", "")
        if "formula" in given and _ERROR.fullmatch(text):
            return text
        if "formula" in given and kind == "float" and text in ("TRUE", "FALSE"):
            return text == "TRUE"
        if kind == "boolean" and "boolean-value" in given:
            return given["boolean-value"].lower() in ("true", "1")
        if kind in ("date", "time") and (stored := given.get(f"{kind}-value")):
            return moment_cell(stored, self._styles.shown_as(style, kind, ""))
        if kind in ("float", "percentage", "currency") and (stored := given.get("value")):
            return number_cell(stored, self._styles.shown_as(style, kind, given.get("currency", "")))
        return given.get("string-value") or text


def _text(element: Any) -> str:
    if (space := package.white_space(element)) is not None:
        return space
    if name_of(element) in ("annotation", "ruby-text"):
        return ""
    return (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)
