"""Run programs whenever their triggers say so, until this command is stopped."""

import argparse
import math
import os
from pathlib import Path

from ss.apps.cli import DONE, INTERRUPTED, options
from ss.apps.cli.stopping import patient_once, run_main, told_to_end
from ss.apps.watch.watcher import SETTLE_SECONDS, Watch, Watcher
from ss.lang.diagnostics import Diagnostic, Refused

_AGAIN = "Press Ctrl-C again to stop at once."


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("words", nargs="+", metavar="FILE", help="the .ss programs, and NAME=VALUE for inputs that no trigger fills")
    add("--host", default="127.0.0.1", help="the address that webhooks listen on (default: this computer only)")
    add("--port", type=_port, help="their port (default: the same as last time; 0: a free one)")
    add("--new-token", action="store_true", help="give each webhook a new address, and end the old one")
    about = f"how long a file must stay the same before it is taken (default {SETTLE_SECONDS:g})"
    add("--settle", type=_seconds, default=SETTLE_SECONDS, metavar="SECONDS", help=about)
    options.add_loading(parser)
    options.add_running(parser)
    options.add_spending(parser)
    options.add_temporal(parser)
    add("--yes", "-y", action="store_true", help="do not ask to confirm new readings of loose lines")


def _port(text: str) -> int:
    if not text.isdecimal() or len(text) > 5 or int(text) > 65_535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to 65535")
    return int(text)


def _seconds(text: str) -> float:
    try:
        if 0 < (seconds := float(text)) < math.inf:
            return seconds
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds above 0")


def execute(args: argparse.Namespace) -> int:
    paths = [Path(word) for word in args.words if "=" not in word[1:] or os.path.isfile(word)]
    inputs = dict(word.split("=", 1) for word in args.words if Path(word) not in paths)
    if not paths:
        raise Refused([Diagnostic("No program was named.", "Name one, as in: strusky watch inbox.ss")])
    if not args.host.strip():  # to the system, that would mean every address
        raise Refused([Diagnostic("--host is empty.", "Give an address, or leave it out for this computer only.")])
    args.config = args.config and args.config.absolute()
    console = options.console()
    watch = Watch(paths, options.given(args), inputs, args.host, args.port, args.new_token, args.settle)
    watcher = Watcher(watch, console)

    async def serve() -> None:
        with patient_once(lambda: watcher.can_wind_down, lambda: watcher.wind_down(_AGAIN)):
            await watcher.serve()

    try:
        run_main(serve)
    except KeyboardInterrupt:
        if told_to_end():  # which is how a service is stopped, and no failure
            return DONE
    console.note("Stopped watching. A run that was cut short goes on when you watch again.")
    return INTERRUPTED
