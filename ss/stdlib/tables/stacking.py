"""One table from several, with their columns lined up by name."""

from typing import Any

from ss.lang import notices, values
from ss.lang.diagnostics import shorten
from ss.lang.spelling import TruthColumn
from ss.lang.values import Value
from ss.stdlib.tables.names import called, check_room, header_of


def stacked(tables: list[list[Value]]) -> list[Value]:
    """A column has its first spelling, and is blank in the rows of a table that lacks it."""
    header: dict[str, Any] = {}
    lined_up = [(rows, _lined_up(header_of(rows, f"table {at + 1}"), header)) for at, rows in enumerate(tables) if rows]
    check_room(sum(map(len, tables)), len(header))
    if partial := [name for name in header if any(name not in sources for _, sources in lined_up)]:
        names = shorten(", ".join(f'"{name}"' for name in partial), 1000)
        notices.say(f"stack {names}", f"Only some of the stacked tables have {names}. The other rows are blank there.")
    result: list[Value] = []
    blank = dict.fromkeys(header.values(), "")
    for rows, sources in lined_up:
        records: list[Any] = rows
        if all(name == own for name, own in sources.items()):
            result += [blank | row for row in records]
        else:
            pairs = [(name, sources.get(name)) for name in header.values()]
            result += [{name: row.get(own, "") for name, own in pairs} for row in records]
    return result


def _lined_up(own: dict[str, Any], header: dict[str, Any]) -> dict[str, str]:
    """A table's own name for each column of the whole that it has. Its new columns are added to `header`."""
    free: dict[str, Any] = {name: name for name in header if name not in own}
    sources = {}
    for name in own:
        whole = name if name in header else values.field_named(free, name) or name
        free.pop(whole, None)
        sources[whole] = name
        if not isinstance(header.setdefault(whole, name), TruthColumn):
            header[whole] = called(name, whole)
    return sources
