"""The standard tools for lists and records. `$by` names a field of each record."""

import json
import unicodedata
from collections import Counter
from collections.abc import Callable
from hashlib import blake2b
from typing import Annotated, TypeAlias

from ss.lang import limits, money, values
from ss.lang.amounts import cells_of, numbers_of, total
from ss.lang.diagnostics import Problem
from ss.lang.effects import FieldOf
from ss.lang.values import Number, Value
from ss.stdlib.registry import tool

By: TypeAlias = Annotated[Value, FieldOf("list")]


def _column(items: list[Value], by: Value) -> list[Value]:
    return items if by is None else cells_of(items, by)


def _alphabetical(text: str) -> str:
    """Émile goes among the Es, not after Zoe."""
    letters = unicodedata.normalize("NFD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter)) + "\0" + letters


def _order(items: list[Value]) -> list[tuple[bool, Number, str]]:
    """Numbers go by size and texts by alphabet. Among texts, those that spell a number come first, by size."""
    if odd := [item for item in items if not isinstance(item, str) and values.as_number(item) is None]:
        raise Problem(f"Cannot put {values.describe(odd[0])} in order.", 'For records, name a field: by="total"')
    words = [item for item in items if isinstance(item, str) and values.as_number(item) is None]
    said = [word for word in words if word.strip()]
    if (said and all(map(_looks_like_amount, said))) or not all(isinstance(item, str) for item in items):
        return [(False, number, "") for number in numbers_of(items)]  # by alphabet, $10 would come before $9
    counts = [values.as_number(item) is not None or bool(values.as_money(item)) for item in items]
    numbers = numbers_of([item if is_number else 0 for item, is_number in zip(items, counts, strict=True)])
    return [
        (False, number, "") if is_number else (True, 0, _alphabetical(str(item)))
        for item, is_number, number in zip(items, counts, numbers, strict=True)
    ]


def _looks_like_amount(text: str) -> bool:
    """Unlike "(1)" or a phone number."""
    return bool((found := money.amount_in(text)) and (found.unit or "," in text))


def _extreme(name: str, pick: Callable[..., int], items: list[Value], by: Value) -> Value:
    column = _some(name, _column(items, by))
    order = _order(column)
    # The highest price is not "n/a".
    if 2 * sum(is_word for is_word, _, _ in order) <= len(column) or any(map(values.as_money, column)):
        order = [(False, number, "") for number in numbers_of(column)]
    return column[pick(range(len(column)), key=order.__getitem__)]


def _some(name: str, items: list[Value]) -> list[Value]:
    if not items:
        raise Problem(f"%{name} needs at least one item, but this list is empty.", "Test it first with `if $list:`.")
    return items


@tool(
    gives="the length of {value}",
    example='%print (%length ["tea", "jam"])  # prints: 2',
    safe={"value": ("text", "list", "record")},
)
def length(value: Value) -> int:
    """Count a list's items, a record's fields or a text's characters."""
    if not isinstance(value, (str, list, dict)):
        raise Problem(f"%length cannot count {values.describe(value)}.", "Give it a list, a record or a text.")
    return len(value)


@tool(gives="the whole numbers from {from} to {to}", example="%print (%range 1 4)  # prints: [1, 2, 3, 4]")
def range_(from_: Number, to: Number) -> list[Value]:
    """The whole numbers from one to another, both included."""
    first, last = values.to_whole(from_), values.to_whole(to)
    if last - first >= limits.LIST_LENGTH:
        raise values.too_long()
    return list(range(first, last + 1))


@tool(
    gives="the part {key} of {value} if it has one",
    example='$person = {"name": "Ada"}\n%print (%get $person "phone" default="unknown")  # prints: unknown',
    safe={"value": ("record",)},
)
def get(value: Value, key: Value, default: Value = None) -> Value:
    """A record's field or a list's item, or the default (null) if there is none."""
    if isinstance(value, dict):
        return value.get(values.to_text(key), default)
    missing = value is None or (isinstance(value, list) and not -len(value) <= values.to_whole(key) < len(value))
    return default if missing else values.part(value, key)


@tool(
    gives="the field names of {record}",
    example='%print (%keys {"name": "Ada", "age": 36})  # prints: ["name", "age"]',
    safe=True,
    gives_keys=True,
)
def keys(record: dict[str, Value]) -> list[Value]:
    """The names of a record's fields."""
    return list(record)


@tool(
    gives="the {by} of each item of {list}",
    example=(
        '$sales = [{"item": "tea", "price": 4}, {"item": "jam", "price": 3}]\n'
        '%print (%column $sales "item")  # prints: ["tea", "jam"]'
    ),
)
def column(list_: list[Value], by: Annotated[str, FieldOf("list")]) -> list[Value]:
    """One field of each record, as a list."""
    return _column(list_, by)


@tool(
    gives="the first of {list}",
    example="%print (%first [7, 8, 9])  # prints: 7\n%print (%first [7, 8, 9] count=2)  # prints: [7, 8]",
)
def first(list_: list[Value], count: Value = None) -> Value:
    """A list's first item, or with a count, a list of at most that many."""
    if count is None:
        return _some("first", list_)[0]
    return list_[: _wanted("first", count)]


def _wanted(name: str, count: Value) -> int:
    if (wanted := values.to_whole(count)) < 0:
        raise Problem(f"%{name} cannot take {wanted} items.", "Give a count of 0 or more.")
    return wanted


@tool(
    gives="the last of {list}",
    example="%print (%last [7, 8, 9])  # prints: 9\n%print (%last [7, 8, 9] count=2)  # prints: [8, 9]",
)
def last(list_: list[Value], count: Value = None) -> Value:
    """A list's last item, or with a count, a list of at most that many."""
    if count is None:
        return _some("last", list_)[-1]
    return list_[max(len(list_) - _wanted("last", count), 0) :]


@tool(gives="{list} in reverse", example="%print (%reverse [7, 8, 9])  # prints: [9, 8, 7]", safe=True)
def reverse(list_: list[Value]) -> list[Value]:
    """A list backwards."""
    return list_[::-1]


@tool(gives="a sample of {count} from {list}", example="%print (%length (%sample (%range 1 100) 3))  # prints: 3")
def sample(list_: list[Value], count: Number, seed: Value = 0) -> list[Value]:
    """That many items of a list, picked at random. They keep their order, and the same seed gives the same ones."""
    places, spelled = list(range(len(list_))), values.to_json(seed)
    for at in range(wanted := min(_wanted("sample", count), len(places))):
        # A hash, unlike Python's own generator, is the same in every version.
        drawn = int.from_bytes(blake2b(f"{spelled} {at}".encode(errors="replace"), digest_size=8).digest())
        other = at + drawn % (len(places) - at)
        places[at], places[other] = places[other], places[at]
    return [list_[at] for at in sorted(places[:wanted])]


@tool(
    gives="{list} put in order",
    example=(
        '%print (%sort ["tea", "jam"])  # prints: ["jam", "tea"]\n'
        '%print (%sort [{"age": 9}, {"age": 36}] by="age" descending=true)  # prints: [{"age": 36}, {"age": 9}]'
    ),
)
def sort(list_: list[Value], by: By = None, descending: bool = False) -> list[Value]:
    """A list in order: numbers by size, texts by alphabet, records by a field."""
    order = _order(_column(list_, by))
    return [list_[at] for at in sorted(range(len(list_)), key=order.__getitem__, reverse=descending)]


@tool(gives="{list} without repeats", example='%print (%unique ["tea", "jam", "tea"])  # prints: ["tea", "jam"]')
def unique(list_: list[Value], by: By = None) -> list[Value]:
    """A list without its repeats; the first of each stays."""
    values.check_size(list_)
    kept: dict[str, Value] = {}
    for item, key in zip(list_, _column(list_, by), strict=True):
        spelled = values.to_text(key) if type(key) in (int, float) else key  # 1 repeats "1", as in == and %count
        kept.setdefault(json.dumps(spelled, sort_keys=True), item)
    return list(kept.values())


@tool(
    gives="the items of {list} grouped by {by}",
    example=(
        '$pets = [{"kind": "cat", "age": 2}, {"kind": "dog", "age": 5}, {"kind": "cat", "age": 9}]\n'
        '$groups = %group $pets by="kind"\n'
        '%print $groups.cat  # prints: [{"kind": "cat", "age": 2}, {"kind": "cat", "age": 9}]'
    ),
)
def group(list_: list[Value], by: Annotated[str, FieldOf("list")]) -> dict[str, Value]:
    """A record that holds, for each value of a field, the list of the records that have it."""
    groups: dict[str, list[Value]] = {}
    for item, key in zip(list_, _column(list_, by), strict=True):
        groups.setdefault(values.to_text(key), []).append(item)
    return dict(groups)


@tool(gives="the tally of {list}", example='%print (%count ["tea", "jam", "tea"])  # prints: {"tea": 2, "jam": 1}')
def count(list_: list[Value], by: By = None) -> dict[str, Value]:
    """A record that says how often each item, or each value of a field, occurs."""
    return dict(Counter(map(values.to_text, _column(list_, by))))


@tool(
    gives="the sum of {list}",
    example=(
        '$sales = [{"item": "tea", "price": 4}, {"item": "jam", "price": 3}]\n'
        '%print (%sum $sales by="price")  # prints: 7'
    ),
)
def sum_(list_: list[Value], by: By = None) -> Number:
    """Add up a list of numbers, or a field of each record."""
    return total(numbers_of(_column(list_, by)))


@tool(gives="the average of {list}", example="%print (%average [2, 4, 9])  # prints: 5")
def average(list_: list[Value], by: By = None) -> Number:
    """The mean of a list of numbers, or of a field of each record."""
    return values.divide(sum_(list_, by), len(_some("average", list_)))


@tool(gives="the lowest of {list}", example="%print (%min [4, 2, 9])  # prints: 2")
def min_(list_: list[Value], by: By = None) -> Value:
    """The lowest item of a list, or the lowest value of a field."""
    return _extreme("min", min, list_, by)


@tool(
    gives="the highest of {list}",
    example=(
        '$sales = [{"item": "tea", "price": 4}, {"item": "jam", "price": 3}]\n'
        '%print (%max $sales by="price")  # prints: 4'
    ),
)
def max_(list_: list[Value], by: By = None) -> Value:
    """The highest item of a list, or the highest value of a field."""
    return _extreme("max", max, list_, by)
