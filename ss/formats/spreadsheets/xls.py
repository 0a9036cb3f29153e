"""Excel's binary workbooks, from version 2 to 2003."""

import io
from functools import cache
from typing import Any

import xlrd

from ss.formats import office
from ss.formats.spreadsheets.book import Book, number_cell
from ss.formats.spreadsheets.xls_formulas import note_formulas
from ss.formats.tables.grids import Cell
from ss.formats.xlsx import number_formats
from ss.host import disk

_FIRST_WITH_BUILT_IN_FORMATS, _FIRST_IN_UNICODE = 50, 80  # as xlrd numbers the versions
_CURRENCY_FORMATS = (5, 6, 7, 8, 41, 42, 43, 44)  # built in, but a file spells them for its own country


def fill(book: Book, data: bytes, encoding: str) -> None:
    source = _opened(book, data, encoding)
    if encoding and source.biff_version >= _FIRST_IN_UNICODE:
        raise disk.needs_no_encoding(book.path)

    @cache
    def shown_as(style: int) -> number_formats.Format:
        key = source.xf_list[style].format_key if 0 <= style < len(source.xf_list) else 0
        code = getattr(source.format_map.get(key), "format_str", None) or "General"
        if source.biff_version >= _FIRST_WITH_BUILT_IN_FORMATS and key not in _CURRENCY_FORMATS:
            code = number_formats.BUILT_IN.get(key, code)
        return number_formats.format_of(code)

    def value(kind: int, stored: Any, style: int) -> Cell:
        match kind:
            case xlrd.XL_CELL_NUMBER | xlrd.XL_CELL_DATE:
                return number_cell(repr(stored).removesuffix(".0"), shown_as(style), bool(source.datemode))
            case xlrd.XL_CELL_BOOLEAN:
                return bool(stored)
            case xlrd.XL_CELL_ERROR:
                return str(xlrd.error_text_from_code.get(stored, "#N/A"))
        return str(stored).replace("\r\n", "\n")

    for index in range(source.nsheets):
        sheet = source.sheet_by_index(index)
        grid = book.add(sheet.name, not sheet.visibility)
        for row in range(sheet.nrows):
            for column, cell in enumerate(sheet.row(row)):
                grid.put(row + 1, column, value(cell.ctype, cell.value, cell.xf_index))
        for top, under, left, beside in sheet.merged_cells:
            grid.merge(top + 1, left, under - top, beside - left)
        if source.biff_version >= _FIRST_IN_UNICODE:
            note_formulas(grid, source.mem, source._sh_abs_posn[index], source.user_name)
            source.unload_sheet(index)


def _opened(book: Book, data: bytes, encoding: str) -> Any:
    if office.has_password(data):
        raise office.locked(book.path)
    try:
        return xlrd.open_workbook(
            file_contents=data,
            logfile=io.StringIO(),
            encoding_override=encoding or None,
            formatting_info=True,
            on_demand=True,  # which keeps the records, for the formulas
            ragged_rows=True,
            ignore_workbook_corruption=True,  # only an overlap that PHP's exports have, and Excel accepts
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise office.locked(book.path) from None
        raise
