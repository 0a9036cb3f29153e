"""The order of a column's cells: numbers by size, dates by time and texts by alphabet. Blanks have no place in it."""

import unicodedata
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from ss.lang import money, values
from ss.lang.amounts import in_row, is_blank, numbers_of, some_of, total
from ss.lang.diagnostics import Problem
from ss.lang.spelling import SpeltFloat, SpeltInt, in_currency
from ss.lang.values import Value
from ss.stdlib.tables import dating

_PLAIN = {int, float}


class Order(NamedTuple):
    """What to sort each cell by. A blank has None."""

    ranks: list[Any]
    kind: Literal["numbers", "dates", "words"]


def order_of(cells: list[Any], of: str = "", mixed: bool = True, parts: Sequence[list[int]] = ()) -> Order:
    """Unless `mixed`, a word among numbers is an error. Each of the `parts` may have a currency of its own."""
    kinds = set(map(type, cells))
    if kinds <= _PLAIN:
        return Order(cells, "numbers")
    if kinds & {bool, list, dict}:
        at = next(at for at, cell in enumerate(cells) if isinstance(cell, (bool, list, dict)))
        if kinds & {list, dict} or not all(isinstance(cell, bool) or is_blank(cell) for cell in cells):
            problem = Problem(
                f"Cannot put {values.describe(cells[at])} in order.", 'For records, name a field: by="total"'
            )
            raise in_row(at, problem, of)
        return Order([cell if isinstance(cell, bool) else None for cell in cells], "words")
    if dating.are_dates(cells):
        return Order(_by_time(cells, of), "dates")
    if kinds & {int, float, SpeltInt, SpeltFloat}:
        return Order(numbers_of(cells, of, blanks=True, parts=parts), "numbers")
    texts = [text for text in dict.fromkeys(cells) if text and not text.isspace()]
    if texts and (places := dating.calendar_places(texts)):
        return Order([*map(dict(zip(texts, places, strict=True)).get, cells)], "dates")
    counted = {
        text for text in texts if _may_count(text) and (values.as_number(text) is not None or values.as_money(text))
    }
    # By alphabet, $10 would come before $9. And the highest price is not "n/a".
    if all(text in counted or _looks_like_amount(text) for text in texts) or (
        not mixed and counted and (2 * len(counted) >= len(texts) or any(map(values.as_money, counted)))
    ):
        return Order(numbers_of(cells, of, blanks=True, parts=parts), "numbers")
    words = {text: _alphabetical(text) for text in texts}
    if not counted:
        return Order([*map(words.get, cells)], "words")
    numbers = numbers_of([cell if cell in counted else None for cell in cells], of, blanks=True, parts=parts)
    ranks = [
        (False, number) if number is not None else (True, words[cell]) if cell in words else None
        for cell, number in zip(cells, numbers, strict=True)
    ]
    return Order(ranks, "words")


def _may_count(text: str) -> bool:
    """A quick way past most words: a currency's code has three letters."""
    return not text[:4].isalpha()


def _by_time(cells: list[Any], of: str) -> list[Any]:
    if all(issubclass(kind, str) for kind in set(map(type, cells))) and dating.are_standard(
        [*filter(None, set(cells))]
    ):
        return [str(cell) or None for cell in cells]
    seconds = {text: moment.seconds for text, moment in dating.moments_of(cells, of).items()}
    return [*map(seconds.get, cells)]


def _alphabetical(text: str) -> str:
    """Émile goes among the Es, not after Zoe."""
    if (letters := text.strip().casefold()).isascii():
        return letters
    letters = unicodedata.normalize("NFD", letters)
    return "".join(letter for letter in letters if not unicodedata.combining(letter)) + "\0" + letters


def _looks_like_amount(text: str) -> bool:
    """Unlike "(1)" or a phone number."""
    return bool((found := money.amount_in(text)) and (found.unit or "," in text))


def in_order(places: Sequence[int], ranks: list[Any], descending: bool = False) -> list[int]:
    """Rows by their ranks, with blanks last either way. Equal ones keep their order."""
    filled = [at for at in places if ranks[at] is not None]
    filled.sort(key=ranks.__getitem__, reverse=descending)
    return filled if len(filled) == len(places) else filled + [at for at in places if ranks[at] is None]


def picked(what: str, cells: list[Any], of: str, groups: Sequence[Sequence[int]], apart: bool = False) -> list[Value]:
    """The min, max or median of each group's filled cells, or "" if it has none. `apart` allows a currency for each."""
    ranks, kind = order_of(cells, of, mixed=False, parts=[[*group] for group in groups] if apart else ())
    if what == "median" and kind == "words":
        numbers_of(cells, of, blanks=True)  # which names the first word
    found: list[Value] = []
    for group in groups:
        if not (filled := [at for at in group if ranks[at] is not None]):
            found.append("")
        elif what != "median":
            found.append(cells[(min if what == "min" else max)(filled, key=ranks.__getitem__)])
        elif kind != "numbers":
            found.append(cells[sorted(filled, key=ranks.__getitem__)[(len(filled) - 1) // 2]])
        else:
            numbers = sorted(map(ranks.__getitem__, filled))
            middle = [numbers[(len(numbers) - 1) // 2], numbers[len(numbers) // 2]]
            currency = next(filter(None, map(values.currency_of, some_of(numbers))), None)
            found.append(in_currency(values.divide(total(middle), 2), currency))
    return found
