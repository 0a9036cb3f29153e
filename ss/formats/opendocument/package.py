"""The XML of an OpenDocument file, which is a zip file of parts or one flat part."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

from lxml import etree

from ss.formats import office
from ss.host import disk

_MOST_SPACES = 1_000
_SAFE = {"resolve_entities": False, "remove_comments": True, "remove_pis": True}
_MANIFEST = "META-INF/manifest.xml"


@contextmanager
def parts(path: Path) -> Iterator[list[IO[bytes]]]:
    """The parts that hold the styles and the content, in that order."""
    if not (data := disk.read_bytes(path, office.FILE_BYTES)).startswith((b"PK", office.OLD_OFFICE)):
        yield [io.BytesIO(data)]
        return
    with ZipFile(office.unpackable(path)) as archive:
        names = archive.namelist()
        if _MANIFEST in names and b"encryption-data" in archive.read(_MANIFEST):
            raise office.locked(path)
        if "content.xml" not in names:
            raise ValueError("its part content.xml is missing")
        yield [archive.open(name) for name in ("styles.xml", "content.xml") if name in names]


def tree(part: IO[bytes]) -> Any:
    return etree.parse(part, etree.XMLParser(**_SAFE)).getroot()


def stream(part: IO[bytes], *names: str) -> Iterator[tuple[str, Any]]:
    """Each element with one of these names, at its "start" and at its "end"."""
    yield from etree.iterparse(part, ("start", "end"), tag=[f"{{*}}{name}" for name in names], **_SAFE)


def name_of(element: Any) -> str:
    """Its name without the namespace."""
    return _local(element.tag) if isinstance(element.tag, str) else ""


def settings(element: Any) -> dict[str, str]:
    """Its attributes, by their names without the namespace. Of two with one name, the last is taken."""
    return {} if element is None else {_local(name): value for name, value in element.items()}


def whole(given: dict[str, str], name: str, default: int = 1) -> int:
    return int(text) if (text := given.get(name, "")).isdecimal() else default


def white_space(element: Any) -> str | None:
    """What the element stands for, if it is spaces, a tab or a line's end."""
    if (name := name_of(element)) == "s":
        return " " * min(whole(settings(element), "c"), _MOST_SPACES)
    return {"tab": "\t", "line-break": "\n"}.get(name)


@lru_cache(4096)
def _local(name: str) -> str:
    return name.rpartition("}")[2]
