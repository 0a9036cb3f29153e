"""Gives each column its type. Equal cells share one spelling."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from ss.formats.tables import date_columns, money_columns
from ss.formats.tables.grids import Cell, Options, Row, filled
from ss.lang import money, values
from ss.lang.diagnostics import Problem
from ss.lang.spelling import SpeltFloat, SpeltInt, plain, spelt_number, spelt_text, truth_column

Reading = dict[str, Any]  # what each text of a column becomes
_DATE = re.compile(r"(\d{4}|\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d?)(?:[ T](\d\d?):(\d\d)(?::(\d\d))?)?", re.ASCII)
_USUAL = {
    mark: re.compile(rf"-?(?:0|[1-9][0-9]{{0,2}}(?:(?:[{group}][0-9]{{3}}){{1,4}}|[0-9]{{0,12}}))(?:[{mark}][0-9]+)?")
    for mark, group in (".,", ",.")
}
_TRUTH = {"true": True, "false": False}
_FIXES = {"numbers": 'decimal="." or decimal=","', "dates": 'dates="dmy" or dates="mdy"'}


class _Open(NamedTuple):
    """A column that can be read in several ways."""

    kind: str
    readings: dict[str, Reading]
    must_settle: bool = True  # if not, it may stay text, and then a cell that could be two is an error when it is used


def number(cell: Cell, mark: str) -> Cell | None:
    """Parse a cell as a number with `mark` as its decimal mark. None if it is not one."""
    if not isinstance(cell, str):
        return None if isinstance(cell, bool) else cell
    if _USUAL[mark].fullmatch(cell):
        digits: str | None = cell.replace(",", "") if mark == "." else cell.replace(".", "").replace(",", ".")
    else:
        digits = money.cell_digits(cell, mark)
    if digits is None:
        return None
    found = values.tidy(float(digits))  # it has at most 15 whole digits, so a float holds them
    return found if repr(found) == cell else spelt_number(found, cell)


def is_number(cell: Cell) -> bool:
    return any(number(cell, mark) is not None for mark in ".,")


def is_value(cell: Cell) -> bool:
    """Whether it is a number, a date or true/false, which a column's name seldom is."""
    return is_number(cell) or bool(_DATE.fullmatch(text := str(cell).strip())) or text.lower() in _TRUTH


def cut_number(rows: Iterable[Row]) -> tuple[int, str] | None:
    """The first number that commas cut in two, if the rows are really one column of numbers under a name."""
    first = None
    for at, (line, cells) in enumerate(rows):
        if len(cells) > 1:
            if not at or not is_number(whole := ",".join(map(str, cells))):
                return None
            first = first or (line, whole)
    return first


def text_column(cells: list[Cell]) -> list[Cell]:
    """The cells as plain texts."""
    return [str(values.to_text(plain(cell) if isinstance(cell, (SpeltInt, SpeltFloat)) else cell)) for cell in cells]


def typed_columns(
    path: Path, lines: Sequence[int], columns: dict[str, list[Any]], options: Options, commas: bool
) -> dict[str, str]:
    """Convert each column in place. Raises Problem if a number or date could be read in two ways.

    It gives the names that now hold spellings. `commas` says that commas separate the cells, and in such a file 1.234
    has a decimal point.
    """
    marks = [options.decimal] if options.decimal else [".", ","]
    proven, renamed, unsettled, as_text = {*options.decimal}, dict[str, str](), dict[str, _Open](), list[str]()
    for name, cells in columns.items():
        if fitting := _plain_numbers(cells, marks):
            proven.update(fitting if len(fitting) == 1 else ())
        elif found := _numbers(cells, marks) or _dates(cells, options.dates):
            first, *others = found.readings.values()
            proven.update(() if others else found.readings)
            if all(first is other or first == other for other in others):
                _apply(cells, first)
            else:
                unsettled[name] = found
        elif words := _truths(cells):
            renamed[name] = name if words == ("false", "true") else truth_column(name, *words)
        else:
            as_text.append(name)
    for name, found in unsettled.items():
        if len(agreed := proven & found.readings.keys()) == 1:  # another column shows how this file writes them
            _apply(columns[name], found.readings[agreed.pop()])
        elif found.must_settle:
            _refuse_two_ways(path, lines, name, columns[name], found, commas)
            _apply(columns[name], next(iter(found.readings.values())))
    mark = "".join(shown) if len(shown := proven & {*marks}) == 1 else ""
    for name in as_text:
        _apply(columns[name], money_columns.settled(path, name, columns[name], options.decimal, mark, commas))
    return renamed


