"""Taking a value as a number, an amount, a list or an input."""

import re
from functools import lru_cache

from ss.lang import limits, money
from ss.lang.diagnostics import Problem
from ss.lang.spelling import Currency, SpeltText, in_currency
from ss.lang.values.kinds import Number, Value, describe, fields_of, from_json, tidy, to_text, unfenced

_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,300}(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?")
_YES_NO = {"yes": True, "y": True, "true": True, "1": True, "no": False, "n": False, "false": False, "0": False}
_LABEL = re.compile(r"\[[^][\"'\n]*\][ :(]+\S")  # as in "[FILE] a.txt", which was never meant as a list


def as_number(value: Value) -> Number | None:
    """The number that a value is or spells, or None. `to_number` raises Problem instead."""
    if isinstance(value, str):
        if type(value) is SpeltText:
            return value.number
        if not _NUMBER.fullmatch(digits := value.strip()):
            return None
        number = int(digits) if digits.lstrip("+-").isdigit() else float(digits)
        return tidy(number) if abs(number) < limits.NUMBER_SIZE else None
    return value if isinstance(value, (int, float)) and not isinstance(value, bool) else None


def as_money(value: Value) -> money.Amount | None:
    """Text with a currency, or with both its marks, as in "1,200.00"."""
    if not isinstance(value, str) or not (found := money.amount_in(value)):
        return None
    return found if found.is_money or (not found.unit and "," in value and "." in value) else None


def as_amount(value: Value) -> Number | None:
    """Like `as_number`, and also for money text that can be read in only one way. The number keeps its currency."""
    number = as_number(value)
    return _amount_in(value) if number is None and isinstance(value, str) and len(value) < 100 else number


@lru_cache(4096)
def _amount_in(text: str) -> Number | None:
    if (found := as_money(text)) and (number := as_number(found.digits)) is not None:
        return in_currency(number, found.currency())
    return None


def currency_of(number: Number) -> Currency | None:
    return getattr(number, "currency", None)


def to_number(value: Value) -> Number:
    if (number := as_amount(value)) is not None:
        return number
    if isinstance(value, str) and (found := money.amount_in(value)) and not found.digits:
        raise could_be_two(value, found)
    raise Problem(f"A number is needed here, but this is {describe(value)}.", _number_hint(value))


def could_be_two(text: str, amount: money.Amount) -> Problem:
    both = " or ".join(to_text(as_number(each)) for each in amount.readings.values())
    title = f'"{text.strip()}" could be {both}.'
    hint = 'Say if "." or "," stands before decimals: (%number $text decimal=","). For a column, use `update each`.'
    return Problem(title, hint)


def to_numbers(left: Value, right: Value) -> tuple[Number, Number]:
    """Two values that are to be added or compared, and so must not be in different currencies."""
    one, other = to_number(left), to_number(right)
    if differ_in_currency(one, other):
        hint = "Convert them to one currency first, as in (%number $amount) * $rate, which has no currency."
        raise Problem(f"{to_text(left)} and {to_text(right)} are in different currencies.", hint)
    return one, other


def differ_in_currency(left: Number, right: Number) -> bool:
    one, other = currency_of(left), currency_of(right)
    return bool(one and other and one.code != other.code)


def _number_hint(value: Value) -> str:
    if value in ("", None):
        return "It is empty, as a blank cell is. Skip it with `where` or `if`, or count it as 0: ($row.price or 0)."
    if isinstance(value, dict):
        return f'Its fields are: {fields_of(value)}. Name one, as in $row.price, or by="price" for %sum.'
    if isinstance(value, list):
        return "To count its items, use (%length $list). To add them up, use (%sum $list)."
    if isinstance(value, str) and money.amount_in(value):
        return "Take the number out of the text first, with (%number $text)."
    return "Use digits with a dot for decimals, as in 1234.5. To get one from the model, add `as number` to the infer."


def to_whole(value: Value) -> int:
    if not isinstance(number := to_number(value), int):
        raise Problem(f"A whole number is needed here, but this is {to_text(number)}.", "Leave out the decimals.")
    return number


def to_list(value: Value, name: str = "$result") -> list[Value]:
    """A list, or text that is a JSON list. `name` is how the program spells the value."""
    if isinstance(value, str) and (text := unfenced(value)).startswith("["):
        try:
            value = from_json(text)
        except ValueError as error:
            if not _LABEL.match(text):
                hint = f"If it comes from the model, add `as list` to the infer. For its lines, use (%lines {name})."
                raise Problem(f"This text starts like a list but is not valid JSON: {error}.", hint) from None
    if isinstance(value, list):
        return value
    if isinstance(value, dict):
        lists = [key for key, item in value.items() if isinstance(item, list)]
        way = f"Use the list inside it, as in {name}.{lists[0]}, or" if lists else "Use"
        hint = f"Its fields are: {fields_of(value)}. {way} (%keys {name}) for the names of its fields."
    elif isinstance(value, str):
        hint = (
            f"For its lines, use (%lines {name}); for a table's rows, %read_table. "
            "If it comes from the model, add `as list` to the infer."
        )
    else:
        hint = 'A list looks like ["a", "b"]. To count from 1 to 10, use (%range 1 10).'
    raise Problem(f"A list is needed here, but this is {describe(value)}.", hint)


def as_input(value: Value, kind: str | None, typed: bool = False) -> Value:
    """Convert a value to an input's type. `typed` text came from the user, so for `json` it has to be JSON."""
    match kind:
        case "text":
            return to_text(value)
        case "number":
            if (number := as_number(value)) is None:
                raise Problem(f"It must be a number, but is {describe(value)}.", "Use digits, as in 12.5")
            return number
        case "yes/no":
            if (answer := _YES_NO.get(to_text(value).strip().lower())) is None:
                raise Problem(f"It must be yes or no, but is {describe(value)}.", "Write yes or no.")
            return answer
        case "json" if isinstance(value, str):
            try:
                return from_json(value)
            except ValueError as error:
                if typed:
                    raise Problem(f"It is not valid JSON: {error}.", """Quote it, as in '["a", "b"]'""") from None
    return value
