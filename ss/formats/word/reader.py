"""Puts the parts of a Word file in order, and marks in place what cannot be read."""

import re
import zipfile
from collections import Counter
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from xml.etree.ElementTree import Element

from ss.formats import office
from ss.formats.html.marks import one_line
from ss.formats.word import forms
from ss.formats.word.numbers import Numbering, written
from ss.formats.word.package import Package, Unreadable, is_on, is_true, value
from ss.formats.word.story import NEW_PAGE, NO_PAGES, PAGE_TOP, Story
from ss.formats.word.styles import Styles
from ss.lang import limits, values
from ss.lang.diagnostics import Problem

_NOTE_NUMBERS = {"footnote": "decimal", "endnote": "lowerRoman", "own mark": "upperLetter"}
_OTHER_FORMAT = "[Text in another format was not read. Word converts it on saving.]"
_NOT_READ = {
    "altChunk": _OTHER_FORMAT,
    "subDoc": "[A linked document was not read.]",
    "contentPart": "[Handwriting was not read.]",
    "control": "[An ActiveX control was not read.]",
}
_PICTURE = re.compile(r"\[Picture(: [^\]]*)?\]")


def pages(path: Path) -> list[str]:
    """The text, cut where Word last began a page. Headers are on the first page; notes and footers on the last."""
    with zipfile.ZipFile(office.unpackable(path)) as archive:
        document = _Document(Package(archive))
        body = document.body()
        words = body.translate(NO_PAGES).strip()
        if words == _OTHER_FORMAT:
            raise ValueError("its text is in another format, which Word converts on saving")
        has_pictures = bool(words) or any("media/" in name for name in archive.namelist())
        if has_pictures and not _PICTURE.sub("", words).strip():
            raise Problem(
                f"{path} holds a scan or a picture, with no text to read.", "Save it as a PDF, and read that."
            )
        headers, footers, notes = document.margins("header"), document.margins("footer"), document.notes()
    found = _split(body)
    found[0] = "".join(f"{text}\n\n" for text in [*document.gaps, *headers]) + found[0]
    found[-1] += "".join(f"\n\n{text}" for text in [notes, *footers] if text)
    return found if words else ["".join(found).strip("\n")]


def _split(body: str) -> list[str]:
    """Cut at the page marks. Word often marks one break twice: where it is typed, and where it takes effect."""
    found = [""]
    for stretch_number, stretch in enumerate(body.rstrip("\n " + NEW_PAGE + PAGE_TOP).lstrip("\n").split(NEW_PAGE)):
        for number, text in enumerate(stretch.split(PAGE_TOP)):
            if found[-1].strip() if number else stretch_number:
                found.append("")
            found[-1] += text
    return found


