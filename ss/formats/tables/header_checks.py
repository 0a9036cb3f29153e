"""Refuses a header that looks like a record, or that goes on in the next row, and reads such tables when told how."""

import re
from itertools import pairwise
from pathlib import Path

from ss.formats.tables import date_columns
from ss.formats.tables.columns import is_number
from ss.formats.tables.grids import Cell, Options, Row, filled
from ss.lang import money, values
from ss.lang.diagnostics import Problem, shorten

_SAMPLE = 50
_MISSING = re.compile(r"n[/.]?a\.?|nan|nil|none|null|tb[acd]|unknown|pending|missing|#.+|[-–—?.x]*", re.IGNORECASE)
_UNIT = re.compile(
    r"\(\D.*\)|\[\D.*\]|in \S+|%|°[cf]?|[£$€]?'000s?|[£$€]?[kmc]?[gml][23²³]?|[£$€]k|t|s|ms|h|hrs?|min|sec|lbs?"
    r"|oz|ft|k?wh?|k?pa|pcs|units?|each|days|hours|years|[a-z£$€]{1,3}/[a-z]{1,4}|[dmy]{2,4}([-/.][dmy]{2,4}){2}",
    re.IGNORECASE,
)
_YEAR = re.compile(r"(19|20)\d\d")
_VALUES = ("number", "date", "truth")


def as_told(path: Path, rows: list[Row], options: Options) -> tuple[list[Cell], list[Row]] | None:
    """The names and the rows under them, for header=false and for a header of several lines."""
    if options.has_header is False:
        return [], rows
    if not options.header_end:
        return None
    stack = [cells for line, cells in rows if options.header <= line <= options.header_end]
    if missing := {options.header, options.header_end} - {line for line, _ in rows}:
        raise Problem(f"No row starts on line {min(missing)} of {path}.", "Give the lines that name the columns.")
    width = max(map(len, stack))
    *upper, last = ([values.to_text(_at(cells, at)).strip() for at in range(width)] for cells in stack)
    for words in upper:
        for at in range(1, width):  # a heading stands over the names to its right too
            if not words[at] and last[at] and last[at - 1]:
                words[at] = words[at - 1]
    names: list[Cell] = [" ".join(filter(None, words)) for words in zip(*upper, last, strict=True)]
    return names, [row for row in rows if row[0] > options.header_end]


def refuse_doubtful(path: Path, header: Row, under: list[Row], options: Options) -> None:
    """Raise Problem unless the header is clearly one whole header, or the program has said so."""
    if options.header or options.has_header:
        return
    line, head = header
    rows = [cells for _, cells in under[:_SAMPLE] if cells != head]
    if (cell := _like_a_record(head, rows)) is not None:
        title = f"{path} seems to have no header: line {line} has {shorten(values.to_text(cell))}, as a record would."
        hint = 'Add header=false to %read_table to read it as a row, with the columns "column 1", "column 2" and so on.'
        raise Problem(title, f"{hint} If it does name the columns, add header={line}.")
    if rows and under[0][1] != head and _goes_on(head, rows[0], rows[1:]):
        second = under[0][0]
        title = f"Line {second} of {path} could be a record, or units or names that belong to the header."
        hint = f"Add header=[{line}, {second}] to %read_table to join the lines, or header={line} if it is a record."
        raise Problem(title, hint)


def _like_a_record(head: list[Cell], rows: list[list[Cell]]) -> Cell | None:
    """A cell of the header that is of one kind with the cells under it."""
    alike, is_named = list[Cell](), False
    numbers = [text for cell in head if (text := str(cell).strip()).isdecimal() and len(text) < 5]
    steps = {int(later) - int(earlier) for earlier, later in pairwise(numbers)}
    for at, cell in enumerate(head):
        kind, below = _kind(cell), _column(rows, at)
        kinds = [*map(_kind, below)]
        if kind == "word" and below and set(kinds) <= {*_VALUES}:
            is_named = True
        elif kind == "word":
            if len(below) > 1 and cell in below:
                alike.append(cell)
        elif kind and 2 * kinds.count(kind) > len(kinds) - (kind in _VALUES and not rows):
            if not _is_period(cell, below, steps in ({1}, {-1}), len(numbers)):
                alike.append(cell)
        elif kind and kind not in _VALUES and below and set(kinds) <= {*_VALUES}:
            is_named = True
    # Beside a clear name, only what could hardly name a column counts.
    return next((cell for cell in alike if not is_named or _kind(cell) in ("date", "email")), None)


def _is_period(cell: Cell, below: list[Cell], in_a_run: bool, count: int) -> bool:
    """Whether a number names its column, as years do, and months that are counted from 1."""
    text = str(cell).strip()
    if _YEAR.fullmatch(text):
        return in_a_run or not (below and all(_YEAR.fullmatch(str(each).strip()) for each in below))
    if not (in_a_run and count > 2 and text.isdecimal()):
        return False
    return [*map(str, below[:1])] != [str(int(text) + count)]  # the next row counts on, as 4, 5, 6 does


def _goes_on(head: list[Cell], second: list[Cell], rows: list[list[Cell]]) -> bool:
    """Whether the second row has words over columns of numbers or dates, and looks like no record with odd cells."""
    if any(_kind(cell) in _VALUES for cell in second):
        return False
    words = [
        str(cell).strip()
        for at, cell in enumerate(second)
        if _kind(cell) and (below := _column(rows, at)) and all(_kind(each) in _VALUES for each in below)
    ]
    if any(_UNIT.fullmatch(word) or money.currency_named(word) for word in words):
        return True
    names = [_at(head, at) for at, cell in enumerate(second) if filled(cell)]
    has_gaps = not filled(second[0]) or not all(map(filled, names)) or len(set(names)) < len(names)
    return len(set(words)) >= (1 if has_gaps else 2)


def _kind(cell: Cell) -> str:
    """What a cell holds. For a code, that is its letters and the places of its digits."""
    if _MISSING.fullmatch(text := str(cell).strip()):
        return ""
    if text.lower() in ("true", "false"):
        return "truth"
    if date_columns.meanings(text):
        return "date"
    if is_number(cell) or money.amount_in(text):
        return "number"
    if re.fullmatch(r"[^@\s]+@[^@\s]+", text):
        return "email"
    return re.sub(r"\d+", "0", text) if re.search(r"\d\d", text) else "word"


def _column(rows: list[list[Cell]], at: int) -> list[Cell]:
    return [cell for cells in rows if not _MISSING.fullmatch(str(cell := _at(cells, at)).strip())]


def _at(cells: list[Cell], at: int) -> Cell:
    return cells[at] if at < len(cells) else ""
