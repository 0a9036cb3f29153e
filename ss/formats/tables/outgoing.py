"""A value that is to be written as a table, column by column."""

from itertools import chain, zip_longest
from typing import Any

from ss.formats.tables.grids import grid_of
from ss.lang import values
from ss.lang.values import Value


def is_records(data: Value) -> bool:
    return isinstance(data, list) and bool(data) and all(isinstance(row, dict) for row in data)


def columns_of(data: Any) -> list[list[Value]]:
    """The columns of `grid_of(data)`, each under its name. Records are not copied into rows on the way."""
    if not is_records(data):
        return [*map(list, zip_longest(*grid_of(data)))]
    values.check_size(data)
    return [[name, *[row.get(name) for row in data]] for name in dict.fromkeys(chain.from_iterable(data))]
