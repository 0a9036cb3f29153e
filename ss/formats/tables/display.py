"""How cells are shown to a person, in a workbook or a report."""

import math
import unicodedata
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import TypeGuard

from ss.lang import money, values
from ss.lang.spelling import Currency, SpeltNumber
from ss.lang.values import Value

_EXACT_PLACES, _MOST_PLACES = 6, 10


def decimal_places(cells: Iterable[Value]) -> int | None:
    """How many decimals suit the numbers in a column. None if they are too large or small for a fixed number."""
    given = [cell for cell in cells if isinstance(cell, (float, SpeltNumber))]
    spelt = max(map(spelt_places, given), default=0)
    if not (numbers := {abs(cell) for cell in given if isinstance(cell, float) and cell}):
        return spelt
    if max(numbers) >= 1e15:
        return None
    finer = [number for number in numbers if round(number, 2) != number]
    places = max((-int(Decimal(f"{number:.15g}").as_tuple().exponent) for number in finer), default=2)
    if places > _EXACT_PLACES:  # as division leaves them; the smallest keeps three digits
        places = 2 - math.floor(math.log10(min(numbers)))
    return max(places, spelt, 2) if places <= _MOST_PLACES else None


def is_number(cell: object) -> TypeGuard[values.Number]:
    return isinstance(cell, (int, float)) and not isinstance(cell, bool)


def spelt_places(number: values.Number) -> int:
    """The decimals of a number whose file spelt it with a last zero, as in 1.10. Otherwise 0."""
    if not (isinstance(number, SpeltNumber) and number.text.rstrip(" )-").endswith("0")):
        return 0
    for mark in ".,":
        if (digits := money.cell_digits(number.text, mark)) and float(digits) == number:
            return 0 if "e" in digits.lower() else len(digits.partition(".")[2])
    return 0


def money_places(currency: Currency, places: int | None) -> int:
    """The decimals of an amount in a column whose numbers need `places`."""
    return max(places or 0, len(money.digits_of(0, currency)[2:]))


def number_text(number: values.Number, places: int | None) -> str:
    """Whole numbers get no commas, since they may be years or codes."""
    if (currency := values.currency_of(number)) and places is not None:
        places = money_places(currency, places)
        digits = _rounded(abs(number), places)
        digits = digits.translate(str.maketrans(".,", ",.")) if currency.mark == "," else digits
        return f"{'-' * (number < 0)}{currency.before}{digits}{currency.after}"
    places = spelt_places(number) or places
    return _rounded(number, places) if places else values.to_text(number)


def _rounded(number: values.Number, places: int) -> str:
    with localcontext(rounding=ROUND_HALF_UP):  # as Excel does
        return f"{Decimal(repr(number)):,.{places}f}"


def holds_amounts(cells: Iterable[Value]) -> bool:
    """Whether every filled cell is a number or spells an amount, so that the column lines up on the right."""
    filled = [cell for cell in cells if cell is not None and cell != ""]
    return bool(filled) and all(money.amount_in(cell) if isinstance(cell, str) else is_number(cell) for cell in filled)


def readable(value: Value, inside: bool = False) -> str:
    """A cell's text with no JSON signs: `name: Ann; age: 7`, and a line for each record of a list."""
    if isinstance(value, dict):
        text = "; ".join(f"{name}: {readable(item, True)}" for name, item in value.items())
    elif isinstance(value, list):
        texts = [readable(item, inside) for item in value]
        nested = any(isinstance(item, (dict, list)) for item in value) or any("," in text for text in texts)
        text = (", " if not nested else " | " if inside else "\n").join(texts)
    else:
        return "" if value is None else values.to_text(value)
    return f"({text})" if inside else text


def width_of(text: str) -> int:
    """About how many digits wide a text's longest line is."""
    if text.isascii():
        return max(map(len, text.split("\n")))
    return max(sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in line) for line in text.split("\n"))
