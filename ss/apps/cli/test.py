"""Run a program on each case that was kept for it, and say what differs. No file is changed, and nothing is sent."""

import argparse
import dataclasses

import anyio

from ss.apps.cli import DONE, FAILED, options
from ss.lang.diagnostics import counted, harmless
from ss.lang.masking import mask
from ss.runtime.entry import keep_case, test_cases
from ss.runtime.journal.runs import find_run


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_program(parser)
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--keep", metavar="NAME", help="save the program's latest run as a case with this name")
    either.add_argument("--live", action="store_true", help="ask the model anew, in place of its saved answers")


def execute(args: argparse.Namespace) -> int:
    settings = dataclasses.replace(options.settings(args), decode=args.decode or ("auto" if args.live else "never"))
    if args.keep is not None:
        run = find_run(str(args.file))
        print(f"The run {run.id} is kept as {anyio.run(keep_case, run, args.file, args.keep, settings)}.")
        return DONE
    verdicts = anyio.run(test_cases, args.file, settings, args.live, options.console())
    for verdict in verdicts:
        lines = [*verdict.differences, *(str(verdict.stop).split("\n") if verdict.stop else ())]
        word = "the same" if verdict.passed else "STOPS" if verdict.stop else "DIFFERS"
        print(harmless(mask("\n  ".join([f"{verdict.name}: {word}", *lines]))))
    failed = sum(not each.passed for each in verdicts)
    print(f"{counted(len(verdicts), 'case')}: {len(verdicts) - failed} the same, {failed} not.")
    return FAILED if failed else DONE
