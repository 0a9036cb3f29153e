"""Past runs: finding and reading them."""

import json
import os
import sys
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from ss.lang.diagnostics import Diagnostic, Problem, Refused
from ss.lang.values import Value
from ss.runtime.journal import database, results
from ss.runtime.journal.entries import STANDARD, CallState
from ss.runtime.journal.relocation import moved, relocate

_GET_GENERATION = 0x80087601  # Linux's FS_IOC_GETVERSION


@dataclass(frozen=True, slots=True)
class PastCall:
    """One row of a journal's `calls` table."""

    key: str
    file: str
    line: int
    tool: str  # "infer", or a name with its %
    request: dict[str, Value]
    state: CallState
    result: Value
    model: str
    tries: int  # requests to the model; 0 for an answer that was reused
    tokens: int
    started: float
    seconds: float

    @property
    def address(self) -> tuple[int, ...]:
        return tuple(map(int, self.key.split()[0].split(".")))

    @property
    def digest(self) -> str:
        return self.key.split()[1]


@dataclass(frozen=True, slots=True)
class Run:
    """A run's summary, with methods that read the rest from its journal."""

    id: str
    file: str  # as it was typed
    path: str
    folder: str
    started: float
    ended: float | None
    status: str  # running, done, failed, stopped, killed, undone, or unreadable
    error: str
    stranded: bool = False  # its folder is no longer at `folder`, though another may be

    @property
    def is_here(self) -> bool:
        """Whether it belongs to the current folder."""
        return not self.stranded and self.folder == str(Path.cwd())

    @property
    def is_within(self) -> bool:
        """Whether it belongs to the current folder, or to one inside it that is not hidden."""
        folder, here = Path(self.folder), Path.cwd()
        is_inside = not self.stranded and folder.is_relative_to(here)
        return is_inside and not any(part.startswith(".") for part in folder.relative_to(here).parts)

    def refuse_if_stranded(self) -> None:
        """Raise Refused rather than let it change the files of a folder that is not its own.

        Someone who stands in a folder of that name means that one: it may have been restored from a backup.
        """
        if self.stranded and self.folder != str(Path.cwd()):
            now = "Another folder has its name now." if os.path.isdir(self.folder) else ""
            hint = "If it was renamed or moved, go into it and try again there. In a copy, run the program anew."
            raise Refused([Diagnostic(f"This run's folder, {self.folder}, is gone. {now}".strip(), hint)])

    def rows(self, query: str, *parameters: str) -> Generator[Any, None, None]:
        path = database.journal_path(self.id)
        with database.reporting(path):
            if connection := database.connect(path):
                with closing(connection):
                    yield from connection.execute(query, parameters)

    def stored(self) -> tuple[dict[str, Any], dict[str, Value], dict[str, Any]]:
        """Its program, inputs and settings."""
        with database.reporting(database.journal_path(self.id)):
            [(program, inputs, settings)] = self.rows("SELECT program, inputs, settings FROM run")
            return json.loads(program), json.loads(inputs), json.loads(settings)

    def usage(self) -> tuple[int, int]:
        """How many model calls it has paid for, and their tokens."""
        [(calls, tokens)] = self.rows("SELECT total(tries), total(tokens) FROM calls")
        return int(calls), int(tokens)

    def cost(self) -> float:
        """What those calls cost, as far as their models had prices."""
        return float(next(self.rows("SELECT total(money) FROM costs"))[0])

    @property
    def is_dry(self) -> bool:
        return bool(next(self.rows("SELECT json_extract(settings, '$.dry_run') FROM run"), [None])[0])

    def origin(self) -> tuple[str | None, bool]:
        """The trigger that started it, in words, and whether it is only the record of a run that could not begin."""
        query = "SELECT json_extract(settings, '$.trigger'), json_extract(settings, '$.never_began') FROM run"
        trigger, never_began = next(self.rows(query), (None, None))
        return trigger or None, bool(never_began)

    def written(self) -> list[str]:
        """The files that it wrote, added to or moved."""
        if self.is_dry:
            return []
        query = "SELECT DISTINCT json_extract(request, ?) FROM calls WHERE state IN ('done', 'started') AND tool = ?"
        writing = ((tool, name) for tool, access in STANDARD.items() for name in access.changed)
        rows = (row for tool, name in writing for row in self.rows(query, f"$.{name}", tool))
        return sorted({path for [path] in rows if path})

    def calls(self, only: str | None = None) -> Iterator[PastCall]:
        """Its calls in the order that they started, or only the one whose key is `only`."""
        every = self.rows("SELECT * FROM whole_calls ORDER BY started")
        rows = every if only is None else self.rows("SELECT * FROM whole_calls WHERE key = ?", only)
        with database.reporting(database.journal_path(self.id)), closing(rows):  # Windows deletes no open file
            for key, file, line, tool, request, state, result, *cost in rows:
                yield PastCall(key, file, line, tool, json.loads(request), state, results.loads(result), *cost)


