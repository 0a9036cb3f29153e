"""The text of an OpenDocument file, with tracked changes accepted and a mark for what cannot be read."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from ss.formats.html import marks
from ss.formats.opendocument import package
from ss.formats.opendocument.package import name_of, settings, whole
from ss.formats.opendocument.styles import OUTLINE, Styles, shift
from ss.formats.word.symbols import in_font
from ss.lang import limits, values
from ss.lang.diagnostics import Problem

_PAGE = "\x01"  # XML cannot hold it
_UNSEEN = re.compile(r"annotation.*|tracked-changes|forms|script|.*-decls|.*-source|binary-data|number|title|desc")
_OBJECTS = ("object", "object-ole", "plugin", "applet", "floating-frame")
_ROW_GROUPS = ("table-header-rows", "table-rows", "table-row-group")
_COLUMNS, _LIST_DEPTH = 1_024, 10
_TICKED = ("checked", "true")

Look = dict[str, str]
Span = tuple[bool, str, str]  # whether it is struck out, its shift, and its text


def pages(path: Path) -> list[str]:
    """The text, cut where a page last began. Headers are on the first page; notes and footers on the last."""
    with package.parts(path) as parts:
        roots = [*map(package.tree, parts)]
    if (body := roots[-1].find("{*}body/{*}text")) is None:
        raise ValueError("it is another kind of file")
    story = _Story(Styles(roots), body)
    text = story.blocks(body)
    if re.fullmatch(rf"([\s{_PAGE}]*\[Picture[^]]*\])+[\s{_PAGE}]*", text):
        raise Problem(f"{path} holds a scan or a picture, with no text to read.", "Save it as a PDF, and read that.")
    found = [""]
    for page in text.strip("\n" + _PAGE).split(_PAGE):
        found += [""] if found[-1].strip() else []  # one break may be marked twice
        found[-1] += page
    masters = [*roots[0].iterfind("{*}master-styles/{*}master-page")]
    masters = [each for each in masters if settings(each).get("name") in story.masters] or masters[:1]
    story.styles = Styles([*reversed(roots)])  # each part has automatic styles of its own, under the same names
    headers, footers = (story.margins(masters, kind) for kind in ("header", "footer"))
    found[0] = "".join(f"{each}\n\n" for each in headers) + found[0]
    found[-1] += "".join(f"\n\n{each}" for each in ["\n".join(story.notes), *footers] if each)
    return found


class _Story:
    def __init__(self, styles: Styles, body: Any) -> None:
        self.styles = styles
        self.notes: list[str] = []
        self.masters: set[str] = set()  # the page styles that are used
        self._controls = {settings(each).get("id"): each for each in body.iterfind("{*}forms//*")}
        self._counts: dict[str, list[int]] = {}  # by a list's id, and for the latest list of each style
        self._size = 0

    def margins(self, masters: list[Any], kind: str) -> list[str]:
        places = [each for master in masters for each in master if name_of(each).startswith(kind)]
        texts = (self.blocks(each) for each in places if settings(each).get("display") != "false")
        return [*dict.fromkeys(words for text in texts if (words := text.replace(_PAGE, "").strip()))]

    def blocks(self, parent: Any) -> str:
        """A line for each paragraph and table row."""
        return "".join(map(self._block, parent))

    def _block(self, element: Any) -> str:
        given = settings(element)
        match name := name_of(element):
            case "h" if given.get("is-list-header") != "true":
                depth = min(whole(given, "outline-level"), _LIST_DEPTH) or 1
                start = whole(given, "start-value") if given.get("restart-numbering") == "true" else None
                is_counted = self.styles.look("paragraph", given.get("style-name", "")).get("list-style-name") != ""
                counts = self._counts.setdefault(OUTLINE, [])
                return self._paragraph(element, self.styles.label(OUTLINE, counts, depth, start) if is_counted else "")
            case "p" | "h":
                return self._paragraph(element, "")
            case "list":
                style = given.get("style-name", "?")
                before = given.get("continue-list") or (style if given.get("continue-numbering") == "true" else None)
                counts = self._counts.get(before, []) if before else []
                self._counts |= {style: counts, given.get("id", style): counts}
                return self._list(element, style, counts, 1)
            case "table":
                return self._table(element)
            case "soft-page-break":
                return _PAGE
            case "frame" | "control":
                return self._drawing(element).strip("\n") + "\n"
        return "" if _UNSEEN.fullmatch(name) or _is_hidden(given) else self.blocks(element)

    def _list(self, element: Any, style: str, counts: list[int], depth: int) -> str:
        lines = []
        for item in element:
            is_counted = name_of(item) == "list-item"
            start = whole(given, "start-value") if "start-value" in (given := settings(item)) else None
            for child in item:
                if name_of(child) == "list":
                    lines.append(self._list(child, settings(child).get("style-name", style), counts, depth + 1))
                elif name_of(child) in ("p", "h"):
                    label = self.styles.label(style, counts, depth, start) if is_counted else ""
                    lines.append(self._paragraph(child, label))
                    is_counted = False
                else:
                    lines.append(self._block(child))
        return "".join(lines)

    def _paragraph(self, paragraph: Any, label: str) -> str:
        look = self.styles.look("paragraph", settings(paragraph).get("style-name", ""))
        if any(settings(each).get("is-hidden") == "true" for each in paragraph.iter("{*}hidden-paragraph")):
            return ""
        self.masters.add(look.get("master-page-name") or ("" if self.masters else "Standard"))
        runs = groupby((span for span in self._spans(paragraph, look) if span[2]), lambda span: (span[0], span[1]))
        text = "".join(_marked(struck, moved, "".join(span[2] for span in alike)) for (struck, moved), alike in runs)
        if not text and _is_hidden(look):
            return ""
        on_top = text.startswith(_PAGE) or look.get("break-before") == "page" or look.get("master-page-name")
        ending = _PAGE if look.get("break-after") == "page" else ""
        return self._counted((_PAGE if on_top else "") + label + text.removeprefix(_PAGE) + "\n" + ending)

    def _spans(self, element: Any, look: Look) -> Iterator[Span]:
        def span(text: str | None) -> Span:
            words = in_font(look.get("font-name", ""), re.sub(r"[ \t\r\n]+", " ", text or ""))
            is_struck = look.get("text-line-through-style", "none") != "none"
            return is_struck, shift(look), "" if _is_hidden(look) else words

        yield span(element.text)
        for child in element:
            name, given = name_of(child), settings(child)
            if (space := package.white_space(child)) is not None:
                yield (*span("")[:2], space)
            elif (inserted := self._inserted(child, name, given)) is not None:
                yield False, "", "" if _is_hidden(look) else inserted
            else:
                yield from self._spans(child, look | self.styles.look("text", given.get("style-name", "")))
            yield span(child.tail)

    def _inserted(self, element: Any, name: str, given: dict[str, str]) -> str | None:
        """The text or mark for something in a paragraph that is not a run of text."""
        if name == "note":
            label = element.findtext("{*}note-citation") or str(len(self.notes) + 1)
            self.notes.append(f"[^{label}]: {self.blocks(element).replace(_PAGE, '').strip()}")
            return f"[^{label}]"
        if name == "soft-page-break":
            return _PAGE
        if name == "ruby-text":
            return f"({''.join(element.itertext())})"
        if name == "fieldmark" and "CHECKBOX" in given.get("type", ""):
            return "☒" if any(settings(each).get("value") in _TICKED for each in element) else "☐"
        if "drawing" in str(element.tag) and name != "a":
            return self._drawing(element)
        is_unfilled = name == "placeholder" or given.get("showing-place-holder") == "true"
        return "" if name.startswith("annotation") or name == "script" or is_unfilled or _is_hidden(given) else None

    def _drawing(self, element: Any) -> str:
        if name_of(element) == "control":
            control = self._controls.get(settings(element).get("control"))
            if control is None or name_of(control) == "listbox":
                return "[A form field was not read.]"
            given = settings(control)
            if name_of(control) in ("checkbox", "radio"):
                is_ticked = given.get("current-state", given.get("current-selected")) in _TICKED
                return f"{'☒' if is_ticked else '☐'} {given.get('label', '')}".strip()
            return given.get("current-value") or given.get("label") or self.blocks(control).strip()
        inside = {*map(name_of, element)}
        if inside.intersection(_OBJECTS):
            return "[An embedded object, such as a chart or an equation, was not read.]"
        if "image" in inside:
            return marks.picture(element.findtext("{*}desc") or element.findtext("{*}title") or "")
        return f"\n{text}" if (text := self.blocks(element).replace(_PAGE, "")).strip() else ""

    def _table(self, table: Any) -> str:
        rows: list[list[str]] = []
        lines: list[str] = []
        held: dict[int, tuple[int, str]] = {}  # by column: how many rows the table has where a merged cell ends
        for row in _rows(table):
            if name_of(row) == "soft-page-break":
                lines.append(_PAGE)
                continue
            cells: list[str] = []
            for cell in row.iterchildren("{*}table-cell", "{*}covered-table-cell"):
                given, (end, text) = settings(cell), held.get(len(cells), (0, ""))
                if name_of(cell) == "table-cell":
                    text = marks.one_line(re.split("[\t\n]", self.blocks(cell).replace(_PAGE, "")))
                    held[len(cells)] = (end := len(rows) + max(whole(given, "number-rows-spanned"), 1)), text
                repeats = min(whole(given, "number-columns-repeated"), _COLUMNS - len(cells))
                cells += [text if len(rows) < end else ""] * repeats
            for _ in range(whole(settings(row), "number-rows-repeated") if any(cells) else 1):
                rows.append(cells)
                lines.append(self._counted("\t".join(cells) + "\n"))
        is_inner = next(table.iterancestors("{*}table-cell"), None) is not None
        return marks.inner_table(rows) + "\n" if is_inner else "".join(lines)

    def _counted(self, text: str) -> str:
        self._size += len(text)
        if self._size > 2 * limits.TEXT_LENGTH:  # a cell is counted again in its row
            raise values.too_long()
        return text


def _rows(parent: Any) -> Iterator[Any]:
    for child in parent:
        if name_of(child) in _ROW_GROUPS:
            yield from _rows(child)
        elif name_of(child) in ("table-row", "soft-page-break"):
            yield child


def _is_hidden(given: dict[str, str]) -> bool:
    return given.get("display") == "none" or given.get("is-hidden") == "true"


def _marked(is_struck: bool, moved: str, text: str) -> str:
    text = marks.spelled_out(moved, text) if moved else text
    return marks.spelled_out("s", text) if is_struck else text
