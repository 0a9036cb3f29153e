"""A filled copy of a Word template. Only the parts that hold a field change, and the rest are copied as they are."""

import io
import posixpath
import re
import zipfile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from lxml import etree

from ss.formats import office
from ss.formats.word.filling import Filler, Source
from ss.formats.word.package import Package
from ss.lang.diagnostics import Problem

_TEMPLATES = (".docx", ".dotx", ".docm", ".dotm")
_TYPES = {
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml",
    ".docm": "application/vnd.ms-word.document.macroEnabled.main+xml",
}
_MAIN_TYPE = re.compile(r".*(?:wordprocessingml|ms-word)\.(?:document|template)\.(?:macroEnabled\w*\.)?main\+xml")
_SHOWN = ("header", "footer", "footnotes", "endnotes", "diagramData", "diagramDrawing")


def filled_document(template: Path, path: Path, source: Source) -> bytes:
    if template.suffix.lower() not in _TEMPLATES:
        hint = "Save it in Word as .docx. For a template of plain text, use %fill."
        raise Problem(f"%fill_document fills Word files, and {template} is not a .docx or .dotx file.", hint)
    if (ending := path.suffix.lower()) not in _TYPES:
        hint = "End the name with .docx. For a PDF, open that file in Word and save it as one."
        raise Problem(f"%fill_document makes a Word file, and {path} is not named as one.", hint)
    with office.reading(template, "a Word document"), zipfile.ZipFile(office.unpackable(template)) as archive:
        package = Package(archive)
        links = package.links(package.main).values()
        if ending == ".docx" and any(kind == "vbaProject" for kind, _ in links):
            hint = "End the new file's name with .docm, or save the template as .docx, which has no macros."
            raise Problem(f"{template} has macros, which {path} cannot hold.", hint)
        shown = dict.fromkeys([package.main, *(name for kind, name in links if kind in _SHOWN)])
        changed = _filled_parts(archive, package, [*shown], template, source)
        changed |= _retyped(archive, package, _TYPES[ending])
        with zipfile.ZipFile(file := io.BytesIO(), "w") as copy:
            for name in dict.fromkeys(archive.namelist()):
                copy.writestr(zipfile.ZipInfo(name), changed.get(name) or archive.read(name), zipfile.ZIP_DEFLATED)
    return file.getvalue()


def _filled_parts(
    archive: zipfile.ZipFile, package: Package, shown: list[str], template: Path, source: Source
) -> dict[str, bytes]:
    changed, filler = {}, Filler()
    for part in (each for each in shown if each in package.names or each == package.main):
        folder, file = posixpath.split(part)
        name, listing = package.names[part], package.names.get(posixpath.join(folder, "_rels", f"{file}.rels"))
        root, links = _parsed(archive, name), _parsed(archive, listing) if listing else None
        if filler.fill_part(root, links, source):
            changed[name] = _bytes(root)
            changed |= {listing: _bytes(links)} if listing else {}
    if filler.merge_fields:
        name = filler.merge_fields[0]
        title = f"{template} has fields of Word's own mail merge, such as «{name}», which would stay unfilled."
        raise Problem(title, f"Delete each, and type its name between braces, as in {{{name}}}.")
    return changed


def _retyped(archive: zipfile.ZipFile, package: Package, kind: str) -> dict[str, bytes]:
    """Word refuses a .docx that says it is a template."""
    types = _parsed(archive, name := package.names["[content_types].xml"])
    mains = [each for each in types if _MAIN_TYPE.fullmatch(each.get("ContentType", ""))]
    named = [each for each in mains if unquote(each.get("PartName", "")).lower().lstrip("/") == package.main]
    if not (mains := named or mains):
        raise ValueError("it holds another kind of document")
    if mains[0].get("ContentType") == kind:
        return {}
    mains[0].set("ContentType", kind)
    return {name: _bytes(types)}


def _parsed(archive: zipfile.ZipFile, name: str) -> Any:
    root = etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False, no_network=True))
    if root.getroottree().docinfo.doctype:
        raise ValueError(f"its part {name} has a DOCTYPE")
    return root


def _bytes(root: Any) -> bytes:
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True))
