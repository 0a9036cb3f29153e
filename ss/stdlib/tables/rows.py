"""The standard tools that sum up the rows of a table, or compare two tables."""

import math
from collections import Counter
from typing import Annotated, TypeAlias

from ss.lang import access, values
from ss.lang.amounts import cells_of, column_named, field_names, in_row
from ss.lang.diagnostics import Problem
from ss.lang.effects import FieldOf
from ss.lang.values import Value
from ss.stdlib.registry import tool

Fields: TypeAlias = Annotated[Value, FieldOf("rows")]

_Z = 1.959964  # 95% of a normal curve lies within this many deviations
_LIST, _NUMBER = {"type": "array"}, {"type": "number"}


@tool(
    gives=(
        "a table with a row for each[ {period} of] {by} in {rows}, giving the count[, the sum of {sum}]"
        "[, the average {average}][, the lowest {min}][, the highest {max}][, the median {median}]"
        "[, the number of different {distinct}][, minding capitals and spaces{exact?}]"
        "[, leaving blanks out{skip_blanks?}]"
    ),
    example=(
        '$sales = [{"item": "tea", "price": 4}, {"item": "jam", "price": 3}, {"item": "tea", "price": 5}]\n'
        '$per_item = %totals $sales "item" sum="price"\n'
        '%print $per_item[0]  # prints: {"item": "tea", "count": 2, "price": 9}'
    ),
)
def totals(
    rows: list[Value],
    by: Fields,
    sum_: Fields = None,
    average: Fields = None,
    period: str = "",
    min_: Fields = None,
    max_: Fields = None,
    median: Fields = None,
    distinct: Fields = None,
    exact: bool = False,
    skip_blanks: bool = False,
) -> list[Value]:
    """A table with the count, sums and averages for each value of a field. period="month" groups dates."""
    from ss.stdlib.tables import summaries

    if not (names := field_names(by, "totals")):
        raise Problem("%totals needs a field to go by.", 'Name one, as in: %totals $rows "customer" sum="amount"')
    given = {"sum": sum_, "average": average, "min": min_, "max": max_, "median": median, "distinct": distinct}
    wanted = {what: field_names(fields, "totals") for what, fields in given.items()}
    return summaries.totals(rows, names, wanted, period, exact, skip_blanks)


def paired_fields(on: Value, to: Value, tool: str) -> list[tuple[str, str]]:
    """Each field of one table that is a key, with the other table's."""
    ours = field_names(on, tool)
    theirs = field_names(to, tool) or ours
    if not ours:
        raise Problem(f"%{tool} needs a field to pair the rows by.", f'Name one, as in: %{tool} $one $other "id"')
    if len(ours) != len(theirs):
        hint = 'Name as many fields on each side, as in: ["name", "amount"] to=["payer", "paid"]'
        raise Problem(f"%{tool} needs one field of the right table for each field of the left.", hint)
    return [*zip(ours, theirs, strict=True)]


@tool(
    access.COSTLY,
    gives=(
        "{left} matched with {right} by {on}[ against {to}][, allowing for spelling{fuzzy?}]"
        "[, using each row once{once?}][, using a row as often as it fits{once!}]"
        "[, minding capitals and spaces{exact?}]"
    ),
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
    exact: bool = False,
) -> dict[str, Value]:
    """Pair the rows of two tables, as {matched, left_only, right_only, doubtful}. fuzzy=true forgives spelling."""
    from ss.stdlib.tables.matching import match_rows

    fields = paired_fields(on, to, "match")
    one_to_one = fuzzy or len(fields) > 1 if once is None else bool(values.as_input(once, "yes/no"))
    return match_rows(left, right, fields, fuzzy, one_to_one, exact)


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

    field = values.to_text(column_named(rows, known))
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
