"""Finds the rows that add up other rows. Taken for records, they would double every sum."""

import math
import re
from collections import Counter
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any

from ss.formats.tables.body import Body
from ss.formats.tables.columns import number
from ss.formats.tables.grids import Cell, filled
from ss.lang import money
from ss.lang.diagnostics import Problem, shorten

_PLAIN = re.compile(
    r"(grand |sub[- ]?)?(totals?|sum|summe|gesamt|totaal|totale)"
    r"( (amount|due|to pay|costs?|price|value|sales|revenue|income|expenses|hours|qty|quantity))?\s*(\(.*\))?\s*:?",
    re.IGNORECASE,
)
_WORD = re.compile(r"\b(sub)?totals?\b", re.IGNORECASE)
_CLOSING = re.compile(
    r"\b(balance|closing|overall|all|altogether|combined|ytd|saldo|somme|suma|razem|итого|合计|合計)\b",
    re.IGNORECASE,
)
_USUAL_AMOUNT = re.compile(r"(-?)[$€£]?(-?(?:0|[1-9]\d{0,14}|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?)", re.ASCII)
_USUAL_LINES = re.compile(r"(?:(?:(?:-?[$€£]?|[$€£]-)\d{1,15}(?:,\d{3})*(?:\.\d+)?)?\n)++", re.ASCII)
_SIGNS = re.compile("[$€£,]")
_BLANK = re.compile(r"\n\s")
_NOTES = 10  # rows that may stand under a closing row
_SAMPLE = 200
# A closing row with no telling label must be this many times the largest step that its parts are all multiples of.
# So 1, 2, 3 and 50, 50, 100 are chance, and 40.25, 100, 140.25 is not.
_BEYOND_CHANCE = {"two parts": 25, "more parts": 6, "beside numbers that are no sums": 200}


def total_lines(path: Path, body: Body, formulas: set[int], totals: str) -> set[int]:
    """The lines to skip, as `totals` says. Raises Problem if there is a total row and `totals` is empty.

    `formulas` holds the lines on which a workbook's own formula adds up the cells above it.
    """
    if totals not in ("", "skip", "keep"):
        raise Problem(f'%read_table does not know totals="{totals}".', 'Use totals="skip" or totals="keep".')
    if totals == "keep" or not body or not (found := _Finder(body).find(formulas)):
        return set()
    end = found[-1] + 1 if _only_notes_after(body, found[-1]) else len(body)
    line, *others = (body.lines[at] for at in [*found, *range(end, len(body))])
    if totals:
        return {line, *others}
    label = next(filter(filled, body.row(found[0])))
    says = f'starts with "{shorten(str(label))}", so it may add' if not _is_amount(label) else "seems to add"
    also = f" Skipping also leaves out these lines: {shorten(', '.join(map(str, others)))}." if others else ""
    hint = 'Add totals="skip" to %read_table to leave it out, or totals="keep" to read it as a row.'
    raise Problem(f"Line {line} of {path} {says} up the rows above it.", hint + also)


