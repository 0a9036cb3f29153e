"""Run a past run again from its journal alone: the same output, with no model, server or write."""

import argparse

import anyio

from ss.cli import DONE, options
from ss.config import Config
from ss.journal.runs import find_run
from ss.runtime.session import Session
from ss.runtime.starting import replayed_run, settings_of


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_run_name(parser)


def execute(args: argparse.Namespace) -> int:
    run = find_run(args.run)

    async def replay() -> None:
        async with Session(None, settings_of(run, {}), options.console(), Config()) as session:
            await replayed_run(session, run).run()

    anyio.run(replay)
    return DONE
