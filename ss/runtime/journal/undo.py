"""Puts back the files that a run changed. Each is restored all at once, so an undo that is killed can be run again."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from ss.host import atomic, disk
from ss.lang import limits
from ss.lang.diagnostics import Diagnostic, Refused
from ss.runtime.journal import copies, database, held_addresses
from ss.runtime.journal.entries import STANDARD
from ss.runtime.journal.runs import Run, past_runs
from ss.runtime.journal.undo_log import Change, is_special
from ss.stdlib.files.versions import ABSENT, digest, hashed

_DONE = {
    "made": "Removed {}, which the run made.",
    "appended": "Took back what was added to {}.",
    "replaced": "Put back {}.",
}


@dataclass(frozen=True, slots=True)
class Undone:
    """What became of one file. `said` has {} for its name."""

    file: Path
    restored: bool
    said: str


def latest_here() -> Run:
    """This folder's latest real run. To undo another folder's by default would be a surprise."""
    if run := next((run for run in past_runs() if run.folder == str(Path.cwd()) and not run.is_dry), None):
        return run
    raise Refused(
        [Diagnostic("This folder has no run to undo.", "`strusky runs` lists them all. Name the one to undo.")]
    )


def changes_of(run: Run) -> list[Change]:
    """Those that are not undone yet, with each folder after what it holds."""
    return [Change(*row) for row in run.rows("SELECT * FROM changes ORDER BY kind = 'folder', path DESC")]


def beyond_undoing(run: Run) -> list[str]:
    """The tools that it called and that may have changed something other than a file."""
    tools = [tool for [tool] in run.rows("SELECT DISTINCT tool FROM calls WHERE tool != 'infer' ORDER BY tool")]
    return [tool for tool in tools if tool not in STANDARD or STANDARD[tool].changes in ("memory", "anything")]


def undo(run: Run) -> Iterator[Undone]:
    """Restore each file that is still as the run left it. Raises Refused if the run is still going."""
    run.refuse_if_stranded()
    path = database.journal_path(run.id)
    with database.reporting(path):
        if (lock := database.claim(path)) is None:
            raise Refused([Diagnostic(f"The run {run.id} is still running.", "Stop it, or wait until it ends.")])
        connection = database.connect(path)
        assert connection is not None  # whoever found the run has read it
    with closing(lock), closing(connection):
        copies.expire()
        changes = changes_of(run)
        for folder in {change.file.parent for change in changes}:
            atomic.sweep(folder)

        def begin() -> None:
            with database.reporting(path):  # so that a half-undone run is never resumed
                connection.execute("UPDATE run SET status = 'undone' WHERE status != 'undone'")
                held_addresses.release(run.id)

        unrestored = _UnrestoredMoves(changes)
        for found in sorted(changes, key=lambda each: not each.was_moved):
            change = found if run.ended is None else found._replace(previous=found.latest)  # it was not killed
            copy = copies.copy_path(run.id, change.file)
            if outcome := unrestored.spares(change, copy) or _restore(
                change, unrestored.source_for(change, copy), begin
            ):
                if change.was_moved and not outcome.restored:
                    unrestored.add(found, copy)
                yield outcome
            if outcome.restored if outcome else not change.file.is_dir():
                with database.reporting(path):
                    connection.execute("DELETE FROM changes WHERE path = ?", [change.path])
                    atomic.patiently(copy.unlink, missing_ok=True)


class _UnrestoredMoves:
    """The moved files that could not be put back. Undoing where they went might delete all that is left of them."""

    def __init__(self, changes: list[Change]) -> None:
        self._holders = {change.latest: change.file for change in changes}
        self._contents: set[str] = set()
        self._any_without_copy = False

    def source_for(self, change: Change, copy: Path) -> Path:
        """A moved file whose copy has expired may still be where it went."""
        return self._holders.get(change.original, copy) if change.was_moved and not copy.exists() else copy

    def add(self, change: Change, copy: Path) -> None:
        self._contents |= {change.original, change.previous} - {ABSENT}
        self._any_without_copy |= digest(hashed(copy)) != change.original

    def spares(self, change: Change, copy: Path) -> Undone | None:
        at_risk = change.latest in self._contents or (self._any_without_copy and change.latest != ABSENT)
        said = "Left {} alone: it may be a moved file that could not be put back in its old place."
        return Undone(change.file, False, said + _where_kept(copy)) if at_risk else None


def _where_kept(copy: Path) -> str:
    return f" What it held before the run is in {copy}" if copy.is_file() else ""


def _restore(change: Change, copy: Path, begin: Callable[[], None]) -> Undone | None:
    """None if there is nothing to say: it is as it was already, or is a folder."""
    file = change.file
    moved = Path(os.path.realpath(file)) != file  # a link has taken its place, and may lead anywhere
    if change.kind == "folder":
        with suppress(OSError):  # it is not empty
            if not moved:
                file.rmdir()
        return None
    try:
        now = None if moved or is_special(file) else digest(hashed(file))
        if now == change.original:
            return None
        if change.mixed or now not in (change.previous, change.latest):
            how = (
                "is gone" if now == ABSENT else "was also changed by something else" if change.mixed else "has changed"
            )
            return Undone(file, False, f"Left {{}} alone: it {how} since the run.{_where_kept(copy)}")
        if change.kind == "replaced" and digest(hashed(copy)) != change.original:
            kept = f"Copies are kept for {limits.UNDO_DAYS} days, and up to {limits.UNDO_BYTES:,} bytes in all."
            return Undone(file, False, f"Left {{}} alone: its copy is gone or damaged. {kept}")
        begin()
        _put_back(change, copy)
    except OSError as error:
        found = disk.file_problem("put back", "{}", error).diagnostic
        return Undone(file, False, f"{found.title} {found.hint}")
    edited = f" That is as it was edited during the run. What it held before the run is in {copies.first_copy(copy)}"
    return Undone(file, True, _DONE[change.kind] + (edited if copies.first_copy(copy).exists() else ""))


def _put_back(change: Change, copy: Path) -> None:
    file = change.file
    if change.kind == "made":
        atomic.patiently(file.unlink)
        return
    if change.kind == "replaced":
        file.parent.mkdir(parents=True, exist_ok=True)  # a file was moved out of it, and it has been deleted since
        atomic.replace_file(file, copy)
    else:
        atomic.cut_links(file)
        atomic.patiently(os.truncate, file, change.size)
    with suppress(OSError):  # some disks keep neither
        file.chmod(change.mode)
        os.utime(file, ns=(change.modified, change.modified))