class _Finder:
    def __init__(self, body: Body) -> None:
        self.body = body
        self.found: list[int] = []
        self.running = cache(self._running)

    def find(self, formulas: set[int]) -> list[int]:
        names = self.body.columns[0]
        text = _lines(names)
        has_any = formulas or _has_label(text.lower()) or _BLANK.search(f"\n{text}\n")
        for at, (line, first) in enumerate(zip(self.body.lines, names, strict=True) if has_any else ()):
            if (name := str(first).strip()) and line not in formulas and not _has_label(name.lower()):
                continue  # nearly every row
            if at and (line in formulas or self._is_total(at)):
                self.found.append(at)
        if (last := self._last_with_amounts()) and last not in self.found and self._closes(last):
            self.found = sorted([*self.found, last])
        self.running.cache_clear()
        return self.found

    def _is_total(self, at: int) -> bool:
        cells = self.body.row(at)
        label = str(next(filter(filled, cells))).strip()
        if not (plain := _PLAIN.fullmatch(label)) and not _WORD.search(label):
            return self._lacks_a_name(at) and self._adds_up(at, _filled(cells), 2)
        # "Total Wine" is a name, so two small numbers that happen to add up do not make it a total.
        named = not plain and all(word[0].isupper() for word in label.split())
        least = 1 if self.found or label.lower().startswith("sub") else 3 if named else 2
        return bool(plain and _only_notes_after(self.body, at)) or self._adds_up(at, _filled(cells)[1:], least)

    def _lacks_a_name(self, at: int) -> bool:
        """Whether the row leaves its first cell empty, unlike the rows on either side."""
        names = self.body.columns[0]
        return not filled(names[at]) and all(map(filled, names[max(at - 2, 0) : at] + names[at + 1 : at + 2]))

    def _adds_up(self, at: int, columns: list[int], least: int) -> bool:
        """Whether each of these cells is the sum of at least that many numbers since the last total."""
        start, cells = self.found[-1] + 1 if self.found else 0, self.body.row(at)

        def fits(column: int, mark: str) -> bool:
            if not (total := _amount(cells[column], mark)):
                return False
            sums, counts = self.running(column, mark)
            # A grand total repeats what the subtotals above it say, and the sum so far holds both.
            parts = sums[at] / 2 if self.found and start == at else sums[at] - sums[start]
            return math.isclose(total, parts, abs_tol=0.005) and (start == at or counts[at] - counts[start] >= least)

        columns = [column for column in columns if _amount(cells[column], ".") != 0]
        return bool(columns) and any(all(fits(column, mark) for column in columns) for mark in ".,")

    def _running(self, column: int, mark: str) -> tuple[list[float], list[int]]:
        """The sum and the count of the numbers above each row, so that a long table is added up once."""
        amounts = [_amount(cell, mark) or 0.0 for cell in self.body.columns[column]]
        return [0.0, *accumulate(amounts)], [0, *accumulate(int(each != 0) for each in amounts)]

    def _last_with_amounts(self) -> int:
        ends = reversed(range(len(self.body))[-_NOTES:])
        return next((at for at in ends if any(map(_is_amount, self.body.row(at)))), 0)

    def _closes(self, at: int) -> bool:
        """Whether the last row is the sum of the records above it, and hardly by chance."""
        cells, fitting, others = self.body.row(at), list[Counter[float]](), 0
        for column, cell in zip(self.body.columns, cells, strict=True):
            if any(_amount(cell, mark) for mark in ".,"):
                above = column[:at]
                for each in self.found:
                    above[each : each + 1] = [""]  # a subtotal is no part
                if parts := _parts(above, cell):
                    fitting.append(parts)
                else:
                    others += 1
        if not fitting:
            return False
        pairs = [*zip(cells, (column[max(at - _SAMPLE, 0) : at] for column in self.body.columns), strict=True)]
        labels = [str(cell) for cell, above in pairs if filled(cell) and not _is_amount(cell) and cell not in above]
        has_gaps = any(not filled(cell) and all(map(filled, above)) for cell, above in pairs)
        steps = max(map(_steps, fitting))
        if any(map(_CLOSING.search, labels)) and (not others or steps >= _BEYOND_CHANCE["more parts"]):
            return True
        many = has_gaps or max(parts.total() for parts in fitting) > 2
        rule = "more parts" if many else "two parts"
        return steps >= _BEYOND_CHANCE["beside numbers that are no sums" if others and not has_gaps else rule]


def _lines(cells: list[Any]) -> str:
    """The cells as one text, which is quick to search. Empty unless all of them are texts."""
    try:
        return "\n".join(cells)
    except TypeError:
        return ""


def _has_label(text: str) -> bool:
    """Whether it holds a part of whatever `_PLAIN` and `_WORD` find."""
    return "tota" in text or "sum" in text or "gesamt" in text


def _parts(above: list[Any], cell: Cell) -> Counter[float] | None:
    """The numbers above a cell, if it is the sum of several of them."""
    text = _lines(above) or "-,"
    may_fall = any(sign in text for sign in "-(Dd−–—－")
    for mark in ".," if "," in text or "," in str(cell) or re.search(r"\.\d\d\d", text) else ".":
        if not (total := _amount(cell, mark)):
            continue
        if not may_fall and sum(_amount(each, mark) or 0 for each in above[:: len(above) // _SAMPLE + 1]) > total + 1:
            continue  # the usual long column
        if mark == "." and _USUAL_LINES.fullmatch(text + "\n") and text.count("\n") < len(above):
            amounts = [*map(float, _SIGNS.sub("", text).split())]
        else:
            known = {each: _amount(each, mark) or 0.0 for each in set(above)}
            amounts = [*map(known.__getitem__, above)]
        if abs(math.fsum(amounts) - total) < min(0.005, abs(total) / 1000) and total not in amounts:
            return Counter(filter(None, amounts))
    return None


def _steps(parts: Counter[float]) -> float:
    """How many times their sum holds the largest number that they are all multiples of."""
    whole = {round(part * 10_000): count for part, count in parts.items()}
    return abs(sum(part * count for part, count in whole.items())) / (math.gcd(*whole) or 1)


def _only_notes_after(body: Body, at: int) -> bool:
    """Whether only notes, such as "Printed by Ann", follow this row: they have no amount where it has one."""
    columns = [column for column in body.columns if _is_amount(column[at])]
    return bool(columns) and not any(_is_amount(each[below]) for below in range(at + 1, len(body)) for each in columns)


def _filled(cells: list[Cell]) -> list[int]:
    return [column for column, cell in enumerate(cells) if filled(cell)]


def _amount(cell: Cell, mark: str) -> float | None:
    if isinstance(cell, str):
        if mark == "." and (usual := _USUAL_AMOUNT.fullmatch(cell)):
            return float(usual[2].replace(",", "")) * (-1 if usual[1] else 1)
        if (found := number(cell, mark)) is None:
            amount = money.amount_in(cell)
            return float(amount.readings[mark]) if amount and amount.is_money and mark in amount.readings else None
        return float(found)
    return None if isinstance(cell, bool) else float(cell)


def _is_amount(cell: Cell) -> bool:
    return any(_amount(cell, mark) is not None for mark in ".,")
