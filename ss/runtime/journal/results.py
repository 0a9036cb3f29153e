"""A call's result as JSON. A table whose cells have spellings or currencies is stored with those beside it."""

import json
from itertools import chain, islice
from typing import Any

from ss.lang import spelling
from ss.lang.spelling import Currency, SpeltFloat, SpeltInt, SpeltText, TruthColumn
from ss.lang.values import Value

_SPELT = "\ue002spelt"
_KINDS = frozenset((SpeltInt, SpeltFloat, SpeltText))


def to_store(value: Any) -> Any:
    """What is to be saved as JSON."""
    if isinstance(value, dict) and _SPELT in value:  # so that it is not taken for one of ours
        return {_SPELT: None, "value": value}
    if not (isinstance(value, list) and value and set(map(type, value)) == {dict}):
        return value
    truths = {name: name.words for name in value[0] if isinstance(name, TruthColumn)}
    if not truths and _KINDS.isdisjoint(map(type, chain.from_iterable(map(dict.values, value)))):
        return value
    known: dict[int, int] = {}
    spellings: list[list[object]] = []
    steps, last = list[int](), 0  # for each such cell: how many cells on it is, and which spelling it has
    for at, cell in enumerate(chain.from_iterable(map(dict.values, value))):
        if type(cell) in _KINDS:
            if (which := known.setdefault(id(cell), len(spellings))) == len(spellings):
                spellings.append(_described(cell))
            steps += (at - last, which)
            last = at
    return {_SPELT: [spellings, steps, truths], "value": value}


def loads(text: str | bytes) -> Value:
    stored: Any = json.loads(text)
    if not (isinstance(stored, dict) and _SPELT in stored):
        return stored  # type: ignore[no-any-return]
    rows: list[Any] = stored["value"]
    if stored[_SPELT] is None:
        return rows
    spellings, steps, truths = stored[_SPELT]
    made, places = [_rebuilt(*each) for each in spellings], ((row, name) for row in rows for name in row)
    for at in range(0, len(steps), 2):
        row, name = next(islice(places, steps[at] - (at > 0), None))
        row[name] = made[steps[at + 1]]
    names = {name: spelling.truth_column(name, *words) for name, words in truths.items()}
    return [{names.get(name, name): cell for name, cell in row.items()} for row in rows] if names else rows


def _described(cell: spelling.Spelt) -> list[object]:
    if not isinstance(cell, SpeltText):
        return [cell, cell.text, cell.pattern, cell.currency]
    return [cell, cell.text, cell.pattern, getattr(cell.number, "currency", None), cell.number]


def _rebuilt(value: Any, text: str, pattern: str, currency: list[str] | None, number: Any = None) -> spelling.Spelt:
    unit = Currency(*currency) if currency else None
    if isinstance(value, str):
        return spelling.spelt_text(value, text, None if number is None else spelling.in_currency(number, unit), pattern)
    return spelling.spelt_number(value, text, unit, pattern)
