"""Tells from a file's bytes which kind of workbook it is, and opens it."""

import re
from pathlib import Path
from zipfile import ZipFile

from ss.formats import office
from ss.formats.csv import reader as csv_reader
from ss.formats.spreadsheets import excel_xml, html_tables, ods
from ss.formats.spreadsheets.book import Book
from ss.formats.tables.grids import Options
from ss.formats.xlsx import sheets
from ss.formats.xlsx.package import Package
from ss.formats.xlsx.workbook import Workbook
from ss.host import disk
from ss.lang.diagnostics import Problem
from ss.lang.values import Value

_START = 20_000
_KINDS = {  # how each starts; the first that fits is taken
    "xls": re.escape(office.OLD_OFFICE) + rb"|\x09[\0\x02\x04\x08][\x04\x06\x08\x10]\0",
    "zip": rb"PK\x03\x04",
}
_TEXT_KINDS = {
    "excel xml": rb"<.*<(\w+:)?Workbook\b[^>]*urn:schemas-microsoft-com:office:spreadsheet",
    "flat ods": rb"<.*<office:document\b",
    "web archive": rb"(MIME-Version|From):.*\nContent-Type: multipart/related",
    "html": rb"<(.*<)?(!doctype html|html|table|meta|style|body|div)\b|[^\t,;]*<(html|table)\b",
    "other xml": rb"<\?xml",
}


class _Xlsx(Book):
    """An .xlsx file, under whatever name."""

    def __init__(self, path: Path, archive: ZipFile) -> None:
        super().__init__(path)
        self.tabs = Workbook(Package(archive)).tabs

    def sheet(self, name: str) -> sheets.Sheet:
        return sheets.read_sheet(self.path, name)


def read_table(path: Path, options: Options) -> list[Value]:
    if (book := opened(path, options.encoding)) is None:
        return csv_reader.read_table(path, options)
    return sheets.table_of(path, book.sheet(options.sheet), options)


def is_text(path: Path) -> bool:
    return _kind(disk.read_bytes(path, office.FILE_BYTES)) not in _KINDS


def opened(path: Path, encoding: str = "") -> Book | None:
    """The workbook, or None if the file is lines of text, as a CSV file is."""
    data = disk.read_bytes(path, office.FILE_BYTES)
    kind, book = _kind(data), Book(path)
    if encoding and kind in ("zip", "excel xml", "flat ods"):
        raise disk.needs_no_encoding(path)
    with office.reading(path, "a spreadsheet"):
        match kind:
            case "xls":
                from ss.formats.spreadsheets import xls

                xls.fill(book, data, encoding)
            case "zip" | "flat ods":
                if kind == "zip":
                    with ZipFile(office.unpackable(path)) as archive:
                        if not {"content.xml", "mimetype"} & {*archive.namelist()}:
                            return _Xlsx(path, archive)
                ods.fill(book)
            case "excel xml":
                excel_xml.fill(book, data)
            case "html":
                html_tables.fill(book, [html_tables.page_text(path, data, encoding)])
            case "web archive":
                html_tables.fill(book, html_tables.archived_pages(path, data, encoding))
            case "other xml":
                hint = "Open it in Excel, and save it as .xlsx."
                raise Problem(f"{path} holds XML that is not a spreadsheet's, or is damaged.", hint)
            case _:
                return None
    return book


def _kind(data: bytes) -> str:
    text = data[:_START].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")  # UTF-16 too
    for kinds, start, flags in ((_KINDS, data, 0), (_TEXT_KINDS, text, re.IGNORECASE | re.DOTALL)):
        if found := next((kind for kind, pattern in kinds.items() if re.match(pattern, start, flags)), ""):
            return found
    return ""
