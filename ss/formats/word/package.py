"""The XML parts of a Word file, found through its relationships, with tracked changes accepted.

Names lose their namespaces, so that Strict Open XML reads like the usual kind. Only equations (`m_`), drawings (`a_`)
and links to other parts (`r_`) keep a prefix.
"""

import posixpath
import re
from functools import lru_cache
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError
from zipfile import ZipFile

DEPTH = 150  # a table in a table takes 3 levels, and a text box about 12
_PREFIXES = {r".*/math": "m_", r".*/drawingml/(2006/)?main": "a_", r".*/officeDocument/(2006/)?relationships": "r_"}
_DELETED = {"tr": "trPr/del", "tc": "tcPr/cellDel"}


class Unreadable(ValueError):
    """A part is missing, or is not XML that can be read."""


class Package:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self.names = {unquote(name).replace("\\", "/").lower().lstrip("/"): name for name in archive.namelist()}
        self._links: dict[str, dict[str, tuple[str, str]]] = {}
        self.main = self._first("", "officeDocument") or "word/document.xml"

    def xml(self, name: str) -> Element:
        from defusedxml.ElementTree import fromstring

        if name not in self.names:
            raise Unreadable(f"its part {name} is missing")
        try:
            root: Element = fromstring(self._archive.read(self.names[name]))
        except (ParseError, ValueError, LookupError) as error:
            raise Unreadable(f"{name}: {error}") from None
        _simplify(root, DEPTH)
        return root

    def links(self, source: str) -> dict[str, tuple[str, str]]:
        """The kind and name of each part that `source` links to, by the link's id."""
        if source not in self._links:
            folder, file = posixpath.split(source)
            listing = posixpath.join(folder, "_rels", file + ".rels")
            self._links[source] = found = {}
            for link in self.xml(listing) if listing in self.names else ():
                target = posixpath.join("/", folder, unquote(link.get("Target", "")).replace("\\", "/"))
                kind = link.get("Type", "").rpartition("/")[2]
                found[link.get("Id", "")] = (kind, posixpath.normpath(target).lower().lstrip("/"))
        return self._links[source]

    def target(self, source: str, link: str | None) -> str:
        return self.links(source).get(link or "", ("", ""))[1]

    def name_of(self, kind: str) -> str:
        """The name of the document's styles, numbering, settings, footnotes or endnotes."""
        return self._first(self.main, kind) or f"word/{kind}.xml"

    def _first(self, source: str, kind: str) -> str | None:
        return next((name for found, name in self.links(source).values() if found == kind), None)


def value(element: Element | None, path: str, default: str = "") -> str:
    found = None if element is None else element.find(path)
    return default if found is None else found.get("val", found.get("m_val", default))


def whole(text: str | None, default: int = 0) -> int:
    return int(text) if text and re.fullmatch(r"-?[0-9]{1,9}", text) else default


def is_true(text: str) -> bool:
    return text.lower() not in ("0", "false", "off")


def is_on(element: Element, path: str) -> bool:
    """Whether a switch is there and not turned off."""
    return element.find(path) is not None and is_true(value(element, path))


@lru_cache(maxsize=4096)
def _short(name: str) -> str:
    space, _, local = name.rpartition("}")
    return next((prefix for pattern, prefix in _PREFIXES.items() if re.fullmatch(pattern, space)), "") + local


def _simplify(element: Element, room: int) -> None:
    if not room:
        raise Unreadable(f"it is nested more than {DEPTH} levels deep")
    element.tag = _short(element.tag)
    if element.attrib:
        element.attrib = {_short(name): text for name, text in element.items()}
    if not len(element):
        return
    for child in element:
        _simplify(child, room - 1)
    if element.tag == "AlternateContent":  # the same thing again, for older versions of Word
        del element[1:]
    elif element.tag.endswith("Pr"):  # here `del` stays: it says that the owner of these properties is deleted
        element[:] = [child for child in element if not child.tag.endswith("Change")]
    else:
        element[:] = [child for child in element if not _is_deleted(child)]


def _is_deleted(element: Element) -> bool:
    if element.tag.startswith("m_"):
        return element.find(f"{element.tag}Pr/m_ctrlPr/del") is not None
    if element.tag in _DELETED:
        return element.find(_DELETED[element.tag]) is not None
    return element.tag in ("del", "moveFrom", "Fallback")
