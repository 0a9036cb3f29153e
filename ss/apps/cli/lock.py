"""Save the readings of a program's loose lines, and the contracts of its MCP tools, in FILE.lock. Nothing runs."""

import argparse

import anyio

from ss.apps.cli import DONE, options
from ss.runtime.entry import prepare


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_program(parser)
    parser.set_defaults(looking=True)


def execute(args: argparse.Namespace) -> int:
    anyio.run(prepare, args.file, options.settings(args), options.console())
    return DONE
