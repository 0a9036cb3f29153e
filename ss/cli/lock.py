"""Save the readings of a program's loose lines, and the contracts of its MCP tools, in FILE.lock. Nothing runs."""

import argparse
from pathlib import Path

import anyio

from ss.cli import DONE, options
from ss.runtime.readings import accept_readings
from ss.runtime.session import Session


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the .ss program")
    options.add_loading(parser)


def execute(args: argparse.Namespace) -> int:
    async def lock() -> None:
        async with Session(args.file, options.settings(args), options.console()) as session:
            await accept_readings(session, await session.load(args.file), ask=False)

    anyio.run(lock)
    return DONE
