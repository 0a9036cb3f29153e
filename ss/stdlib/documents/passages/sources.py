"""Finds the files under a path, and reads each as pages."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ss.formats import office
from ss.formats.text import KINDS, MAIL, PDF, PICTURE, WORD, document_text
from ss.host import disk
from ss.lang.diagnostics import Problem
from ss.stdlib.files.bounds import OutOfBounds
from ss.stdlib.files.folder import Files

FILES = 10_000
_PLAIN = (".txt", ".text", ".md", ".markdown", ".rst")


@dataclass
class Document:
    pages: list[tuple[int | None, str]] = field(default_factory=list)  # each with its number, if it has one
    gaps: list[str] = field(default_factory=list)  # a sentence for each part that could not be read


def is_document(name: str) -> bool:
    """Whether a file of this name is searched when it is found in a folder."""
    return (ending := Path(name).suffix.lower()) in _PLAIN or KINDS.get(ending) in (PDF, WORD, MAIL)


def files_under(files: Files, top: str) -> Iterator[str | Problem]:
    """The files of a folder and its subfolders as %list_files spells them, and why any subfolder is shut."""
    waiting, seen, count = [top], set[str](), 0
    while waiting:
        folder = waiting.pop()
        if (real := os.path.realpath(files.folder / os.path.expanduser(folder))) in seen:  # a link leads back to it
            continue
        seen.add(real)
        try:
            names = files.listing(folder)
            waiting += [(Path(folder) / name).as_posix() for name in _subfolders(files, folder, Path(real))]
        except Problem as problem:
            if folder == top or isinstance(problem, OutOfBounds):
                raise
            yield problem
            continue
        if (count := count + len(names)) + len(seen) > FILES:
            raise Problem(f"{top} holds more than the limit of {FILES:,} files.", "Search one of its subfolders.")
        yield from map(str, names)


def _subfolders(files: Files, folder: str, real: Path) -> list[str]:
    if not (place := files.locate(folder)).is_dir():  # it is a pattern
        return []
    try:
        with os.scandir(place) as entries:
            names = {entry.name for entry in entries if entry.is_dir()}
    except OSError as error:
        raise disk.file_problem("list", folder, error) from None
    if files.scratch:  # a dry run's new folders are aside
        names |= {file.relative_to(real).parts[0] for file in files.changed if real in file.parent.parents}
    return sorted((name for name in names if not name.startswith((".", "~$"))), reverse=True)


def document(path: Path) -> Document:
    if (kind := KINDS.get(path.suffix.lower())) is None or kind not in _READERS:
        return Document([(None, document_text(path))])
    with office.reading(path, kind.name):
        return _READERS[kind](path)


def _pdf(path: Path) -> Document:
    from ss.formats.pdf import reader

    reader.check_has_text(path, pages := reader.pages(path))
    gaps = [f"Page {page.number} of {path} {reader.NOTES[page.fault]}." for page in pages if page.unread]
    return Document([(page.number, page.text) for page in pages], gaps)


def _word(path: Path) -> Document:
    from ss.formats.word import reader

    pages = list(enumerate(reader.pages(path), 1))
    gaps = [f"Page {n} of {path} has a part that was not read." for n, text in pages if reader.has_gap(text)]
    return Document([*pages], gaps)


def _picture(path: Path) -> Document:
    from ss.formats.scans import reader

    pages = list(enumerate(reader.pages(path), 1))
    gaps = [f"Page {n} of {path} has no text that could be recognised." for n, text in pages if not text]
    return Document([*pages] if len(pages) > 1 else [(None, pages[0][1])], gaps)


def _mail(path: Path) -> Document:
    from ss.formats.mail import reader

    found = Document([(None, str(mail := reader.opened(path)))])
    for name, text in reader.attached_texts(mail):
        if isinstance(text, Problem):
            found.gaps.append(f"The attachment {name} of {path} was not read: {text.diagnostic.title}")
        else:
            found.pages.append((None, text))
    return found


_READERS = {PDF: _pdf, WORD: _word, PICTURE: _picture, MAIL: _mail}
