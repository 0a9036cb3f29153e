"""Fills the fields in one XML part of a Word template: its paragraphs, table rows and links.

Word cuts text into runs anywhere, so a paragraph's pieces are joined to find its fields. A value takes the look of
the first letter of its field's name.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from itertools import accumulate, count
from typing import Any, Protocol
from urllib.parse import unquote

from ss.formats.reports.links import filled_address
from ss.formats.reports.prose import cleaned
from ss.lang import limits, values
from ss.lang.diagnostics import Problem

Filling = tuple[int, int, str]  # a field's start and end in a text, and what takes its place

_MOST_CELLS = 100_000
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_SIGNS = {"br": "\n", "cr": "\n", "tab": "\n", "ptab": "\n", "noBreakHyphen": "-"}  # no field goes over a "\n"
_LINK = re.compile(r'(?i)\s*HYPERLINK\s+"([^"]*)"')
_MERGE_FIELD = re.compile(r'(?i)\s*MERGEFIELD\s+"?([^"\\]*)')
_BRACED = re.compile(r"(?i)%7b(?:(?!%7[bd]).)*%7d|\{[^{}]*\}")
_GUID = re.compile(r"(?i)\{([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\}")
_ONCE = ("bookmarkStart", "bookmarkEnd", "commentRangeStart", "commentRangeEnd", "commentReference")


class Source(Protocol):
    """Knows what a field is, and its value."""

    def fillings(self, text: str) -> Iterable[Filling]: ...

    def for_rows(self, rows: list[str]) -> Sequence[Sequence["Source"]]:
        """For the text of each row of a table, what fills each of its copies."""


class Filler:
    def __init__(self) -> None:
        self.merge_fields: list[str] = []
        self._ids = count(1_000_000)  # for the links and drawings of repeated rows
        self._cells = self._characters = self._changes = 0
        self._links: Any = None
        self._addresses: dict[str, Any] = {}  # the links that may hold a field, by id

    def fill_part(self, root: Any, links: Any, source: Source) -> bool:
        """Fill a part and its list of links in place. Returns whether anything changed."""
        self._links, self._changes = links, 0
        self._addresses = {
            link.get("Id"): link
            for link in (() if links is None else links)
            if link.get("Type", "").endswith("/hyperlink") and "{" in _with_braces(link.get("Target", ""))
        }
        self._fill(root, source)
        used = {text for each in root.iter("{*}*") for text in each.attrib.values()} if self._addresses else set()
        for unused in self._addresses.keys() - used:
            links.remove(self._addresses[unused])
        return bool(self._changes)

    def _fill(self, element: Any, source: Source) -> None:
        match _name(element):
            case "tbl":
                return self._table(element, source)
            case "del" | "moveFrom":
                return None
            case "p":
                pieces = _pieces(element)
                self._replace(pieces, [*source.fillings(_joined(pieces))])
                for code in _codes(element):
                    self._replace(code, self._in_code(_joined(code), source))
            case "fldSimple" | "textpath":
                self._attributes(element, source)
            case "hyperlink" | "hlinkClick":
                self._link(element, source)
        for child in [*element]:
            self._fill(child, source)

    def _table(self, table: Any, source: Source) -> None:
        rows = [*_within(table, "tr")]
        for row, sources in zip(rows, source.for_rows([*map(self._row_text, rows)]), strict=True):
            self._cells += max(0, len(sources) - 1) * sum(1 for _ in row.iter("{*}tc"))
            if self._cells > _MOST_CELLS:
                title = f"The repeated rows pass the limit of {_MOST_CELLS:,} cells in one document."
                raise Problem(title, "Put their %totals in the document, and %write the rows to an .xlsx file.")
            copies = [row, *(self._copy(row) for _ in sources[1:])]
            for copy in reversed(copies[1:]):
                row.addnext(copy)
            for copy, each in zip(copies, sources, strict=False):
                self._fill(copy, each)
            if not sources:
                row.getparent().remove(row)
            self._changes += len(sources) != 1
        if rows and next(_within(table, "tr"), None) is None:  # Word takes a table with no rows for damage
            table.getparent().remove(table)

    def _row_text(self, row: Any) -> str:
        """What decides whether a row is repeated. The rows of a table inside it decide for themselves."""
        texts = []
        for paragraph in _within(row, "p", "tbl"):
            for each in paragraph.iter("{*}p") if _name(paragraph) == "p" else ():
                texts.append(_joined(_pieces(each)))
            for each in paragraph.iter("{*}hyperlink") if _name(paragraph) == "p" else ():
                links = (self._addresses[text] for text in each.attrib.values() if text in self._addresses)
                texts += (_with_braces(link.get("Target")) for link in links)
        return "\n".join(text for text in texts if "{" in text)

    def _copy(self, row: Any) -> Any:
        """A row without the marks and ids that a document may hold only once."""
        copy = deepcopy(row)
        for each in [*copy.iter("{*}*")]:
            for key in [key for key in each.attrib if key.endswith(("}paraId", "}textId"))]:
                del each.attrib[key]
            if (name := _name(each)) in _ONCE or (name == "id" and _name(each.getparent()) == "sdtPr"):
                each.getparent().remove(each)
            elif name == "docPr":
                each.set("id", str(next(self._ids)))
        return copy

    def _replace(self, pieces: list[Any], fillings: list[Filling]) -> None:
        if not fillings:
            return
        self._changes += 1
        self._characters += sum(len(text) for _, _, text in fillings)
        if self._characters > limits.TEXT_LENGTH:
            raise values.too_long()
        texts = [*map(_text, pieces)]
        whole, starts, touched = "".join(texts), [0, *accumulate(map(len, texts))], set()
        for start, end, value in reversed(fillings):
            letter = end - len(whole[start:end].lstrip("{ "))
            first, owner, last = (bisect_right(starts, at) - 1 for at in (start, letter, end - 1))
            owner = owner if pieces[owner].text else first
            for at in range(first, last + 1):
                before, after = texts[at][: max(0, start - starts[at])], texts[at][end - starts[at] :]
                texts[at] = before + (cleaned(value) if at == owner else "") + after
                touched.add(at)
        for at in touched:
            _set_text(pieces[at], texts[at])
        _unbind([pieces[at] for at in touched])

    def _in_code(self, code: str, source: Source) -> list[Filling]:
        """Only the address of a link is filled in a field's code, so a value can never be taken for code."""
        if found := _MERGE_FIELD.match(code):
            self.merge_fields.append(found[1].strip())
        if (found := _LINK.match(code)) and (address := _address(found[1], source)) is not None:
            return [(*found.span(1), address)]
        return []

    def _attributes(self, element: Any, source: Source) -> None:
        """The code of a simple field, and the words of a watermark."""
        for key, text in element.items():
            is_code = key.endswith("}instr")
            found = self._in_code(text, source) if is_code else [*source.fillings(text)] if key == "string" else []
            for start, end, value in reversed(found):
                element.set(key, text := text[:start] + cleaned(value) + text[end:])
                self._changes += 1

    def _link(self, element: Any, source: Source) -> None:
        for key, link in [(key, self._addresses.get(text)) for key, text in element.items() if key.endswith("}id")]:
            if link is not None and (address := _address(link.get("Target"), source)) is not None:
                self._links.append(own := deepcopy(link))
                own.attrib.update({"Id": f"filled{next(self._ids)}", "Target": address})
                element.set(key, own.get("Id"))
                self._changes += 1


