"""One page of a previewed table, searched and sorted as the page asks."""

from typing import Any

from ss.apps.studio import shown
from ss.lang import limits
from ss.lang.amounts import is_blank
from ss.lang.values import Value, as_amount, to_text
from ss.runtime.preview.tables import Table


def table_page(
    table: Table, search: str, sort: str | None, descending: bool, start: int, hide: shown.Hide
) -> dict[str, Any]:
    """It has each row's number, and what each changed cell was. `sort` is a column's name as it is shown."""
    rows, places = table.rows, [*range(len(table.rows))]
    if wanted := search.strip().casefold():
        texts = (" ".join(map(to_text, row.values())) for row in rows)
        places = [at for at, text in enumerate(texts) if wanted in text.casefold() and wanted in hide(text).casefold()]
    if by := next((name for name in table.columns if hide(name) == sort), None):
        blank = [at for at in places if is_blank(rows[at].get(by))]
        filled = (at for at in places if not is_blank(rows[at].get(by)))
        places = sorted(filled, key=lambda at: _order(rows[at][by]), reverse=descending) + blank
    page, columns = places[start : start + limits.SHOWN_ROWS], table.columns[: limits.SHOWN_COLUMNS]
    grid = shown.grid(table.columns, [[rows[at].get(name, "") for name in columns] for at in page], len(places), hide)
    was = [[_before(table.was(at, name), hide) for name in columns] for at in page]
    return grid | {"numbers": [at + 1 for at in page], "was": was, "added": [name in table.added for name in columns]}


def _before(text: str | None, hide: shown.Hide) -> str | None:
    return None if text is None else shown.cut(hide(text), limits.SHOWN_CELL)


def _order(cell: Value) -> tuple[bool, float, str]:
    """Amounts by size, and then the rest by alphabet, which suits dates as they are held."""
    amount = as_amount(cell)
    return amount is None, amount or 0, to_text(cell).casefold()
