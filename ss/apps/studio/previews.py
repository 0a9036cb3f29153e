"""A file as parts that the page draws. It shows the cells as they stand, with none of %read_table's judgement."""

import base64
from contextlib import suppress
from pathlib import Path
from typing import Any

from ss.apps.studio import shown
from ss.apps.studio.shown import Part
from ss.formats import format_of
from ss.formats.base import Format
from ss.formats.tables import grids
from ss.host import disk
from ss.lang import limits, values
from ss.lang.diagnostics import Problem


def preview(path: Path, sheet: str = "") -> dict[str, Any]:
    """As JSON: {parts}, and for a workbook its `sheets` and which `sheet` this is. Raises Problem."""
    if path.stat().st_size > limits.SHOWN_BYTES:
        return {"parts": [shown.note(f"It is too large to show here: the limit is {limits.SHOWN_BYTES:,} bytes.")]}
    if (file_format := format_of(path)).preview == "cells":
        return _cells(file_format, path, sheet)
    return {"parts": _picture(path) if path.suffix.lower() in shown.PICTURES else _READERS[file_format.preview](path)}


def _text(path: Path) -> str:
    return disk.read_text(path, limits.SHOWN_BYTES)


def _rows(rows: list[grids.Row]) -> list[Part]:
    if not rows:
        return [shown.note("No rows.")]
    return [shown.grid(rows[0][1], [cells for _, cells in rows[1 : limits.SHOWN_ROWS + 1]], len(rows) - 1)]


def _cells(file_format: Format, path: Path, sheet: str) -> dict[str, Any]:
    if (names := file_format.sheets(path)) is None:
        return {"parts": _rows(file_format.cells(path, ""))}
    sheet = sheet or next(iter(names), "")
    try:
        parts = _rows(file_format.cells(path, sheet))
    except Problem as problem:  # the other sheets can still be picked
        parts = [shown.note(f"{problem.diagnostic.title} {problem.diagnostic.hint}")]
    return {"sheets": names, "sheet": sheet, "parts": parts}


def _json(path: Path) -> list[Part]:
    text = _text(path)
    with suppress(ValueError, Problem):  # then its text shows what is wrong
        if part := shown.part_of(values.from_json(text)):
            return [part]
    return [shown.prose(text)]


def _picture(path: Path) -> list[Part]:
    encoded = base64.b64encode(disk.read_bytes(path, limits.SHOWN_BYTES)).decode()
    return [shown.picture(shown.PICTURES[path.suffix.lower()], encoded, path.name)]


def _page(path: Path) -> list[Part]:
    return [{"kind": "page", "html": _text(path), "title": path.name}]


def _word(path: Path) -> list[Part]:
    from ss.apps.studio.word_preview import word_parts

    return word_parts(path)


def _plain(path: Path) -> list[Part]:
    data = disk.read_bytes(path, limits.SHOWN_BYTES)
    with suppress(Problem):
        if not data.startswith(b"%PDF"):
            return [shown.prose(disk.as_text(path, data)) if data else shown.note("It is empty.")]
    return [shown.note("The studio cannot show this kind of file.")]


def _read(path: Path) -> list[Part]:
    return [shown.prose(text) if (text := format_of(path).read(path)) else shown.note("It is empty.")]


_READERS = {"text": _plain, "read": _read, "html": _page, "json": _json, "word": _word}
