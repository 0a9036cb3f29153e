"""What JSON values mean here: truth, numbers, text, equality and parts."""

import json
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from typing import Any, TypeAlias

from ss.lang import dates, limits, money
from ss.lang.diagnostics import Fatal, Problem, nearest, shorten
from ss.lang.spelling import Currency, SpeltFloat, SpeltInt, SpeltText, in_currency

Value: TypeAlias = bool | int | float | str | list[Any] | dict[str, Any] | None
Number: TypeAlias = int | float

_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,300}(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?")
_WIDEST = 1_000  # a record with more fields is no row, so its names must be exact
_CELL = 200  # characters; a longer text in a record counts as any other does
_YES_NO = {"yes": True, "y": True, "true": True, "1": True, "no": False, "n": False, "false": False, "0": False}
_LABEL = re.compile(r"\[[^][\"'\n]*\][ :(]+\S")  # as in "[FILE] a.txt", which was never meant as a list
_FENCE = re.compile(r"```[A-Za-z]*(.*)```", re.DOTALL)


def describe(value: Value) -> str:
    """A value as an error message names it."""
    if isinstance(value, str):
        return f"the text {json.dumps(shorten(value), ensure_ascii=False)}"
    if isinstance(value, list):
        return "a list"
    if isinstance(value, dict):
        return "a record"
    return to_text(value) if value is None or isinstance(value, bool) else f"the number {to_text(value)}"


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


def _to_numbers(left: Value, right: Value) -> tuple[Number, Number]:
    """Two values that are to be added or compared, and so must not be in different currencies."""
    one, other = to_number(left), to_number(right)
    if _differ_in_currency(one, other):
        hint = "Convert them to one currency first, as in (%number $amount) * $rate, which has no currency."
        raise Problem(f"{to_text(left)} and {to_text(right)} are in different currencies.", hint)
    return one, other


def _number_hint(value: Value) -> str:
    if value in ("", None):
        return "It is empty, as a blank cell is. Skip it with `where` or `if`, or count it as 0: ($row.price or 0)."
    if isinstance(value, dict):
        return f'Name a field, as in $row.price, or by="price" for %sum. Its fields are: {_fields(value)}.'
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
        hint = f"{way} (%keys {name}) for the names of its fields. Its fields are: {_fields(value)}."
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


def _fields(record: dict[str, Value]) -> str:
    return shorten(", ".join(islice(record, 150)), 300) or "(none)"


def _field_hint(record: dict[str, Value], field: str) -> str:
    if longer := next((name for name in islice(record, 200) if name.startswith((f"{field} ", f"{field}-"))), None):
        return f"""Write such a name in brackets: $row["{longer}"], or inside quotes ${{row['{longer}']}}."""
    if len(record) < 200 and (meant := nearest(field, record)):
        return f'Did you mean "{meant}"?'
    return f'If it may be missing, give a default: (%get $record "{shorten(field)}" 0).'


@lru_cache(4096)
def _bare(name: str) -> str:
    return re.sub(r"[\s_]", "", name).casefold()


def field_named(record: dict[str, Value], name: str) -> str | None:
    """The field that a name means, whatever its case, spaces or underscores. Raises Problem if two fit."""
    if name in record:
        return name
    bare = _bare(name) if len(record) <= _WIDEST and len(name) <= _WIDEST else ""
    fitting = [field for field in record if _bare(field) == bare] if bare else []
    if fitting[1:]:
        title = f'"{shorten(name)}" could be the field "{fitting[0]}" or "{fitting[1]}".'
        raise Problem(title, f"Its fields are: {_fields(record)}. Write the one that you mean exactly.")
    return fitting[0] if fitting else None


def part(value: Value, key: Value) -> Value:
    """A record's field or a list's item."""
    if isinstance(value, dict):
        if (name := field_named(value, field := to_text(key))) is not None:
            found: Value = value[name]
            return found
        hint = f"Its fields are: {_fields(value)}. {_field_hint(value, field)}"
        raise Problem(f'This record has no field "{shorten(field)}".', hint)
    if isinstance(value, list):
        item: Value = value[position(value, key)]
        return item
    hint = "Only records and lists have parts. To get a record from the model, add a shape, as in `as {name: text}`."
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        hint = "This is still text. Make it a record or a list first, with (%from_json $text)."
    raise Problem(f'Cannot take "{shorten(to_text(key))}" from {describe(value)}.', hint)


def position(items: list[Value], key: Value) -> int:
    """Check that `key` is an index within the list, and return it."""
    if not isinstance(index := as_number(key), int):
        hint = "Pick an item by its position, as in $list[0], or go through them with `for each`."
        raise Problem(f'This is a list, so it has no field "{shorten(to_text(key))}".', hint)
    if not -len(items) <= index < len(items):
        hint = f"Positions start at 0, so the last is {len(items) - 1}." if items else "Test it first with `if $list:`."
        raise Problem(f"There is no item {index} in a list of {len(items)}.", hint)
    return index


def equal(left: Value, right: Value) -> bool:
    """The language's `==`. A number equals text that spells it, as files and arguments give text. `true` is not 1."""
    if isinstance(left, (list, dict)):
        if not isinstance(right, (list, dict)) or len(left) != len(right):  # so that `$list != []` costs nothing
            return False
        check_size(left)
    return _same(left, right)


def _same(left: Any, right: Any) -> bool:
    if isinstance(left, str) and isinstance(right, str):
        if left == right:
            return True
        if "-" in (left[4:5], right[4:5]) and dates.readings(left) and dates.readings(right):
            return _same_date(left, right)
        return bool(as_money(right) or as_money(left)) and _same_amount(left, right)
    if type(left) is not type(right) or isinstance(left, (SpeltInt, SpeltFloat)):
        return _same_amount(left, right)
    if isinstance(left, list):
        return len(left) == len(right) and all(map(_same, left, right))
    if isinstance(left, dict):
        return left.keys() == right.keys() and all(_same(item, right[key]) for key, item in left.items())
    return bool(left == right)


def _same_date(left: str, right: str) -> bool:
    """A day equals any time in it. A date that could be two is an error only where the answer hangs on it."""
    days = [{each.day for each in dates.readings(text).values()} for text in (left, right)]
    if days[0].isdisjoint(days[1]):
        return False
    one, other = ordered(left, right)
    return bool(one == other)


def _same_amount(left: Value, right: Value) -> bool:
    one, other = as_amount(left), as_amount(right)
    if one is not None and other is not None:
        return one == other and not _differ_in_currency(one, other)
    for text, number in ((left, other), (right, one)):  # it is an error only where the answer hangs on it
        if number is not None and (found := as_money(text)) and number in map(as_number, found.readings.values()):
            raise could_be_two(str(text), found)
    return False


def _differ_in_currency(left: Number, right: Number) -> bool:
    one, other = currency_of(left), currency_of(right)
    return bool(one and other and one.code != other.code)


def ordered(left: Value, right: Value) -> tuple[Any, Any]:
    """Convert two values to a pair that `<` can compare: numbers, or dates."""
    one, other = (dates.moment(each) if isinstance(each, str) else None for each in (left, right))
    if one and other:
        return dates.comparable(one, other)
    if one or other:
        hint = 'Correct it, or skip such rows first with `where`. A date looks like "2026-01-31" or "31 Jan 2026".'
        raise Problem(f"A date is needed here, but this is {describe(right if one else left)}.", hint)
    return _to_numbers(left, right)


def contains(whole: Value, item: Value) -> bool:
    if isinstance(whole, list):
        if isinstance(item, (list, dict)):
            check_size(item)
        return (isinstance(item, str) and item in whole) or any(_same(item, each) for each in whole)
    if isinstance(whole, (dict, str)):
        return to_text(item) in whole
    raise Problem(f"`in` looks inside a list, a record or text, but this is {describe(whole)}.", "Use == to compare.")


def _in_decimal(left: Value, right: Value, operation: Callable[[Any, Any], Any], divides: bool = False) -> Number:
    """Do an operation in decimal arithmetic, so that 0.1 + 0.2 is 0.3. Its result is in their currency."""
    a, b = _to_numbers(left, right)
    ours, theirs = currency_of(a), currency_of(b)
    exact = (
        operation(a, b) if isinstance(a, int) and isinstance(b, int) else operation(Decimal(repr(a)), Decimal(repr(b)))
    )
    currency = None if divides and theirs else ours or theirs  # a share of an amount is a plain number
    return in_currency(tidy(float(exact) if isinstance(exact, Decimal) else exact), currency)


def add(left: Value, right: Value) -> Value:
    if isinstance(left, list) and isinstance(right, list):
        if len(left) + len(right) > limits.LIST_LENGTH:
            raise too_long()
        return left + right
    for side in (left, right):
        if isinstance(side, (str, list)) and side != "" and as_number(side) is None and not as_money(side):
            hint = 'To join texts, put them in one pair of quotes: "$a $b". To add an item to a list, use %append.'
            raise Problem(f"A number is needed to add, but this is {describe(side)}.", hint)
    return _in_decimal(left, right, lambda a, b: a + b)


def subtract(left: Value, right: Value) -> Number:
    return _in_decimal(left, right, lambda a, b: a - b)


def multiply(left: Value, right: Value) -> Number:
    product = _in_decimal(left, right, lambda a, b: a * b)
    if isinstance(product, int):
        return product
    return in_currency(tidy(float(f"{product:.15g}")), currency_of(product))  # so that 1 / 3 * 3 is 1


def divide(left: Value, right: Value) -> Number:
    if to_number(right) == 0:
        raise Problem("Cannot divide by zero.", "Test the number first, as in `if $count > 0:`.")
    return _in_decimal(left, right, lambda a, b: a // b if isinstance(a, int) and a % b == 0 else a / b, divides=True)
