"""Which cells are one key, for every tool that groups or pairs rows.

Texts are the same apart from case and outer or no-break spaces. Numbers, amounts and dates go by value. A blank cell's
key is None.
"""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

from ss.lang import amounts, dates, money, notices, values
from ss.lang.amounts import in_row, some_of
from ss.lang.diagnostics import Problem, shorten
from ss.lang.spelling import SpeltFloat, SpeltInt, SpeltText
from ss.stdlib.tables import dating

_SPACES = str.maketrans("\u00a0\u2007\u202f", "   ", "\u200b\u2060\ufeff")
_CODE = re.compile(r"\s*(?:[0+(][\d ]+\)?|[\d ]{16,})\s*")  # 007, a phone number, or too long to be an amount
_NUMBERS = {int, float, SpeltInt, SpeltFloat}
_SHOWN = 5  # merged spellings, in a notice


class Column(NamedTuple):
    cells: list[Any]
    of: str = ""  # how an error names it


def keys_of(cells: list[Any], of: str = "", exact: bool = False) -> list[Any]:
    return shared_keys([Column(cells, of)], exact)[0]


def shared_keys(columns: Sequence[Column], exact: bool = False) -> list[list[Any]]:
    """The key of each cell, for a column of one table or the paired columns of two."""
    kinds = [set(map(type, column.cells)) for column in columns]
    if all(each <= {int, float} for each in kinds):
        return [column.cells for column in columns]
    sides = [_Side(column, each) for column, each in zip(columns, kinds, strict=True)]
    some = [cell for side in sides for cell in some_of(side.different)]
    has_numbers = any(each & _NUMBERS for each in kinds)
    if has_numbers or any(map(values.as_money, some)):
        mostly = 2 * sum(not isinstance(cell, str) or bool(money.amount_in(cell)) for cell in some) >= len(some)
        _key_numbers(sides, mostly, has_numbers, exact)
    if dating.are_dates(some):
        _key_dates(sides)
    _key_texts(sides, exact)
    return [side.all_keys() for side in sides]


class _Side:
    """A column's different cells, so that each is worked on once."""

    def __init__(self, column: Column, kinds: set[type]) -> None:
        self.cells, self.of = column
        self.all_texts = kinds <= {str, SpeltText}
        if self.all_texts or kinds <= {str, int, type(None)}:
            self.tokens = self.cells
            self.different = self.different_tokens = [*dict.fromkeys(self.cells)]
        else:  # to Python, £1 equals €1 and true
            self.tokens = [cell if type(cell) is str else id(cell) for cell in self.cells]
            found = dict(zip(self.tokens, self.cells, strict=True))
            self.different, self.different_tokens = [*found.values()], [*found]
        self.by_value: dict[int, Any] = {}  # keys, by position in `different`
        self.keys: list[Any] = []

    def row(self, at: int) -> int:
        return self.tokens.index(self.different_tokens[at])

    def all_keys(self) -> list[Any]:
        if len(self.keys) == len(self.cells):
            return self.keys
        return [*map(dict(zip(self.different_tokens, self.keys, strict=True)).__getitem__, self.tokens)]


def _key_numbers(sides: list[_Side], mostly: bool, has_numbers: bool, exact: bool) -> None:
    found = [_numbers(side, mostly, has_numbers and len(sides) > 1, len(sides) > 1) for side in sides]
    used = [{each and each.code for each in set(map(values.currency_of, side.values()))} for side in found]
    several = len(set().union(*used) - {None}) > 1
    if several and used[1:] and all(used) and (None in used[0] | used[1] or used[0].isdisjoint(used[1])):
        ours, theirs = (" and ".join(sorted(code or "no currency" for code in codes)) for codes in used)
        title = f"The left table's amounts are in {ours}, and the right table's in {theirs}."
        raise Problem(title, "Convert them to one currency first.")
    for side, numbers in zip(sides, found, strict=True):
        firsts: dict[Any, int] = {}
        for at, number in numbers.items():
            side.by_value[at] = number
            if currency := values.currency_of(number):
                if several:
                    side.by_value[at] = number, currency.code
            elif number % 1:
                zeros, first = _zeros(side.different[at]), firsts.setdefault(number, at)
                if exact and zeros:
                    side.by_value[at] = number, zeros
                elif not exact and first != at and zeros != _zeros(side.different[first]):
                    raise _may_be_items(side, first, at)


def _numbers(side: _Side, mostly: bool, codes_too: bool, strict: bool) -> dict[int, Any]:
    """The cells that are numbers. One that is no amount, such as "TBC", stays text."""
    found, mark = {}, amounts.decimal_mark(side.different) if mostly else ""
    for at, cell in enumerate(side.different):
        if type(cell) in _NUMBERS:
            found[at] = cell
        elif not isinstance(cell, str):
            continue
        elif mostly and (amount := money.amount_in(cell)) and amount.unit != "%":
            if codes_too or not _CODE.fullmatch(cell):
                try:
                    found[at] = amounts.number_in(cell, mark)
                except Problem as problem:
                    if strict:  # within one column, its spelling will do
                        raise in_row(side.row(at), problem, side.of) from None
        elif (number := values.as_number(cell)) is not None and repr(number) == cell.strip():
            found[at] = number
    return found


def _spelling(cell: Any) -> str:
    return cell if isinstance(cell, str) else getattr(cell, "text", "") or repr(cell)


def _zeros(fraction: Any) -> int:
    digits = _spelling(fraction).rstrip(" )-")
    return len(digits) - len(digits.rstrip("0"))


