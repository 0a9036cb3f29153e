"""Excel 2003's "XML Spreadsheet", which many business programs export under the ending .xls."""

import io
import re
from typing import Any

from ss.formats.opendocument.package import name_of, settings, stream, whole
from ss.formats.spreadsheets.book import Book, Grid, moment_cell, number_cell
from ss.formats.tables.grids import Cell
from ss.formats.xlsx.number_formats import BUILT_IN, Format, format_of

_NAMED = {
    **dict.fromkeys(("Short Date", "Medium Date", "Long Date"), BUILT_IN[14]),
    **dict.fromkeys(("Short Time", "Medium Time", "Long Time"), BUILT_IN[21]),
    **dict.fromkeys(("General Number", "Yes/No", "True/False", "On/Off"), "General"),
    **dict.fromkeys(("Standard", "Currency"), BUILT_IN[4]),  # the file does not say which currency
    "General Date": BUILT_IN[22],
    "Fixed": BUILT_IN[2],
    "Percent": BUILT_IN[10],
    "Scientific": BUILT_IN[11],
    "Euro Currency": "[$€] #,##0.00",
}
_SUM_ABOVE = re.compile(r"=\+?(?:ROUND\()?(?:SUM\(|SUBTOTAL\(\d+, ?)R(?:\[-\d+\]|\d+)C:R(?:\[-\d+\]|\d+)C\)")


def fill(book: Book, data: bytes) -> None:
    formats: dict[str, Format] = {}
    for event, element in stream(io.BytesIO(data.lstrip()), "Style", "Worksheet"):
        given = settings(element)
        if event == "end" and name_of(element) == "Style":
            code = settings(element.find("{*}NumberFormat")).get("Format")
            inherited = formats.get(given.get("Parent", ""), Format())
            formats[given.get("ID", "")] = format_of(_NAMED.get(code, code)) if code else inherited
        elif event == "end":
            is_hidden = "Hidden" in element.findtext("{*}WorksheetOptions/{*}Visible", "")
            _fill_sheet(book.add(given.get("Name", ""), not is_hidden), element, formats)
            element.clear()


def _fill_sheet(grid: Grid, sheet: Any, formats: dict[str, Format]) -> None:
    column_styles: dict[int, str] = {}
    line = last = 0
    for given in map(settings, sheet.iterfind("{*}Table/{*}Column")):
        last = (first := whole(given, "Index", last + 1)) + min(whole(given, "Span", 0), 16_384)
        column_styles |= dict.fromkeys(range(first - 1, last), given.get("StyleID", ""))
    for row in sheet.iterfind("{*}Table/{*}Row"):
        own, column = settings(row), 0
        line = whole(own, "Index", line + 1)
        for cell in row.iterchildren("{*}Cell"):
            given, stored = settings(cell), cell.find("{*}Data")
            column = whole(given, "Index", column + 1) - 1
            style = given.get("StyleID") or own.get("StyleID") or column_styles.get(column, "")
            if stored is not None:
                grid.put(line, column, _value(stored, formats.get(style, Format())))
            elif "Formula" in given:
                grid.uncalculated = grid.uncalculated or (line, column)
            if _SUM_ABOVE.match(given.get("Formula", "")):
                grid.sums.add(line)
            grid.merge(line, column, whole(given, "MergeDown", 0) + 1, width := whole(given, "MergeAcross", 0) + 1)
            column += width
        line += whole(own, "Span", 0)


def _value(stored: Any, shown_as: Format) -> Cell:
    text = "".join(stored.itertext())
    match settings(stored).get("Type"):
        case "Number":
            return number_cell(text.strip(), shown_as)
        case "DateTime":  # a time of day is stored as one on the last day of 1899
            return moment_cell(text.strip().replace("1899-12-31T", "T"), shown_as)
        case "Boolean":
            return text.strip().lower() in ("1", "true")
    return text
