"""Workbooks other than .xlsx, which are only read. Their sheets become records just as those of ../xlsx/ do.

opening      tells from a file's bytes what it really is, since many programs name any table .xls
book         the sheets of a workbook, collected cell by cell
xls          Excel 97-2003 and older, through xlrd, with `xls_formulas` for the formulas that xlrd passes over
ods          OpenDocument, with `ods_formats` for its number styles
excel_xml    Excel 2003's XML
html_tables  the tables of a web page
text         any workbook as text, for a mail's attachment
"""

from pathlib import Path

from ss.formats.base import Binary
from ss.formats.tables.grids import Options, Row
from ss.lang.diagnostics import Problem
from ss.lang.values import Value


class Spreadsheet(Binary):
    endings = (".xls", ".xlt", ".xltx", ".xltm", ".ods", ".ots", ".fods")
    name = "a spreadsheet"
    preview = "cells"
    instead = ".xlsx or .csv"

    def text(self, path: Path, encoding: str, attachments: bool) -> str:
        from ss.formats.spreadsheets.opening import is_text

        if is_text(path):
            return super().text(path, encoding, attachments)
        raise Problem(f"{path} is a spreadsheet, not text.", "Use %read_table, which gives its rows as records.")

    def table(self, path: Path, options: Options) -> list[Value]:
        from ss.formats.spreadsheets.opening import read_table

        return read_table(path, options)

    def sheets(self, path: Path) -> list[str] | None:
        from ss.formats.spreadsheets.opening import opened

        return None if (book := opened(path)) is None else [tab.name for tab in book.tabs]

    def cells(self, path: Path, sheet: str) -> list[Row]:
        from ss.formats.spreadsheets.opening import opened

        if (book := opened(path)) is None:
            return self.format_of("table.csv").cells(path, sheet)
        return book.sheet(sheet).rows