def _name(element: Any) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def _within(parent: Any, *names: str) -> Iterator[Any]:
    """The outermost elements of these kinds, without what is deleted."""
    for child in parent:
        if (name := _name(child)) in names:
            yield child
        elif not name.endswith("Pr") and name not in ("del", "moveFrom", "oMath"):
            yield from _within(child, *names)


def _pieces(paragraph: Any) -> list[Any]:
    """Its own texts, and not those of a text box in it."""
    return [each for each in _within(paragraph, "t", "p", *_SIGNS) if _name(each) != "p"]


def _codes(paragraph: Any) -> list[list[Any]]:
    """The pieces of the code of each of Word's own fields."""
    codes: list[list[Any]] = [[]]
    for each in _within(paragraph, "instrText", "fldChar", "p"):
        if _name(each) == "instrText":
            codes[-1].append(each)
        else:
            codes.append([])
    return [code for code in codes if code]


def _text(piece: Any) -> str:
    return _SIGNS.get(_name(piece)) or piece.text or ""


def _joined(pieces: list[Any]) -> str:
    return "".join(map(_text, pieces))


def _set_text(piece: Any, text: str) -> None:
    if _name(piece) in _SIGNS:
        piece.getparent().remove(piece)
        return
    space = piece.tag.removesuffix(_name(piece))
    if "wordprocessingml" not in space:  # the text of a diagram, which takes a line break as it is
        piece.text = text
        return
    piece.text, *rest = re.split("([\n\t])", text)
    piece.set(_SPACE, "preserve")
    for sign, words in reversed([*zip(rest[::2], rest[1::2], strict=True)]):
        piece.addnext(after := piece.makeelement(piece.tag, {_SPACE: "preserve"}))
        piece.addnext(piece.makeelement(space + ("br" if sign == "\n" else "tab")))
        after.text = words


def _unbind(pieces: list[Any]) -> None:
    """Word would put a content control's stored text or its prompt back over the value."""
    for control in {control for piece in pieces for control in piece.iterancestors("{*}sdt")}:
        for each in control.findall("{*}sdtPr/*"):
            if _name(each) in ("dataBinding", "showingPlcHdr"):
                each.getparent().remove(each)


def _with_braces(address: str) -> str:
    """Word writes the braces of an address as %7b and %7d. SharePoint's ids are in braces too, and are no fields."""
    return _GUID.sub(r"%7B\1%7D", _BRACED.sub(lambda found: unquote(found[0]), address))


def _address(typed: str, source: Source) -> str | None:
    """None if it has no field."""
    typed = _with_braces(typed)
    fillings = [*source.fillings(typed)]
    return filled_address(typed, fillings) if fillings else None
