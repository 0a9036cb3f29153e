"""A column is numbers, dates or true/false only if every cell in it is. Otherwise it is text."""

import datetime
import re
from collections.abc import Callable
from itertools import repeat
from pathlib import Path
from typing import Any

from ss.formats.tables.grids import Cell, Row, filled
from ss.lang import money, values
from ss.lang.diagnostics import Problem

_DATE = re.compile(r"(\d{4}|\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d?)(?:[ T](\d\d?):(\d\d)(?::(\d\d))?)?", re.ASCII)
_TRUTH = {"true": True, "false": False}


def number(cell: Cell, mark: str) -> Cell | None:
    """Parse a cell as a number with `mark` as its decimal mark. None if it is not one."""
    if not isinstance(cell, str):
        return None if isinstance(cell, bool) else cell
    digits = money.cell_digits(cell, mark)
    return None if digits is None else values.as_number(digits)


def _date(cell: Cell, order: str) -> Cell | None:
    if not (found := _DATE.fullmatch(str(cell).strip())):
        return None
    a, mark, b, c, *time = found.groups()
    year, month, day = (a, b, c) if len(a) == 4 else (c, b, a) if order == "dmy" or mark == "." else (c, a, b)
    hour, minute, second = (int(each or 0) for each in time)
    try:
        moment = datetime.datetime(int(year), int(month), int(day), hour, minute, second)
    except ValueError:
        return None
    return str(moment).removesuffix(" 00:00:00") if len(year) == 4 else None


def _readings(cells: list[Cell], read: Callable[[Cell, str], Cell | None], ways: list[str]) -> dict[str, list[Cell]]:
    """The column as read in each of the ways that fit all of it."""
    found: dict[str, list[Cell]] = {}
    for way in ways:
        found[way], seen = [], dict[Cell, Cell | None]()
        for cell in cells:
            if type(cell) is not str or (value := seen.get(cell)) is None:
                if (value := read(cell, way) if filled(cell) else "") is None:
                    del found[way]
                    break
                seen[cell] = value
            found[way].append(value)
    return found


def _plain_numbers(cells: list[Any], marks: list[str]) -> dict[str, list[Cell]]:
    """What `_readings` would give for the usual column of numbers, with one test for all its cells."""
    if (
        "." not in marks
        or set(map(type, cells)) != {str}
        or not money.PLAIN_LINES.fullmatch(text := "\n".join([*cells, ""]))
    ):
        return {}
    if text.count("\n") > len(cells):
        return {}
    if "." not in text:
        return dict(zip(marks, repeat([*map(int, cells)])))
    return {".": [int(each) if each.is_integer() else each for each in map(float, cells)]}


def is_number(cell: Cell) -> bool:
    return any(number(cell, mark) is not None for mark in ".,")


def is_value(cell: Cell) -> bool:
    """Whether it is a number, a date or true/false, which a column's name seldom is."""
    return is_number(cell) or bool(_DATE.fullmatch(text := str(cell).strip())) or text.lower() in _TRUTH


def cut_number(rows: list[Row]) -> tuple[int, str] | None:
    """The first number that commas cut in two, if the rows are really one column of numbers under a name."""
    if not rows or len(rows[0][1]) > 1:
        return None
    first = None
    for line, cells in rows:
        if len(cells) > 1:
            if not is_number(whole := ",".join(map(str, cells))):
                return None
            first = first or (line, whole)
    return first


def text_column(cells: list[Cell]) -> list[Cell]:
    return cells if set(map(type, cells)) == {str} else [*map(values.to_text, cells)]


def typed_columns(
    path: Path, lines: list[int], columns: dict[str, list[Cell]], decimal: str, dates: str, commas: bool
) -> dict[str, list[Cell]]:
    """Convert each column to its type. Raises Problem if a number or date could be read in two ways.

    `commas` says that commas separate the cells, and in such a file 1.234 has a decimal point.
    """
    marks, orders = [decimal] if decimal else [".", ","], [dates] if dates else ["dmy", "mdy"]
    readings = {
        name: _plain_numbers(cells, marks) or _readings(cells, number, marks) or _readings(cells, _date, orders)
        for name, cells in columns.items()
    }
    proven = {way for found in readings.values() if len(found) == 1 for way in found}
    result: dict[str, list[Cell]] = {}
    for name, cells in columns.items():
        found = readings[name]
        if len(agreed := proven & found.keys()) == 1:  # another column shows how this file writes them
            result[name] = found[agreed.pop()]
        elif found:
            first, *others = found.values()
            for other in others:
                for line, cell, one, two in zip(lines, cells, first, other, strict=True):
                    if one != two and not (commas and "." in found and "," not in str(cell)):
                        options = 'decimal="." or decimal=","' if "." in found else 'dates="dmy" or dates="mdy"'
                        title = f'Line {line} of {path} has {cell} under "{name}", which could be {one} or {two}.'
                        raise Problem(title, f'Add {options} to %read_table, or text="{name}" to keep it as it is.')
            result[name] = first
        elif all(str(cell).strip().lower() in _TRUTH for cell in cells if filled(cell)):
            result[name] = [_TRUTH.get(str(cell).strip().lower(), "") for cell in cells]
        else:
            result[name] = text_column(cells)
    return result
