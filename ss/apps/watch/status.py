"""What a program's triggers are doing, for the studio. It changes nothing, and never gives the token."""

import time
from collections.abc import Sequence
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ss.apps.watch import schedules
from ss.apps.watch.store import Store, store_path
from ss.lang import opcodes as op
from ss.lang.analysis.english import occasion
from ss.lang.compiler.triggers import schedule_in_words
from ss.lang.diagnostics import Problem
from ss.runtime.journal import database
from ss.runtime.journal.runs import run_named


def trigger_status(program: Path, triggers: Sequence[op.Trigger]) -> dict[str, Any]:
    """As JSON: {watching, triggers: [{on, what, words, next, waiting, last: {run, started, status} or null}]}.

    Only a schedule has a `next`. One in the past was missed, and runs when a watcher starts. Raises Problem.
    """
    latest, marks, waiting = dict[tuple[str, str], Any](), dict[str, schedules.Mark](), dict[tuple[str, str], int]()
    if (path := store_path(program)).exists():
        with closing(Store(program, read_only=True)) as store:
            if store.version:
                latest = {(kind, what): _last(*run) for kind, what, *run in store.execute("SELECT * FROM latest")}
                waiting = {(each.on, each.what): store.waiting(each.on, each.what) for each in triggers}
                marks = schedules.marks(store)
    views = [
        {
            "on": each.on,
            "what": each.what,
            "words": occasion(each),
            "next": _next(each.what, marks.get(each.what)) if each.on == "every" else None,
            "waiting": waiting.get((each.on, each.what), 0),
            "last": latest.get((each.on, each.what)),
        }
        for each in triggers
    ]
    return {"watching": database.is_claimed(path), "triggers": views}


def _last(name: str, started: float) -> dict[str, str | None]:
    """It has no status before it has begun, or after it has been deleted."""
    return {"run": name, "started": _moment(started), "status": run.status if (run := run_named(name)) else None}


def _next(cron: str, mark: schedules.Mark | None) -> str | None:
    try:
        schedule_in_words(cron)
    except Problem:  # the checks report it
        return None
    zone = schedules.local_zone()
    due = schedules.next_due(cron, mark or schedules.mark_at(time.time(), zone), zone)
    return None if due is None else _moment(due)


def _moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
