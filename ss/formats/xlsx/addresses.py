"""The names of cells, ranges and sheets. Rows count from 1, as on the screen, and columns from 0."""

import re
from functools import lru_cache
from typing import NamedTuple

ROWS, COLUMNS, _LONGEST_NAME = 1_048_576, 16_384, 31
# XML cannot keep these characters, so Excel spells them as in _x000D_. A _ that would start such an escape gets one.
_UNKEPT = r"[\r\ud800-\udfff\ufffe\uffff]"
_TO_ESCAPE = re.compile(rf"{_UNKEPT}|_(?=x[0-9A-Fa-f]{{4}}(?:_|{_UNKEPT}))")
_NOT_IN_NAME = re.compile(rf"[][:*?/\\\x00-\x1f]|{_TO_ESCAPE.pattern}")


@lru_cache(1024)
def column_index(letters: str) -> int:
    """The index of a column: 0 for A."""
    if not re.fullmatch(r"[A-Z]{1,3}", plain := letters.strip("$").upper()):
        raise ValueError(f"it has a cell in column {letters}")
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(plain))) - 1


@lru_cache(1024)
def column_letters(column: int) -> str:
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)


def address(line: int, column: int) -> str:
    return f"{column_letters(column)}{line}"


def place_of(cell: str) -> tuple[int, int]:
    """The row and the column of an address such as B7."""
    letters = cell.rstrip("0123456789")
    return int(cell[len(letters) :]), column_index(letters)


class Area(NamedTuple):
    """A range of cells, with both ends included."""

    top: int
    bottom: int
    left: int = 0
    right: int = COLUMNS - 1

    def __str__(self) -> str:
        first, last = address(self.top, self.left), address(self.bottom, self.right)
        return first if first == last else f"{first}:{last}"

    def meets(self, other: "Area") -> bool:
        rows = max(self.top, other.top) <= min(self.bottom, other.bottom)
        return rows and max(self.left, other.left) <= min(self.right, other.right)

    def holds(self, line: int, column: int) -> bool:
        return self.top <= line <= self.bottom and self.left <= column <= self.right


def sheet_name(wanted: str, number: int = 1) -> str:
    """The nearest name that Excel takes for a sheet. A `number` above 1 is added in brackets."""
    end = f" ({number})" if number > 1 else ""
    units = _NOT_IN_NAME.sub("-", wanted[:_LONGEST_NAME]).encode("utf-16-le")  # Excel counts an emoji as two
    name = (units[: 2 * (_LONGEST_NAME - len(end))].decode("utf-16-le", "ignore").strip("' ") or "Sheet") + end
    return sheet_name(wanted, 2) if name.casefold() == "history" else name  # Excel keeps that name for itself


def escaped(text: str) -> str:
    return _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
