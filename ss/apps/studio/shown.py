"""Values as the parts that the page draws: a table, a picture, a score or text. See page/shown.js."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import islice, zip_longest
from typing import Any, TypeAlias

from ss.formats.tables import display
from ss.lang import limits, values
from ss.lang.diagnostics import Problem
from ss.lang.values import Value

Part: TypeAlias = dict[str, Any]
Hide: TypeAlias = Callable[[str], str]

PICTURES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".svg": "image/svg+xml",  # in an <img> it runs and loads nothing
}
_FIGURES = ("right", "total", "accuracy", "low", "high")


def cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}… ({len(text) - most:,} more characters)"


def note(text: str) -> Part:
    """A remark of the studio's own."""
    return {"kind": "note", "text": text}


def prose(text: str, kind: str = "text") -> Part:
    return {"kind": kind, "text": cut(text, limits.SHOWN_TEXT)}


def grid(head: Sequence[Value], rows: Sequence[Sequence[Value]], total: int, hide: Hide = str) -> Part:
    """The first rows and columns of a table of `total` rows. Secrets are hidden before a cell is cut."""
    rows = rows[: limits.SHOWN_ROWS]
    width = max(map(len, [head, *rows]))

    def texts(cells: Sequence[Value]) -> list[str]:
        kept = [cut(hide(values.to_text(cell)), limits.SHOWN_CELL) for cell in cells[: limits.SHOWN_COLUMNS]]
        return kept + [""] * (min(width, limits.SHOWN_COLUMNS) - len(kept))

    columns = texts(head) if head else []
    right = [display.holds_amounts(cells) for cells in islice(zip_longest(*rows), limits.SHOWN_COLUMNS)]
    shape = {"total": total, "width": width, "right": right}
    return {"kind": "table", "columns": columns, "rows": [*map(texts, rows)], **shape}


def table(value: Value, hide: Hide = str) -> Part | None:
    """A list of records as columns and rows of text."""
    if not value or not isinstance(value, list) or not all(isinstance(row, dict) for row in value):
        return None
    first = value[: limits.SHOWN_ROWS]
    columns = list(dict.fromkeys(name for row in first for name in row))
    rows = [[row.get(name, "") for name in columns[: limits.SHOWN_COLUMNS]] for row in first]
    return grid(columns, rows, len(value), hide)


def picture(mime_type: str, encoded: str, title: str) -> Part:
    if mime_type not in PICTURES.values():
        return note("Here is a picture of a kind that the studio cannot show.")
    if len(encoded) * 3 // 4 > limits.SHOWN_BYTES:
        return note(f"Here is a picture of more than {limits.SHOWN_BYTES:,} bytes, which is too large to show.")
    return {"kind": "picture", "source": f"data:{mime_type};base64,{encoded}", "title": title}


def score(value: Value, hide: Hide = str) -> Part | None:
    """What %score gave."""
    if not isinstance(value, dict) or not all(display.is_number(value.get(name)) for name in _FIGURES):
        return None
    if not all(isinstance(value.get(name), list) for name in ("labels", "mistakes")):
        return None
    labels = [_in_percent(row) if isinstance(row, dict) else row for row in value["labels"]]
    tables = {"labels": table(labels, hide), "mistakes": table(value["mistakes"], hide)}
    return {"kind": "score", **{name: value[name] for name in _FIGURES}, **tables}


def _in_percent(row: dict[str, Value]) -> dict[str, Value]:
    shares = {name: row.get(name) for name in ("precision", "recall")}
    return row | {name: f"{share:.0%}" if isinstance(share, int | float) else "–" for name, share in shares.items()}


def part_of(value: Value, hide: Hide = str) -> Part | None:
    """None for a value that is no table, picture or score."""
    match value:
        case {"type": "image", "mime_type": str(mime_type), "data": str(data), **rest}:
            return picture(mime_type, data, hide(str(rest.get("title") or "")))
    return score(value, hide) or table(value, hide)


def printed_part(text: str) -> Part | None:
    """A printed line that is a table or a score."""
    with suppress(ValueError, Problem):
        return part_of(values.from_json(text)) if text.startswith(("[{", '{"right": ')) else None
    return None


def register_parts(registers: Mapping[str, Value], hide: Hide) -> list[Part]:
    """Each with its `name`. Scores come first, then pictures, then tables; of each, the latest first."""
    parts = [part | {"name": name} for name, value in reversed([*registers.items()]) if (part := part_of(value, hide))]
    return sorted(parts, key=lambda part: (part["kind"] != "score", part["kind"] == "table"))
