"""Rows become CSV or TSV text. Text that starts like a formula stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import islice, zip_longest
from operator import call

from ss.formats.csv.conventions import Above, spellers
from ss.formats.tables.grids import grid_of
from ss.formats.tables.outgoing import columns_of, is_records
from ss.lang import money, values
from ss.lang.values import Value

_FORMULA = re.compile(r"['\ufeff]*[-=+@\t\r]")  # the user's own ' is guarded too, so that reading takes off only ours
_MARK = "\ufeff"  # a byte order mark, which a spreadsheet skips
_SIGNED = re.compile(r"[-+][$€£]?[\d.,]+([eE][-+]?\d+)? ?[%€]?")
_STARTS = frozenset("'\ufeff-=+@\t\r")
_NEGATIVE = re.compile(r"-[^A-Za-z\t\r\n]+")  # with letters, -USD5 would name a cell
_LIKE_MARKDOWN = re.compile(r"\s*(```|~~~)")


def for_excel(text: str) -> bytes:
    """Encode CSV text as UTF-8, with a byte order mark unless it is plain ASCII."""
    # Excel takes a file with no byte order mark for a Windows one, and would garble letters outside ASCII.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig", "backslashreplace")


def guarded_lines(text: str, separator: str) -> str:
    """Escape CSV text that the program built itself.

    Only cells that would run as formulas, or whose open quote would swallow the next ones, change.
    """

    def cell(found: re.Match[str]) -> str:
        inside = found[0] if found["quoted"] is None else found["quoted"]
        guard = "'" if inside.lstrip(_MARK).startswith(("=", "+", "-", "@")) and not _SIGNED.fullmatch(inside) else ""
        if found["quoted"] is not None:
            return f'"{guard}{inside}"'
        return '"' + inside.replace('"', '""') + '"' if inside.startswith('"') else guard + inside

    other = rf"[^{re.escape(separator)}\r\n]"
    cells = text.removeprefix(_MARK)
    return text[: len(text) - len(cells)] + re.sub(rf'"(?P<quoted>(?:[^"]|"")*+)"(?!{other})|{other}+', cell, cells)


def unguarded(cell: str) -> str:
    """Remove the apostrophe that writing put before a cell that looks like a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def whole_file(data: Value, separator: str) -> bytes:
    if is_records(data):
        columns = columns_of(data)
        return for_excel(_lines(zip(*columns, strict=True), columns, separator, Above()))
    grid = grid_of(data)
    return for_excel(delimited(grid, grid[0] if grid else [], separator, Above()))


def delimited(grid: list[list[Value]], names: Sequence[Value], separator: str, top: Above) -> str:
    """Write rows as CSV or TSV text, to stand under the rows that `top` describes."""
    body = islice(grid, 1, None) if grid and grid[0] is names else grid
    return _lines(grid, [*map(list, zip_longest(names, *body))], separator, top)


def _lines(rows: Iterable[Sequence[Value]], columns: list[list[Value]], separator: str, top: Above) -> str:
    spell, file = spellers(columns, separator, top), io.BytesIO()
    text = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="")  # a StringIO takes four bytes a letter
    plain, quoted = (csv.writer(text, delimiter=separator, quoting=how) for how in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL))
    for row in rows:
        cells = [_guarded(cell) if cell[:1] in _STARTS else cell for cell in map(call, spell, row)]
        # With one column there is no separator, and a bare ; would be taken for it.
        unclear = len(cells) == 1 and re.search(r"[;|\t]", cells[0])
        (quoted if unclear or (cells and _LIKE_MARKDOWN.match(cells[0])) else plain).writerow(cells)
    text.flush()
    return file.getvalue().decode()


def _guarded(text: str) -> str:
    if not _FORMULA.match(text) or values.as_number(text) is not None:
        return text
    is_amount = (_NEGATIVE.fullmatch(text) and money.amount_in(text)) or money.cell_digits(text, ",")
    return text if is_amount and text[0] == "-" else f"'{text}"
