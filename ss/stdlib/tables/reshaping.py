"""The work of the tools that choose, rename and unpivot a table's columns."""

from collections import Counter
from typing import Any

from ss.lang import notices
from ss.lang.amounts import cells_of, is_blank
from ss.lang.diagnostics import Problem
from ss.lang.values import Value
from ss.stdlib.tables.names import check_room, header_of, new_names, unused


def chosen(rows: list[Any], given: Value) -> list[Value]:
    names = _different(new_names(header_of(rows), given, "columns"))
    if not names:
        raise Problem("%columns needs the name of a column.", 'Name those to keep, as in: %columns $rows ["a", "b"]')
    try:
        return [{new: row[old] for old, new in names} for row in rows]
    except KeyError:  # a row spells a name in its own way, or lacks it
        columns = [cells_of(rows, old) for old, _ in names]
        return [dict(zip((new for _, new in names), cells, strict=True)) for cells in zip(*columns, strict=True)]


def without(rows: list[Any], given: Value) -> list[Value]:
    dropped = new_names(header_of(rows), given, "drop_columns")
    rows = [*map(dict.copy, rows)]
    for name in dropped:
        for row in rows:
            row.pop(name, None)
    return rows


def renamed(rows: list[Any], given: dict[str, Value]) -> list[Value]:
    header = header_of(rows)
    names = dict(_different(header | new_names(header, given, "rename")))
    return [{names[name]: cell for name, cell in row.items()} for row in rows]


def _different(names: dict[str, str]) -> list[tuple[str, str]]:
    if twice := [name for name, count in Counter(names.values()).items() if count > 1]:
        hint = f"The columns are: {', '.join(names)}. Choose another name, or use %drop_columns first."
        raise Problem(f'Two columns would be called "{twice[0]}".', hint)
    return [*names.items()]


def unpivoted(rows: list[Any], keep: Value, name: str, value: str) -> list[Value]:
    header = header_of(rows)
    kept = [*new_names(header, keep, "unpivot")]
    if not (others := [str(each) for each in header if each not in kept]):
        hint = f"Its columns are: {', '.join(header)}. Name only those that label a row."
        raise Problem("%unpivot is told to keep every column, so none is left to turn into rows.", hint)
    check_room(len(rows) * len(others), len(kept) + 2)
    name = unused(name, kept)
    value = unused(value, [*kept, name])
    result: list[Value] = []
    for row in rows:
        labels = {each: row.get(each, "") for each in kept}
        for each in others:
            if (cell := row.get(each)) is not None and not (isinstance(cell, str) and is_blank(cell)):
                result.append({**labels, name: each, value: cell})
    if blanks := len(rows) * len(others) - len(result):
        notices.say("unpivot", f"%unpivot made no row for {blanks:,} blank {'cell' if blanks == 1 else 'cells'}.")
    return result
