"""Find errors and likely mistakes without running anything. New readings of loose lines are saved."""

import argparse
import json

import anyio

from ss.apps.cli import DONE, REFUSED, options, report
from ss.lang.diagnostics import Refused, Span, counted
from ss.runtime.entry import check_set_up
from ss.runtime.inspection.check import as_json, check
from ss.runtime.loading.loader import Loaded
from ss.runtime.loading.pins import unchecked


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_program(parser, json="print a JSON list, an entry for each problem")


def report_unchecked(loaded: Loaded) -> None:
    """For the other commands that look at a program: say which of its servers were not started."""
    if found := [*unchecked(loaded)]:
        report(found)


def execute(args: argparse.Namespace) -> int:
    try:
        loaded, set_up = anyio.run(check_set_up, args.file, options.settings(args), options.console())
        options.show_new_readings(loaded)
        found = [*set_up, *check(loaded)]
    except Refused as refusal:
        found = [each.at(Span(str(args.file), 0)).coded("cannot-load") for each in refusal.diagnostics]
    errors = sum(each.severity == "error" for each in found)
    if args.json:
        print(json.dumps([*map(as_json, found)], ensure_ascii=False, indent=2))
    else:
        if found:
            report(found)
        print(f"{args.file}: {counted(errors, 'error')}, {counted(len(found) - errors, 'warning')}.")
    return REFUSED if errors else DONE
