"""The bytes that add a value to the end of a text file, without garbling what it holds."""

import codecs
import re
from pathlib import Path
from typing import Any, BinaryIO

from ss.formats import format_of
from ss.lang.diagnostics import Problem
from ss.lang.values import Value

_START = 65_536  # how much of a file an append looks at
_STEP = 4_096


def entry_after(path: Path, file: BinaryIO, end: int, data: Value) -> bytes:
    """The bytes to append at `end`. They start a new line, even after text that %write left without a line end."""
    file.seek(0)
    start = codecs.getincrementaldecoder("utf-8-sig")("replace").decode(file.read(min(end, _START)))
    entry = format_of(path).entry(path, start, data)
    if "\0" in start or not (entry.isascii() or ("\ufffd" not in start and _ends_as_utf8(file, end))):
        hint = "Open it and save it again as UTF-8 (in Excel: CSV UTF-8)."
        raise Problem(f"{path} is not saved as UTF-8, so adding this would garble it.", hint)
    if end and not start:  # it has only a byte order mark, as a table with no rows does
        return entry.removeprefix(codecs.BOM_UTF8)
    file.seek(max(end - 1, 0))
    return b"\n" + entry if end and file.read(1) != b"\n" and entry else entry


def _ends_as_utf8(file: BinaryIO, end: int) -> bool:
    """Whether the last letters outside ASCII are UTF-8. From the end, so that no append searches what another has."""
    for stop in range(end, 0, -_STEP):
        file.seek(begin := max(stop - _STEP, 0))
        if not (block := file.read(stop - begin)).isascii():
            file.seek(begin := max(begin - 3, 0))  # the block may start inside a letter
            block = file.read(stop - begin)
            text = (re.sub(rb"\A[\x80-\xbf]{0,3}", b"", block) if begin else block).decode(errors="surrogateescape")
            return not re.search("[\udc80-\udcff]", text)
    return True


def by_position(path: Path, heads: list[list[str]], items: list[Any]) -> list[list[Value]]:
    """Lists of cells as the rows to add under this header."""
    width = max(map(len, heads), default=0)
    if all(isinstance(item, list) for item in items):
        rows = items
    else:
        rows = [[item] for item in items] if width == 1 else [items]
    for row in rows:
        if width and len(row) != width:
            hint = 'Give an item for each column, or name the columns in a record, as in {"name": $name}.'
            raise Problem(f"The rows of {path} have {width} cells, but this list has {len(row)}.", hint)
    return rows
