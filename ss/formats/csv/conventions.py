"""How each cell is spelt in a text file: as it was read, wherever the file will still be read back rightly.

A "way" is a decimal mark, or an order of day and month. Each column is written in one. A cell is spelt anew only if
it does not fit that way, or if it could be two values and nothing in the file settles which.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import Any, NamedTuple

from ss.lang import dates, money, values
from ss.lang.spelling import Spelt, SpeltNumber, SpeltText, TruthColumn
from ss.lang.values import Number, Value

_MARKS, _ORDERS = frozenset(".,"), frozenset(dates.ORDERS)
_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_KEPT = 20_000  # texts, of each column


class Fit(NamedTuple):
    """Of one kind of way: those in which some cells can be read at all, and those that give their true values."""

    possible: frozenset[str]
    right: frozenset[str]


class Above(NamedTuple):
    """What the top of a file shows, for the rows that are added to it."""

    columns: Sequence[frozenset[str]] = ()  # the ways that each one settles
    is_open: bool = False  # it has cells that could be two, or more than were seen, so new rows may settle nothing


def above(rows: list[list[str]], is_whole: bool) -> Above:
    settled, is_open = [], not is_whole
    for column in zip_longest(*rows, fillvalue=""):
        found = [each for text in set(column) if (each := _numbers(text) or _dates(text))]
        ways = frozenset(way for each in found if len(each) == 1 for way in each)
        settled.append(ways)
        is_open = is_open or (not ways and any(len(set(each.values())) > 1 for each in found))
    return Above(settled, is_open)


def spellers(columns: list[list[Value]], separator: str, top: Above) -> list[Callable[[Value], str]]:
    """For each column, under its name, what gives a cell's text."""
    earlier = frozenset[str]().union(*top.columns)
    planned = []
    for cells, own in zip(columns, [*top.columns, *[frozenset[str]()] * len(columns)], strict=False):
        planned.append(_Column(cells, separator, own, earlier if top.is_open else None))
    shown = earlier.union(*(each.proves for each in planned))
    sure = earlier.union(*(each.proves for each in planned if each.is_uniform))
    for each in planned:
        each.settled |= {way for kind in (_MARKS, _ORDERS) if len(shown & kind) == 1 for way in sure & kind}
        each.point_is_usual = separator == "," and "," not in shown
    return [each.text for each in planned]


class _Column:
    def __init__(self, cells: list[Any], separator: str, own: frozenset[str], earlier: frozenset[str] | None) -> None:
        name, body = cells[0], cells[1:]
        kinds = set(map(type, body))
        spelt = [each for each in body if isinstance(each, Spelt)] if any(issubclass(k, Spelt) for k in kinds) else []
        texts = {each for each in body if type(each) is str and each} if str in kinds and kinds != {str} else set()
        fits = {*map(_fit, {each.text: each for each in spelt if each.text}.values())}
        fits |= {Fit(*[frozenset(_dates(each) or _numbers(each))] * 2) for each in (texts if spelt else ())}
        priced = next((each.currency for each in spelt if isinstance(each, SpeltNumber) and each.currency), None)
        usual = priced.mark if priced else "," if separator == ";" else "."

        def way(kind: frozenset[str], otherwise: str) -> str:
            if own & kind or earlier is not None:
                given = own & kind or kind & (earlier or frozenset())
                return min(given) if len(given) == 1 else otherwise
            right = kind.intersection(*(fit.right for fit in fits if fit.possible & kind))
            return otherwise if otherwise in right or not right else min(right)

        self.mark, self.order = way(_MARKS, usual), way(_ORDERS, "")
        self._ways = {self.mark, self.order}
        self.proves = {each for fit in fits if len(fit.possible) == 1 for each in fit.possible & self._ways}
        computed = (each for each in body if isinstance(each, float) and not getattr(each, "text", ""))
        if priced or (kinds != {str} and any("." in repr(each) and not _is_unclear(each) for each in computed)):
            self.proves.add(self.mark)
        # Only a column that is read back as numbers or dates settles another.
        self.is_uniform = not (priced or texts or any(isinstance(e, SpeltText) and e.number is not None for e in spelt))
        self.settled, self.point_is_usual = self.proves | own, False
        self._words = name.words if isinstance(name, TruthColumn) else ("", "")
        self._known: dict[int, str] = {}

    def text(self, cell: Value) -> str:
        if type(cell) is str:
            return cell
        if isinstance(cell, Spelt):
            if (text := self._known.get(id(cell))) is None:
                text = self._spelt(cell)
                if len(self._known) < _KEPT:
                    self._known[id(cell)] = text
            return text
        if isinstance(cell, float):
            return self._digits(cell)
        if isinstance(cell, bool):
            return self._words[cell] or values.to_text(cell)
        return "" if cell is None else values.to_text(cell)

    def _spelt(self, cell: Spelt) -> str:
        if cell.text and self._may_keep(cell):
            return cell.text
        number = cell.number if isinstance(cell, SpeltText) else cell
        if number is None or (isinstance(cell, str) and not cell.text):
            return str(cell)
        if currency := values.currency_of(number):
            return money.written(number, currency._replace(mark=self.mark), grouped=False)
        return self._digits(number)

    def _may_keep(self, cell: Spelt) -> bool:
        possible, right = _fit(cell)
        if right in (_MARKS, _ORDERS) or not possible:
            return True
        if possible == right:
            return bool(right & self._ways)
        is_usual = self.point_is_usual and self.mark == "." and right == {"."} and "," not in cell.text
        return is_usual or bool(right & self._ways & self.settled)

    def _digits(self, number: Number) -> str:
        text = repr(number)
        if not (self.mark in self.settled or (self.point_is_usual and self.mark == ".")) and _is_unclear(number):
            text += "0"  # 1.2340 can be read in only one way
        return text.replace(".", self.mark)


def _is_unclear(number: Number) -> bool:
    return _LIKE_THOUSANDS.fullmatch(repr(number)) is not None


def _fit(cell: Spelt) -> Fit:
    number = cell.number if isinstance(cell, SpeltText) else cell
    return _fit_of(cell.text, str(cell) if number is None else float(number))


@lru_cache(8192)
def _fit_of(text: str, value: str | float) -> Fit:
    found: dict[str, Any] = _dates(text) if isinstance(value, str) else _numbers(text)
    right: Iterable[str] = found
    if len(set(found.values())) > 1:
        meant = {str(each.day) for each in dates.readings(value).values()} if isinstance(value, str) else {value}
        right = [way for way, reading in found.items() if reading in meant]
    return Fit(frozenset(found), frozenset(right))


def _numbers(text: str) -> dict[str, Any]:
    found = {mark: float(digits) for mark in ".," if (digits := money.cell_digits(text, mark))}
    if not found and (amount := money.amount_in(text)):
        return {mark: float(digits) for mark, digits in amount.readings.items()}
    return found


def _dates(text: str) -> dict[str, Any]:
    return {order: str(each.day) for order, each in dates.readings(text).items()}
