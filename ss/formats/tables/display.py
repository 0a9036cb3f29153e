"""How cells are shown to a person, in a workbook or a report."""

import math
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

from ss.lang import money, values
from ss.lang.values import Value

_EXACT_PLACES, _MOST_PLACES = 6, 10


def decimal_places(cells: Iterable[Value]) -> int | None:
    """How many decimals suit the numbers in a column. None if they are too large or small for a fixed number."""
    numbers = {abs(cell) for cell in cells if type(cell) is float and cell}
    if not numbers:
        return 0
    if max(numbers) >= 1e15:
        return None
    places = max(-int(Decimal(f"{number:.15g}").as_tuple().exponent) for number in numbers)
    if places > _EXACT_PLACES:  # as division leaves them; the smallest keeps three digits
        places = 2 - math.floor(math.log10(min(numbers)))
    return max(places, 2) if places <= _MOST_PLACES else None


def number_text(number: values.Number, places: int | None) -> str:
    """Whole numbers get no commas, since they may be years or codes."""
    return f"{Decimal(repr(number)):,.{places}f}" if places else values.to_text(number)


def holds_amounts(cells: Iterable[Value]) -> bool:
    """Whether every filled cell is a number or spells an amount, so that the column lines up on the right."""
    filled = [cell for cell in cells if cell not in (None, "")]
    return bool(filled) and all(
        money.amount_in(cell) if isinstance(cell, str) else type(cell) in (int, float) for cell in filled
    )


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
