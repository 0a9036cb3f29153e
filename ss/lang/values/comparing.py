"""`==`, `<` and `like`, which know numbers, money and dates in a text."""

import operator
import re
import unicodedata
from typing import Any

from ss.lang import dates
from ss.lang.diagnostics import Problem
from ss.lang.spelling import SpeltFloat, SpeltInt
from ss.lang.values.conversions import as_amount, as_money, as_number, could_be_two, differ_in_currency, to_numbers
from ss.lang.values.kinds import Value, check_size, describe, fields_of, to_text

_TWO_NUMBERS = re.compile(r"\d\D+\d")  # as a day and a year are. It spares most texts the parser


def equal(left: Value, right: Value) -> bool:
    """The language's `==`. A number equals text that spells it, as files and arguments give text. `true` is not 1."""
    if isinstance(left, (list, dict)):
        if not isinstance(right, (list, dict)) or len(left) != len(right):  # so that `$list != []` costs nothing
            return False
        check_size(left)
    return same(left, right)


def same(left: Any, right: Any) -> bool:
    if isinstance(left, str) and isinstance(right, str):
        if left == right:
            return True
        if not (kind := text_kind(right)):
            return False
        if kind == "date":
            return text_kind(left) == "date" and _same_date(left, right)
        return (kind == "money" or bool(as_money(left))) and _same_amount(left, right)
    if type(left) is not type(right) or isinstance(left, (SpeltInt, SpeltFloat)):
        return _same_amount(left, right)
    if isinstance(left, list):
        return len(left) == len(right) and all(map(same, left, right))
    if isinstance(left, dict):
        return left.keys() == right.keys() and all(same(item, right[key]) for key, item in left.items())
    return bool(left == right)


def text_kind(text: str) -> str:
    """What else a text is: "money", "number" or "date". One that is none of them equals only itself."""
    if text.isalpha():
        return ""
    if as_money(text):
        return "money"
    if _TWO_NUMBERS.search(text, 0, 100) and dates.readings(text):
        return "date"
    return "" if text[:1].isalpha() or as_number(text) is None else "number"


def _same_date(left: str, right: str) -> bool:
    """A day equals any time in it. A date that could be two is an error only where the answer hangs on it."""
    ours, theirs = ({*dates.readings(text).values()} for text in (left, right))
    if not any(operator.eq(*dates.comparable(one, other)) for one in ours for other in theirs):
        return False
    if len(ours) > 1 and len(theirs) > 1:  # 01/02/2026 and 02/01/2026 differ, whichever way both are read
        one, other = dates.readings(left), dates.readings(right)
        answers = {operator.eq(*dates.comparable(one[order], other[order])) for order in one.keys() & other.keys()}
        if len(answers) == 1:
            return bool(answers.pop())
    return bool(operator.eq(*ordered(left, right)))


def _same_amount(left: Value, right: Value) -> bool:
    one, other = as_amount(left), as_amount(right)
    if one is not None and other is not None:
        return one == other and not differ_in_currency(one, other)
    for text, number in ((left, other), (right, one)):  # it is an error only where the answer hangs on it
        if number is not None and (found := as_money(text)) and number in map(as_number, found.readings.values()):
            raise could_be_two(str(text), found)
    return False


def ordered(left: Value, right: Value) -> tuple[Any, Any]:
    """Convert two values to a pair that `<` can compare: numbers, or dates."""
    one = dates.moment(left) if isinstance(left, str) else None
    other = dates.moment(right) if isinstance(right, str) else None
    if one and other:
        return dates.comparable(one, other)
    if one or other:
        hint = 'Correct it, or skip such rows first with `where`. A date looks like "2026-01-31" or "31 Jan 2026".'
        raise Problem(f"A date is needed here, but this is {describe(right if one else left)}.", hint)
    return to_numbers(left, right)


def like(left: Value, right: Value) -> bool:
    """Equal apart from case and outer spaces."""
    return folded(left).strip() == folded(right).strip() or same(left, right)


def like_pattern(value: Value, first: str, *others: str) -> bool:
    """Whether it is these pieces with anything between them. Each takes its earliest place, so none is retried."""
    text, start = folded(value).strip(), folded(first).lstrip()
    *middle, end = map(folded, others)
    at, stop = len(start), len(text) - len(end := end.rstrip())
    if at > stop or not (text.startswith(start) and text.endswith(end)):
        return False
    for piece in middle:
        if (at := text.find(piece, at, stop)) < 0:
            return False
        at += len(piece)
    return True


def folded(value: Value) -> str:
    """A value as `like` sees it. Null is blank."""
    if isinstance(value, (list, dict)):
        hint = 'To pick from a list, write: each $name in $names where $name like "A*"'
        if isinstance(value, dict):
            hint = f'Its fields are: {fields_of(value)}. Name one, as in $row.name like "A*".'
        raise Problem(f"`like` compares texts, but this is {describe(value)}.", hint)
    if (text := "" if value is None else to_text(value)).isascii():
        return text.lower()
    return unicodedata.normalize("NFC", text.casefold()).replace("\u00a0", " ").replace("\u202f", " ")
