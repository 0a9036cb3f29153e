"""Answer model calls for runs on other computers, with this computer's config. Ctrl-C hands back those under way."""

import argparse
from pathlib import Path

from ss.apps.cli import DONE, options
from ss.apps.cli.stopping import run_main
from ss.runtime.distributed import be_a_worker


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_temporal(parser, "the Temporal server to take calls from", required=True)
    add = parser.add_argument
    add("--jobs", type=options.positive, metavar="N", help="the most calls to take at once")
    add("--config", type=Path, metavar="PATH", help="the config.toml to use")
    options.add_trust(parser)


def execute(args: argparse.Namespace) -> int:
    console = options.console()
    try:
        run_main(lambda: be_a_worker(args.temporal, options.settings(args), console))
    except KeyboardInterrupt:
        console.note("Stopped. Any call that was under way goes to another worker.")
    return DONE
