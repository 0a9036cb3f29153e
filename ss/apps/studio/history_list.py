"""This folder's runs, a page at a time. A journal is opened again only if it may have changed."""

import os
import threading
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, islice
from typing import Any, NamedTuple

from ss.runtime.journal import database
from ss.runtime.journal.runs import run_named
from ss.runtime.journal.views import run_view

PAGE = 100


class _Listed(NamedTuple):
    stamp: list[tuple[int, int]]
    started: float
    view: dict[str, Any]


class RunList:
    def __init__(self) -> None:
        self._listed: dict[str, _Listed] = {}
        self._others: set[str] = set()  # another folder's run never becomes this one's
        self._lock = threading.Lock()

    def page(self, before: str = "") -> tuple[list[dict[str, Any]], bool]:
        """The latest runs, or those that came before the one named, and whether there are older ones still."""
        with self._lock:
            views = [*islice(self._from(before), PAGE + 1)]
        return views[:PAGE], len(views) > PAGE

    def _from(self, before: str) -> Iterator[dict[str, Any]]:
        names: set[str] = set()
        with suppress(FileNotFoundError):
            names = {file[:-7] for file in os.listdir(database.runs_folder()) if file.endswith(".sqlite")}
        for second, same in groupby(sorted(names - self._others, reverse=True), key=_second):
            if before and second > _second(before):
                continue
            views = [each.view for each in sorted(filter(None, map(self._look, same)), key=lambda run: -run.started)]
            ids = [view["id"] for view in views]
            yield from views[ids.index(before) + 1 :] if before in ids else views

    def _look(self, name: str) -> _Listed | None:
        stamp, known = _stamp(name), self._listed.get(name)
        if known and known.stamp == stamp and known.view["status"] != "running":  # a kill changes no file
            return known
        if (run := run_named(name)) is None or run.status == "unreadable":
            return None
        if not run.is_here:
            self._others.add(name)
            return None
        self._listed[name] = _Listed(stamp, run.started, run_view(run))
        return self._listed[name]


def _second(name: str) -> str:
    return name.rpartition("-")[0]


def _stamp(name: str) -> list[tuple[int, int]]:
    """Sizes and times that differ after any write. A reader makes an empty log, which does not count."""
    path, stamp = database.journal_path(name), []
    for file in (path, f"{path}-wal"):
        with suppress(FileNotFoundError):
            if (found := os.stat(file)).st_size:
                stamp.append((found.st_size, found.st_mtime_ns))
    return stamp
