"""A table drawn on a terminal. It is cut to fit, and says what it leaves out."""

from collections.abc import Callable
from itertools import chain
from typing import Any, NamedTuple

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ss.formats.tables import display
from ss.lang.diagnostics import counted, harmless

_AROUND = 8  # lines for the frame, the note and the next prompt
_FEWEST_ROWS, _NARROWEST, _GAP = 5, 16, 3
_WHOLE = "To see it all, save it, as in %write all.xlsx $rows, or put > all.txt after the strusky command."


class _Column(NamedTuple):
    texts: list[str]  # its name's first
    on_right: bool
    width: int
    least: int  # a number is never cut


def draw(rows: list[dict[str, Any]], hide: Callable[[str], str]) -> None:
    screen = Console(markup=False, emoji=False, highlight=False)
    first = rows[: max(screen.height - _AROUND, _FEWEST_ROWS)]
    names, columns, room = [*dict.fromkeys(chain.from_iterable(rows))], list[_Column](), screen.width - 1
    for name in names:
        column = _column(name, [row.get(name) for row in first], hide, screen.width)
        if columns and column.least + _GAP > room:
            break
        columns.append(column)
        room -= column.least + _GAP
    widths = [each.least for each in columns]
    widths[0] = max(widths[0] + min(room, 0), 1)
    while room > 0 and (short := [at for at, each in enumerate(columns) if widths[at] < each.width]):
        widths[min(short, key=widths.__getitem__)] += 1
        room -= 1

    table = Table(box=box.SQUARE)
    for column, width in zip(columns, widths, strict=True):
        side: Any = "right" if column.on_right else "left"
        table.add_column(Text(column.texts[0]), justify=side, width=width, no_wrap=True, overflow="ellipsis")
    for texts in zip(*(each.texts[1:] for each in columns), strict=True):
        table.add_row(*map(Text, texts))
    screen.print(table)
    cut = sum(cell_len(text) > width for each, width in zip(columns, widths, strict=True) for text in each.texts)
    missing = {"more row": len(rows) - len(first), "more column": len(names) - len(columns)}
    left_out = [counted(count, what) for what, count in missing.items() if count]
    if left_out := left_out + [f"the end of {counted(cut, 'cell')}"] * bool(cut):
        screen.print(f"Not shown: {', '.join(left_out)}. {_WHOLE}", style="dim")


def _column(name: str, cells: list[Any], hide: Callable[[str], str], most: int) -> _Column:
    # Secrets are hidden before a cell is cut, since half of one would not be recognised.
    whole = (hide(display.readable(each)) for each in (name, *cells))
    texts = [harmless(text[: 4 * most].replace("\u00a0", " ")).replace("\n", "↵").replace("\t", " ") for text in whole]
    on_right, width = display.holds_amounts(cells), max(1, *map(cell_len, texts))
    return _Column(texts, on_right, width, max(min(width, _NARROWEST), *map(cell_len, texts[1:] if on_right else [""])))
