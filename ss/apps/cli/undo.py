"""Put back what a run replaced, added to or made. A file that has changed since is named and left alone."""

import argparse
from pathlib import Path

from ss.apps.cli import DONE, FAILED, options
from ss.host.config import Config, secrets_of
from ss.lang.diagnostics import Diagnostic, Refused, harmless, listed
from ss.runtime.journal.runs import Run, find_run, past_runs
from ss.runtime.journal.undo import beyond_undoing, changes_of, latest_here, undo
from ss.stdlib.files.folder import Files


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_run_name(parser)


def execute(args: argparse.Namespace) -> int:
    run = latest_here() if args.run is None else find_run(args.run)
    is_old = not run.stored()[2].get("undoable")
    if is_old and not changes_of(run) and run.status != "undone" and (written := run.written()):
        title = f"The run {run.id} cannot be undone: it was begun by an older Strusky, which kept no copies."
        raise Refused([Diagnostic(title, f"It wrote: {listed(written)}. Restore those from a backup.")])
    here, outcomes = Files(Path.cwd()), []
    hide = secrets_of(Config()).hide
    for outcome in undo(run):
        print(harmless(hide(outcome.said.replace("{}", here.shown(outcome.file), 1))), flush=True)
        outcomes.append(outcome.restored)
    if not outcomes:
        print(_nothing_to_do(run, named=args.run is not None))
    elif is_old:
        print("An older Strusky began this run, so only what it wrote after it was resumed could be undone.")
    if tools := beyond_undoing(run):
        print(harmless(f"Undo covers files only. Whatever these did stays done: {', '.join(tools)}"))
    return DONE if all(outcomes) else FAILED


def _nothing_to_do(run: Run, named: bool) -> str:
    why = "has been undone already" if run.status == "undone" else "left no file changed"
    others = (each for each in past_runs() if each.folder == run.folder and each.status != "undone")
    earlier = None if named else next(filter(changes_of, others), None)
    other = f" For the last one that changed a file: strusky undo {earlier.id}" if earlier else ""
    return f"Nothing to undo: the run {run.id} {why}.{other}"
