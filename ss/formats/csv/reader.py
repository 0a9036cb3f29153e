"""A text file's table becomes records."""

from pathlib import Path

from ss.formats.csv import markdown
from ss.formats.csv.parser import delimited_rows, separator_of
from ss.formats.tables.columns import cut_number
from ss.formats.tables.grids import Options, Row
from ss.formats.tables.headers import header_at
from ss.formats.tables.records import records
from ss.formats.tables.totals import without_totals
from ss.host import disk
from ss.lang import limits
from ss.lang.diagnostics import Problem
from ss.lang.values import Value


def read_table(path: Path, options: Options) -> list[Value]:
    if options.sheet:
        raise Problem(f"{path} has no sheets: only an Excel file does.", "Leave out the sheet's name.")
    rows, separator = _rows(path, options)
    if not rows:
        return []
    (_, head), *body = rows[header_at(path, rows, options.header, separator == ",") :]
    return records(path, head, without_totals(path, body, set(), options.totals), separator, options)


def _rows(path: Path, options: Options) -> tuple[list[Row], str]:
    """Read a text file's rows and their separator. A file of one column has none, so its commas can pass for one."""
    text = markdown.unfenced(path, disk.read_text(path, limits.TEXT_LENGTH, options.encoding))
    if (drawn := markdown.pipe_rows(path, text)) is not None:
        return drawn, "|"
    separator = options.separator or separator_of(path, text)
    rows = delimited_rows(path, text, separator)
    if options.separator or separator != "," or not (cut := cut_number(rows)) or options.header >= cut[0]:
        return rows, separator
    if options.decimal:
        return delimited_rows(path, text, ";"), ";"
    hint = 'For one number, add decimal="," or separator=";" to %read_table. For separate cells, name each column.'
    raise Problem(f"Line {cut[0]} of {path} has {cut[1]}, which could be one number or separate cells.", hint)
