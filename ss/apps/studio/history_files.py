"""The files that a run wrote, and whether each is still as the run left it."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from ss.apps.studio.folder import Folder, Forbidden
from ss.lang import limits
from ss.lang.masking import mask
from ss.runtime.journal.runs import Run
from ss.runtime.journal.undo import changes_of
from ss.runtime.journal.undo_log import Change
from ss.stdlib.files.versions import ABSENT, digest, hashed

_CLOCK_SLACK = 2  # seconds; some disks keep times no more exactly


def written_files(run: Run, folder: Folder) -> dict[str, Any]:
    """The first of them, each with its state: same, changed, gone, undone, or withheld from the page."""
    changes = [change for change in changes_of(run) if change.kind != "folder"]
    left: dict[Path, Change | None] = {change.file: change for change in changes if change.latest != ABSENT}
    if not changes or run.status == "undone":  # an older Strusky kept no such rows, and an undo deletes them
        left = dict.fromkeys(Path(run.folder, name) for name in run.written()) | left
    shown = [_view(run, file, left[file], folder) for file in sorted(left)[: limits.SHOWN_FILES]]
    return {"files": shown, "file_count": len(left), "undoable": bool(changes) and run.status != "running"}


def _view(run: Run, file: Path, change: Change | None, folder: Folder) -> dict[str, str]:
    name = (file.relative_to(folder.root) if file.is_relative_to(folder.root) else file).as_posix()
    try:
        folder.file(name)
        state = _state(run, file, change) if mask(name) == name else "withheld"
    except (Forbidden, OSError):
        state = "withheld"
    return {"path": mask(name), "state": state}


def _state(run: Run, file: Path, change: Change | None) -> str:
    if change is None and run.status == "undone":
        return "undone"
    if not file.is_file():
        return "gone"
    found = file.stat()
    if run.status == "running":
        return "same"
    if change is None:
        ended = run.ended or next(run.rows("SELECT max(started + seconds) FROM calls"))[0]
        return "changed" if found.st_mtime > ended + _CLOCK_SLACK else "same"
    now = _digest(file, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns)
    return "same" if now == change.latest else "changed"


@lru_cache(maxsize=10 * limits.SHOWN_FILES)
def _digest(file: Path, *stamp: int) -> str:
    """The page keeps asking, so a file is read again only when its stamp differs."""
    return digest(hashed(file))
