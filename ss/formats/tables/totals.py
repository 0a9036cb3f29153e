"""Finds the rows that add up other rows. Taken for records, they would double every sum."""

import math
import re
from functools import cache
from itertools import accumulate
from pathlib import Path

from ss.formats.tables.columns import number
from ss.formats.tables.grids import Cell, Row, filled
from ss.lang.diagnostics import Problem, shorten

_PLAIN = re.compile(
    r"(grand |sub[- ]?)?(totals?|sum|summe|gesamt|totaal|totale)"
    r"( (amount|due|to pay|costs?|price|value|sales|revenue|income|expenses|hours|qty|quantity))?\s*(\(.*\))?\s*:?",
    re.IGNORECASE,
)
_WORD = re.compile(r"\b(sub)?totals?\b", re.IGNORECASE)
_ANY_LABEL = re.compile("tota|sum|gesamt")  # a part of whatever the two above find
_CURRENCY = re.compile(r"[$€£¥₹]")


def without_totals(path: Path, body: list[Row], formulas: set[int], totals: str) -> list[Row]:
    """Skip or keep total rows as `totals` says. Raises Problem if there is one and `totals` is empty.

    `formulas` holds the lines on which a workbook's own formula adds up the cells above it.
    """
    if totals not in ("", "skip", "keep"):
        raise Problem(f'%read_table does not know totals="{totals}".', 'Use totals="skip" or totals="keep".')
    if totals == "keep" or not (found := _Finder(body).find(formulas)):
        return body
    end = found[-1] + 1 if _only_notes_after(body, found[-1]) else len(body)
    if totals:
        skipped = set(found)
        return [row for at, row in enumerate(body[:end]) if at not in skipped]
    line, cells = body[found[0]]
    label = next(filter(filled, cells))
    says = f'starts with "{shorten(str(label))}", so it may add' if not _is_amount(label) else "seems to add"
    others = [body[at][0] for at in [*found[1:], *range(end, len(body))]]
    also = f" Skipping also leaves out these lines: {shorten(', '.join(map(str, others)))}." if others else ""
    hint = 'Add totals="skip" to %read_table to leave it out, or totals="keep" to read it as a row.'
    raise Problem(f"Line {line} of {path} {says} up the rows above it.", hint + also)


class _Finder:
    def __init__(self, body: list[Row]) -> None:
        self.body, self.rows = body, [cells for _, cells in body]
        self.found: list[int] = []
        self.running = cache(self._running)

    def find(self, formulas: set[int]) -> list[int]:
        for at, (line, cells) in enumerate(self.body[1:], 1):
            if (name := str(cells[0]).strip()) and line not in formulas and not _ANY_LABEL.search(name.lower()):
                continue  # nearly every row
            label = str(next(filter(filled, cells))).strip()
            if (plain := _PLAIN.fullmatch(label)) or _WORD.search(label):
                # "Total Wine" is a name, so two small numbers that happen to add up do not make it a total.
                named = not plain and all(word[0].isupper() for word in label.split())
                least = 1 if self.found or label.lower().startswith("sub") else 3 if named else 2
                is_total = (plain and _only_notes_after(self.body, at)) or self._adds_up(at, _filled(cells)[1:], least)
            else:
                is_total = self._lacks_a_name(at) and self._adds_up(at, _filled(cells), 2)
            if is_total or line in formulas:
                self.found.append(at)
        return self.found

    def _lacks_a_name(self, at: int) -> bool:
        """Whether the row leaves its first cell empty, unlike the rows on either side."""
        around = self.rows[max(at - 2, 0) : at] + self.rows[at + 1 : at + 2]
        return not filled(self.rows[at][0]) and all(filled(cells[0]) for cells in around)

    def _adds_up(self, at: int, columns: list[int], least: int) -> bool:
        """Whether each of these cells is the sum of at least that many numbers since the last total."""
        start = self.found[-1] + 1 if self.found else 0

        def fits(column: int, mark: str) -> bool:
            if not (total := _amount(self.rows[at][column], mark)):
                return False
            sums, counts = self.running(column, mark)
            # A grand total repeats what the subtotals above it say, and the sum so far holds both.
            parts = sums[at] / 2 if self.found and start == at else sums[at] - sums[start]
            return math.isclose(total, parts, abs_tol=0.005) and (start == at or counts[at] - counts[start] >= least)

        columns = [column for column in columns if _amount(self.rows[at][column], ".") != 0]
        return bool(columns) and any(all(fits(column, mark) for column in columns) for mark in ".,")

    def _running(self, column: int, mark: str) -> tuple[list[float], list[int]]:
        """The sum and the count of the numbers above each row, so that a long table is added up once."""
        amounts = [(_amount(cells[column], mark) or 0.0) if column < len(cells) else 0.0 for cells in self.rows]
        return [0.0, *accumulate(amounts)], [0, *accumulate(int(each != 0) for each in amounts)]


def _only_notes_after(body: list[Row], at: int) -> bool:
    """Whether only notes, such as "Printed by Ann", follow this row: they have no amount where it has one."""
    columns = [column for column, cell in enumerate(body[at][1]) if _is_amount(cell)]
    below = (body[index][1] for index in range(at + 1, len(body)))
    return bool(columns) and not any(_is_amount(row[each]) for row in below for each in columns if each < len(row))


def _filled(cells: list[Cell]) -> list[int]:
    return [column for column, cell in enumerate(cells) if filled(cell)]


def _amount(cell: Cell, mark: str) -> float | None:
    found = number(_CURRENCY.sub("", cell) if isinstance(cell, str) else cell, mark)
    return None if found is None else float(found)


def _is_amount(cell: Cell) -> bool:
    return any(_amount(cell, mark) is not None for mark in ".,")
