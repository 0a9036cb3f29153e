"""The headings, paragraphs, tables and pictures of a Word file, in order, without their layout."""

import base64
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import docx
from docx.table import Table

from ss.apps.studio import shown
from ss.apps.studio.shown import Part
from ss.formats import office
from ss.lang import limits


def word_parts(path: Path) -> list[Part]:
    parts: list[Part] = []
    size = 0  # a small file can use one picture many times
    with office.reading(path, "a Word file"):
        for part in _parts(docx.Document(office.unpackable(path))):
            size += len(part.get("source", ""))
            if len(parts) == limits.SHOWN_PARTS or size > 2 * limits.SHOWN_BYTES:
                return [*parts, shown.note("This is only its beginning. Open the file for the rest.")]
            parts.append(part)
    return parts or [shown.note("It is empty.")]


def _parts(document: Any) -> Iterator[Part]:
    for block in document.iter_inner_content():
        if isinstance(block, Table):
            yield _table(block)
            continue
        if (text := block.text).strip():
            style = block._p.style or ""
            kind = "heading" if style.startswith(("Heading", "Title")) else "paragraph"
            yield shown.prose(f"• {text}" if style.startswith("List") else text, kind)
        for link in block._p.xpath(".//a:blip/@r:embed"):
            image, title = document.part.related_parts[link], " ".join(block._p.xpath(".//wp:docPr/@descr"))
            yield shown.picture(image.content_type, base64.b64encode(image.blob).decode(), title)


def _table(table: Any) -> Part:
    headed = bool(table._tbl.xpath("./w:tr[1]/w:trPr/w:tblHeader"))
    rows = [[cell.text for cell in row.cells] for row in table.rows[: limits.SHOWN_ROWS + headed]]
    return shown.grid(rows[0] if headed else [], rows[headed:], len(table.rows) - headed)
