"""The standard tools that sum up the rows of a table, or compare two tables."""

import math
import re
from collections import Counter
from typing import Annotated, Any, TypeAlias

from ss.lang import access, values
from ss.lang.amounts import cells_of, field_names, in_row, numbers_of, total
from ss.lang.diagnostics import Problem
from ss.lang.effects import FieldOf
from ss.lang.values import Value
from ss.stdlib.registry import tool

Fields: TypeAlias = Annotated[Value, FieldOf("rows")]

_Z = 1.959964  # 95% of a normal curve lies within this many deviations
_MONTH = re.compile(r"(\d{4})-(0[1-9]|1[0-2])(?:-\d\d(?:[T ].*)?)?")
_PERIODS = {"month": "{year}-{month:02}", "quarter": "{year}-Q{quarter}", "year": "{year}"}
_LIST, _NUMBER = {"type": "array"}, {"type": "number"}


@tool(
    gives="the totals of {rows} for each {by}",
    example=(
        '$sales = [{"item": "tea", "price": 4}, {"item": "jam", "price": 3}, {"item": "tea", "price": 5}]\n'
        '$per_item = %totals $sales "item" sum="price"\n'
        '%print $per_item[0]  # prints: {"item": "tea", "count": 2, "price": 9}'
    ),
)
def totals(rows: list[Value], by: Fields, sum_: Fields = None, average: Fields = None, period: str = "") -> list[Value]:
    """A table with the count, sums and averages for each value of a field. period="month" groups dates."""
    if not (names := field_names(by, "totals")):
        raise Problem("%totals needs a field to go by.", 'Name one, as in: %totals $rows "customer" sum="amount"')
    keys = [cells_of(rows, name) for name in names]
    if period:
        keys[0], names[0] = _periods(keys[0], period), period
    groups = _positions(keys)
    if period:
        groups.sort(key=lambda group: keys[0][group[0]])
    columns = {name: [cells[group[0]] for group in groups] for name, cells in zip(names, keys, strict=True)}
    by_currency = any(all(values.as_money(f"{key} 1") for key in cells) for cells in columns.values())
    _add(columns, "count", [*map(len, groups)])
    for name in field_names(sum_, "totals"):
        _add(columns, name, _sums(rows, name, groups, by_currency))
    for name in field_names(average, "totals"):
        _add(
            columns, f"average {name}", [*map(values.divide, _sums(rows, name, groups, by_currency), map(len, groups))]
        )
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def _add(columns: dict[str, list[Any]], name: str, cells: list[Any]) -> None:
    while name in columns:
        name += " 2"
    columns[name] = cells


def _positions(keys: list[list[Any]]) -> list[list[int]]:
    """The positions of the rows that share each key, in first order. 1 goes with "1", as in == and %group."""
    spelled = [cells if set(map(type, cells)) in ({str}, {int}) else [*map(values.to_text, cells)] for cells in keys]
    groups: dict[object, list[int]] = {}
    for at, key in enumerate(zip(*spelled, strict=True) if spelled[1:] else spelled[0]):
        if key in groups:
            groups[key].append(at)
        else:
            groups[key] = [at]
    return [*groups.values()]


def _sums(rows: list[Value], name: str, groups: list[list[int]], by_currency: bool) -> list[values.Number]:
    cells, of = cells_of(rows, name), f'"{name}"'
    if by_currency:
        return [total(numbers_of([cells[at] for at in group], of, group)) for group in groups]
    numbers = numbers_of(cells, of)
    return [total([numbers[at] for at in group]) for group in groups]


