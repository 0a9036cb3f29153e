"""Run a program."""

import argparse
import sys
from pathlib import Path

from ss.cli import options
from ss.cli.running import run_to_the_end
from ss.runtime.readings import accept_readings
from ss.runtime.runner import Runner
from ss.runtime.session import Session
from ss.runtime.starting import new_run


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the .ss program")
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
    session = Session(args.file, options.settings(args), options.console())

    async def start() -> Runner:
        loaded = await session.load(args.file)
        if sys.stderr.isatty() and not loaded.problems:
            from ss.compiler.warnings import warnings

            for warning in warnings(loaded.program):
                session.console.warn(warning)
        return new_run(session, await accept_readings(session, loaded, ask=not args.yes), dict(args.inputs))

    return run_to_the_end(session, start)
