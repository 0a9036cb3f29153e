"""Go on with a run that was killed, interrupted, stopped or failed. No finished call is repeated."""

import argparse
import os
import re

from ss.apps.cli import DONE, options
from ss.apps.cli.running import run_to_the_end
from ss.lang.diagnostics import Diagnostic, Refused
from ss.runtime.entry import Resume
from ss.runtime.journal.runs import find_run


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_run_name(parser)
    parser.add_argument("address", nargs="*", metavar="address=ADDRESS", help="a webhook's address that the run had")
    options.add_models(parser)
    options.add_running(parser)
    options.add_spending(parser)
    options.add_temporal(parser, "send model calls to this Temporal server's workers (default: as the run did)")
    parser.add_argument("--no-temporal", action="store_true", help="make the remaining model calls on this computer")
    about = "what to do with a tool call that may or may not have acted"
    parser.add_argument("--unfinished", choices=("repeat", "skip"), help=about)


def execute(args: argparse.Namespace) -> int:
    if args.no_temporal and (args.temporal or args.queue):
        raise Refused([Diagnostic("--no-temporal cannot go with --temporal or --queue.", "Leave one of them out.")])
    if "://" in (args.run or ""):
        args.run, args.address = None, [args.run, *args.address]
    if not all("/" in each for each in args.address):
        title = "A resumed run keeps its inputs, and takes only a webhook's address again."
        raise Refused([Diagnostic(title, "To change an input, run the program anew with --reuse.")])
    given = {str(at): re.sub(r"^\w+=", "", each) for at, each in enumerate(args.address)}
    run, console = find_run(args.run), options.console()
    if run.status == "done":
        console.note(f"The run {run.id} has finished. `strusky replay {run.id}` shows its output again.")
        return DONE
    run.refuse_if_stranded()
    args.config = args.config and args.config.absolute()
    args.allow_read = args.allow_read and [place.absolute() for place in args.allow_read]
    args.allow_write = args.allow_write and [folder.absolute() for folder in args.allow_write]
    try:
        os.chdir(run.folder)
    except OSError:
        raise Refused(
            [Diagnostic(f"This run's folder, {run.folder}, is gone.", "Put it back, or run it anew.")]
        ) from None
    changes = options.given(args) | ({"temporal": None, "queue": None} if args.no_temporal else {})
    return run_to_the_end(Resume(run, changes, say_edits=True, given=given), console)
