"""The work of %totals, %pivot, %running and %previous: figures for each group of a table's rows."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import accumulate
from typing import Any

from ss.lang import values
from ss.lang.amounts import column_named, is_blank, numbers_of, say_skipped, total
from ss.lang.spelling import in_currency
from ss.lang.values import Number, Value
from ss.stdlib.tables import dating, ordering
from ss.stdlib.tables.keys import Column, column, groups_of, keys_of
from ss.stdlib.tables.names import called, check_room, header_of, rows_from, unused, with_columns

_BLANK = "(blank)"


def totals(
    rows: list[Any], by: list[str], wanted: dict[str, list[str]], period: str, exact: bool, skip_blanks: bool
) -> list[Value]:
    """`wanted` has the fields for each kind of figure."""
    names, columns = [_name(rows, name) for name in by], [column(rows, name) for name in by]
    if period:
        names[0], columns[0] = period, _in_periods(columns[0], period)
    groups = _groups(columns, exact, by_first=bool(period))
    table = _labels(names, columns, groups)
    apart = any(map(_are_currencies, table.values()))
    table[unused("count", table)] = [*map(len, groups)]
    for what, fields in wanted.items():
        for field in fields:
            name = _name(rows, field) if what == "sum" else f"{what} {_name(rows, field)}"
            table[unused(name, table)] = _figures(what, column(rows, field), groups, apart, exact, skip_blanks)
    return rows_from(table)


def _name(rows: list[Any], field: str) -> str:
    return values.to_text(column_named(rows, field))


def _in_periods(dates: Column, period: str) -> Column:
    return Column(dating.periods_of(dates.cells, period, dates.of), dates.of)


def _groups(columns: list[Column], exact: bool, by_first: bool = False) -> list[list[int]]:
    groups = groups_of([keys_of(*each, exact) for each in columns])
    if by_first:
        groups.sort(key=lambda group: (not (period := columns[0].cells[group[0]]), period))
    return groups


def _labels(names: list[str], columns: list[Column], groups: list[list[int]]) -> dict[str, list[Any]]:
    table: dict[str, list[Any]] = {}
    for name, (cells, _) in zip(names, columns, strict=True):
        table[unused(name, table)] = [cells[group[0]] for group in groups]
    return table


def _are_currencies(labels: list[Any]) -> bool:
    return all(isinstance(label, str) and values.as_money(f"{label.strip()} 1") for label in labels)


def _figures(what: str, of: Column, groups: list[list[int]], apart: bool, exact: bool, skip_blanks: bool) -> list[Any]:
    """With `apart`, each group may have a currency of its own."""
    if what == "distinct":
        keys = keys_of(*of, exact)
        return [len({*map(keys.__getitem__, group)} - {None}) for group in groups]
    if what not in ("sum", "average"):
        return ordering.picked(what, of.cells, of.of, groups, apart)
    numbers = numbers_of(*of, blanks=skip_blanks, parts=groups if apart else ())
    if skip_blanks:
        say_skipped(*of)
        groups = [[at for at in group if numbers[at] is not None] for group in groups]
    sums = [total([*map(numbers.__getitem__, group)]) if group else "" for group in groups]
    if what == "sum":
        return sums
    return [values.divide(each, len(group)) if group else "" for each, group in zip(sums, groups, strict=True)]


def pivot(
    rows: list[Any], down: list[str], across: str, what: str, field: str, period: str, exact: bool, skip_blanks: bool
) -> list[Value]:
    """`what` is "count", or "sum" or "average" of the field."""
    names, sides, top = (
        [_name(rows, name) for name in down],
        [column(rows, name) for name in down],
        column(rows, across),
    )
    if period_down := bool(period) and dating.are_dates(sides[0].cells) and not dating.are_dates(top.cells):
        names[0], sides[0] = period, _in_periods(sides[0], period)
    elif period:
        top = _in_periods(top, period)
    lines, tops = (
        _groups(sides, exact, period_down),
        _in_heading_order(top, _groups([top], exact), bool(period) and not period_down),
    )
    check_room(len(lines), len(tops) + len(names))
    table, headings = _labels(names, sides, lines), [top.cells[group[0]] for group in tops]
    apart = any(map(_are_currencies, [*table.values(), headings]))
    line_of = [0] * len(rows)
    for number, line in enumerate(lines):
        for at in line:
            line_of[at] = number
    crossings: list[dict[int, list[int]]] = []
    for group in tops:
        crossing: dict[int, list[int]] = {}
        crossings.append(crossing)
        for at in group:
            crossing.setdefault(line_of[at], []).append(at)
    groups = [group for crossing in crossings for group in crossing.values()]
    figures = iter(
        map(len, groups) if what == "count" else _figures(what, column(rows, field), groups, apart, exact, skip_blanks)
    )
    for heading, crossing in zip(headings, crossings, strict=True):
        cells: list[Any] = [0 if what == "count" else ""] * len(lines)
        for number in crossing:
            cells[number] = next(figures)
        table[unused(_BLANK if is_blank(heading) else str(values.to_text(heading)).strip(), table)] = cells
    return rows_from(table)


def _in_heading_order(top: Column, groups: list[list[int]], are_periods: bool) -> list[list[int]]:
    """Dates, months and numbers go in their own order, and other headings as they first appear. A blank is last."""
    filled = [group for group in groups if not is_blank(top.cells[group[0]])]
    headings = [top.cells[group[0]] for group in filled]
    places: list[Any] | None
    if are_periods:
        places = headings
    elif dating.are_dates(headings):
        moments = dating.moments_of(*top)
        places = [moments[heading].seconds for heading in headings]
    elif None in (places := [*map(values.as_amount, headings)]):
        places = dating.calendar_places([*map(values.to_text, headings)], names=True)
    if places:
        filled = [filled[at] for at in ordering.in_order(range(len(filled)), places)]
    return filled + [group for group in groups if is_blank(top.cells[group[0]])]


def running(rows: list[Any], field: str, by: list[str], exact: bool) -> list[Value]:
    name, columns = unused(f"running {_name(rows, field)}", header_of(rows)), [column(rows, each) for each in by]
    if not by:
        return with_columns(rows, [(name, _running(numbers_of(*column(rows, field))))])
    groups = _groups(columns, exact)
    apart = any(map(_are_currencies, _labels(by, columns, groups).values()))
    numbers = numbers_of(*column(rows, field), parts=groups if apart else ())
    return with_columns(rows, [(name, _spread(groups, [_running([numbers[at] for at in group]) for group in groups]))])


def _running(numbers: list[Number]) -> list[Number]:
    kinds = set(map(type, numbers))
    sums: list[Number]
    if all(issubclass(kind, int) for kind in kinds):
        sums = [*accumulate(map(int, numbers))]
    else:
        sums = [*map(values.tidy, map(float, accumulate(map(Decimal, map(repr, numbers)))))]
    values.tidy(max(map(abs, sums), default=0))  # which refuses one that is too large
    currency = None if kinds <= {int, float} else next(filter(None, map(values.currency_of, numbers)), None)
    return [in_currency(each, currency) for each in sums] if currency else sums


def previous(rows: list[Any], field: str, by: list[str], exact: bool) -> list[Value]:
    header, (cells, _) = header_of(rows), column(rows, field)
    name = unused(called(own := _name(rows, field), f"previous {own}"), header)
    if not by:
        return with_columns(rows, [(name, ["", *cells][:-1])])
    groups = _groups([column(rows, each) for each in by], exact)
    return with_columns(rows, [(name, _spread(groups, [["", *(cells[at] for at in group[:-1])] for group in groups]))])


def _spread(groups: list[list[int]], parts: Sequence[list[Any]]) -> list[Any]:
    """Each group's cells, back in the table's order."""
    cells = [None] * sum(map(len, groups))
    for group, part in zip(groups, parts, strict=True):
        for at, cell in zip(group, part, strict=True):
            cells[at] = cell
    return cells
