"""`in`. A text or number is never one of a table's rows, so seeking it there is an error that names the column."""

from itertools import islice
from typing import Any

from ss.lang.diagnostics import Problem, shorten
from ss.lang.values.comparing import folded, same
from ss.lang.values.conversions import as_amount
from ss.lang.values.kinds import Value, check_size, describe, fields_of, to_json, to_text
from ss.lang.values.parts import fields_like

_ROWS_SEARCHED = 2_000  # for the column to suggest


def contains(whole: Value, item: Value, table: str = "$rows", column: str = "") -> bool:
    """`table` is how the program spells the whole, and `column` what it calls the item. Both are for the error."""
    if isinstance(whole, list):
        refuse_table(whole, item, table, column)
        return is_among(whole, item)
    if isinstance(whole, (dict, str)):
        return to_text(item) in whole
    raise Problem(f"`in` looks inside a list, a record or text, but this is {describe(whole)}.", "Use == to compare.")


def is_among(items: list[Value], item: Value) -> bool:
    if isinstance(item, (list, dict)):
        check_size(item)
    return (isinstance(item, str) and item in items) or any(same(each, item) for each in items)


def is_cell(value: Value) -> bool:
    return isinstance(value, (str, int, float)) and not isinstance(value, bool)


def is_table(items: list[Value]) -> bool:
    return bool(items) and isinstance(items[-1], dict) and all(isinstance(each, dict) for each in items)


def refuse_table(items: list[Value], item: Value, table: str, column: str) -> None:
    if items and isinstance(items[0], dict) and is_cell(item) and is_table(items):
        raise not_a_row(describe(item), table, column, items, item)


def not_a_row(what: str, table: str, column: str, rows: list[Any], item: Value = None) -> Problem:
    """The error for seeking a cell among rows. `rows` and `item` may be left empty before the program runs."""
    if rows:
        named = fields_like(rows[0], column)
        column = next(iter(named or _holding(rows, item) or ([*rows[0]] if len(rows[0]) == 1 else [])), "")
    known = f"Its columns are: {fields_of(rows[0])}. " if rows else ""
    way = "Look in one column" if column else "Look in one column, with its name in place of NAME"
    hint = f"{known}{way}: ... in (%column {table} {to_json(shorten(column, 100) or 'NAME')})"
    return Problem(f"This looks for {what} among whole rows, where it can never be.", hint)


def _holding(rows: list[dict[str, Value]], item: Value) -> list[str]:
    """The first column that holds this value, or else one that alone holds values of its sort."""
    if item is None:
        return []
    sought, sort, alike = folded(item).strip(), _sort(item), dict[str, None]()
    cells = (each for row in islice(rows, _ROWS_SEARCHED) for each in row.items() if is_cell(each[1]))
    for name, cell in cells:
        if folded(cell).strip() == sought:
            return [name]
        if cell != "" and _sort(cell) == sort:
            alike[name] = None
    return [*alike] if len(alike) == 1 else []


def _sort(cell: Value) -> tuple[bool, bool]:
    return as_amount(cell) is None, "@" in to_text(cell)
