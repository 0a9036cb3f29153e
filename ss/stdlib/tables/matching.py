"""Pairs the rows of two tables. No row of either is lost, and no tie is broken."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from ss.lang import money, values
from ss.lang.amounts import cells_of, currency_of, numbers_of
from ss.lang.diagnostics import Problem
from ss.lang.values import Value

_SIDES = "the left table", "the right table"
_LOOKED_AT = 1000  # cells, to tell a column of amounts
_MOST_REPEATED = 20  # candidates: of rows that share a longer list, only the first shows it whole
_NO_NAME = re.compile(r"[\W\d_TZ]*|[\W\d]*\d ?[CD]R")  # a date or a code of digits, in which one slip makes another


class _Keys(NamedTuple):
    """Two columns, in a form that is equal where their cells mean the same. An empty cell is None."""

    ours: list[Any]
    theirs: list[Any]
    are_words: bool


class Fit(NamedTuple):
    """The right rows that one left row may belong with, the likeliest first."""

    rows: Sequence[int]
    sure: bool = True


def match_rows(
    left: list[Any], right: list[Any], fields: list[tuple[str, str]], fuzzy: bool, once: bool
) -> dict[str, Value]:
    """With `once`, a right row that several left rows want goes to none of them."""
    pairs = [_keys(cells_of(left, ours, _SIDES[0]), cells_of(right, theirs, _SIDES[1])) for ours, theirs in fields]
    names = [fuzzy and pair.are_words for pair in pairs]
    exact = [pair[:2] for pair, is_name in zip(pairs, names, strict=True) if not is_name]
    ours, theirs = (_joined([pair[side] for pair in exact], len(rows)) for side, rows in enumerate((left, right)))
    if not any(names):
        index = dict(zip(theirs, right, strict=True))
        if len(index) == len(right) and None not in index and not (once and len(set(ours)) < len(left)):
            return _without_ties(left, right, ours, index)
    by_key = _by_key(theirs)
    if not any(names):
        return _settled(left, right, {at: Fit(by_key[key]) for at, key in enumerate(ours) if key in by_key}, once)
    from ss.stdlib.tables.similarity import BETWEEN_FIELDS, best_fits

    loose = [pair[:2] for pair, is_name in zip(pairs, names, strict=True) if is_name]
    our_names, their_names = (
        [
            BETWEEN_FIELDS.join(values.to_text(cell) for cell in cells if cell is not None)
            for cells in zip(*side, strict=True)
        ]
        for side in zip(*loose, strict=True)
    )
    fits = {}
    for key, lefts in _by_key(ours).items():
        if rights := by_key.get(key):
            found = best_fits(
                {at: our_names[at] for at in lefts}, {at: their_names[at] for at in rights}, once, bool(exact)
            )
            fits.update({at: Fit(*each) for at, each in found.items()})
    return _settled(left, right, fits, once)


def _keys(ours: list[Any], theirs: list[Any]) -> _Keys:
    kinds = {*map(type, ours), *map(type, theirs)}
    if kinds <= {int, float}:
        return _Keys(ours, theirs, False)
    texts = [
        [None if cell is None else values.to_text(cell).strip() or None for cell in side] for side in (ours, theirs)
    ]
    filled = [text for side in texts for text in side if text]
    some = filled[:: len(filled) // _LOOKED_AT + 1]
    mostly = 2 * sum(money.amount_in(text) is not None for text in some) >= len(some)
    if mostly and (kinds & {int, float} or any(map(values.as_money, filled))):
        if len({*filter(None, found := (currency_of(ours), currency_of(theirs)))}) > 1:
            title = f"The left table's amounts are in {found[0]}, and the right table's in {found[1]}."
            raise Problem(title, "Convert them to one currency first.")
        return _Keys(_amounts(ours, texts[0], _SIDES[0]), _amounts(theirs, texts[1], _SIDES[1]), False)
    return _Keys(texts[0], texts[1], not all(map(_NO_NAME.fullmatch, filled)))


def _amounts(cells: list[Any], texts: list[str | None], side: str) -> list[Any]:
    """A cell that is no amount, such as "TBC", stays text."""
    counts = [bool(text and (found := money.amount_in(text)) and found.unit != "%") for text in texts]
    numbers = numbers_of([cell if is_amount else 0 for cell, is_amount in zip(cells, counts, strict=True)], side)
    return [number if is_amount else text for number, is_amount, text in zip(numbers, counts, texts, strict=True)]


def _joined(columns: list[list[Any]], count: int) -> list[Any]:
    if len(columns) < 2:
        return columns[0] if columns else [()] * count
    return [None if None in key else key for key in zip(*columns, strict=True)]


def _by_key(keys: list[Any]) -> dict[Any, list[int]]:
    found = defaultdict(list)
    for at, key in enumerate(keys):
        if key is not None:
            found[key].append(at)
    return found


def _without_ties(left: list[Any], right: list[Any], keys: list[Any], index: dict[Any, Any]) -> dict[str, Value]:
    """The usual case, which needs no bookkeeping."""
    partners, wanted = [*map(index.get, keys)], set(keys)
    return {
        "matched": _merged(left, right, [pair for pair in zip(left, partners, strict=True) if pair[1]]),
        "left_only": [row for row, partner in zip(left, partners, strict=True) if not partner],
        "right_only": [row for key, row in index.items() if key not in wanted],
        "doubtful": [],
    }


def _settled(left: list[Any], right: list[Any], fits: dict[int, Fit], once: bool) -> dict[str, Value]:
    shared = {id(fit.rows): fit.rows for fit in fits.values()}  # left rows with one key share their list
    askers = Counter(id(fit.rows) for fit in fits.values() if fit.sure)
    claims = Counter[int]()
    for key, count in askers.items():
        claims.update(dict.fromkeys(shared[key], count))
    won = {
        at: fit.rows[0]
        for at, fit in fits.items()
        if fit.sure and len(fit.rows) == 1 and not (once and claims[fit.rows[0]] > 1)
    }
    taken = set(won.values())
    open_rows = {key: [right[at] for at in rows if not (once and at in taken)] for key, rows in shared.items()}
    why, candidates = _unused(left, "why"), _unused(left, "candidates")
    left_only, doubtful = [], []
    for at, row in enumerate(left):
        if at in won:
            continue
        if (fit := fits.get(at)) and (others := open_rows[id(fit.rows)]):
            reason = (
                "several rows fit" if len(fit.rows) > 1 else "another row fits it too" if fit.sure else "only alike"
            )
            doubtful.append({**row, why: reason, candidates: others})
            open_rows[id(fit.rows)] = others[:_MOST_REPEATED]
        else:
            left_only.append(row)
    named = {at for rows in shared.values() for at in rows}
    return {
        "matched": _merged(left, right, [(left[at], right[won[at]]) for at in sorted(won)]),
        "left_only": left_only,
        "right_only": [row for at, row in enumerate(right) if at not in named],
        "doubtful": doubtful,
    }


def _unused(rows: list[Any], name: str) -> str:
    return _numbered(name, _fields(rows))


def _fields(rows: list[Any]) -> set[str]:
    if not set(map(type, rows)) <= {dict}:
        raise Problem("%match pairs records, but these rows are not all records.", "Read each table with %read_table.")
    return set[str]().union(*rows)


def _numbered(name: str, taken: set[str]) -> str:
    number, free = 1, name
    while free in taken:
        free = f"{name} {(number := number + 1)}"
    return free


def _merged(left: list[Any], right: list[Any], pairs: list[tuple[Any, Any]]) -> list[Any]:
    """Each pair as one row. A name that both tables have is numbered on the right side."""
    ours, theirs = _fields(left), _fields(right)
    if not ours & theirs:
        return [one | other for one, other in pairs]
    names, taken = {name: name for name in theirs}, ours | theirs
    for name in sorted(ours & theirs):
        names[name] = _numbered(name, taken)
        taken.add(names[name])
    rows = []
    for one, other in pairs:
        rows.append(row := one.copy())
        for name in other:
            row[names[name]] = other[name]
    return rows
