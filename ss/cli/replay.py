"""Run a past run again from its journal alone: the same output, with no model, server or write."""

import argparse

import anyio

from ss.cli import DONE, options
from ss.journal.runs import find_run
from ss.runtime.entry import Execution, Replay


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_run_name(parser)


def execute(args: argparse.Namespace) -> int:
    anyio.run(Execution(Replay(find_run(args.run)), options.console()).run)
    return DONE
