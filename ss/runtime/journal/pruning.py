"""Deleting past runs. One that is running is never deleted."""

import shutil
import time
from contextlib import closing, suppress
from pathlib import Path

from ss.host import atomic
from ss.lang.diagnostics import Diagnostic, Problem, Refused
from ss.runtime.journal import database, held_addresses, reservations
from ss.runtime.journal.runs import Run, past_runs
from ss.runtime.journal.undo import changes_of

_DAY = 86_400
_LONGEST_START = 60  # seconds; a younger file may belong to a run that is about to begin


def prune(keep: int = 0, older_than: float = 0, unfinished: bool = False) -> tuple[list[Run], list[Run]]:
    """Delete old runs, and return those deleted and those spared. `older_than` is in days."""
    runs, deleted, spared = list(past_runs()), list[Run](), list[Run]()
    for run in runs[keep:]:
        if not older_than or (run.ended or run.started) < time.time() - older_than * _DAY:
            wanted = unfinished or run.status in ("done", "undone")
            (deleted if wanted and _delete(database.journal_path(run.id), run) else spared).append(run)
    _delete_leftovers({run.id for run in runs})
    return deleted, spared


def delete(run: Run) -> None:
    if not _delete(database.journal_path(run.id), run):
        raise Refused([Diagnostic(f"The run {run.id} is still running.", "Stop it, or wait until it ends.")])


def clear_half_made(name: str) -> None:
    """Delete what a run left that was killed before it began, so that its name can be used."""
    if (path := database.journal_path(name)).exists():
        _delete(path)


def _delete_leftovers(runs: set[str]) -> None:
    """Delete the files of runs that were killed before they began."""
    for file in list(database.runs_folder().glob("*")):
        if file.stem not in runs and file.suffix in (".sqlite", ".lock"):
            with database.reporting(file), suppress(FileNotFoundError):
                if file.stat().st_mtime < time.time() - _LONGEST_START:
                    _delete(database.journal_path(file.stem))


def _delete(path: Path, run: Run | None = None) -> bool:
    with database.reporting(path):
        if (lock := database.claim(path)) is None:
            return False
        with closing(lock):
            if run and reservations.is_held(run.id):
                changes = []
                with suppress(Problem):  # a damaged journal can still be deleted
                    changes = changes_of(run)
                reservations.note_deleted(run.id, changes)
            shutil.rmtree(database.copies_folder(path.stem), ignore_errors=True)
            held_addresses.release(path.stem)
            for suffix in (".sqlite-wal", ".sqlite-shm", ".sqlite-journal", ".sqlite"):
                atomic.patiently(path.with_suffix(suffix).unlink, missing_ok=True)
        atomic.patiently(path.with_suffix(".lock").unlink, missing_ok=True)
    return True
