"""Further rows for a CSV or TSV file, in its own column order and with its own separator."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from ss.formats.appending import by_position
from ss.formats.csv import conventions, markdown, parser, writer
from ss.formats.tables import columns, grids
from ss.lang import values
from ss.lang.diagnostics import Problem
from ss.lang.values import Value

_TOP_ROWS = 20
_TOP = re.compile(r"(?:[^\n]*+\n){200}")  # enough lines to find the separator by


def rows_after(path: Path, start: str, data: Value) -> bytes:
    """Encode data as rows to append to a CSV or TSV file.

    `start` is only the beginning of the file, so that a row costs the same however long the file is.
    """
    values.check_size(data)
    top = _TOP.match(start)
    separator, heads, above = _layout(path, top[0] if top else start)
    if isinstance(data, str) and not start.strip():
        separator = parser.separator_of(path, data)
    items: list[Any] = data if isinstance(data, list) else [data]
    if isinstance(data, str):
        text = writer.guarded_lines(data.removesuffix("\n") + "\n", separator)
    elif not isinstance(data, (list, dict)):
        text = writer.delimited([items], [], separator, above)
    elif any(isinstance(item, dict) for item in items):
        text = writer.delimited(*_in_columns(path, heads, grids.grid_of(items)), separator, above)
    else:
        text = writer.delimited(by_position(path, heads, items), [], separator, above)
    return text.encode("utf-8", "backslashreplace") if start else writer.for_excel(text)


@lru_cache(16)
def _layout(path: Path, start: str) -> tuple[str, list[list[str]], conventions.Above]:
    """The separator, the rows among which the header is, and how cells are spelt. Found anew if the top changes."""
    if markdown.is_markdown(start):
        title = f"{path} holds its table as Markdown, in a fence (```) or drawn with |, so a new row would not join it."
        raise Problem(title, "Read it with %read_table and %write the rows back, which makes it a plain table.")
    separator = parser.separator_of(path, start)
    top = parser.delimited_rows(path, start, separator, only_first=_TOP_ROWS)
    if separator == "," and columns.cut_number(top):
        top = parser.delimited_rows(path, start, separator := ";", only_first=_TOP_ROWS)
    heads = [[str(cell).strip() for cell in cells] for _, cells in top]
    return separator, heads, conventions.above(heads, len(heads) < _TOP_ROWS)


def _in_columns(path: Path, heads: list[list[str]], grid: list[list[Value]]) -> tuple[list[list[Value]], list[Value]]:
    """The rows to add, and the field for each column."""
    if not heads:
        return grid, grid[0]
    fields, *rows = grid
    # The header may stand under a title. It is the row that names the most of these fields.
    names = max(heads, key=lambda head: (sum(field in head for field in fields), sum(map(bool, head))))
    if unknown := [field for field in fields if field not in names]:
        hint = f"Its columns are: {', '.join(names)}. Use these fields, or %write the whole table again."
        raise Problem(f'{path} has no column "{unknown[0]}".', hint)
    records, given = (dict(zip(fields, row, strict=True)) for row in rows), {field: field for field in fields}
    return [[record.get(name) for name in names] for record in records], [*map(given.get, names)]
