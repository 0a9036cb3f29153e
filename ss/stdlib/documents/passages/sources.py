"""Finds the files under a path, and reads each as pages."""

import os
from collections.abc import Iterator
from pathlib import Path

from ss.formats import format_of, office
from ss.formats.base import Document
from ss.host import disk
from ss.lang.diagnostics import Problem
from ss.stdlib.files.bounds import OutOfBounds
from ss.stdlib.files.folder import Files

FILES = 10_000


def files_under(files: Files, top: str) -> Iterator[str | Problem]:
    """The files of a folder and its subfolders as %list_files spells them, and why any subfolder cannot be listed."""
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
    if files.scratch:  # a dry run's new folders are in its temporary folder
        names |= {file.relative_to(real).parts[0] for file in files.changed if real in file.parent.parents}
    return sorted((name for name in names if not name.startswith((".", "~$"))), reverse=True)


def document(path: Path) -> Document:
    with office.reading(path, (file_format := format_of(path)).name):
        return file_format.pages(path)
