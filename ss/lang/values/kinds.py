"""The kinds of value, their limits, and how each is written as text or JSON."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, TypeAlias

from ss.lang import limits, money
from ss.lang.diagnostics import Fatal, Problem, shorten
from ss.lang.spelling import MarkedText, SpeltFloat, SpeltInt, SpeltText, TruthColumn

Value: TypeAlias = bool | int | float | str | list[Any] | dict[str, Any] | None
Number: TypeAlias = int | float
_FENCE = re.compile(r"```[A-Za-z]*(.*)```", re.DOTALL)
_PLAIN: dict[type, type] = {SpeltInt: int, SpeltFloat: float, SpeltText: str, TruthColumn: str, MarkedText: str}
_CELL = 200  # characters; a longer text in a record counts as any other does


def describe(value: Value) -> str:
    """A value as an error message names it."""
    if isinstance(value, str):
        return f"the text {json.dumps(shorten(value), ensure_ascii=False)}"
    if isinstance(value, list):
        return "a list"
    if isinstance(value, dict):
        return "a record"
    return to_text(value) if value is None or isinstance(value, bool) else f"the number {to_text(value)}"


def fields_of(record: dict[str, Value]) -> str:
    return shorten(", ".join(islice(record, 150)), 300) or "(none)"


def too_long() -> Fatal:
    return Fatal(
        f"This value has grown past the limit of {limits.TEXT_LENGTH:,} characters or {limits.LIST_LENGTH:,} items.",
        "Work on it in smaller pieces, or write each piece to a file with %append_to_file.",
    )


def check_size(value: Value) -> None:
    """Refuse a value too large or deep to write out. Shared parts count each time, as they would in JSON."""
    room, room_for_fields = limits.TEXT_LENGTH, limits.FIELDS_LENGTH
    levels: list[Iterator[Value]] = [iter((value,))]
    while levels:
        for item in levels[-1]:
            if isinstance(item, str):
                room -= len(item)
            elif isinstance(item, int):
                room -= item.bit_length() // 4  # about its digits
            elif isinstance(item, dict) and item:
                names = sum(map(len, item))
                room_for_fields -= 12 * len(item) + names
                room -= names if names > _CELL * len(item) else 0
                rest = []
                for cell in item.values():
                    if isinstance(cell, str) and len(cell) <= _CELL:
                        room_for_fields -= len(cell)
                    else:
                        rest.append(cell)
                levels.append(iter(rest))
                break
            elif isinstance(item, list) and item:
                room -= 3 * len(item)
                levels.append(iter(item))
                break
        else:
            levels.pop()
        if room < 0 or room_for_fields < 0:
            raise too_long()
        if len(levels) > limits.VALUE_NESTING + 1:
            title = f"Lists and records are nested more than {limits.VALUE_NESTING} deep here."
            raise Fatal(title, "Use a flatter list.")


def tidy(number: Number) -> Number:
    """Turn a whole float into an integer, so that it prints without `.0`. Raises Problem if it is too large."""
    if not -limits.NUMBER_SIZE < number < limits.NUMBER_SIZE:
        raise Problem("This number is too large: the limit is 300 digits.", "Look for a loop that keeps multiplying.")
    return int(number) if isinstance(number, float) and number.is_integer() and abs(number) < 1e16 else number


def to_json(value: Value, indent: int | None = None) -> str:
    check_size(value)
    return json.dumps(value, ensure_ascii=False, indent=indent)


def from_json(text: str) -> Value:
    """Parse JSON. Raises ValueError on anything else, NaN and Infinity included."""

    def finite(digits: str) -> Number:
        if not abs(number := float(digits)) < limits.NUMBER_SIZE:
            raise ValueError(f"{shorten(digits)} is not a number of at most 300 digits")
        return tidy(number)

    def whole(digits: str) -> int:
        if len(digits) > 300:
            finite(digits)
        return int(digits)

    try:
        value: Value = json.loads(text, parse_int=whole, parse_float=finite, parse_constant=finite)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    return value


def unfenced(text: str) -> str:
    """Text without the Markdown code fence that models put around JSON."""
    fenced = _FENCE.fullmatch(text := text.strip())
    return fenced[1].strip() if fenced else text


def to_text(value: Value) -> str:
    if isinstance(value, str):
        return value
    if type(value) is int:
        return str(value)
    if isinstance(value, (SpeltInt, SpeltFloat)):
        return money.written(value, value.currency) if value.currency else spelt_digits(value)
    return to_json(value)


def spelt_digits(number: SpeltInt | SpeltFloat) -> str:
    """A cell's plain digits, with as many decimals as its file gave it after a point."""
    digits = money.cell_digits(number.text, ".")
    return digits if digits and float(digits) == number else repr(number)


def plain(value: Value) -> Value:
    """A copy in Python's own types, with no spelling or currency, for whatever lies outside Strusky."""
    copies: dict[int, Any] = {}
    pending: list[Any] = []

    def copied(each: Any) -> Any:
        if not isinstance(each, (list, dict)):
            return _PLAIN[type(each)](each) if type(each) in _PLAIN else each
        if id(each) not in copies:
            copies[id(each)] = [] if isinstance(each, list) else {}
            pending.append(each)
        return copies[id(each)]

    whole: Value = copied(value)
    for each in pending:  # it grows meanwhile, so that no depth is too great
        if isinstance(each, list):
            copies[id(each)].extend(map(copied, each))
        else:
            copies[id(each)].update(zip(map(str, each), map(copied, each.values()), strict=True))
    return whole