def _may_be_items(side: _Side, first: int, other: int) -> Problem:
    one, two = (_spelling(side.different[at]) for at in (first, other))
    title = f"{two} is the same number as {one}, in row {side.row(first) + 1:,}, but they may be different items."
    hint = (
        "To keep them apart, name this column in text= on %read_table, or add exact=true here. "
        "If they are the same, spell them alike."
    )
    return in_row(side.row(other), Problem(title, hint), side.of)


def _key_dates(sides: list[_Side]) -> None:
    if dating.are_standard([cell for side in sides for cell in side.different if cell and isinstance(cell, str)]):
        return
    found = [
        {at: read for at, cell in enumerate(side.different) if isinstance(cell, str) and (read := dates.readings(cell))}
        for side in sides
    ]
    common = dating.orders_of(chain.from_iterable(each.values() for each in found))
    orders = [common or dating.orders_of(each.values()) for each in found]
    if not all(orders):  # codes that only look like dates
        return
    meanings = [
        {at: [*dict.fromkeys(_date_key(read[order]) for order in fitting)] for at, read in each.items()}
        for each, fitting in zip(found, orders, strict=True)
    ]
    certain = {keys[0] for each in meanings for keys in each.values() if len(keys) == 1}
    for side, each in zip(sides, meanings, strict=True):
        for at, keys in each.items():
            side.by_value[at] = keys[0]
            if keys[1:] and not certain.isdisjoint(keys):  # it is an error only where the answer hangs on it
                try:
                    dates.moment(side.different[at])
                except Problem as problem:
                    raise in_row(side.row(at), problem, side.of) from None


def _date_key(moment: dates.Moment) -> tuple[str, float]:
    return "date", moment.seconds


def _key_texts(sides: list[_Side], exact: bool) -> None:
    spellings: list[tuple[list[str], list[str]]] = []
    for side in sides:
        texts = side.different
        if side.by_value or not side.all_texts:
            texts = ["" if at in side.by_value else _text(cell) for at, cell in enumerate(texts)]
        keys = folded = _folded(texts)
        if exact:
            keys = [key and text for key, text in zip(folded, texts, strict=True)]
        side.keys = [key or None for key in keys] if "" in keys else keys
        for at, key in side.by_value.items():
            side.keys[at] = key
        spellings.append((texts, keys))
    if not exact and any(texts != keys for texts, keys in spellings):
        _say_merged(*([*chain.from_iterable(each)] for each in zip(*spellings, strict=True)), of=sides[0].of)


def _text(cell: Any) -> str:
    if isinstance(cell, (list, dict)):
        values.check_size(cell)
        return "\0" + json.dumps(cell, sort_keys=True).encode().hex()  # which no folding changes
    return "" if cell is None else values.to_text(cell)


def _folded(texts: list[str]) -> list[str]:
    if not all(map(str.isascii, texts)):
        texts = [text if text.isascii() else unicodedata.normalize("NFC", text.translate(_SPACES)) for text in texts]
    return [*map(str.casefold, map(str.strip, texts))]


def _say_merged(texts: list[str], keys: list[str], *, of: str) -> None:
    letters = "".join(texts)
    if letters.isascii() and letters.isupper() and len(letters) == len("".join(keys)):  # as a column of codes is
        return
    if len(set(keys)) == len(set(texts)):
        return
    firsts: dict[str, str] = {}
    merged = {
        text: firsts[key] for text, key in zip(texts, keys, strict=True) if key and firsts.setdefault(key, text) != text
    }
    if merged:
        shown = ", ".join(f'"{_seen(text)}" as "{_seen(merged[text])}"' for text in [*merged][:_SHOWN])
        more = f", and {len(merged) - _SHOWN:,} more" if len(merged) > _SHOWN else ""
        text = f"Took {shown}{more}{of and f' in {of}'}: they differ only in case or spaces."
        notices.say(f"keys {of}", f"{text} To keep them apart, add exact=true.")


def _seen(text: str) -> str:
    return text if len(text) <= 40 else shorten(text)


def joined(columns: list[list[Any]], count: int) -> list[Any]:
    """One key for each row from those of several columns. It is None if any of them is."""
    if len(columns) < 2:
        return columns[0] if columns else [()] * count
    return [None if None in key else key for key in zip(*columns, strict=True)]


def positions(keys: Iterable[Any]) -> dict[Any, list[int]]:
    """The rows that have each key, in first order."""
    found = defaultdict(list)
    for at, key in enumerate(keys):
        found[key].append(at)
    return dict(found)


def groups_of(columns: list[list[Any]]) -> list[list[int]]:
    """The rows that share their keys in all these columns. Blanks are a group too, so that no row is lost."""
    return [*positions(zip(*columns, strict=True) if columns[1:] else columns[0]).values()]


def without_repeats(items: list[Any], fields: list[str], exact: bool) -> list[Any]:
    """With no fields, a table's rows repeat when all their cells do, blank ones included."""
    whole = not fields and set(map(type, items)) == {dict} and all(row.keys() == items[0].keys() for row in items)
    names: list[Any] = [*items[0]] if whole else fields
    columns = [keys_of(*column(items, name), exact) for name in names or [None]]
    keys = [*zip(*columns, strict=True)] if whole else joined(columns, len(items))
    seen: set[Any] = set()
    return [
        item
        for item, key in zip(items, keys, strict=True)
        if key is None or (key not in seen and not seen.add(key))  # type: ignore[func-returns-value]
    ]


def column(rows: list[Any], field: Any, table: str = "") -> Column:
    """One field of each row, or with no field the items themselves."""
    if field is None:
        return Column(rows)
    cells = amounts.cells_of(rows, field, table)
    return Column(cells, amounts.label_of(rows, field) + (table and f" in {table}"))
