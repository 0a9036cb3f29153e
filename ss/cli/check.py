"""Find errors and likely mistakes without running anything. New readings of loose lines are saved."""

import argparse
import json
from pathlib import Path

from ss.cli import DONE, REFUSED, options, report
from ss.diagnostics import Refused, Span, counted
from ss.review.check import as_json, check


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the .ss program")
    parser.add_argument("--json", action="store_true", help="print a JSON list, an entry for each problem")
    options.add_loading(parser)


def execute(args: argparse.Namespace) -> int:
    try:
        loaded = options.load(args, args.file, save=True)
    except Refused as refusal:
        found = [each.at(Span(str(args.file), 0)).coded("cannot-load") for each in refusal.diagnostics]
    else:
        options.show_new_readings(loaded)
        found = check(loaded)
    errors = sum(each.severity == "error" for each in found)
    if args.json:
        print(json.dumps([*map(as_json, found)], ensure_ascii=False, indent=2))
    else:
        if found:
            report(found)
        print(f"{args.file}: {counted(errors, 'error')}, {counted(len(found) - errors, 'warning')}.")
    return REFUSED if errors else DONE
