"""A report as a PDF, typeset by Typst. The parts reach pdf.typ as JSON, so no text is ever Typst's code."""

import ast
import json
import re
import time
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typst
from markdown_it.token import Token

from ss.formats.reports.parts import Part, Picture, Prose, Table, title_and_parts
from ss.formats.reports.prose import plain_text
from ss.formats.reports.widths import column_widths, least_widths
from ss.lang.diagnostics import Problem, shorten
from ss.lang.values import Value

Node = dict[str, Any]

_MOST_COLUMNS, _MOST_CELLS = 40, 50_000
_UPRIGHT, _SIDEWAYS = 9_638, 14_570  # the room across a page of A4, in twentieths of a point
_LONGEST_WHOLE_ROW = 600  # characters; a longer one may go on over the page
_LONGEST_WORD = 28  # so that an account number stays on one line
_CAPITALS = re.compile(r"[A-ZÀ-ÞΑ-ΩА-Я]{3}|[MWmw@]")
_NO_LETTER = re.compile(r'the text `("(?:[^"\\]|\\.)*")` could not be displayed')


def pdf_bytes(path: Path, given: Value) -> bytes:
    title, parts = title_and_parts(path, given)
    blocks = [block for part in parts for block in _blocks(part)]
    tables = [*_tables(blocks)]
    if (cells := sum(len(each["texts"]) * len(each["sides"]) for each in tables)) > _MOST_CELLS:
        problem = f"These tables have {cells:,} cells, and the limit for a PDF is {_MOST_CELLS:,}."
        raise Problem(problem, "Report their %totals, and %write the rows to an .xlsx file.")
    sideways = any(sum(least_widths(_widened(each["texts"]), _LONGEST_WORD)) > _UPRIGHT for each in tables)
    for each in tables:
        _fit(each, _SIDEWAYS if sideways else _UPRIGHT)
    pictures = {f"picture{at}": each.pop("bytes") for at, each in enumerate(blocks) if each["kind"] == "picture"}
    report = json.dumps({"title": title, "sideways": sideways, "blocks": blocks})
    try:
        made = _typeset(report, pictures)
    except typst.TypstError as error:
        raise _problem(path, error.message) from None
    if re.search(rb"/BaseFont ?/[\w+.]*LastResort", made):  # the font of boxes that a Mac falls back on
        raise _no_font(path, "some of its letters")
    return made


def _typeset(report: str, pictures: dict[str, bytes]) -> bytes:
    """The archive standard embeds every font, and makes a letter that none has an error."""
    with TemporaryDirectory() as folder:  # Typst can read nothing outside it
        for name, data in pictures.items():
            Path(folder, name).write_bytes(data)
        look, now = files(__package__).joinpath("pdf.typ").read_bytes(), int(time.time())
        compiler = typst.Compiler(look, root=Path(folder), sys_inputs={"report": report})
        made = compiler.compile(pdf_standards=["a-2b"], timestamp=now)
    assert isinstance(made, bytes)
    return made


def _problem(path: Path, message: str) -> Problem:
    if not (found := _NO_LETTER.search(message)):
        return Problem(f"{path} cannot be made: {shorten(message, 200)}.", "Make a .docx or .html report instead.")
    letters = ast.literal_eval(re.sub(r"\\u\{(\w+)\}", lambda code: f"\\U{code[1]:0>8}", found[1]))
    return _no_font(path, f'"{letters}" (U+{ord(letters[0]):04X})')


def _no_font(path: Path, what: str) -> Problem:
    hint = "Install a font that has it, such as Noto Sans for that language, or make a .docx or .html report."
    return Problem(f"{path} cannot be made: no font on this computer has {what}.", hint)


def _blocks(part: Part) -> list[Node]:
    match part:
        case Prose(tokens):
            return _tree(iter(tokens))
        case Picture(image, description):
            size = {"width": image.width.pt, "height": image.height.pt}
            return [{"kind": "picture", "bytes": image.blob, "about": description, **size}]
        case Table(head, rows, on_right):
            texts, sides = [head, *rows] if head else rows, ["right" if right else "left" for right in on_right]
            return [{"kind": "table", "texts": texts, "rows": texts, "sides": sides, "headed": bool(head)}]


def _tree(tokens: Iterator[Token]) -> list[Any]:
    """The tokens up to the end of the one that is open. A text is a string, and all else a node."""
    nodes: list[Any] = []
    for token in tokens:
        kind = token.type.removesuffix("_open")
        if token.nesting < 0:
            break
        if kind == "table":
            nodes.append(_typed_table(tokens))
        elif kind == "inline":
            nodes += _tree(iter(token.children or ()))
        elif kind in ("text", "softbreak", "hardbreak"):
            nodes.append(token.content if kind == "text" else "\n")
        else:
            inside = _tree(tokens) if token.nesting else [token.content.removesuffix("\n")]
            nodes.append({"kind": kind, "inside": inside, "tag": token.tag, **token.attrs, **token.meta})
    return nodes


def _typed_table(tokens: Iterator[Token]) -> Node:
    sides, cells = [], []
    while (token := next(tokens)).type != "table_close":
        sides += [str(token.attrs.get("style", "left")).rpartition(":")[2]] if token.type == "th_open" else []
        cells += [token] if token.type == "inline" else []
    grid = [cells[at : at + len(sides)] for at in range(0, len(cells), len(sides))]
    rows = [[_tree(iter([cell])) for cell in row] for row in grid]
    texts = [[*map(plain_text, row)] for row in grid]
    return {"kind": "table", "texts": texts, "rows": rows, "sides": sides, "headed": True}


def _tables(nodes: list[Any]) -> Iterator[Node]:
    for node in (each for each in nodes if isinstance(each, dict)):
        yield from [node] if node["kind"] == "table" else _tables(node.get("inside", []))


def _fit(table: Node, room: int) -> None:
    """A table that is too wide for the page is set smaller, so that no cell runs into the next."""
    if (columns := len(table["sides"])) > _MOST_COLUMNS:
        title = f"A table has {columns:,} columns, and a PDF has room for {_MOST_COLUMNS}."
        raise Problem(title, "Choose some with %columns, make an .html report, or %write the rows to an .xlsx file.")
    texts = _widened(table.pop("texts"))
    table["scale"] = scale = min(1, room / sum(least_widths(texts, _LONGEST_WORD)))
    table["widths"] = [width * scale / room for width in column_widths(texts, int(room / scale), _LONGEST_WORD)]
    table["long"] = [at for at, row in enumerate(texts) if _is_long(row)]


def _widened(rows: list[list[str]]) -> list[list[str]]:
    """Texts to measure, lengthened for their wide letters, since a word that does not fit runs into the next cell."""
    return [[_CAPITALS.sub(r"\g<0>x", text) for text in row] for row in rows]


def _is_long(row: list[str]) -> bool:
    return any(len(text) * max(1, len(row) // 3) + 40 * text.count("\n") > _LONGEST_WHOLE_ROW for text in row)
