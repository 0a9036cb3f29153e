"""Going back to a run: what resuming it would ignore, and undoing it."""

import os
from pathlib import Path
from typing import Any

from ss.host.config import Config, secrets_of
from ss.lang import limits
from ss.runtime.journal.runs import Run
from ss.runtime.journal.undo import beyond_undoing, undo
from ss.runtime.settings import Settings
from ss.stdlib.files.folder import Files

_PASSED_ON = ("allow_read", "allow_write", "allow_local", "allow_shell", "jobs")


def program_of(run: Run) -> Path:
    """Its program as the page names it, however that was typed."""
    path = Path(run.path)
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def passed_on(studio: Settings, own_config: bool) -> dict[str, object]:
    """The studio's settings that a resumed run gets. It keeps its config, unless the user chose the studio's."""
    changes: dict[str, object] = {name: given for name in _PASSED_ON if (given := getattr(studio, name))}
    if studio.max_steps != limits.STEPS:
        changes["max_steps"] = studio.max_steps
    if studio.config and not own_config:
        changes["config"] = studio.config
    return changes | {"shows_registers": True}


def other_config(run: Run, studio: Settings) -> str | None:
    """The studio's --config, if the run had another."""
    return str(studio.config) if studio.config and os.path.abspath(studio.config) != run.stored()[2]["config"] else None


def undone(run: Run) -> dict[str, Any]:
    """Undo a run, and say what became of each file."""
    here, hide, outcomes = Files(Path.cwd()), secrets_of(Config()).hide, [*undo(run)]
    said = [hide(each.said.replace("{}", here.shown(each.file), 1)) for each in outcomes]
    whole = all(each.restored for each in outcomes)
    if not run.stored()[2].get("undoable") and run.written():
        said, whole = [*said, "An older Strusky began this run, and kept no copies of what it wrote."], False
    said = said or ["Nothing needed putting back: the run left no file changed."]
    if tools := beyond_undoing(run):
        said.append(f"Undo covers files only. Whatever these did stays done: {', '.join(tools)}")
    return {"said": said, "whole": whole}
