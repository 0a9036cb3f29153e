"""A workbook's zip file, with parts that can be edited. The others are copied without being unpacked."""

import copy
import io
import posixpath
import struct
from itertools import count
from typing import IO, Any, TypeAlias
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from lxml import etree

from ss.formats.xlsx.package import Package, listing_of, namespace, part_key

Node: TypeAlias = Any  # an element of lxml, which has no types

_TYPES = "[Content_Types].xml"
_HAS_DESCRIPTOR = 0x08  # the zip flag for sizes that follow the data
_HEADER = struct.Struct("<26xHH")  # a part's own header ends with the lengths of its name and its extra field


class Parts(Package):
    def __init__(self, data: bytes) -> None:
        super().__init__(ZipFile(io.BytesIO(data)))
        self.data = data
        self._trees: dict[str, Node] = {}
        self._changed: set[str] = set()

    def names(self) -> list[str]:
        return [*self._names]

    def size(self, part: str) -> int:
        return 0 if part_key(part) in self._changed else self._archive.getinfo(self._names[part_key(part)]).file_size

    def open(self, part: str) -> IO[bytes]:
        return io.BytesIO(self._xml(key)) if (key := part_key(part)) in self._changed else super().open(part)

    def tree(self, part: str) -> Node:
        """The root of a part. Call `touch` after changing it."""
        if (key := part_key(part)) not in self._trees:
            with self.open(part) as file:
                root = etree.fromstring(file.read(), etree.XMLParser(resolve_entities=False))
            if root.getroottree().docinfo.doctype:
                raise ValueError(f"its part {part} has a document type")
            self._trees[key] = root
        return self._trees[key]

    def touch(self, part: str) -> None:
        self._changed.add(part_key(part))

    def targets(self, part: str, kind: str) -> list[str]:
        """The parts of one kind that a part points to."""
        return [target for each, target in self.related(part).values() if each == kind and self.has(target)]

    def add(self, owner: str, pattern: str, xml: str, relation: str, content_type: str) -> tuple[str, str]:
        """Add a part beside its owner, with a number in the `{}` of its name. Gives its name, and its owner's id."""
        folder = posixpath.dirname(owner)
        target = next(name for n in count(1) if not self.has(posixpath.join(folder, name := pattern.format(n))))
        part = posixpath.join("/", folder, target)
        self._names[part_key(part)], self._trees[part_key(part)] = part.lstrip("/"), etree.fromstring(xml)
        link = next(f"rId{n}" for n in count(1) if f"rId{n}" not in self.related(owner))
        child(self.tree(listing_of(owner)), "Relationship", Id=link, Type=relation, Target=target)
        child(self.tree(_TYPES), "Override", PartName=part, ContentType=content_type)
        for each in (part, listing_of(owner), _TYPES):
            self.touch(each)
        return part, link

    def remove(self, owner: str, kind: str) -> None:
        """Remove the parts of one kind that a part points to."""
        for link, (each, part) in self.related(owner).items():
            if each == kind:
                self._names.pop(part_key(part), None)
                for listing, name, value in ((listing_of(owner), "Id", link), (_TYPES, "PartName", part)):
                    root = self.tree(listing)
                    root[:] = [entry for entry in root if part_key(entry.get(name, "")) != part_key(value)]
                    self.touch(listing)

    def _xml(self, key: str) -> bytes:
        tree = self._trees[key].getroottree()
        return bytes(etree.tostring(tree, xml_declaration=True, encoding="UTF-8", standalone=True))

    def save(self, comment: bytes) -> bytes:
        with ZipFile(file := io.BytesIO(), "w") as archive:
            archive.comment = comment
            for key, name in self._names.items():
                if key in self._changed:
                    archive.writestr(ZipInfo(name), self._xml(key), ZIP_DEFLATED, 3)
                else:
                    self._copy(self._archive.getinfo(name), archive, file)
        self.data, self._archive = file.getvalue(), ZipFile(file)
        self._changed.clear()
        return self.data

    def _copy(self, old: ZipInfo, archive: ZipFile, file: io.BytesIO) -> None:
        """zipfile cannot copy a part as it is packed, and packing it again would be most of an append's time."""
        start = old.header_offset + _HEADER.size + sum(_HEADER.unpack_from(self.data, old.header_offset))
        new = copy.copy(old)
        new.header_offset, new.flag_bits, new.extra = file.tell(), old.flag_bits & ~_HAS_DESCRIPTOR, b""
        file.write(new.FileHeader() + self.data[start : start + old.compress_size])
        archive.filelist.append(new)
        archive.start_dir = file.tell()


def child(parent: Node, tag: str, /, **attributes: str) -> Node:
    """A new last child, in its parent's namespace."""
    return etree.SubElement(parent, namespace(parent) + tag, attributes)


def ensured(parent: Node, tag: str, after: str) -> Node:
    """The child of this name. A missing one is put behind those named in `after`, as the format fixes their order."""
    if (found := parent.find(namespace(parent) + tag)) is None:
        earlier = {namespace(parent) + name for name in after.split()}
        at = max((at for at, each in enumerate(parent, 1) if each.tag in earlier), default=0)
        parent.insert(at, found := child(parent, tag))
    return found


def is_on(node: Node, name: str) -> bool:
    return node is not None and node.get(name) in ("1", "true")
