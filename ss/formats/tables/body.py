"""The rows under a header, held as columns, which take a fraction of the memory."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress, islice, zip_longest
from pathlib import Path

from ss.formats.tables.grids import Cell, Row, check_cells

_BATCH = 200  # so few rows that they are freed before the garbage collector has cause to run
# Equal cells are shared in a column with few different ones, and in a long table, where it repays the time.
_FEW, _LONG, _MOST_KNOWN = 2_000, 150_000, 100_000


@dataclass
class Body:
    lines: "array[int]"
    columns: list[list[Cell]]

    @classmethod
    def of(cls, path: Path, rows: Iterable[Row], share: bool = False) -> "Body":
        """With `share`, equal cells become one object, which suits only texts, as 1 equals true."""
        body, rest = cls(array("q"), []), iter(rows)
        known: list[dict[Cell, Cell]] = []
        while batch := [*islice(rest, _BATCH)]:
            lines, cells = zip(*batch, strict=True)
            width = max(len(body.columns), *map(len, cells))
            check_cells(path, width * (len(body.lines) + len(lines)))
            for _ in range(width - len(body.columns)):
                body.columns.append([""] * len(body.lines))
                known.append({})
            body.lines.extend(lines)
            for column, seen, more in zip_longest(body.columns, known, zip_longest(*cells, fillvalue="")):
                more = more or [""] * len(lines)
                if share and (len(seen) < _FEW or len(body) > _LONG):
                    more = map(seen.setdefault if len(seen) < _MOST_KNOWN else seen.get, more, more)
                column.extend(more)
        return body

    def __len__(self) -> int:
        return len(self.lines)

    def row(self, at: int) -> list[Cell]:
        return [column[at] for column in self.columns]

    def drop(self, lines: set[int]) -> None:
        if lines:
            kept = [line not in lines for line in self.lines]
            self.lines = array("q", compress(self.lines, kept))
            for column in self.columns:
                column[:] = compress(column, kept)