def _periods(dates: list[Any], period: str) -> list[Any]:
    if period not in _PERIODS:
        raise Problem(f'%totals does not know period="{period}".', 'Use "month", "quarter" or "year".')
    found = []
    for at, date in enumerate(dates):
        if not (parts := _MONTH.fullmatch(values.to_text(date).strip())):
            hint = "Write dates with the year first, as in 2026-01-31. %read_table does that for a column of dates."
            raise in_row(at, Problem(f"A date is needed here, but this is {values.describe(date)}.", hint))
        month = int(parts[2])
        found.append(_PERIODS[period].format(year=parts[1], month=month, quarter=(month + 2) // 3))
    return found


@tool(
    access.COSTLY,
    gives="{left} matched with {right} by {on}",
    example=(
        '$bills = [{"name": "Ames & Co", "due": 40}, {"name": "Birch", "due": 15}]\n'
        '$found = %match $bills [{"payer": "AMES AND COMPANY"}] "name" to="payer" fuzzy=true\n'
        '%print $found.left_only  # prints: [{"name": "Birch", "due": 15}]'
    ),
    fields=dict.fromkeys(("matched", "left_only", "right_only", "doubtful"), _LIST),
)
def match(
    left: list[Value],
    right: list[Value],
    on: Annotated[Value, FieldOf("left")],
    to: Annotated[Value, FieldOf("right")] = None,
    fuzzy: bool = False,
    once: Value = None,
) -> dict[str, Value]:
    """Pair the rows of two tables, as {matched, left_only, right_only, doubtful}. fuzzy=true forgives spelling."""
    from ss.stdlib.tables.matching import match_rows

    ours = field_names(on, "match")
    theirs = field_names(to, "match") or ours
    if not ours or len(ours) != len(theirs):
        hint = 'Name as many fields on each side, as in: ["name", "amount"] to=["payer", "paid"]'
        raise Problem("%match needs one field of the right table for each field of the left.", hint)
    one_to_one = fuzzy or len(ours) > 1 if once is None else bool(values.as_input(once, "yes/no"))
    return match_rows(left, right, [*zip(ours, theirs, strict=True)], fuzzy, one_to_one)


@tool(
    gives="how often {got} agrees with {known} in {rows}",
    example=(
        '$rows = [{"guess": "cat", "truth": "cat"}, {"guess": "cat", "truth": "dog"}]\n'
        '$result = %score $rows "guess" "truth"\n'
        "%print $result.accuracy  # prints: 0.5"
    ),
    fields=dict.fromkeys(("right", "total", "accuracy", "low", "high"), _NUMBER) | {"labels": _LIST, "mistakes": _LIST},
)
def score(rows: list[Value], got: Fields, known: Fields) -> dict[str, Value]:
    """Measure the accuracy of a field against known answers. Gives {right, total, accuracy, low, high, labels,
    mistakes}."""
    spellings: dict[str, Value] = {}

    def label(value: Value) -> str:
        value = value["answer"] if isinstance(value, dict) and "answer" in value else value
        text = ("no", "yes")[value] if isinstance(value, bool) else values.to_text(value).strip().casefold()
        spellings.setdefault(text := {"true": "yes", "false": "no"}.get(text, text), value)
        return text

    field = values.to_text(known)
    if not any(isinstance(row, dict) and field in row for row in rows):
        cells_of(rows, field)  # its error offers the nearest spelling
    checked = []
    for at, row in enumerate(rows):
        try:
            truth = row.get(field) if isinstance(row, dict) else values.part(row, field)
            if truth is not None and values.to_text(truth).strip():
                checked.append((label(truth), label(values.part(row, got)), row))
        except Problem as problem:
            raise in_row(at, problem) from None
    if not checked:
        raise Problem(f'No row has a known value under "{field}".', "Fill that field in for some rows, by hand.")
    truths, answers = Counter(each[0] for each in checked), Counter(each[1] for each in checked)
    hits = Counter(truth for truth, answer, _ in checked if truth == answer)
    low, high = _interval(hits.total(), len(checked))
    labels = [
        {
            "label": spellings[each],
            "precision": _share(hits[each], answers[each]),
            "recall": _share(hits[each], truths[each]),
            "count": truths[each],
        }
        for each in truths | answers
    ]
    figures = {"right": hits.total(), "total": len(checked), "accuracy": _share(hits.total(), len(checked))}
    mistakes = [row for truth, answer, row in checked if truth != answer]
    return {**figures, "low": low, "high": high, "labels": labels, "mistakes": mistakes}


def _share(part: int, whole: int) -> values.Number | None:
    return values.tidy(part / whole) if whole else None


def _interval(right: int, count: int) -> tuple[values.Number, values.Number]:
    """Wilson's 95% interval, which holds for small samples and for shares near 0 or 1."""
    middle = (right + _Z**2 / 2) / (count + _Z**2)
    reach = _Z * math.sqrt(right * (count - right) / count + _Z**2 / 4) / (count + _Z**2)
    return values.tidy(round(middle - reach, 6)), values.tidy(round(middle + reach, 6))
