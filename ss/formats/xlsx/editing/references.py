"""Cuts a formula into its references, names and other text, so that it can be copied down or pointed elsewhere."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from ss.formats.xlsx.addresses import COLUMNS, ROWS, Area, column_index, column_letters

_COLUMN, _ROW = r"\$?[A-Za-z]{1,3}", r"\$?\d{1,7}"
_BRACKETS = r"\[(?:'.|[^][']|\[(?:'.|[^]['])*+\])*+\]"
_TOKEN = re.compile(
    r'"(?:[^"]|"")*+"|#[A-Z/0]+[!?]'
    r"|(?P<prefix>(?:'(?:[^']|'')++'|(?:\[\d+\])?[\w.]*+(?::[\w.]++)?)(?<!:)!)?"
    rf"(?:(?P<range>{_COLUMN}{_ROW}(?::{_COLUMN}{_ROW})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})(?![\w.(\[!?\\])"
    rf"|(?P<name>(?:[^\W\d]|\\)[\w.?\\]*+|(?=\[))(?P<columns>{_BRACKETS})?)|\d[\d.]*(?:[Ee][-+]?\d+)?"
)
_END = re.compile(r"(?:(\$?)([A-Za-z]+))?(?:(\$?)(\d+))?")


class End(NamedTuple):
    """One corner of a range. A whole column has no row, and a whole row no column."""

    row: int | None
    column: int | None
    row_sign: str  # "$" if it stays when the formula is copied
    column_sign: str

    def __str__(self) -> str:
        column = "" if self.column is None else self.column_sign + column_letters(self.column)
        return column + ("" if self.row is None else f"{self.row_sign}{self.row}")

    def copied(self, down: int, across: int) -> "End":
        row = self.row if self.row is None or self.row_sign else (self.row + down - 1) % ROWS + 1
        column = self.column if self.column is None or self.column_sign else (self.column + across) % COLUMNS
        return End(row, column, self.row_sign, self.column_sign)


class Reference(NamedTuple):
    prefix: str  # as in 'My sheet'!
    ends: tuple[End, ...]  # one for a cell, two for a range
    area: Area

    @classmethod
    def of(cls, prefix: str, *ends: End) -> "Reference":
        rows = [end.row for end in ends if end.row is not None] or [1, ROWS]
        columns = [end.column for end in ends if end.column is not None] or [0, COLUMNS - 1]
        return cls(prefix, ends, Area(min(rows), max(rows), min(columns), max(columns)))

    def __str__(self) -> str:
        return self.prefix + ":".join(map(str, self.ends))

    def on_rows(self, top: int, bottom: int) -> "Reference":
        if (top, bottom) == self.area[:2] or self.area[:2] == (1, ROWS):
            return self
        first, last = self.ends[0]._replace(row=top), self.ends[-1]._replace(row=min(bottom, ROWS))
        return Reference.of(self.prefix, *((first,) if top == bottom and not self.ends[1:] else (first, last)))


class Name(NamedTuple):
    """A defined name, a function, or an Excel table with the columns in its brackets."""

    prefix: str
    name: str
    columns: str

    def __str__(self) -> str:
        return "".join(self)


@lru_cache(65_536)
def pieces(formula: str) -> tuple[str | Reference | Name, ...]:
    found: list[str | Reference | Name] = []
    at = 0
    for token in _TOKEN.finditer(formula):
        prefix, piece = token["prefix"] or "", token[0]
        found.append(formula[at : token.start()])
        at = token.end()
        if token["range"] and all((end.column or 0) < COLUMNS for end in _ends(token["range"])):
            found.append(Reference.of(prefix, *_ends(token["range"])))
        elif name := token["range"] or token["name"] or token["columns"]:
            found.append(Name(prefix, token["name"] or "" if token["columns"] else name, token["columns"] or ""))
        else:
            found.append(piece)
    return (*filter(None, found), formula[at:])


def _ends(text: str) -> list[End]:
    corners = (found.groups() for each in text.split(":") if (found := _END.fullmatch(each)))
    return [
        End(int(row) if row else None, column_index(column) if column else None, row_sign or "", column_sign or "")
        for column_sign, column, row_sign, row in corners
    ]


def references(formula: str) -> list[Reference]:
    return [piece for piece in pieces(formula) if isinstance(piece, Reference)]


@lru_cache(65_536)
def lowest_row(formula: str) -> int:
    return max((each.area.bottom for each in references(formula)), default=0)


def has_loose_colon(formula: str) -> bool:
    """As in A1:INDEX(...), which reaches past the cells that it names."""
    return any(isinstance(each, str) and ":" in each and each[0] != '"' for each in pieces(formula))


def area_of(text: str) -> Area:
    if not (found := references(text)):
        raise ValueError(f"it has the range {text}")
    return found[0].area


def rewritten(formula: str, change: Callable[[Reference], Reference]) -> str:
    old = pieces(formula)
    new = tuple(change(piece) if isinstance(piece, Reference) else piece for piece in old)
    return formula if new == old else "".join(map(str, new))


@lru_cache(65_536)
def copied(formula: str, down: int, across: int = 0) -> str:
    """The formula as it reads in a cell that far away."""
    return rewritten(formula, lambda old: Reference.of(old.prefix, *(end.copied(down, across) for end in old.ends)))


@lru_cache(1024)
def sheet_in(prefix: str) -> str:
    """The name of the sheet in a reference's prefix, in small letters."""
    name = prefix.removesuffix("!")
    return (name[1:-1].replace("''", "'") if name.startswith("'") else name).casefold()
