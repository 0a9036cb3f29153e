"""List past runs, the latest first, or delete old ones."""

import argparse
import json
from datetime import datetime

from ss.apps.cli import DONE
from ss.lang.diagnostics import Diagnostic, Refused, counted, harmless
from ss.runtime.journal.pruning import delete, prune
from ss.runtime.journal.runs import find_run, past_runs
from ss.runtime.journal.views import run_view


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--json", action="store_true", help="print JSON")
    either = parser.add_mutually_exclusive_group().add_argument
    either("--delete", metavar="RUN", help="delete this one run")
    either("--prune", action="store_true", help="delete finished runs")
    add("--keep", type=_whole, metavar="N", help="with --prune: spare the latest N runs")
    add("--older-than", type=_whole, metavar="DAYS", help="with --prune: spare runs that are younger than this")
    add("--all", action="store_true", help="with --prune: also delete runs that can be resumed, or cannot be read")


def _whole(text: str) -> int:
    if not text.isdecimal() or len(text) > 9:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to 999999999")
    return int(text)


def execute(args: argparse.Namespace) -> int:
    if args.prune:
        _prune(args)
    elif args.all or args.keep is not None or args.older_than is not None:
        raise Refused([Diagnostic("--keep, --older-than and --all choose the runs to delete.", "Add --prune.")])
    elif args.delete is not None:
        delete(run := find_run(args.delete, unreadable_too=True))
        print(json.dumps({"deleted": [run.id], "spared": []}, indent=2) if args.json else f"Deleted the run {run.id}.")
    else:
        _list(args.json)
    return DONE


def _list(as_json: bool) -> None:
    runs = [run_view(run) for run in past_runs()]
    if as_json:
        print(json.dumps(runs, indent=2))
        return
    print(f"{'RUN':<22}  {'STARTED':<16}  {'STATUS':<10}  CALLS    TOKENS  PROGRAM" if runs else "There are no runs.")
    for run in runs:
        started = datetime.fromisoformat(run["started"]).astimezone()
        unread = run["status"] == "unreadable"
        about = run["error"] if unread else f"{run['model_calls']:>5,}  {run['tokens']:>8,}  {run['file']}"
        about += " (dry run)" if run["dry_run"] else ""
        about += f" ({' '.join(run['trigger'].splitlines())})" if run["trigger"] else ""
        print(harmless(f"{run['id']:<22}  {started:%Y-%m-%d %H:%M}  {run['status']:<10}  {about}"))


def _prune(args: argparse.Namespace) -> None:
    deleted, spared = prune(args.keep or 0, args.older_than or 0, args.all)
    if args.json:
        print(json.dumps({"deleted": [run.id for run in deleted], "spared": [run.id for run in spared]}, indent=2))
        return
    print(f"Deleted {counted(len(deleted), 'run')}.")
    if running := sum(args.all or run.status == "running" for run in spared):
        print(f"Kept {counted(running, 'run')} still running.")
    if others := len(spared) - running:
        print(f"Kept {counted(others, 'run')} that can be resumed or cannot be read. --all deletes those too.")
