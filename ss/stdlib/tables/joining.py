"""The work of %lookup, %rows_in and %compare, in which each row has one partner at most."""

from collections.abc import Sequence
from itertools import compress
from operator import ne
from typing import Any

from ss.lang import notices, values
from ss.lang.amounts import in_row, is_blank
from ss.lang.diagnostics import Problem, shorten
from ss.lang.spelling import SpeltFloat, SpeltInt
from ss.lang.values import Value
from ss.stdlib.tables import matching
from ss.stdlib.tables.keys import column, joined, positions, shared_keys
from ss.stdlib.tables.names import called, check_room, header_of, named, new_names, unused, with_columns

_OTHER, _OLD, _NEW = "the other table", "the old table", "the new table"


def looked_up(
    rows: list[Any],
    other: list[Any],
    on: list[tuple[str, str]],
    fields: Value,
    default: Value,
    fuzzy: bool,
    exact: bool,
) -> list[Value]:
    ours, theirs = header_of(rows), header_of(other, _OTHER)
    if not other:  # which has no names to check these against
        theirs = {name: name for name in map(values.to_text, fields if isinstance(fields, (list, dict)) else [fields])}
    if fields is not None:
        wanted = new_names(theirs, fields, "lookup", _OTHER)
    else:
        keys = other and [named(theirs, name, _OTHER) for _, name in on]
        wanted = {name: name for name in theirs if other and name not in keys}
    check_room(len(rows), len(ours) + len(wanted))
    cells = {name: [row.get(name, "") for row in other] for name in wanted}
    partners, doubtful = _partners(rows, other, on, cells, fuzzy, exact)
    if missing := partners.count(-1):
        first = partners.index(-1)
        alike = f" {doubtful:,} of them had one that was only alike: %match lists those." if doubtful else ""
        text = (
            f"The look-up found no partner for {missing:,} of {len(rows):,} rows, and gave {values.to_json(default)}."
        )
        text += f" The first is row {first + 1:,}, with {_key(rows[first], [name for name, _ in on])}.{alike}"
        notices.say(f"lookup {on} {[*wanted]}", notices.Doubt(text) if missing == len(rows) else text)
    added = []
    for name, new in wanted.items():
        free = unused(new, ours)
        ours[free] = free
        added.append((free, map([*cells[name], default].__getitem__, partners)))
    return with_columns(rows, added)


def by_partner(rows: list[Any], other: list[Any], on: list[tuple[str, str]], exact: bool, wanted: bool) -> list[Value]:
    """The rows that have a partner, or those that have none."""
    pairing = matching.pairing(rows, other, on, False, exact, ("", _OTHER))
    theirs = set(pairing.theirs) - {None}
    return [row for row, key in zip(rows, pairing.ours, strict=True) if (key in theirs) == wanted]


def _partners(
    rows: list[Any], other: list[Any], on: list[tuple[str, str]], cells: dict[str, list[Any]], fuzzy: bool, exact: bool
) -> tuple[list[int], int]:
    """Each row's partner, or -1, and how many rows had only a doubtful one."""
    pairing = matching.pairing(rows, other, on, fuzzy, exact, ("", _OTHER))
    if not pairing.loose:
        index = dict(zip(reversed(pairing.theirs), reversed(range(len(other))), strict=True))
        if len(index) < len(other):
            asked = set(pairing.ours) - {None}
            for key, places in positions(pairing.theirs).items():
                if places[1:] and key in asked:
                    _check_agreement(other, places, on, cells)
        index.pop(None, None)
        return [index.get(key, -1) for key in pairing.ours], 0
    fits, partners = matching.fits_of(pairing, once=False), [-1] * len(rows)
    for rivals in {id(fit.rows): fit.rows for fit in fits.values() if fit.sure}.values():
        _check_agreement(other, rivals, on, cells)
    for at, fit in fits.items():
        partners[at] = fit.rows[0] if fit.sure else -1
    return partners, sum(not fit.sure for fit in fits.values())


def _check_agreement(
    other: list[Any], places: Sequence[int], on: list[tuple[str, str]], cells: dict[str, list[Any]]
) -> None:
    first = places[0]
    for name, each in cells.items():
        for at in places[1:]:
            if not _same(each[first], each[at], at, f'"{name}" in {_OTHER}'):
                both = " and ".join(shorten(values.to_text(each[place])) or "a blank" for place in (first, at))
                key = _key(other[first], [name for _, name in on])
                title = (
                    f'Rows {first + 1:,} and {at + 1:,} of {_OTHER} both fit {key}, but disagree on "{name}": {both}.'
                )
                raise Problem(title, "Correct one, look up by more columns, or keep the first of each with %unique.")


