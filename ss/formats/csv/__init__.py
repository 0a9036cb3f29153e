"""CSV and TSV. Text that a spreadsheet would run as a formula is written so that it stays text.

parser    finds the separator, and cuts text into rows of cells
markdown  takes a pasted table out of its fence, and parses one drawn with |
reader    a file as records, through ../tables/
writer    rows as text
conventions  how each cell is spelt, so that the file reads back rightly
appender  further rows, in the file's own layout
"""

import codecs
from pathlib import Path

from ss.formats.base import Format, utf8
from ss.formats.csv import parser, writer
from ss.formats.tables.grids import Options, Row
from ss.host import disk
from ss.lang import limits
from ss.lang.values import Value


class Csv(Format):
    endings = (".csv",)
    preview = "cells"
    separator = ","

    def table(self, path: Path, options: Options) -> list[Value]:
        from ss.formats.csv.reader import read_table

        return read_table(path, options)

    def cells(self, path: Path, sheet: str) -> list[Row]:
        text = disk.read_text(path, limits.SHOWN_BYTES)
        return parser.delimited_rows(path, text, parser.separator_of(path, text))

    def encode(self, path: Path, data: Value) -> bytes:
        if isinstance(data, str):
            return utf8(writer.guarded_lines(data, parser.separator_of(path, data)))
        if data == []:
            return codecs.BOM_UTF8  # which tells a table with no rows from a file that has not been written yet
        return writer.whole_file(data, self.separator)

    def entry(self, path: Path, start: str, data: Value) -> bytes:
        from ss.formats.csv.appender import rows_after

        return rows_after(path, start, data)


class Tsv(Csv):
    endings = (".tsv",)
    may_hold_png = True
    separator = "\t"
