"""Be a language server for an editor, on standard input and output. The editor starts this; see `help editors`."""

import argparse
from importlib.util import find_spec
from pathlib import Path

from ss.apps.cli import options
from ss.apps.cli.stopping import run_main
from ss.host.streams import take_standard_streams
from ss.lang.diagnostics import needs_extra


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument  # there is no --trust, which would agree to every folder that is opened
    add("--config", type=Path, metavar="PATH", help="the config.toml to use")
    add("--allow-read", type=Path, action="append", metavar="PATH", help="let programs read this file or folder too")
    add("--decode", choices=("auto", "never"), help="whether the model reads loose lines (default: auto, it does)")
    add("--stdio", action="store_true", help="changes nothing; some editors add it")


def execute(args: argparse.Namespace) -> int:
    if not find_spec("pygls"):
        raise needs_extra("lsp", "the language server")
    streams = take_standard_streams()
    from ss.apps.lsp.server import serve

    return run_main(lambda: serve(options.settings(args), *streams))
