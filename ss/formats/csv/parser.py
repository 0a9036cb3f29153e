"""CSV or TSV text becomes rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ss.formats.csv.writer import unguarded
from ss.formats.tables.grids import CELLS, Row, check_cells
from ss.lang import limits
from ss.lang.diagnostics import Problem

_SAMPLE = _PIECE = 200_000


def separator_of(path: Path, text: str) -> str:
    """Detect a file's separator: the declared one, a tab for .tsv, or the one that cuts most rows to one width."""
    if declared := re.match(r"sep=(.)\r?\n", text):
        return declared[1]
    if path.suffix.lower() == ".tsv":
        return "\t"

    def fit(separator: str) -> tuple[int, int]:
        rows = csv.reader(io.StringIO(text[:_SAMPLE], newline=""), delimiter=separator, skipinitialspace=True)
        widths = Counter(len(row) for row in islice(filter(None, rows), 200))
        count, width = max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))
        return (count, width) if widths.total() - widths[1] >= min(widths[1], 5) else (0, 0)

    csv.field_size_limit(limits.TEXT_LENGTH)
    best = max("\t;,|", key=fit)
    return best if fit(best)[0] else ","


def delimited_rows(path: Path, text: str, separator: str, only_first: int = 0) -> list[Row]:
    """Parse CSV or TSV text. With `only_first`, take that many rows of a text that may be cut off inside a cell."""
    return [*islice(each_row(path, text, separator, strict=not only_first), only_first or None)]


def each_row(path: Path, text: str, separator: str, strict: bool = True) -> Iterator[Row]:
    """The rows of CSV or TSV text, one at a time."""
    csv.field_size_limit(limits.TEXT_LENGTH)
    first = text[:_SAMPLE].lstrip().partition("\n")[0]
    spaced = first.count(separator) == first.count(separator + " ") > 0  # typed by hand, as in `a, b, c`
    reader: Any = csv.reader(
        chain.from_iterable(_pieces(text)), delimiter=separator, skipinitialspace=spaced, strict=strict
    )
    line, count, declares, guarded = 1, 0, first.strip("\r") == f"sep={separator}", "'" in text
    try:
        for cells in reader:
            if (count := count + len(cells)) > CELLS:
                check_cells(path, count)
            if cells and (cells[0].strip() or "".join(cells).strip()) and not (declares and line == 1):
                yield line, [*map(unguarded, cells)] if guarded and "'" in "".join(cells) else cells
            line = reader.line_num + 1
    except csv.Error:
        hint = 'End the cell with a ", and write a quote inside it as "".'
        raise Problem(f"Line {line} of {path} has a quote that is not closed at the end of its cell.", hint) from None


def _pieces(text: str) -> Iterator[io.StringIO]:
    """The text in runs of whole lines, since a StringIO takes four bytes for each letter."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _PIECE) + 1 or len(text)
        yield io.StringIO(text[start:end], newline="")
        start = end
