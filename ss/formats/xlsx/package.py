"""The XML parts inside an xlsx file, and the relationships that say which is which."""

import posixpath
import re
from collections.abc import Iterator
from typing import IO, Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element, XMLPullParser
from zipfile import ZipFile

from defusedxml.ElementTree import iterparse

_CHUNK = 16_384
_TAGS_HELD = 2_000_000  # between one wanted element and the next
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")


class Package:
    """Reads parts as streams. What is wrong with one is a ValueError or a parser's error."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._names = {part_key(name): name for name in archive.namelist()}

    @property
    def comment(self) -> bytes:
        return self._archive.comment

    def has(self, part: str) -> bool:
        return part_key(part) in self._names

    def open(self, part: str) -> IO[bytes]:
        if not self.has(part):
            raise ValueError(f"its part {part} is missing")
        return self._archive.open(self._names[part_key(part)])

    def related(self, part: str) -> dict[str, tuple[str, str]]:
        """The kind and the name of each part that this one points to, by id. The package itself is `""`."""
        if not self.has(listing := listing_of(part)):
            return {}
        return {
            each.get("Id", ""): (
                each.get("Type", "").rpartition("/")[2],
                posixpath.join("/", posixpath.dirname(part), each.get("Target", "").replace("\\", "/")),
            )
            for _, each in self.elements(listing, "Relationship")
        }

    def elements(self, part: str, *names: str) -> Iterator[tuple[str, Element]]:
        """Each element with one of these names, and its name. It is emptied once the next is asked for.

        Names are taken in the namespace of the part's root, so Strict Open XML reads like the usual kind.
        """
        with self.open(part) as file:
            # Entities can only be declared before the root, so the faster parser is safe for the rest.
            _, root = next(iterparse(file, ("start",), forbid_dtd=True))
            wanted = {namespace(root) + name: name for name in names}
            file.seek(0)
            parser: Any = XMLPullParser()
            held = 0
            while chunk := file.read(_CHUNK):
                if (held := held + chunk.count(b"<")) > _TAGS_HELD:
                    raise ValueError(f"its part {part} has over {_TAGS_HELD:,} tags in one place")
                parser.feed(chunk)
                for _, element in parser.read_events():
                    if element.tag in wanted:
                        yield wanted[element.tag], element
                        element.clear()
                        held = 0
            parser.close()


def listing_of(part: str) -> str:
    """The part that lists what this one points to."""
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def namespace(element: Element) -> str:
    """The start of the element's tag, such as `{http://…}`, which its children share."""
    return element.tag[: element.tag.find("}") + 1]


def rich_text(element: Element) -> str:
    """The text of a shared or inline string, without its phonetic guide."""
    space = namespace(element)
    runs = [element, *element.findall(space + "r")]
    return unescaped(*(run.findtext(space + "t", "") for run in runs))


def unescaped(*runs: str) -> str:
    """Join runs of text, turning each `_x000D_` and the like into the character that it stands for."""
    text = "".join(runs)
    if "_x" in text:
        text = "".join(_ESCAPE.sub(lambda found: chr(int(found[1], 16)), run) for run in runs)
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")  # an emoji is two escapes
    return text.replace("\r\n", "\n")


def part_key(part: str) -> str:
    return posixpath.normpath(unquote(part).replace("\\", "/")).lstrip("/").lower()
