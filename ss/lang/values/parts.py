"""A record's fields, found whatever their case, spaces or underscores, and a list's items."""

import re
from collections.abc import Collection
from functools import lru_cache
from itertools import islice

from ss.lang.diagnostics import Problem, nearest, shorten
from ss.lang.values.conversions import as_number
from ss.lang.values.kinds import Value, describe, fields_of, to_text

_WIDEST = 1_000  # a record with more fields is no row, so its names must be exact


def _field_hint(record: dict[str, Value], field: str) -> str:
    if longer := next((name for name in islice(record, 200) if name.startswith((f"{field} ", f"{field}-"))), None):
        return f"""Write such a name in brackets: $row["{longer}"], or inside quotes ${{row['{longer}']}}."""
    if len(record) < 200 and (meant := nearest(field, record)):
        return f'Did you mean "{meant}"?'
    return f'If it may be missing, give a default: (%get $record "{shorten(field)}" 0).'


@lru_cache(4096)
def _bare(name: str) -> str:
    return re.sub(r"[\s_]", "", name).casefold()


def fields_like(fields: Collection[str], name: str) -> list[str]:
    """The fields that a name may mean: itself, or else those that differ only in case, spaces or underscores."""
    if name in fields:
        return [name]
    return _alike(tuple(fields), name) if len(fields) <= _WIDEST and len(name) <= _WIDEST else []


@lru_cache(256)  # each row of a table asks the same
def _alike(fields: tuple[str, ...], name: str) -> list[str]:
    return [field for field in fields if _bare(field) == _bare(name)] if _bare(name) else []


def field_named(record: dict[str, Value], name: str) -> str | None:
    """The field that a name means, whatever its case, spaces or underscores. Raises Problem if two fit."""
    if name in record:
        return name
    fitting = fields_like(record, name)
    if fitting[1:]:
        title = f'"{shorten(name)}" could be the field "{fitting[0]}" or "{fitting[1]}".'
        raise Problem(title, f"Its fields are: {fields_of(record)}. Write the one that you mean exactly.")
    return fitting[0] if fitting else None


def part(value: Value, key: Value) -> Value:
    """A record's field or a list's item."""
    if isinstance(value, dict):
        if (name := field_named(value, field := to_text(key))) is not None:
            found: Value = value[name]
            return found
        hint = f"Its fields are: {fields_of(value)}. {_field_hint(value, field)}"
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
    if not isinstance(index := key if type(key) is int else as_number(key), int):
        hint = "Pick an item by its position, as in $list[0], or go through them with `for each`."
        raise Problem(f'This is a list, so it has no field "{shorten(to_text(key))}".', hint)
    if not -len(items) <= index < len(items):
        hint = f"Positions start at 0, so the last is {len(items) - 1}." if items else "Test it first with `if $list:`."
        raise Problem(f"There is no item {index} in a list of {len(items)}.", hint)
    return index
