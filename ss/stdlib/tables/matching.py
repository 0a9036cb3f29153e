"""Pairs the rows of two tables. No row of either is lost, and no tie is broken."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from ss.lang import dates, values
from ss.lang.diagnostics import Problem
from ss.lang.values import Value
from ss.stdlib.tables.keys import column, joined, positions, shared_keys
from ss.stdlib.tables.names import unused

_SIDES = "the left table", "the right table"
_MOST_REPEATED = 20  # candidates: of rows that share a longer list, only the first shows it whole
_NO_NAME = re.compile(r"[\W\d_]*|[\W\d]*\d ?[cd]r", re.IGNORECASE)  # a code of digits, in which one slip makes another


class Pairing(NamedTuple):
    """Each row's key, which its partner's must equal. A blank one is None."""

    ours: list[Any]
    theirs: list[Any]
    loose: list[tuple[list[Any], list[Any]]]  # the columns of names, which need only be alike
    confirmed: bool  # another field must be equal too, so a name that could be another's is taken


class Fit(NamedTuple):
    """The right rows that one left row may belong with, the likeliest first."""

    rows: Sequence[int]
    sure: bool = True


def match_rows(
    left: list[Any], right: list[Any], fields: list[tuple[str, str]], fuzzy: bool, once: bool, exact: bool
) -> dict[str, Value]:
    """With `once`, a right row that several left rows want goes to none of them."""
    ours, theirs, loose, _ = found = pairing(left, right, fields, fuzzy, exact, _SIDES)
    if not loose:
        index = dict(zip(theirs, right, strict=True))
        if len(index) == len(right) and None not in index and not (once and len(set(ours)) < len(left)):
            return _without_ties(left, right, ours, index)
    return _settled(left, right, fits_of(found, once), once)


def pairing(
    left: list[Any], right: list[Any], fields: list[tuple[str, str]], fuzzy: bool, exact: bool, sides: tuple[str, str]
) -> Pairing:
    """`sides` are the tables' names in an error."""
    equal, loose = [], []
    for ours, theirs in fields:
        columns = column(left, ours, sides[0]), column(right, theirs, sides[1])
        keys = shared_keys(columns, exact)
        if fuzzy and _are_words(keys):
            loose.append((columns[0].cells, columns[1].cells))
        else:
            equal.append(keys)
    our_keys, their_keys = (
        joined([keys[side] for keys in equal], len(rows)) for side, rows in enumerate((left, right))
    )
    return Pairing(our_keys, their_keys, loose, bool(equal))


def _are_words(keys: list[list[Any]]) -> bool:
    filled = [key for side in keys for key in side if key is not None]
    texts = [key for key in filled if isinstance(key, str)]
    return 2 * len(texts) > len(filled) and not all(_NO_NAME.fullmatch(text) or dates.readings(text) for text in texts)


def fits_of(found: Pairing, once: bool) -> dict[int, Fit]:
    """The fit of each left row that has one."""
    by_key = positions(found.theirs)
    by_key.pop(None, None)
    if not found.loose:
        return {at: Fit(by_key[key]) for at, key in enumerate(found.ours) if key in by_key}
    from ss.stdlib.tables.similarity import BETWEEN_FIELDS, best_fits

    our_names, their_names = (
        [
            BETWEEN_FIELDS.join(values.to_text(cell) for cell in cells if cell is not None)
            for cells in zip(*side, strict=True)
        ]
        for side in zip(*found.loose, strict=True)
    )
    fits = {}
    for key, lefts in positions(found.ours).items():
        if rights := by_key.get(key):
            best = best_fits(
                {at: our_names[at] for at in lefts}, {at: their_names[at] for at in rights}, once, found.confirmed
            )
            fits.update({at: Fit(*each) for at, each in best.items()})
    return fits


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
    return unused(name, _fields(rows))


def _fields(rows: list[Any]) -> set[str]:
    if not set(map(type, rows)) <= {dict}:
        raise Problem("%match pairs records, but these rows are not all records.", "Read each table with %read_table.")
    return set[str]().union(*rows)


def _merged(left: list[Any], right: list[Any], pairs: list[tuple[Any, Any]]) -> list[Any]:
    """Each pair as one row. A name that both tables have is numbered on the right side."""
    ours, theirs = _fields(left), _fields(right)
    if not ours & theirs:
        return [one | other for one, other in pairs]
    names, taken = {name: name for name in theirs}, ours | theirs
    for name in sorted(ours & theirs):
        names[name] = unused(name, taken)
        taken.add(names[name])
    rows = []
    for one, other in pairs:
        rows.append(row := one.copy())
        for name in other:
            row[names[name]] = other[name]
    return rows
