"""Rewrite programs in exact form, keeping their comments."""

import argparse
import difflib
import sys
from pathlib import Path

from ss.apps.cli import DONE, FAILED, REFUSED, options, report
from ss.apps.cli.check import report_unchecked
from ss.apps.cli.rewrite import read_as_saved, rewrite
from ss.lang.diagnostics import StruskyError
from ss.runtime.inspection.fmt import formatted


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE", help="the .ss programs")
    parser.add_argument("--check", action="store_true", help="change nothing; exit with 1 if a file would change")
    parser.add_argument("--diff", action="store_true", help="change nothing; show what would change")
    options.add_loading(parser)
    parser.set_defaults(start_servers="for loose lines")


def execute(args: argparse.Namespace) -> int:
    status = DONE
    for path in args.files:
        try:
            status = max(status, _format(path, args))
        except StruskyError as error:
            report(error.diagnostics)
            status = REFUSED
    return status


def _format(path: Path, args: argparse.Namespace) -> int:
    old = read_as_saved(path)
    loaded = options.load(args, path, old)
    report_unchecked(loaded)
    new = formatted(loaded, old)
    options.show_new_readings(loaded, exact=True)
    looking = args.check or args.diff
    if not looking:
        rewrite(path, old, new)
    if new == old:
        return DONE
    if args.diff:
        for line in difflib.unified_diff(old.splitlines(True), new.splitlines(True), str(path), str(path)):
            print(line, end="" if line.endswith("\n") else "\n\\ No newline at end of file\n")
    print(f"{'Would rewrite' if looking else 'Rewrote'} {path}.", file=sys.stderr)
    return FAILED if args.check else DONE