def folder_mark(folder: str) -> str:
    """What a folder keeps when it is renamed or moved on its disk, and no copy has. Empty if the disk cannot tell.

    The number of a deleted folder is soon given to a new one, so the mark also says when, or as which, it was made.
    """
    with suppress(OSError, ValueError):
        found = os.stat(folder)
        if sys.platform == "linux":
            import fcntl

            opened = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            try:
                birth = int.from_bytes(fcntl.ioctl(opened, _GET_GENERATION, bytes(8)), sys.byteorder)
            finally:
                os.close(opened)
        else:
            birth = int(getattr(found, "st_birthtime", found.st_ctime if sys.platform == "win32" else 0))
        if birth and found.st_ino:
            return f"{found.st_ino}-{birth}"
    return ""


def _located(run: Run, mark: str | None) -> Run:
    """The run with its folder's present place. If that folder was moved and is the current one, it is relocated."""
    if not mark or (there := folder_mark(run.folder)) == mark or (not there and os.path.isdir(run.folder)):
        return run
    if folder_mark(".") != mark or database.storable(here := Path.cwd()) != str(here):  # no journal can hold that name
        return replace(run, stranded=True)
    relocate(run.id, here)
    file, real = (moved(name, run.folder, here) for name in (run.file, run.path))
    return replace(run, file=file, path=real, folder=str(here))


def _read(path: Path) -> Run | None:
    try:
        with database.reporting(path):
            claimed = database.is_claimed(path)
            if (connection := database.connect(path)) is None:
                return None
            with closing(connection):
                [(file, real, folder, started, ended, status, error, mark)] = connection.execute(
                    "SELECT file, path, folder, started, ended, status, error, json_extract(settings, '$.folder_mark')"
                    " FROM run"
                )
            status = "killed" if status == "running" and not claimed else status
            return _located(Run(path.stem, file, real, folder, started, ended, status, error), mark)
    except Problem as problem:
        if not path.exists():  # it has just been pruned
            return None
        reason = f"{problem.diagnostic.title} {problem.diagnostic.hint}"
        return Run(path.stem, "", "", "", path.stat().st_mtime, None, "unreadable", reason)


def run_named(name: str) -> Run | None:
    """The run with just this name. None if it has not begun, or has been deleted."""
    return _read(path) if (path := database.journal_path(name)).exists() else None


def past_runs() -> Iterator[Run]:
    """Every run, the latest first. A name gives the time only to the second, so ties are read to order them."""
    paths = sorted(database.runs_folder().glob("*.sqlite"), reverse=True)
    for _, same_second in groupby(paths, key=lambda path: path.stem.rpartition("-")[0]):
        yield from sorted(filter(None, map(_read, same_second)), key=lambda run: -run.started)


def find_run(name: str | None, unreadable_too: bool = False) -> Run:
    """Find a run by its name, a unique part of that, or its program. Raises Refused if there is none.

    With no name, it is this folder's latest run, or else the latest of all.
    """
    if name is None:
        found = next((run for run in past_runs() if run.folder == str(Path.cwd())), None) or next(past_runs(), None)
        title = "There are no runs yet."
    elif name.lower().endswith(".ss"):
        program = os.path.realpath(name)
        found = next((run for run in past_runs() if run.path == program), None)
        title = f"{name} has no runs."
    else:
        paths = [path for path in database.runs_folder().glob("*.sqlite") if name and name in path.stem]
        found = _read(paths[0]) if len(paths) == 1 else None
        title = f"{len(paths)} runs have {name} in their name." if paths[1:] else f"There is no run called {name}."
    if found is None or (found.status == "unreadable" and not unreadable_too):
        raise Refused([Diagnostic(found.error if found else title, "`strusky runs` lists them.")])
    return found
