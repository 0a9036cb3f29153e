"""The runs of this folder and those in it, a page at a time. A journal is opened again only if it may have changed."""

import os
import threading
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, islice
from typing import Any, NamedTuple

from ss.apps.studio.resuming import program_of
from ss.lang.diagnostics import Problem
from ss.runtime.journal import database
from ss.runtime.journal.runs import Run, run_named
from ss.runtime.journal.searching import run_has
from ss.runtime.journal.views import input_views, run_view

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

    def page(self, before: str = "", text: str = "") -> tuple[list[dict[str, Any]], bool]:
        """The latest runs, or those that came before the one named, and whether there are older ones still.

        With a `text`, they are those whose program, inputs or output hold it.
        """
        with self._lock:
            views = [*islice((each for each in self._from(before) if not text or _has(each, text)), PAGE + 1)]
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
        stamp, known = stamp_of(name), self._listed.get(name)
        if known and known.stamp == stamp and known.view["status"] != "running":  # a kill changes no file
            return known
        if (run := run_named(name)) is None:
            return None
        if not run.is_within and run.status != "unreadable":  # a damaged run may be any folder's
            self._others.add(name)
            return None
        self._listed[name] = _Listed(stamp, run.started, summary_of(run))
        return self._listed[name]


def summary_of(run: Run) -> dict[str, Any]:
    """A run as the page shows it: with its program's path from here, and its inputs."""
    if (view := run_view(run))["status"] != "unreadable":
        try:
            named = {} if run.is_here else {"file": program_of(run).as_posix()}
            return view | named | {"inputs": input_views(run)}
        except Problem as problem:
            view |= {"error": problem.diagnostic.title, "resumable": False}
    return view | {"status": "damaged" if "damaged" in view["error"] else "unreadable", "inputs": {}}


def _has(view: dict[str, Any], text: str) -> bool:
    with suppress(Problem):
        return text.casefold() in view["file"].casefold() or bool((run := run_named(view["id"])) and run_has(run, text))
    return False


def _second(name: str) -> str:
    return name.rpartition("-")[0]


def stamp_of(name: str) -> list[tuple[int, int]]:
    """Sizes and times that differ after any write. A reader makes an empty log, which does not count."""
    path, stamp = database.journal_path(name), []
    for file in (path, f"{path}-wal"):
        with suppress(FileNotFoundError):
            if (found := os.stat(file)).st_size:
                stamp.append((found.st_size, found.st_mtime_ns))
    return stamp
