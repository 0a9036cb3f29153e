"""A text file's table becomes records."""

import codecs
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from ss.formats.csv import markdown
from ss.formats.csv.parser import each_row, separator_of
from ss.formats.tables import grids, header_checks
from ss.formats.tables.body import Body
from ss.formats.tables.columns import cut_number
from ss.formats.tables.grids import Options, Row
from ss.formats.tables.headers import header_at
from ss.formats.tables.records import records
from ss.formats.tables.totals import total_lines
from ss.host import disk
from ss.lang.diagnostics import Problem
from ss.lang.values import Value

_TOP = 100  # rows that show where the header is


def read_table(path: Path, options: Options) -> list[Value]:
    if options.sheet:
        raise Problem(f"{path} has no sheets: only an Excel file does.", "Leave out the sheet's name.")
    rows, separator = _rows(path, options)
    top: list[Row] = []
    for row in rows:
        top.append(row)
        if len(top) >= _TOP and row[0] > max(options.header, options.header_end):
            break
    if not top:
        if path.is_file() and path.stat().st_size == 3 and disk.read_bytes(path, 3) == codecs.BOM_UTF8:
            return []  # as %write saves a table with no rows
        hint = "Check that it has been saved or copied in full. A table with no rows still has a line of column names."
        raise Problem(f"{path} is empty, so it holds no table.", hint)
    head, under = header_checks.as_told(path, top, options) or _found(path, top, options, separator)
    body = Body.of(path, chain(under, rows), share=True)
    body.drop(total_lines(path, body, set(), options.totals))
    return records(path, head, body, separator, options)


def _found(path: Path, top: list[Row], options: Options, separator: str) -> tuple[list[grids.Cell], list[Row]]:
    (line, head), *under = top[header_at(path, top, options.header, separator == ",") :]
    header_checks.refuse_doubtful(path, (line, head), under, options)
    return head, under


def _rows(path: Path, options: Options) -> tuple[Iterator[Row], str]:
    """Read a text file's rows and their separator. A file of one column has none, so its commas can pass for one."""
    text = markdown.unfenced(path, disk.read_text(path, grids.FILE_BYTES, options.encoding))
    if (drawn := markdown.pipe_rows(path, text)) is not None:
        return iter(drawn), "|"
    separator = options.separator or separator_of(path, text)
    cut = None if options.separator or separator != "," else cut_number(each_row(path, text, separator))
    if not cut or options.header >= cut[0]:
        return each_row(path, text, separator), separator
    if options.decimal:
        return each_row(path, text, ";"), ";"
    hint = 'For one number, add decimal="," or separator=";" to %read_table. For separate cells, name each column.'
    raise Problem(f"Line {cut[0]} of {path} has {cut[1]}, which could be one number or separate cells.", hint)