def _key(row: Value, names: list[str]) -> str:
    return " and ".join(f'{name} "{shorten(values.to_text(values.part(row, name)))}"' for name in names)


def _same(one: Value, other: Value, at: int, of: str) -> bool:
    try:
        return (is_blank(one) and is_blank(other)) or values.equal(one, other)
    except Problem as problem:
        raise in_row(at, problem, of) from None


def compared(old: list[Any], new: list[Any], on: list[str], exact: bool) -> dict[str, Value]:
    before, after = header_of(old, _OLD), header_of(new, _NEW)
    pairs = [shared_keys([column(old, name, _OLD), column(new, name, _NEW)], exact) for name in on]
    old_keys, new_keys = (joined([pair[side] for pair in pairs], 0) for side in (0, 1))
    olds = _index(old, old_keys, on, _OLD)
    _index(new, new_keys, on, _NEW)
    partners, unpaired = [*map(olds.get, new_keys)], [True] * len(old)
    places, were = [], []
    for at, partner in enumerate(partners):
        if partner is not None:
            places.append(at)
            were.append(old[partner])
            unpaired[partner] = False
    are = [*map(new.__getitem__, places)]
    shared = _shared(before, after, on) if old and new else {}
    changes = {name: _changes(were, are, places, was, name) for name, was in shared.items()}
    changed = set[int]().union(*changes.values())
    layout: list[tuple[str, int, str]] = []  # each column of a changed row, with the side and the name that it is from
    for name in [*after]:
        layout.append((name, 1, name))
        if changes.get(name):
            free = unused(called(shared[name], f"old {name}"), after)
            after[free] = free
            layout.append((free, 0, shared[name]))
    return {
        "added": [row for row, partner in zip(new, partners, strict=True) if partner is None],
        "removed": [*compress(old, unpaired)],
        "changed": [{name: (were, are)[side][at].get(own, "") for name, side, own in layout} for at in sorted(changed)],
        "same": [row for at, row in enumerate(are) if at not in changed],
    }


def _index(rows: list[Any], keys: list[Any], on: list[str], table: str) -> dict[Any, int]:
    index = dict(zip(keys, range(len(keys)), strict=True))
    index.pop(None, None)
    if len(index) < len(keys) and len(index) + keys.count(None) < len(keys):
        first = next(at for at, key in enumerate(keys) if index.get(key, at) != at)
        title = f"Rows {first + 1:,} and {index[keys[first]] + 1:,} of {table} both have {_key(rows[first], on)}."
        raise Problem(title, "Compare by columns that tell each row apart, or drop the repeats first with %unique.")
    return index


def _shared(before: dict[str, Any], after: dict[str, Any], on: list[str]) -> dict[str, str]:
    """The old name of each new column that is to be compared."""
    free: dict[str, Any] = {name: name for name in before if name not in after}
    found = {name: name if name in before else values.field_named(free, name) for name in after}
    shared = {name: before[was] for name, was in found.items() if was is not None}
    kept = set(shared.values())
    if lone := [name for name in before if name not in kept] + [name for name in after if name not in shared]:
        names = shorten(", ".join(f'"{name}"' for name in lone), 1000)
        notices.say(f"compare {names}", f"%compare could not compare {names}, which only one of the tables has.")
    keys = [named(after, name, _NEW) for name in on]
    return {name: was for name, was in shared.items() if name not in keys}


def _changes(were: list[Any], are: list[Any], places: list[int], was: str, name: str) -> list[int]:
    """The pairs that differ in one column."""
    olds, news = [row.get(was) for row in were], [row.get(name) for row in are]
    differ, kinds = [*map(ne, olds, news)], {*map(type, olds), *map(type, news)}
    if kinds & {SpeltInt, SpeltFloat, bool, list, dict}:  # to Python, £1 equals €1 and true
        differ = [
            unequal or type(one) is not type(other) or values.currency_of(one) != values.currency_of(other)
            for unequal, one, other in zip(differ, olds, news, strict=True)
        ]
    suspects, of = compress(range(len(olds)), differ), f'"{name}" in {_NEW}'
    if kinds <= {int, float}:
        return [*suspects]
    return [at for at in suspects if not _same(olds[at], news[at], places[at], of)]
