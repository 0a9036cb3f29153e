"""Decides whether a run can be resumed. `resume`, the hints, the lists of runs and the studio all ask here."""

import json
from collections.abc import Collection, Mapping
from typing import Any

from ss.lang.diagnostics import Diagnostic, Refused
from ss.runtime.journal import database
from ss.runtime.journal.runs import Run

_ANEW = "Run {file} anew with --reuse, which keeps the answers."
_FROM_PYTHON = "Run it again from Python, with reuse=True to keep its answers."
# What rules out resuming for good, with its error and hint. The first that is true of a run is reported.
_OBSTACLES = {
    "undone": ("The run {id} has been undone, so it cannot go on.", _ANEW),
    "dry_run": ("The run {id} was a dry run, whose writes are gone, so it cannot go on.", _ANEW),
    "first": (  # an older Strusky's trial, whose writes were real
        "The run {id} was a trial with --first, so going on would write partial results to your files.",
        "Put back what it wrote with `strusky undo {id}`. Then run {file} anew with --reuse.",
    ),
    "functions": (
        "This run was given Python functions as tools ({functions}), which the command does not have.",
        _FROM_PYTHON,
    ),
    "from_python": (
        "This run was given a model or a memory store in Python, which the command does not have.",
        _FROM_PYTHON,
    ),
}


def will_be_resumable(settings: Mapping[str, Any], functions: Collection[str]) -> bool:
    """Whether a new run could be resumed if it stopped, given the settings that its journal stores."""
    return not _obstacle({**settings, "functions": functions})


def is_resumable(run: Run) -> bool:
    """Whether a run has stopped short of its end, and can go on."""
    if run.status not in ("failed", "stopped", "killed") or run.stranded:
        return False
    facts = _facts(run)
    return not (facts.get("never_began") or _obstacle(facts))


def has_obstacle(run: Run) -> bool:
    """Whether resuming is ruled out for good, wherever its folder is and whether or not it is still running."""
    return bool(_obstacle(_facts(run)))


def refuse_if_obstacle(run: Run) -> None:
    if found := _obstacle(facts := _facts(run)):
        functions = ", ".join(f"%{name}" for name in facts["functions"])
        title, hint = (text.format(id=run.id, file=run.file, functions=functions) for text in _OBSTACLES[found])
        raise Refused([Diagnostic(title, hint)])


def _obstacle(facts: Mapping[str, Any]) -> str | None:
    return next(filter(facts.get, _OBSTACLES), None)


def _facts(run: Run) -> dict[str, Any]:
    with database.reporting(database.journal_path(run.id)):
        [(settings, functions)] = run.rows("SELECT settings, json_extract(program, '$.functions') FROM run")
        return {**json.loads(settings), "functions": json.loads(functions or "{}"), "undone": run.status == "undone"}
