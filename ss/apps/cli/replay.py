"""Run a past run again from its journal alone: the same output, with no model, server or write."""

import argparse

import anyio

from ss.apps.cli import DONE, options
from ss.runtime.entry import Execution, Replay
from ss.runtime.journal.runs import find_run


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_run_name(parser)


def execute(args: argparse.Namespace) -> int:
    anyio.run(Execution(Replay(find_run(args.run)), options.console()).run)
    return DONE
