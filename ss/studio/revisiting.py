"""Going back to a run: what resuming it would ignore, and undoing it."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from ss import limits
from ss.config import Config, secrets_of
from ss.console import Console
from ss.diagnostics import Problem, listed
from ss.journal.runs import Run
from ss.journal.stored import load_program
from ss.journal.undo import beyond_undoing, undo
from ss.runtime.inputs import declared, settle_one
from ss.runtime.session import Session
from ss.runtime.settings import Settings
from ss.tools.catalog import BUILTINS
from ss.tools.files.folder import Files

_PASSED_ON = ("allow_write", "allow_local", "allow_shell", "jobs")


def program_of(run: Run) -> Path:
    """Its program as the page names it, however that was typed."""
    path = Path(run.path)
    return path.relative_to(run.folder) if path.is_relative_to(run.folder) else path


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


async def changed_inputs(run: Run, given: dict[str, str]) -> str:
    """Which inputs would have other values in a new run, in words. Empty if none would."""
    program, inputs, kept = run.stored()
    settings, names = Settings(config=Path(kept["config"]) if kept["config"] else None), []
    async with Session(Path(run.path), settings, Console()) as session:
        with suppress(Problem):  # a secret has changed, which resuming reports
            [inputs] = session.secrets.unseal([inputs])
        for wanted, _span in declared(load_program(program, BUILTINS)):
            try:
                now = settle_one(wanted, given, session.files, session.config)
                same = now.get(wanted.name) == inputs.get(wanted.name)
            except Problem:
                same = wanted.name not in given
            names += [] if same else [wanted.name]
    return f"A resumed run keeps the inputs that it began with. These are now different: {listed(names)}." * bool(names)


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
