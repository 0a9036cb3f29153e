"""Run a program."""

import argparse
import sys
import time
from pathlib import Path

import anyio

from ss.cli import DONE, options
from ss.diagnostics import counted
from ss.runtime.readings import accept_readings
from ss.runtime.runner import Runner
from ss.runtime.session import Session


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the .ss program")
    parser.add_argument("inputs", type=_input, nargs="*", default=[], metavar="NAME=VALUE", help="fills an `input`")
    options.add_loading(parser)
    options.add_running(parser)
    parser.add_argument("--yes", "-y", action="store_true", help="do not ask to confirm new readings of loose lines")


def _input(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals or not name:
        raise argparse.ArgumentTypeError(f'{text!r} is not NAME=VALUE. Quote a value with spaces: topic="deep sea"')
    return name, value


def execute(args: argparse.Namespace) -> int:
    return anyio.run(_run, args)


async def _run(args: argparse.Namespace) -> int:
    started, console = time.monotonic(), options.console()
    async with Session(args.file, options.settings(args), console) as session:
        loaded = await session.load(args.file)
        if sys.stderr.isatty() and not loaded.problems:
            from ss.compiler.warnings import warnings

            for warning in warnings(loaded.program):
                console.warn(warning)
        program = await accept_readings(session, loaded, ask=not args.yes)
        runner = Runner(session, program, dict(args.inputs))
        await runner.run()
    if sys.stderr.isatty():
        spent = f"{counted(runner.usage.calls, 'model call')}, {counted(runner.usage.tokens, 'token')}"
        console.note(f"Done: {spent}, {time.monotonic() - started:.1f} s.")
    return DONE