def _apply(cells: list[Any], reading: Reading) -> None:
    """A workbook's own numbers and dates stay as they are."""
    if reading:
        cells[:] = [reading.get(cell, cell) if type(cell) is str else cell for cell in cells]


def _plain_numbers(cells: list[Any], marks: list[str]) -> list[str]:
    """Convert the usual column of numbers, with one test for all its cells. It gives the marks that fit, if it did."""
    if not cells or type(cells[0]) is not str or not money.PLAIN_LINES.fullmatch(cells[0] + "\n"):
        return []
    if set(map(type, cells)) != {str} or not money.PLAIN_LINES.fullmatch(text := "\n".join(cells) + "\n"):
        return []
    if text.count("\n") > len(cells) or "-0\n" in text or ("." in text and "." not in marks):
        return []
    if "." not in text:
        cells[:] = map(int if len(set(cells[:1000])) > 900 else cache(int), cells)  # ids have nothing to share
        return marks
    shared = cache(partial(number, mark="."))
    cells[:] = [float(cell) if cell[-1] != "0" and "." in cell and len(cell) < 17 else shared(cell) for cell in cells]
    return ["."]


def _numbers(cells: list[Cell], marks: list[str]) -> _Open | None:
    """The column as read with each of the marks that fit all of it."""
    found: dict[str, Reading] = {}
    for mark in marks:
        reading: Reading = {}
        for cell in cells:
            if isinstance(cell, bool):
                return None
            if isinstance(cell, str) and cell not in reading:
                if (value := number(cell, mark) if filled(cell) else "") is None:
                    break
                reading[cell] = value
        else:
            found[mark] = reading
    return _Open("numbers", found) if found else None


def _dates(cells: list[Any], order: str) -> _Open | None:
    """Whatever the column turns out to be, its cells are texts after this."""
    if not all(issubclass(kind, str) for kind in set(map(type, cells))):
        if all(map(_may_be_truth, cells)):
            return None
        cells[:] = map(_as_text, cells)
    readings, is_sure = date_columns.readings(cells, order)
    return _Open("dates", readings, is_sure) if readings else None


def _as_text(cell: Cell) -> str:
    """A workbook's number among texts keeps its value, whatever decimal mark they have."""
    text = values.to_text(cell)
    if isinstance(cell, (float, SpeltInt)):
        return spelt_text(text, text, cell, getattr(cell, "pattern", ""))
    return text


def _may_be_truth(cell: Cell) -> bool:
    return not filled(cell) or str(cell).strip().lower() in _TRUTH


def _truths(cells: list[Any]) -> tuple[str, str] | None:
    """Convert a column of true and false. It gives their spellings, if it did."""
    if not all(map(_may_be_truth, cells[:20])) or not all(map(_may_be_truth, texts := dict.fromkeys(cells))):
        return None
    known = {cell: _TRUTH.get(str(cell).strip().lower(), "") for cell in texts}
    words = {truth: cell.strip() for cell, truth in reversed(known.items()) if isinstance(cell, str) and truth != ""}
    sample = next(iter(words.values()), "true")
    cased = str.upper if sample.isupper() else str.title if sample.istitle() else str.lower
    cells[:] = map(known.__getitem__, cells)
    return words.get(False, cased("false")), words.get(True, cased("true"))


def _refuse_two_ways(path: Path, lines: Sequence[int], name: str, cells: list[Any], found: _Open, commas: bool) -> None:
    first, *others = found.readings.values()
    for other in others:
        for line, cell in zip(lines, cells, strict=True):
            one, two = first.get(cell), other.get(cell)
            if one != two and not (commas and found.kind == "numbers" and "," not in cell):
                title = f'Line {line} of {path} has {cell} under "{name}", which could be {one} or {two}.'
                raise Problem(title, f'Add {_FIXES[found.kind]} to %read_table, or text="{name}" to keep it as it is.')
