"""A watcher's hold on a run's name, so that it can tell a run that never began from one that has been deleted.

A hold is an empty file beside the journal. Deleting a held run leaves its list of changed files there.
"""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from ss.host import atomic
from ss.runtime.journal import database
from ss.runtime.journal.undo_log import Change

_VERSION = 1


def _path(run: str) -> Path:
    return database.runs_folder() / f"{run}.held"


def hold(run: str) -> None:
    with database.reporting(database.journal_path(run)):
        database.runs_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        atomic.replace_file(_path(run), b"", 0o600)


def release(run: str) -> None:
    with database.reporting(database.journal_path(run)):
        _path(run).unlink(missing_ok=True)


def is_held(run: str) -> bool:
    return _path(run).exists()


def note_deleted(run: str, changes: Iterable[Change]) -> None:
    """Record that a held run is being deleted."""
    rows = [[os.fsdecode(change.path), *change[1:]] for change in changes]
    atomic.replace_file(_path(run), json.dumps({"version": _VERSION, "changes": rows}).encode(), 0o600)


def was_deleted(run: str) -> bool:
    """For a run that was held. If the hold itself is gone, someone has emptied the folder."""
    return not is_held(run) or _path(run).stat().st_size > 0


def left_by(run: str) -> list[Change]:
    """The changes of a held run that has been deleted."""
    with database.reporting(database.journal_path(run)):
        text = _path(run).read_bytes() if is_held(run) else b""
        return [Change(os.fsencode(path), *rest) for path, *rest in json.loads(text)["changes"]] if text else []