class _Document:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._root = package.xml(package.main)
        if self._root.tag != "document":
            raise ValueError("it holds no document")
        self._sections = list(self._root.iter("sectPr"))
        self.gaps: list[str] = []
        self._styles = Styles(self._optional("styles", "so hidden or struck-out text may look like any other"))
        lists = self._optional("numbering", "so lists and headings have no numbers")
        self._numbering = Numbering(lists, self._styles)
        self._settings = self._optional("settings", "so the headers of even pages are left out")
        self._noted: dict[tuple[str, str], str] = {}  # the label of each note that the text refers to
        self._counts: Counter[str] = Counter()
        self._drawn_words = cache(self._words_in)
        self._inserted = 0

    def body(self) -> str:
        for section, following in pairwise(self._sections):
            if value(following, "type") not in ("continuous", "nextColumn"):
                section.set("endsPage", "")
        forms.resolve_fields(self._root)
        return self._text(self._package.main, self._root)

    def margins(self, kind: str) -> list[str]:
        """The headers or footers that some page shows, each once."""
        package, names, current = self._package, [], {}
        has_even = is_on(self._settings, "evenAndOddHeaders")
        for section in self._sections:
            for link in section.findall(f"{kind}Reference"):  # a section inherits those that it does not name
                current[link.get("type", "default")] = package.target(package.main, link.get("r_id"))
            in_use = {"first": is_on(section, "titlePg"), "default": True, "even": has_even}
            names += [current[page] for page, used in in_use.items() if used and page in current]
        if not package.links(package.main):
            names = sorted(name for name in package.names if re.fullmatch(rf"word/{kind}\d*\.xml", name))
        texts = []
        for name in dict.fromkeys(names):
            try:
                forms.resolve_fields(root := package.xml(name))
                texts.append(self._text(name, root).translate(NO_PAGES).strip("\n "))
            except Unreadable:
                texts.append(f"[A {kind} is damaged, and was not read.]")
        return [text for text in dict.fromkeys(texts) if text.strip()]

    def notes(self) -> str:
        lines = []
        for kind in ("footnote", "endnote"):
            name = self._package.name_of(kind + "s")
            if not (wanted := {key: label for (found, key), label in self._noted.items() if found == kind}):
                continue
            try:
                forms.resolve_fields(root := self._package.xml(name))
            except Unreadable:
                root = Element("")
            texts = {note.get("id"): note for note in root}
            for key, label in wanted.items():
                text = self._text(name, texts[key]) if key in texts else "[This note is damaged, and was not read.]"
                lines.append(f"[^{label}]: {text.translate(NO_PAGES).strip()}")
        return "\n".join(lines)

    def _optional(self, kind: str, consequence: str) -> Element:
        try:
            if (name := self._package.name_of(kind)) in self._package.names:
                return self._package.xml(name)
        except Unreadable:
            self.gaps.append(f"[The file's {kind} could not be read, {consequence}.]")
        return Element(kind)

    def _text(self, part: str, element: Element) -> str:
        return Story(self._styles, self._numbering, partial(self._insert, part)).text(element)

    def _insert(self, part: str, element: Element) -> str:
        """The text or mark for something that is not a run of text."""
        if element.tag.endswith("noteReference"):
            return self._note_mark(element)
        if element.tag == "object" and element.find("control") is None:
            program = "".join(each.get("ProgID") or each.get("progId", "") for each in element)
            if re.search("(?i)equation|mathtype", program):
                return "[An equation in an old format was not read.]"
            return f"[An embedded object{f' ({program})' if program else ''} was not read.]"
        details = element.find("*/docPr")
        if details is not None and is_true(details.get("hidden", "0")):
            return ""
        text = self._drawing(part, element, "" if details is None else details.get("descr", ""))
        self._inserted += len(text)
        if self._inserted > limits.TEXT_LENGTH:  # many drawings may repeat one large part
            raise values.too_long()
        return text

    def _note_mark(self, reference: Element) -> str:
        kind = reference.tag.removesuffix("Reference")
        if (key := (kind, reference.get("id", ""))) not in self._noted:
            series = "own mark" if is_true(reference.get("customMarkFollows", "0")) else kind
            self._counts[series] += 1
            self._noted[key] = written(self._counts[series], _NOTE_NUMBERS[series])
        return f"[^{self._noted[key]}]"

    def _drawing(self, part: str, element: Element, description: str) -> str:
        match element.tag:
            case "txbxContent":
                return "\n" + self._text(part, element).translate(NO_PAGES)
            case "textpath":  # WordArt and watermarks
                return f"\n{words}\n" if (words := element.get("string")) else ""
            case "pic" | "imagedata":
                words = " ".join(description.replace("]", ")").split())
                return f"[Picture: {words}]" if words else "[Picture]"
            case "chart":
                title = self._drawn_words(part, element.get("r_id"), "chart/title")
                return f"[A chart was not read{': ' + title if title else '.'}]"
            case "relIds":
                words = self._drawn_words(part, element.get("r_dm"), "ptLst")
                return f"[Diagram: {words}]" if words else "[A diagram was not read.]"
            case "a_p":
                return "\n" + "".join(each.text or "" for each in element.iter("a_t")) + "\n"
            case tag if tag in _NOT_READ:
                return _NOT_READ[tag]
        return "".join(self._drawing(part, child, element.get("alt", description)) for child in element)

    def _words_in(self, part: str, link: str | None, path: str) -> str:
        try:
            paragraphs = self._package.xml(self._package.target(part, link)).findall(path + "//a_p")
        except Unreadable:
            return ""
        return one_line(self._drawing(part, each, "") for each in paragraphs)
