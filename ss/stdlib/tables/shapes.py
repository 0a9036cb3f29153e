"""The standard tools that give a table other columns, or another shape."""

from typing import Annotated, TypeAlias

from ss.lang import access, values
from ss.lang.amounts import field_names
from ss.lang.diagnostics import Problem
from ss.lang.effects import FieldOf
from ss.lang.values import Value
from ss.stdlib.registry import tool
from ss.stdlib.tables.rows import Fields, paired_fields

Others: TypeAlias = Annotated[Value, FieldOf("other")]

_SALES = '$sales = [{"item": "tea", "price": 4}, {"item": "jam", "price": 3}]\n'


def _one_field(given: Value, tool: str, param: str) -> str:
    if len(names := field_names(given, tool)) != 1:
        raise Problem(f"%{tool} needs one column as {param}, but is given {len(names)}.", f'Write {param}="amount".')
    return names[0]


@tool(
    gives="{rows} with only the columns {names}",
    example=_SALES + '%print (%columns $sales ["price"])  # prints: [{"price": 4}, {"price": 3}]',
)
def columns(rows: list[Value], names: Fields) -> list[Value]:
    """A table with only these columns, in this order."""
    from ss.stdlib.tables.reshaping import chosen

    return chosen(rows, names) if rows else []


@tool(
    gives="{rows} without the columns {names}",
    example=_SALES + '%print (%drop_columns $sales ["price"])  # prints: [{"item": "tea"}, {"item": "jam"}]',
)
def drop_columns(rows: list[Value], names: Fields) -> list[Value]:
    """A table without these columns."""
    from ss.stdlib.tables.reshaping import without

    return without(rows, names) if rows else []


@tool(
    gives="{rows} with new names for its columns: {names}",
    example='%print (%rename [{"Amt": 4}] {"Amt": "price"})  # prints: [{"price": 4}]',
)
def rename(rows: list[Value], names: dict[str, Value]) -> list[Value]:
    """A table with some columns renamed, by {"old": "new"}."""
    from ss.stdlib.tables.reshaping import renamed

    return renamed(rows, names) if rows else []


@tool(
    gives="the tables {tables} stacked into one",
    example='%print (%stack [[{"item": "tea"}], [{"Item": "jam"}]])  # prints: [{"item": "tea"}, {"item": "jam"}]',
)
def stack(tables: list[Value]) -> list[Value]:
    """One table from a list of tables, with their columns lined up by name."""
    from ss.stdlib.tables.stacking import stacked

    for at, table in enumerate(tables):
        if not isinstance(table, list):
            title = f"%stack needs a list of tables, but item {at + 1:,} is {values.describe(table)}."
            raise Problem(title, "Put the tables in one list, as in: %stack [$january, $february]")
    return stacked([values.to_list(table) for table in tables])


@tool(
    access.COSTLY,
    gives=(
        "{rows} with the columns[ {fields}] of {other}, looked up by {on}[ against {to}]"
        "[, allowing for spelling{fuzzy?}][, and {default} where there is no partner]"
        "[, minding capitals and spaces{exact?}]"
    ),
    example=_SALES + '%print (%lookup [{"item": "jam"}] $sales "item")  # prints: [{"item": "jam", "price": 3}]',
)
def lookup(
    rows: list[Value],
    other: list[Value],
    on: Fields,
    to: Others = None,
    fields: Others = None,
    default: Value = "",
    fuzzy: bool = False,
    exact: bool = False,
) -> list[Value]:
    """Every row of a table, with fields from its partner in another, as VLOOKUP gives. No partner gives the default."""
    from ss.stdlib.tables.joining import looked_up

    return looked_up(rows, other, paired_fields(on, to, "lookup"), fields, default, fuzzy, exact)


@tool(
    access.COSTLY,
    gives="the rows of {rows} whose {on} is in[ the {to} of] {other}[, minding capitals and spaces{exact?}]",
    example=_SALES + '%print (%rows_in $sales [{"item": "JAM"}] "item")  # prints: [{"item": "jam", "price": 3}]',
)
def rows_in(rows: list[Value], other: list[Value], on: Fields, to: Others = None, exact: bool = False) -> list[Value]:
    """The rows of a table that have a partner in another."""
    from ss.stdlib.tables.joining import by_partner

    return by_partner(rows, other, paired_fields(on, to, "rows_in"), exact, wanted=True)


