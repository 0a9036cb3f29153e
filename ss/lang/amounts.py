"""The numbers in a column, where one cell can settle how another is written, and every error names its row."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from ss.lang import money, values
from ss.lang.diagnostics import Problem, shorten
from ss.lang.values import Number, Value


def in_row(at: int, problem: Problem, of: str = "") -> Problem:
    """The same problem, naming the row at this position."""
    found = problem.diagnostic
    return type(problem)(f"Row {at + 1:,}{of and f' of {of}'}: {found.title}", found.hint)


def cells_of(rows: list[Any], field: Value, of: str = "") -> list[Any]:
    """One field of each row."""
    try:
        if type(field) is str:
            return [row[field] for row in rows]
    except (KeyError, TypeError):
        pass  # found again below, with its row
    cells = []
    for at, row in enumerate(rows):
        try:
            cells.append(values.part(row, field))
        except Problem as problem:
            raise in_row(at, problem, of) from None
    return cells


def numbers_of(cells: list[Any], of: str = "", places: Sequence[int] = ()) -> list[Number]:
    """Each cell as a number. Raises Problem at one that is none, could be two, or is in another currency.

    `places` are the rows of the cells, if they are not a whole column.
    """
    places = places or range(len(cells))
    if set(map(type, cells)) <= {int, float}:
        return cells
    texts = dict.fromkeys(cell for cell in cells if type(cell) is str)
    amounts = {text: found for text in texts if (found := money.amount_in(text)) and found.unit != "%"}
    currencies = {each.unit: text for text, each in reversed(amounts.items()) if each.unit}
    if len(currencies) > 1:
        first, other = sorted(map(cells.index, currencies.values()))[:2]
        title = f"{cells[other]} is in another currency than {cells[first]}, in row {places[first] + 1:,}."
        raise in_row(places[other], Problem(title, "Convert them to one currency, or work on each currency apart."), of)
    marks = {mark for each in amounts.values() if len(each.readings) == 1 for mark in each.readings}
    mark = marks.pop() if len(marks) == 1 else ""
    known = {text: values.as_number(each.readings.get(mark) or each.digits) for text, each in amounts.items()}
    numbers = []
    for at, cell in zip(places, cells, strict=True):
        if type(cell) is not str or (number := known.get(cell)) is None:
            try:
                number = values.to_number(cell)
            except Problem as problem:
                raise in_row(at, problem, of) from None
        numbers.append(number)
    return numbers


def currency_of(cells: list[Any]) -> str:
    """The currency of the first cell that has one."""
    amounts = (money.amount_in(cell) for cell in cells if type(cell) is str)
    return next((each.unit for each in amounts if each and each.is_money), "")


def total(numbers: list[Number]) -> Number:
    """Their sum in decimal arithmetic, as `+` gives it."""
    if type(whole := sum(numbers)) is int:
        return values.tidy(whole)
    return values.tidy(float(sum(map(Decimal, map(repr, numbers)))))


def field_names(given: Value, tool: str) -> list[str]:
    """A parameter that is a field, or a list of them."""
    names = given if isinstance(given, list) else [] if given is None else [given]
    if odd := [name for name in names if isinstance(name, (list, dict))]:
        hint = 'Put the name in quotes, as in "amount", or several in a list: ["amount", "tax"]'
        raise Problem(f"%{tool} needs the name of a field, but is given {shorten(values.to_json(odd[0]))}.", hint)
    return [*dict.fromkeys(map(values.to_text, names))]
