"""The user's tables as a model is shown them: their columns, and the values that settle what a line's words mean."""

import re
from collections.abc import Iterator

from ss.decoder.known import Cells, Known
from ss.decoder.line import LooseLine
from ss.decoder.pieces import bare, stems, within
from ss.decoder.scope import RESULT
from ss.lang.diagnostics import shorten

_MOST_TABLES = 3
_MOST_COLUMNS = 40
_FEW = 6  # different values, which are then all shown
_LONGEST_VALUE = 40
_ALIKE = 4  # letters at the start of a word: "African" speaks of Africa


def sql_name(name: str) -> str:
    spelled = re.sub(r"\W+", "_", name).strip("_")
    return spelled if re.fullmatch(r"[^\W\d]\w*", spelled) else f'"{name}"'


def columns_said(line: LooseLine, table: str) -> list[str]:
    """The columns of a table that the line names in full."""
    return [
        name for name, _ in line.scope.registers[table].row.fields if stems(name) and stems(name) <= line.word_stems
    ]


def tables_meant(line: LooseLine) -> list[str]:
    """The tables that the line names, and then the likeliest of the others: the one in hand, if it has the columns."""
    scope = line.scope
    rest = line.wording  # without the names of columns, such as Old Price, in which a table's may stand
    for column in (each for table in scope.tables if table in scope.registers for each in columns_said(line, table)):
        rest = rest.replace(bare(column), "") if " " in column else rest
    named = [name for name in line.named if scope.registers[name].is_table and name != RESULT]
    named = [name for name in named if stems(name) <= stems(rest)]
    others = [name for name in scope.tables if name in scope.registers and name not in named]
    if line.points_back and scope.last in others:
        others = [*(name for name in others if name != scope.last), scope.last]
    said = {column for name in named for column in columns_said(line, name)}

    def claim(name: str) -> tuple[int, bool]:
        return len({*columns_said(line, name)} - said), name in line.hinted and bool(stems(name) & line.stems)

    return [*named, *sorted(others, key=claim)[-1:]][:_MOST_TABLES]


def columns_meant(line: LooseLine) -> dict[str, Known]:
    """The columns of the first of those tables."""
    return {name: known for table in tables_meant(line)[:1] for name, known in line.scope.registers[table].row.fields}


def cells_meant(line: LooseLine) -> list[Cells]:
    """What each column of those tables holds."""
    columns = (known for table in tables_meant(line) for _, known in line.scope.registers[table].row.fields)
    return [known.cells for known in columns if known.cells]


def described(line: LooseLine, table: str, private: bool, few: bool = False) -> str:
    """As in `trips(Driver, Day DATE, State ('booked', 'done'))`.

    A `private` one has only the values that the line itself holds. With `few`, a column's few values are all there.
    """
    fields = [
        each for each in line.scope.registers[table].row.fields if not private or each[0] not in line.scope.from_cells
    ]
    kept = {name for name, _ in sorted(fields, key=lambda each: not stems(each[0]) & line.stems)[:_MOST_COLUMNS]}
    columns = []
    for name, known in (each for each in fields if each[0] in kept):
        kind = known.cells.kind if known.cells else known.kind
        values = [*_values(line, known.cells, private, few)][:_FEW] if known.cells and kind == "text" else []
        listed = " ({})".format(", ".join(f"'{each}'" for each in values)) if values else ""
        columns.append(sql_name(shorten(name, 60)) + {"date": " DATE", "yes/no": " BOOLEAN"}.get(kind, listed))
    return f"{table}({', '.join(columns)})"


def _values(line: LooseLine, cells: Cells, private: bool, few: bool) -> Iterator[str]:
    short = {
        small: text for small, text in cells.spellings.items() if len(text) <= _LONGEST_VALUE and text.isprintable()
    }
    spoken = [text for small, text in short.items() if small in line.wording and within(bare(small), line.wording)]
    if private or any(len(each) > 2 for each in spoken):
        yield from spoken
    elif few and len(cells.spellings) <= _FEW and cells.repeats:
        yield from short.values()
    else:
        starts = {stem[:_ALIKE] for stem in line.stems if len(stem) >= _ALIKE}
        alike = (text for text in short.values() if (own := stems(text)) and {stem[:_ALIKE] for stem in own} <= starts)
        yield from dict.fromkeys([*spoken, *alike])