@tool(
    access.COSTLY,
    gives=("the rows of {rows} whose {on} is not in[ the {to} of] {other}[, minding capitals and spaces{exact?}]"),
    example=_SALES + '%print (%rows_not_in $sales [{"item": "JAM"}] "item")  # prints: [{"item": "tea", "price": 4}]',
)
def rows_not_in(
    rows: list[Value], other: list[Value], on: Fields, to: Others = None, exact: bool = False
) -> list[Value]:
    """The rows of a table that have no partner in another."""
    from ss.stdlib.tables.joining import by_partner

    return by_partner(rows, other, paired_fields(on, to, "rows_not_in"), exact, wanted=False)


@tool(
    gives="the differences between {old} and {new} by {on}[, minding capitals and spaces{exact?}]",
    example=(
        _SALES + '$found = %compare $sales [{"item": "tea", "price": 5}] "item"\n'
        '%print $found.changed  # prints: [{"item": "tea", "price": 5, "old price": 4}]'
    ),
    fields={name: {"type": "array"} for name in ("added", "removed", "changed", "same")},
)
def compare(
    old: list[Value], new: list[Value], on: Annotated[Value, FieldOf("new")], exact: bool = False
) -> dict[str, Value]:
    """What differs between two versions of a table, as {added, removed, changed, same}."""
    from ss.stdlib.tables.joining import compared

    return compared(old, new, [name for name, _ in paired_fields(on, None, "compare")], exact)


@tool(
    gives=(
        "a cross table of {rows} with {down} down the side and {across} across the top[, by {period}]"
        "[, adding up {sum}][, averaging {average}][, minding capitals and spaces{exact?}]"
        "[, leaving blanks out{skip_blanks?}]"
    ),
    example=(
        '$sales = [{"shop": "York", "item": "tea", "price": 4}, {"shop": "York", "item": "jam", "price": 3}]\n'
        '%print (%pivot $sales "shop" "item" sum="price")  # prints: [{"shop": "York", "tea": 4, "jam": 3}]'
    ),
)
def pivot(
    rows: list[Value],
    down: Fields,
    across: Fields,
    sum_: Fields = None,
    average: Fields = None,
    period: str = "",
    exact: bool = False,
    skip_blanks: bool = False,
) -> list[Value]:
    """A cross table of counts, sums or averages: a row for each value of one field, a column for each of another."""
    from ss.stdlib.tables import summaries

    if sum_ is not None and average is not None:
        raise Problem("%pivot has room for a sum or an average, but not both.", "Make one cross table for each.")
    if not (sides := field_names(down, "pivot")):
        raise Problem("%pivot needs a column to go down the side.", 'Name one, as in: %pivot $rows "region" "month"')
    what, given = ("sum", sum_) if average is None else ("average", average)
    what, field = ("count", "") if given is None else (what, _one_field(given, "pivot", what))
    return summaries.pivot(rows, sides, _one_field(across, "pivot", "across"), what, field, period, exact, skip_blanks)


@tool(
    gives=(
        "{rows} with a row for each cell outside the columns {keep}[, its heading under {name}]"
        "[, its value under {value}]"
    ),
    example=(
        '$wide = [{"shop": "York", "tea": 4}]\n'
        '%print (%unpivot $wide "shop")  # prints: [{"shop": "York", "column": "tea", "value": 4}]'
    ),
)
def unpivot(rows: list[Value], keep: Fields, name: str = "column", value: str = "value") -> list[Value]:
    """A cross table as a long one: a row for each filled cell, with the kept columns, its heading and its value."""
    from ss.stdlib.tables.reshaping import unpivoted

    return unpivoted(rows, keep, name, value) if rows else []


@tool(
    gives="{rows} with a running total of {field}[ for each {by}][, minding capitals and spaces{exact?}]",
    example=_SALES + '%print (%column (%running $sales "price") "running price")  # prints: [4, 7]',
)
def running(rows: list[Value], field: Fields, by: Fields = None, exact: bool = False) -> list[Value]:
    """A table with a column more, such as "running amount": the sum of a field so far."""
    from ss.stdlib.tables import summaries

    return summaries.running(rows, _one_field(field, "running", "field"), field_names(by, "running"), exact)


@tool(
    gives=("{rows} with the {field} of the row before[ with the same {by}][, minding capitals and spaces{exact?}]"),
    example=_SALES + '%print (%column (%previous $sales "price") "previous price")  # prints: ["", 4]',
)
def previous(rows: list[Value], field: Fields, by: Fields = None, exact: bool = False) -> list[Value]:
    """A table with a column more, such as "previous amount": a field of the row above."""
    from ss.stdlib.tables import summaries

    return summaries.previous(rows, _one_field(field, "previous", "field"), field_names(by, "previous"), exact)
