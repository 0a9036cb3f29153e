"""Finds the files that have changed since a run began. A resumed run goes on with them as they were."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from ss.host.secrets import Secrets
from ss.lang.diagnostics import Diagnostic, Problem, Refused
from ss.lang.effects import Signature, UseTool
from ss.lang.values import Value
from ss.runtime.journal.entries import STANDARD
from ss.runtime.journal.runs import PastCall, Run
from ss.runtime.journal.undo import changes_of
from ss.stdlib.files.bounds import OutOfBounds
from ss.stdlib.files.folder import Files
from ss.stdlib.files.versions import digest, hashed

_CLOCK_SLACK = 2  # seconds; some disks keep times no more exactly


def fingerprints(names: Iterable[str], files: Files) -> dict[str, Value]:
    """Hash the files that are read before a run begins: its sources and its file inputs."""
    return {name: _digest(files.locate(name)) for name in names}


def changed_files(run: Run, tools: Mapping[str, Signature], peek: Callable[[UseTool], Value]) -> list[str]:
    """The names of the run's sources, inputs and files read that are different now."""
    files, before = Files(Path(run.folder)), run.stored()[2].get("files", {})
    own = {each.file for each in changes_of(run) if each.kind != "folder" and digest(hashed(each.file)) == each.latest}
    differing = (name for name, now in fingerprints(before, files).items() if now != before[name])
    changed = [name for name in differing if files.locate(name).resolve() not in own]
    return list(dict.fromkeys([*changed, *_changed_reads(run, files, tools, peek)]))


def refuse_if_out_of_place(run: Run) -> None:
    """Raise Refused if a run cannot go on because its folder has moved."""
    run.refuse_if_stranded()
    if (first := run.stored()[2].get("began_in", run.folder)) != run.folder:
        used = (STANDARD[tool] for [tool] in run.rows("SELECT DISTINCT tool FROM calls") if tool in STANDARD)
        if any("memory" in (access.reads, access.changes) for access in used):
            title = f"This run used the memory of {first}, which stays under that name when the folder is moved."
            raise Refused([Diagnostic(title, "Move the folder back to resume it, or run the program anew here.")])


def _digest(path: Path) -> str | None:
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else None  # a pipe is read only once
    except OSError:
        return None


def _changed_reads(
    run: Run, files: Files, tools: Mapping[str, Signature], peek: Callable[[UseTool], Value]
) -> Iterator[str]:
    written = [Path(os.path.abspath(files.locate(path))) for path in run.written()]
    own, seen = {*written, *(path.parent for path in written)}, set[str]()  # the run's own changes do not count
    own_folders = {path for path in written if path.is_dir()}  # it moved or copied files into them
    for call in run.calls():
        tool = tools.get(call.tool[1:])
        if not (tool and tool.access.reads == "files" and call.state in ("done", "caught")) or call.digest in seen:
            continue
        if not (name := UseTool(tool, call.request).path):
            continue
        seen.add(call.digest)
        place = Path(os.path.abspath(files.locate(name)))
        if "*" in place.name or "?" in place.name:
            place = place.parent
        if (
            place not in own
            and place.parent not in own_folders
            and (_touched(place, call) or _holds_touched(place, tool, call))
            and _differs(call, UseTool(tool, call.request), peek)
        ):
            yield name


def _holds_touched(place: Path, tool: Signature, call: PastCall) -> bool:
    """A folder's own times do not change when a file in it is edited."""
    return not tool.access.names_only and any(_touched(each, call) for each in place.glob("*") if each.is_file())


def _touched(place: Path, call: PastCall) -> bool:
    """Whether a file may have changed since this call, by its times. Only those are read again, which is slow."""
    try:
        found = place.stat()
    except (OSError, ValueError):
        return True
    return (place.is_file() or place.is_dir()) and max(found.st_mtime, found.st_ctime) > call.started - _CLOCK_SLACK


def _differs(call: PastCall, again: UseTool, peek: Callable[[UseTool], Value]) -> bool:
    try:
        if (now := peek(again)) == call.result:
            return False
        (secrets := Secrets()).found.add_from(json.dumps(now), is_posted_to=True)
        return bool(now != secrets.unseal(call.result))
    except OutOfBounds:
        return True
    except Problem:
        return call.state == "done"
