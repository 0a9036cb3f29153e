"""The numbers in a column, where one cell can settle how another is written, and every error names its row."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from ss.lang import money, values
from ss.lang.diagnostics import Problem, shorten
from ss.lang.spelling import SpeltFloat, SpeltInt, in_currency
from ss.lang.values import Number, Value, to_text


def in_row(at: int, problem: Problem, of: str = "") -> Problem:
    """The same problem, naming the row at this position."""
    found = problem.diagnostic
    return type(problem)(f"Row {at + 1:,}{of and f' of {of}'}: {found.title}", found.hint)


def column_named(rows: list[Any], field: Value) -> Value:
    """A column's name as the first row spells it."""
    if isinstance(field, str) and rows and isinstance(rows[0], dict):
        return values.field_named(rows[0], field) or field
    return field


def cells_of(rows: list[Any], field: Value, of: str = "") -> list[Any]:
    """One field of each row."""
    try:
        if isinstance(name := column_named(rows, field), str):
            return [row[name] for row in rows]
    except (KeyError, TypeError):
        pass  # found again below, with its row
    cells = []
    for at, row in enumerate(rows):
        try:
            cells.append(values.part(row, field))
        except Problem as problem:
            raise in_row(at, problem, of) from None
    return cells


def decimal_mark(cells: list[Any]) -> str:
    """The decimal mark that a whole column's texts show. Empty if they show none, or both."""
    amounts = map(money.amount_in, dict.fromkeys(cell for cell in cells if isinstance(cell, str)))
    marks = {
        mark for each in amounts if each and each.unit != "%" and len(each.readings) == 1 for mark in each.readings
    }
    return marks.pop() if len(marks) == 1 else ""


def numbers_of(cells: list[Any], of: str = "", places: Sequence[int] = (), mark: str | None = None) -> list[Number]:
    """Each cell as a number, with its currency. Raises Problem at one that is none, could be two, or is in another.

    If the cells are a part of a column, `places` are their rows, and `mark` is the whole column's `decimal_mark`.
    """
    places, kinds = places or range(len(cells)), set(map(type, cells))
    if kinds <= {int, float}:
        return cells
    numbers = cells
    if not kinds <= {int, float, SpeltInt, SpeltFloat}:
        mark, known, numbers = decimal_mark(cells) if mark is None else mark, dict[str, Number](), []
        for at, cell in zip(places, cells, strict=True):
            try:
                if type(cell) is not str:
                    numbers.append(values.to_number(cell))
                else:
                    numbers.append(known[cell] if cell in known else known.setdefault(cell, _number(cell, mark)))
            except Problem as problem:
                raise in_row(at, problem, of) from None
    if len(codes := {each.code for each in set(map(values.currency_of, numbers)) if each}) > 1:
        found = [each and each.code for each in map(values.currency_of, numbers)]
        first, other = sorted(map(found.index, codes))[:2]
        odd, usual = to_text(cells[other]), to_text(cells[first])
        title = f"{odd} is in another currency than {usual}, in row {places[first] + 1:,}."
        raise in_row(places[other], Problem(title, "Convert them to one currency, or work on each currency apart."), of)
    return numbers


def _number(text: str, mark: str) -> Number:
    found = money.amount_in(text)
    if not found or found.unit == "%" or (number := values.as_number(found.readings.get(mark) or found.digits)) is None:
        return values.to_number(text)
    return in_currency(number, found.currency(mark))


def currency_of(cells: list[Any]) -> str:
    """The currency of the first cell that has one."""
    for cell in cells:
        if isinstance(cell, str) and (found := money.amount_in(cell)) and found.is_money:
            return found.unit
        if currency := values.currency_of(cell):
            return currency.code
    return ""


def total(numbers: list[Number]) -> Number:
    """The sum of what `numbers_of` gave, in decimal arithmetic and in their currency, as `+` gives it."""
    if type(whole := sum(numbers)) is not int:
        whole = float(sum(map(Decimal, map(repr, numbers))))
    plain = set(map(type, numbers)) <= {int, float}
    return in_currency(
        values.tidy(whole), None if plain else next(filter(None, map(values.currency_of, numbers)), None)
    )


def field_names(given: Value, tool: str) -> list[str]:
    """A parameter that is a field, or a list of them."""
    names = given if isinstance(given, list) else [] if given is None else [given]
    if odd := [name for name in names if isinstance(name, (list, dict))]:
        hint = 'Put the name in quotes, as in "amount", or several in a list: ["amount", "tax"]'
        raise Problem(f"%{tool} needs the name of a field, but is given {shorten(values.to_json(odd[0]))}.", hint)
    return [*dict.fromkeys(map(values.to_text, names))]
