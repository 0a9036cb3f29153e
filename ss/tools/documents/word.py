"""The text of a Word file."""

import re
import zipfile
from pathlib import Path
from xml.etree.ElementTree import Element

from ss.diagnostics import Problem
from ss.tools.documents import office

_WORD_PARTS = ("header", "document", "footnotes", "endnotes", "footer")
_MARKS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSEEN = ("pPr", "del", "moveFrom", "Fallback")  # a Fallback repeats a text box for old versions of Word


def word_text(path: Path) -> str:
    from defusedxml.ElementTree import fromstring

    with zipfile.ZipFile(office.unpackable(path)) as archive:
        names = sorted(archive.namelist())
        texts = {
            kind: [
                _words(fromstring(archive.read(name))).strip()
                for name in names
                if re.fullmatch(rf"word/{kind}\d*\.xml", name)
            ]
            for kind in _WORD_PARTS
        }
    if not texts["document"]:
        raise ValueError("it holds no document")
    if not any(texts["document"]) and any("media/" in name for name in names):
        raise Problem(f"{path} holds a scan or a picture, with no text to read.", "Save it as a PDF. " + office.OCR)
    return "\n\n".join(dict.fromkeys(text for kind in _WORD_PARTS for text in texts[kind] if text))


def _words(element: Element) -> str:
    """The text of a Word XML element: a line for each paragraph and table row, with tabs between the cells."""
    tag = element.tag.rpartition("}")[2]
    if tag in _UNSEEN:
        return ""
    if tag == "t":
        return element.text or ""
    if tag == "altChunk":
        raise ValueError("part of its text is in another format, which Word converts on saving")
    inside = "".join(map(_words, element))
    match tag:
        case "p":
            return inside + "\n"
        case "tc":
            return inside.strip().replace("\n", " ") + "\t"
        case "tr":
            return inside.removesuffix("\t") + "\n"
        case "txbxContent":
            return "\n" + inside
    return _MARKS.get(tag, inside)
