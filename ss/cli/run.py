"""Run a program."""

import argparse
import sys
from pathlib import Path

from ss.cli import DONE, options
from ss.cli.running import run_to_the_end
from ss.runtime.inputs import ask_for_missing
from ss.runtime.readings import accept_readings
from ss.runtime.runner import Runner
from ss.runtime.session import Session
from ss.runtime.starting import new_run, refuse_if_unfit


def configure(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(parser=parser)
    parser.add_argument("-h", "--help", action="store_true", help="show this, or with a FILE, that program's inputs")
    parser.add_argument("file", type=Path, nargs="?", metavar="FILE", help="the .ss program")
    parser.add_argument("inputs", type=_input, nargs="*", default=[], metavar="NAME=VALUE", help="fills an `input`")
    options.add_loading(parser)
    options.add_running(parser)
    options.add_spending(parser)
    add = parser.add_argument
    add("--first", type=options.positive, metavar="N", help="try outermost loops on their first N items only")
    add("--reuse", action="store_true", help="take the last run's answers wherever the request is unchanged")
    add("--no-journal", action="store_true", help="keep no record of this run, so that it cannot be resumed")
    parser.add_argument("--yes", "-y", action="store_true", help="do not ask to confirm new readings of loose lines")


def _input(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals or not name:
        raise argparse.ArgumentTypeError(f'{text!r} is not NAME=VALUE. Quote a value with spaces: topic="deep sea"')
    return name, value


def execute(args: argparse.Namespace) -> int:
    if args.help:
        from ss.cli.usage import usage

        print(usage(args) if args.file else args.parser.format_help().rstrip())
        return DONE
    if not args.file:
        args.parser.error("the following arguments are required: FILE")
    session = Session(args.file, options.settings(args), options.console())

    async def start() -> Runner:
        loaded = await session.load(args.file)
        if sys.stderr.isatty() and not loaded.problems:
            from ss.compiler.warnings import warnings

            for warning in warnings(loaded.program):
                session.console.warn(warning)
        program, given = await accept_readings(session, loaded, ask=not args.yes), dict(args.inputs)
        if sys.stderr.isatty():
            refuse_if_unfit(session, program)  # before anyone types an answer in vain
            given = await ask_for_missing(program, given, session.files, session.config, session.console)
        return new_run(session, program, given)

    return run_to_the_end(session, start)
