"""Run a program."""

import argparse
import sys
from pathlib import Path

from ss.apps.cli import DONE, options
from ss.apps.cli.running import run_to_the_end
from ss.runtime.entry import Start


def configure(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(parser=parser)
    parser.add_argument("-h", "--help", action="store_true", help="show this, or with a FILE, that program's inputs")
    parser.add_argument("file", type=Path, nargs="?", metavar="FILE", help="the .ss program")
    options.add_inputs(parser)
    options.add_exact(parser)
    options.add_loading(parser)
    options.add_running(parser)
    options.add_spending(parser)
    options.add_temporal(parser)
    add = parser.add_argument
    add("--first", type=options.positive, metavar="N", help="a dry run of outermost loops on their first N items")
    add("--dry-run", action="store_true", help="keep every write aside, then list what would have changed")
    add("--reuse", action="store_true", help="take the last run's answers wherever the request is unchanged")
    add("--no-journal", action="store_true", help="keep no record of this run, so that it cannot be resumed or undone")
    parser.add_argument("--yes", "-y", action="store_true", help="do not ask to confirm new readings of loose lines")


def execute(args: argparse.Namespace) -> int:
    if args.help:
        from ss.apps.cli.usage import usage

        print(usage(args) if args.file else args.parser.format_help().rstrip())
        return DONE
    if not args.file:
        args.parser.error("the following arguments are required: FILE")
    plan = Start(
        args.file, options.settings(args), dict(args.inputs), confirm=not args.yes, attended=sys.stderr.isatty()
    )
    return run_to_the_end(plan, options.console())
