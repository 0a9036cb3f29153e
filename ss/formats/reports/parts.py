"""The list that %report is given becomes text, tables and pictures, which a page and a Word file show alike."""

from collections.abc import Iterator
from itertools import pairwise, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from docx.image.image import Image
from markdown_it.token import Token

from ss.formats.attachments import attached, decoded
from ss.formats.reports.prose import cleaned, plain_text, tokens_of
from ss.formats.tables import display
from ss.formats.tables.grids import grid_of
from ss.lang import values
from ss.lang.diagnostics import Problem
from ss.lang.values import Value

_MOST_TEXT, _MOST_PICTURES = 2_000_000, 500
_PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif")


class Prose(NamedTuple):
    tokens: list[Token]


class Table(NamedTuple):
    """Cells of plain text. With no `head`, it is a record, and the first cell of each row names a field."""

    head: list[str]
    rows: list[list[str]]
    on_right: list[bool]


class Picture(NamedTuple):
    image: Image
    description: str


Part = Prose | Table | Picture


def title_and_parts(path: Path, given: Value) -> tuple[str, list[Part]]:
    """The title is the first heading, or else the file's name."""
    values.check_size(given)
    items = given if isinstance(given, list) and not _is_table(given) else [given]
    if not items:
        hint = 'Give a list of parts, as in ["# Sales", $rows]. There, $rows may be empty.'
        raise Problem("There is nothing to put in this report: the list is empty.", hint)
    reader, parts = _Reader(), list[Part]()
    for number, item in enumerate(items, 1):
        try:
            parts += reader.parts(item)
        except Problem as problem:
            found = problem.diagnostic
            raise type(problem)(f"Part {number} of the report: {found.title}", found.hint) from None
    tokens = (token for part in parts if isinstance(part, Prose) for token in part.tokens)
    heading = next((plain_text(text) for token, text in pairwise(tokens) if token.type == "heading_open"), "")
    return cleaned(heading) or cleaned(path.stem), parts


def _is_rows(value: Any) -> bool:
    """Whether it is a list of records that have a field in common."""
    if not (isinstance(value, list) and value and all(type(row) is dict and attached(row) is None for row in value)):
        return False
    return bool(set(value[0]).intersection(*value))


def _is_table(items: list[Value]) -> bool:
    return _is_rows(items) or (len(items) > 1 and all(isinstance(row, list) and row and _flat(row) for row in items))


def _flat(items: list[Value]) -> bool:
    return not any(isinstance(item, (list, dict)) for item in items)


class _Reader:
    def __init__(self) -> None:
        self.characters = self.pictures = 0

    def parts(self, item: Value) -> Iterator[Part]:
        if item is None:
            raise Problem("It is null, so there is nothing to show.", "Give it text, rows, a record or a %chart.")
        if isinstance(item, dict):
            yield from self._record(item)
        elif not isinstance(item, list):
            yield self._prose(values.to_text(item))
        elif not item:
            yield self._prose("*No rows.*")
        elif _flat(item):
            yield _with_text("- x\n" * len(item), [display.readable(each) for each in item])
        elif all(isinstance(row, dict) and attached(row) is None for row in item) or _is_table(item):
            yield _table(grid_of(item)) if any(item) else self._prose("*No rows.*")
        else:
            for each in item:  # a section that a loop has built
                yield from self.parts(each)

    def _prose(self, text: str) -> Prose:
        self.characters += len(text)
        if self.characters > _MOST_TEXT:
            raise Problem(f"The text passes the limit of {_MOST_TEXT:,} characters.", "Make several reports.")
        return Prose(tokens_of(text))

    def _record(self, record: dict[str, Value]) -> Iterator[Part]:
        if (encoded := attached(record)) is not None:
            self.pictures += 1
            if self.pictures > _MOST_PICTURES:
                raise Problem(f"A report holds at most {_MOST_PICTURES} pictures.", "Make several reports.")
            yield _picture(decoded(encoded), values.to_text(record.get("title") or record.get("name") or "A picture"))
            return
        apart = {name: item for name, item in record.items() if _is_rows(item) or attached(item) is not None}
        if rows := [[cleaned(name), *_texts([item])] for name, item in record.items() if name not in apart]:
            on_right = display.holds_amounts(item for name, item in record.items() if name not in apart)
            yield Table([], rows, [False, on_right])
        elif not record:
            yield self._prose("*No fields.*")
        for name, item in apart.items():
            yield _with_text("### x", [name])
            yield from self.parts(item)


def _with_text(outline: str, texts: list[str]) -> Prose:
    """Markdown whose lines hold these texts, which are not read as Markdown themselves."""
    tokens = tokens_of(outline)
    for inline, text in zip((token for token in tokens if token.type == "inline"), texts, strict=True):
        inline.children = [Token("text", "", 0, content=cleaned(text))]
    return Prose(tokens)


def _table(grid: list[list[Value]]) -> Table:
    columns = [list(column) for column in zip_longest(*grid)]
    rows = [list(row) for row in zip(*(_texts(column[1:]) for column in columns), strict=True)]
    head = [cleaned(display.readable(column[0])) for column in columns]
    return Table(head, rows, [display.holds_amounts(column[1:]) for column in columns])


def _texts(column: list[Any]) -> list[str]:
    if any(_holds_file(cell) for cell in column if isinstance(cell, (list, dict))):
        hint = "Give a picture as a part of its own, and leave that field out of the rows."
        raise Problem("A cell of this table holds a picture or a file.", hint)
    places = display.decimal_places(column)
    return [
        display.number_text(cell, places) if display.is_number(cell) else cleaned(display.readable(cell))
        for cell in column
    ]


def _holds_file(value: Value) -> bool:
    inside = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return attached(value) is not None or any(map(_holds_file, inside))


def _picture(data: bytes, description: str) -> Picture:
    try:
        image = Image.from_blob(data)
        usable = image.content_type in _PICTURE_TYPES and image.width > 0 and image.height > 0
    except Exception:  # python-docx raises all sorts on a damaged picture
        usable = False
    if not usable:
        raise Problem("It is not a PNG, JPEG or GIF picture, or it is damaged.", "Save it apart, with %write.")
    return Picture(image, cleaned(description))
