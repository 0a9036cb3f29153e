"""The numbers in a column, where one cell can settle how another is written, and every error names its row."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import repeat
from typing import Any

from ss.lang import money, notices, values
from ss.lang.diagnostics import Problem, counted, shorten
from ss.lang.spelling import SpeltFloat, SpeltInt, in_currency
from ss.lang.values import Number, Value, to_text

_LOOKED_AT = 200  # cells, to tell what kind of column they are from


def is_blank(cell: Value) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def some_of(cells: list[Any]) -> list[Any]:
    """Filled cells from all over a column."""
    some = [cell for cell in cells[:: len(cells) // _LOOKED_AT + 1] if not is_blank(cell)]
    if 2 * len(some) >= min(len(cells), _LOOKED_AT):
        return some
    filled = [cell for cell in cells if not is_blank(cell)]
    return filled[:: len(filled) // _LOOKED_AT + 1]


def in_row(at: int, problem: Problem, of: str = "") -> Problem:
    """The same problem, naming the row at this position."""
    found = problem.diagnostic
    return type(problem)(f"Row {at + 1:,}{of and f' of {of}'}: {found.title}", found.hint)


def column_named(rows: list[Any], field: Value) -> Value:
    """A column's name as the first row spells it."""
    if isinstance(field, str) and rows and isinstance(rows[0], dict):
        name = values.field_named(rows[0], field)
        return next((own for own in rows[0] if own == name), field)  # the row's own may be a TruthColumn
    return field


def label_of(rows: list[Any], field: Value) -> str:
    """A column as an error names it. Empty for a plain list."""
    return "" if field is None else f'"{shorten(to_text(column_named(rows, field)))}"'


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


def numbers_of(
    cells: list[Any], of: str = "", blanks: bool = False, parts: Sequence[Sequence[int]] = (), mark: str = ""
) -> list[Any]:
    """Each cell as a number, with its currency. Raises Problem at one that is none, could be two, or is in another.

    With `blanks`, a blank cell gives None. If the rows are split into `parts`, each may have a currency of its own.
    `mark` is the decimal mark, if it is known from elsewhere.
    """
    kinds = set(map(type, cells))
    if kinds <= {int, float}:
        return cells
    numbers = cells
    if not kinds <= {int, float, SpeltInt, SpeltFloat}:
        mark, known, numbers = mark or decimal_mark(cells), dict[str, Number | None](), []
        try:
            for cell in cells:
                if type(cell) is not str:
                    numbers.append(None if blanks and is_blank(cell) else values.to_number(cell))
                    continue
                if cell not in known:
                    known[cell] = None if blanks and is_blank(cell) else number_in(cell, mark)
                numbers.append(known[cell])
        except Problem as problem:
            raise in_row(len(numbers), problem, of) from None
    if len({each.code for each in set(map(getattr, numbers, repeat("currency"), repeat(None))) if each}) > 1:
        for part in parts or [range(len(cells))]:
            _check_currency(cells, numbers, part, of)
    return numbers


def say_skipped(cells: list[Any], of: str) -> None:
    """Tell the user how many blanks a sum or an average has left out."""
    if count := sum(map(is_blank, cells)):
        notices.say(f"blanks {of}", f"Left out {counted(count, 'blank cell')}{of and f' of {of}'}.")


def _check_currency(cells: list[Any], numbers: list[Number], part: Sequence[int], of: str) -> None:
    firsts: dict[str, int] = {}
    for at in part:
        if (currency := values.currency_of(numbers[at])) and firsts.setdefault(currency.code, at) and len(firsts) > 1:
            first = min(firsts.values())
            title = f"{to_text(cells[at])} is in another currency than {to_text(cells[first])}, in row {first + 1:,}."
            raise in_row(at, Problem(title, "Convert them to one currency, or work on each currency apart."), of)


def number_in(text: str, mark: str) -> Number:
    """The number in a cell of text, given its column's `decimal_mark`."""
    found = money.amount_in(text) if type(text) is str else None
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
