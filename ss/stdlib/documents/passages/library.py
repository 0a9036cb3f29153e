"""The passages that a run has read. A file is read and embedded again only when it changes."""

import os
import stat
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from ss.formats import format_of
from ss.host import disk
from ss.host.console import Console
from ss.lang.diagnostics import Diagnostic, Problem, counted
from ss.lang.values import Value
from ss.stdlib.documents.passages import cutting, sources
from ss.stdlib.documents.passages.ranking import Ranking
from ss.stdlib.files.folder import Files
from ss.stdlib.memory.base import Embedder

CHARACTERS = 20_000_000  # of one path's text, and of all that is kept for other paths
_KEPT_PATHS = 1_000
_WORTH_A_NOTE = 200  # passages
_OTHER_KINDS = "A folder is searched for documents, slides, text, Markdown and mail. Name any other file by itself."

Stamp = tuple[int, ...]


@dataclass
class _File:
    stamp: Stamp
    ids: list[int] = field(default_factory=list)
    size: int = 0
    gaps: list[str] = field(default_factory=list)
    problem: Diagnostic | None = None


class _Index:
    """The passages under one path."""

    def __init__(self, ranking: Ranking) -> None:
        self.ranking = ranking
        self.files: dict[str, _File] = {}
        self.places: dict[int, tuple[str, int | None]] = {}  # the file and page of each passage
        self.size = 0

    def add(self, name: str, place: Path, stamp: Stamp) -> None:
        self.remove(name)
        file = _File(stamp)
        try:
            document = sources.document(place)
        except Problem as problem:
            file.problem = Diagnostic(problem.diagnostic.title.replace(str(place), name), problem.diagnostic.hint)
        else:
            file.size = sum(len(text) for _, text in document.pages)
            if self.size + file.size > CHARACTERS:
                title = f"With {name}, the text to search is past the limit of {CHARACTERS:,} characters."
                raise Problem(title, "Search a smaller file, or one subfolder at a time.")
            file.gaps = [gap.replace(str(place), name) for gap in document.gaps]
            for number, text in document.pages:
                file.ids += (ids := self.ranking.add([*cutting.passages(text)]))
                self.places |= dict.fromkeys(ids, (name, number))
        self.files[name] = file
        self.size += file.size

    def remove(self, name: str) -> None:
        if file := self.files.pop(name, None):
            self.ranking.remove(file.ids)
            self.size -= file.size
            for each in file.ids:
                del self.places[each]


class Library:
    def __init__(self, files: Files, console: Console, get_embedder: Callable[[], Embedder]) -> None:
        self._files, self._console, self._get_embedder = files, console, get_embedder
        self._indexes: dict[str, _Index] = {}  # the one used last comes last
        self._warned: set[str] = set()

    def best(self, path: str, question: str, limit: int) -> list[Value]:
        index = self._index(path)
        names, left_out = self._names(path)
        self._refresh(index, names)
        problems = [file.problem for file in index.files.values() if file.problem]
        if not index.places:
            first = [*problems, *left_out, Diagnostic("", _OTHER_KINDS)][0]
            titles = " ".join(each.title for each in [*problems, *left_out])
            raise Problem(f"There is no text to search in {path}. {titles}".strip(), first.hint)
        gaps = [Diagnostic(gap) for file in index.files.values() for gap in file.gaps]
        self._warn(path, [*problems, *gaps, *left_out])
        return [
            {"text": text, "file": index.places[each][0], "page": index.places[each][1]}
            for each, text in index.ranking.best(question, limit)
        ]

    def close(self) -> None:
        for index in self._indexes.values():
            index.ranking.close()

    def _index(self, path: str) -> _Index:
        key = Path(path).as_posix()
        index = self._indexes.pop(key, None) or _Index(Ranking(self._get_embedder))
        while len(self._indexes) >= _KEPT_PATHS or sum(each.size for each in self._indexes.values()) > CHARACTERS:
            self._indexes.pop(next(iter(self._indexes))).ranking.close()
        self._indexes[key] = index
        return index

    def _names(self, path: str) -> tuple[list[str], list[Diagnostic]]:
        """The files to search, and what is left out."""
        place = self._files.locate(path)
        if not os.path.isdir(place) and (os.path.exists(place) or not any(sign in path for sign in "*?")):
            return [Path(path).as_posix()], []
        found = list(sources.files_under(self._files, path))
        names = [each for each in found if isinstance(each, str)]
        left_out = [each.diagnostic for each in found if isinstance(each, Problem)]
        if others := [name for name in names if not format_of(name).is_searched]:
            more = f" and {len(others) - 10:,} more" if len(others) > 10 else ""
            left_out.append(Diagnostic(f"Of another kind: {', '.join(others[:10])}{more}.", _OTHER_KINDS))
        return [name for name in names if format_of(name).is_searched], left_out

    def _refresh(self, index: _Index, names: list[str]) -> None:
        for name in index.files.keys() - names:
            index.remove(name)
        new = 0
        for name in names:
            stamp = _stamp(name, place := self._files.source(name))
            if name not in index.files or index.files[name].stamp != stamp:
                index.add(name, place, stamp)
                new += len(index.files[name].ids)
        if new > _WORTH_A_NOTE:
            self._console.note(f"Preparing {counted(new, 'passage')} for search by meaning, once in this run.")

    def _warn(self, path: str, missed: list[Diagnostic]) -> None:
        if news := [each for each in missed if each.title not in self._warned]:
            self._warned.update(each.title for each in news)
            title = "\n  ".join([f"Not all of {path} was searched.", *(each.title for each in news)])
            hint = "\n".join(dict.fromkeys(each.hint or "Look at those parts yourself." for each in news))
            self._console.warn(Diagnostic(title, hint, severity="warning"))


def _stamp(name: str, place: Path) -> Stamp:
    try:
        found = place.stat()
    except (OSError, ValueError) as error:
        raise disk.file_problem("read", name, error) from None
    if not stat.S_ISREG(found.st_mode):
        raise Problem(f"{name} is a pipe or a device, which cannot be searched.", "Save its text in a file first.")
    return found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino
