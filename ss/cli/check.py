"""Find errors and likely mistakes without running anything. New readings of loose lines are saved."""

import argparse
import json
from pathlib import Path

import anyio

from ss.cli import DONE, REFUSED, options, report
from ss.diagnostics import Diagnostic, Refused, Span, counted
from ss.review.check import as_json, check
from ss.runtime.pins import pin_problems
from ss.runtime.session import Session
from ss.runtime.starting import unknown_models


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the .ss program")
    parser.add_argument("--json", action="store_true", help="print a JSON list, an entry for each problem")
    options.add_loading(parser)


async def _problems(args: argparse.Namespace) -> list[Diagnostic]:
    async with Session(args.file, options.settings(args), options.console()) as session:
        loaded = await session.load(args.file)
        pins = pin_problems(loaded)
        if all(each.severity != "error" for each in pins):  # else a new reading would hide what the old one meant
            session.save_readings()
        models = unknown_models(loaded.program, session)
    options.show_new_readings(loaded)
    return [*pins, *models, *check(loaded)]


def execute(args: argparse.Namespace) -> int:
    try:
        found = anyio.run(_problems, args)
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
