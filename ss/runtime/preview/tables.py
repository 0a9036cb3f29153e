"""What became of a table: its rows, its columns and its cells."""

from dataclasses import dataclass, field
from itertools import chain, islice
from typing import TypeAlias, cast

from ss.lang.amounts import is_blank
from ss.lang.diagnostics import counted, shorten
from ss.lang.values import Value, to_text
from ss.runtime.preview.pending import UNKNOWN

Rows: TypeAlias = list[dict[str, Value]]

SAMPLE = 5  # rows
_NAMED = 12  # columns


def rows_of(value: Value) -> Rows | None:
    """The value, if it is a table. An empty list is one."""
    return cast(Rows, value) if isinstance(value, list) and all(isinstance(row, dict) for row in value) else None


def columns_of(rows: Rows) -> list[str]:
    return [*dict.fromkeys(chain.from_iterable(rows))]


def names(columns: list[str]) -> str:
    *first, last = [shorten(each, 80) for each in columns[:_NAMED]] + [f"{len(columns) - _NAMED:,} more"] * bool(
        columns[_NAMED:]
    )
    return f"{', '.join(first)} and {last}" if first else last


@dataclass(slots=True)
class Table:
    """A table, beside the one that it was made from."""

    rows: Rows
    before: Rows | None = None
    in_place: bool = False  # each row stands where it stood, so their cells can be compared
    columns: list[str] = field(init=False)
    added: list[str] = field(init=False)
    gone: list[str] = field(init=False)
    changed: dict[int, list[str]] = field(init=False)  # the columns, by row

    def __post_init__(self) -> None:
        old = columns_of(self.before or [])
        self.columns = columns_of(self.rows) or old
        self.added = [name for name in self.columns if name not in old] if old else []
        self.gone = [name for name in old if name not in self.columns]
        self.in_place = self.in_place and len(self.rows) == len(self.before or [])
        pairs = enumerate(zip(self.rows, self.before or [], strict=False)) if self.in_place else ()
        differing = ((at, [name for name in was if row.get(name) != was[name]]) for at, (row, was) in pairs)
        self.changed = {at: found for at, found in differing if found}

    def was(self, at: int, column: str) -> str | None:
        """What a changed cell held."""
        return to_text(self.before[at][column]) if self.before and column in self.changed.get(at, ()) else None

    def examples(self) -> list[int]:
        """The places of a few rows to show. Changed ones come first."""
        return sorted(
            islice(dict.fromkeys(chain(islice(self.changed, SAMPLE), range(len(self.rows))[:SAMPLE])), SAMPLE)
        )

    def blank_columns(self) -> list[str]:
        return [name for name in self.added if self.rows and all(is_blank(row.get(name)) for row in self.rows)]

    def in_words(self, count: int) -> list[str]:
        """`count` is its number of rows, which is more than it holds if it is a sample of a file."""
        if self.before is None:
            return [counted(count, "row") + (f", with {names(self.columns)}." if self.columns else ".")]
        said = [f"{counted(len(self.before), 'row')} became {count:,}."]
        if count == len(self.before) and not (self.added or self.gone or self.in_place):
            said = [f"{counted(count, 'row')}, in {'the same' if self.rows == self.before else 'a new'} order."]
            said = said if {*map(id, self.rows)} == {*map(id, self.before)} else [f"{counted(count, 'row')}."]
        elif self.in_place:
            said = [f"{counted(count, 'row')}."]
        said += [f"New: {names(self.added)}."] if self.added else []
        said += [f"Gone: {names(self.gone)}."] if self.gone else []
        cells = [(at, name) for at, found in self.changed.items() for name in found]
        if cells:
            verb = "may change" if any(self.rows[at].get(name) == UNKNOWN for at, name in cells) else "changed"
            said.append(f"{counted(len(cells), 'cell')} {verb}, in {names([*dict.fromkeys(n for _, n in cells)])}.")
        return said
