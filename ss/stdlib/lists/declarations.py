"""The standard tools for lists and records. `$by` names a field of each record."""

from collections import Counter
from collections.abc import Sequence
from hashlib import blake2b
from typing import Annotated, TypeAlias

from ss.lang import limits, values
from ss.lang.amounts import cells_of, field_names, label_of, numbers_of, say_skipped, total
from ss.lang.diagnostics import Problem
from ss.lang.effects import FieldOf
from ss.lang.values import Number, Value
from ss.stdlib.registry import tool

By: TypeAlias = Annotated[Value, FieldOf("list")]


def _column(items: list[Value], by: Value) -> list[Value]:
    return items if by is None else cells_of(items, by)


def _picked(name: str, items: list[Value], by: Value) -> Value:
    from ss.stdlib.tables.ordering import picked

    cells, of = _some(name, _column(items, by)), label_of(items, by)
    if (found := picked(name, cells, of, [range(len(cells))])[0]) == "":
        title = f"%{name} needs at least one value, but {of or 'this list'} has only blanks."
        raise Problem(title, "Fill some in, or test for that first with `where`.")
    return found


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
    gives="the part {key} of {value} if it has one[, and otherwise {default}]",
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
    gives="the first[ {count}] of {list}",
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
    gives="the last[ {count}] of {list}",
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


@tool(
    gives="a sample of {count} from {list}[, drawn with the seed {seed}]",
    example="%print (%length (%sample (%range 1 100) 3))  # prints: 3",
)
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
    gives="{list} put in order[ by {by}][, highest first{descending?}]",
    example=(
        '%print (%sort ["tea", "jam"])  # prints: ["jam", "tea"]\n'
        '%print (%sort [{"age": 9}, {"age": 36}] by="age" descending=true)  # prints: [{"age": 36}, {"age": 9}]'
    ),
)
def sort(list_: list[Value], by: By = None, descending: Value = False) -> list[Value]:
    """A list in order: numbers by size, texts by alphabet, records by a field."""
    from ss.stdlib.tables.ordering import in_order, order_of

    fields: list[Value] = [*by] if isinstance(by, list) and field_names(by, "sort") else [None if by == [] else by]
    ways = descending if isinstance(descending, list) else [descending] * len(fields)
    if len(ways) != len(fields):
        hint = 'Give one for each, as in: by=["region", "amount"] descending=[false, true]'
        raise Problem(f"%sort has {len(fields)} to sort by, but {len(ways)} in descending.", hint)
    places: Sequence[int] = range(len(list_))
    for field, way in reversed([*zip(fields, ways, strict=True)]):
        ranks = order_of(_column(list_, field), label_of(list_, field)).ranks
        places = in_order(places, ranks, bool(values.as_input(way, "yes/no")))
    return [list_[at] for at in places]


@tool(
    gives="{list} without repeats[ of {by}][, minding capitals and spaces{exact?}]",
    example='%print (%unique ["tea", "jam", "tea"])  # prints: ["tea", "jam"]',
)
def unique(list_: list[Value], by: By = None, exact: bool = False) -> list[Value]:
    """A list without its repeats; the first of each stays."""
    from ss.stdlib.tables.keys import without_repeats

    return without_repeats(list_, field_names(by, "unique"), exact)


@tool(
    gives="the items of {list} grouped by {by}[, minding capitals and spaces{exact?}]",
    example=(
        '$pets = [{"kind": "cat", "age": 2}, {"kind": "dog", "age": 5}, {"kind": "cat", "age": 9}]\n'
        '$groups = %group $pets by="kind"\n'
        '%print $groups.cat  # prints: [{"kind": "cat", "age": 2}, {"kind": "cat", "age": 9}]'
    ),
)
def group(list_: list[Value], by: Annotated[str, FieldOf("list")], exact: bool = False) -> dict[str, Value]:
    """A record that holds, for each value of a field, the list of the records that have it."""
    from ss.stdlib.tables.keys import keys_of, positions

    cells, groups = _column(list_, by), dict[str, list[Value]]()
    for places in positions(keys_of(cells, label_of(list_, by), exact)).values():
        groups.setdefault(values.to_text(cells[places[0]]), []).extend(map(list_.__getitem__, places))
    return dict(groups)


@tool(
    gives="the tally of {list}[ by {by}][, minding capitals and spaces{exact?}]",
    example='%print (%count ["tea", "jam", "tea"])  # prints: {"tea": 2, "jam": 1}',
)
def count(list_: list[Value], by: By = None, exact: bool = False) -> dict[str, Value]:
    """A record that says how often each item, or each value of a field, occurs."""
    from ss.stdlib.tables.keys import keys_of

    keys = keys_of(cells := _column(list_, by), label_of(list_, by), exact)
    firsts, tally = dict(zip(reversed(keys), reversed(cells), strict=True)), Counter[str]()
    for key, times in Counter(keys).items():
        tally[values.to_text(firsts[key])] += times
    return dict(tally)


@tool(
    gives="the sum of[ {by} in] {list}[, leaving blanks out{skip_blanks?}]",
    example=(
        '$sales = [{"item": "tea", "price": 4}, {"item": "jam", "price": 3}]\n'
        '%print (%sum $sales by="price")  # prints: 7'
    ),
)
def sum_(list_: list[Value], by: By = None, skip_blanks: bool = False) -> Number:
    """Add up a list of numbers, or a field of each record."""
    return total(_numbers(list_, by, skip_blanks))


def _numbers(items: list[Value], by: Value, skip_blanks: bool) -> list[Number]:
    cells, of = _column(items, by), label_of(items, by)
    if not skip_blanks:
        return numbers_of(cells, of)
    say_skipped(cells, of)
    return [each for each in numbers_of(cells, of, blanks=True) if each is not None]


@tool(
    gives="the average of[ {by} in] {list}[, leaving blanks out{skip_blanks?}]",
    example="%print (%average [2, 4, 9])  # prints: 5",
)
def average(list_: list[Value], by: By = None, skip_blanks: bool = False) -> Number:
    """The mean of a list of numbers, or of a field of each record."""
    numbers = _numbers(list_, by, skip_blanks)
    return values.divide(total(numbers), len(_some("average", [*numbers])))


@tool(gives="the lowest of[ {by} in] {list}", example="%print (%min [4, 2, 9])  # prints: 2")
def min_(list_: list[Value], by: By = None) -> Value:
    """The lowest item of a list, or the lowest value of a field."""
    return _picked("min", list_, by)


@tool(
    gives="the highest of[ {by} in] {list}",
    example=(
        '$sales = [{"item": "tea", "price": 4}, {"item": "jam", "price": 3}]\n'
        '%print (%max $sales by="price")  # prints: 4'
    ),
)
def max_(list_: list[Value], by: By = None) -> Value:
    """The highest item of a list, or the highest value of a field."""
    return _picked("max", list_, by)


@tool(gives="the median of[ {by} in] {list}", example="%print (%median [2, 4, 9])  # prints: 4")
def median(list_: list[Value], by: By = None) -> Value:
    """The middle one of a list of numbers or dates, or of a field of each record."""
    return _picked("median", list_, by)
