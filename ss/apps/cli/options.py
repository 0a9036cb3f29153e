"""The options that several commands share."""

import argparse
import dataclasses
import os
import re
import sys
from pathlib import Path
from typing import Any

import anyio

from ss.host.console import Console
from ss.runtime.entry import look_at
from ss.runtime.loading.loader import Loaded
from ss.runtime.settings import Settings


def positive(text: str) -> int:
    """An argparse type: a whole number of at least 1."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least 1")
    return int(text)


def money(text: str) -> float:
    """An argparse type: a sum above zero."""
    if not re.fullmatch(r"\d{0,12}\.?\d{1,12}", text) or not float(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a sum such as 2.50, with no currency sign")
    return float(text)


def add_run_name(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "run", nargs="?", metavar="RUN", help="its name, a part of it, or its program (default: the latest)"
    )


def add_program(parser: argparse.ArgumentParser, json: str = "") -> None:
    """The arguments of a command that loads one program. With `json`, which is its help, there is --json too."""
    parser.add_argument("file", type=Path, metavar="FILE", help="the .ss program")
    if json:
        parser.add_argument("--json", action="store_true", help=json)
    add_loading(parser)


def add_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", type=_input, nargs="*", default=[], metavar="NAME=VALUE", help="fills an `input`")


def _input(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals or not name:
        raise argparse.ArgumentTypeError(f'{text!r} is not NAME=VALUE. Quote a value with spaces: topic="deep sea"')
    return name, value


def add_exact(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--exact", action="store_true", help="show each loose line's reading in exact form too")


def add_spending(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--max-calls", type=positive, metavar="N", help="stop, resumably, after this many model calls")
    parser.add_argument("--max-tokens", type=positive, metavar="N", help="stop, resumably, after this many tokens")
    parser.add_argument(
        "--max-cost", type=money, metavar="SUM", help="stop, resumably, at this cost by the config's prices"
    )


def add_trust(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--trust", action="store_true", help="agree to the servers that the folder names, from now on")


def add_models(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", type=Path, metavar="PATH", help="the config.toml to use")
    add_trust(parser)
    about = "let the program read this file or folder too"
    parser.add_argument("--allow-read", type=Path, action="append", metavar="PATH", help=about)
    parser.add_argument("--jobs", type=positive, metavar="N", help="the most model and tool calls in flight")


def add_loading(parser: argparse.ArgumentParser) -> None:
    add_models(parser)
    parser.add_argument(
        "--decode",
        choices=("auto", "always", "never"),
        help="which lines the model reads: loose ones (auto, the default), all, or none",
    )


def address(text: str) -> str:
    """An argparse type: HOST:PORT."""
    found = re.fullmatch(r"(?:[A-Za-z0-9_.-]{1,253}|\[[0-9A-Fa-f:.]{2,45}\]):([0-9]{1,5})", text)
    if not found or not 0 < int(found[1]) < 65536:  # it is not quoted, since an address may hold a password
        raise argparse.ArgumentTypeError("give the server's name and port, and nothing else, as in localhost:7233")
    return text


def queue_name(text: str) -> str:
    """An argparse type: the name of a Temporal task queue."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}", text):
        raise argparse.ArgumentTypeError("a queue's name is up to 100 letters, digits, dots and dashes, as in gpu-room")
    return text


def add_temporal(
    parser: argparse.ArgumentParser,
    about: str = "send model calls to the workers of this Temporal server",
    required: bool = False,
) -> None:
    add = parser.add_argument
    add("--temporal", type=address, required=required, metavar="HOST:PORT", help=about)
    add("--queue", type=queue_name, metavar="NAME", help="the workers' queue on that server (default: strusky)")


def add_running(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    about = "let the program write this file or folder too"
    add("--allow-write", type=Path, action="append", metavar="PATH", help=about)
    add("--allow-local", action="store_true", help="let %%fetch and %%post reach this machine and private networks")
    add("--allow-shell", action="store_true", help="let %%shell run other programs")
    add("--max-steps", type=positive, metavar="N", help="the most loop turns and skill calls")


def given(args: argparse.Namespace) -> dict[str, Any]:
    """The settings that the command line gives. Each flag fills the setting of the same name."""
    return {field.name: value for field in dataclasses.fields(Settings) if (value := getattr(args, field.name, None))}


def settings(args: argparse.Namespace) -> Settings:
    return Settings(**given(args))


def load(args: argparse.Namespace, file: Path, text: str | None = None) -> Loaded:
    """Load a program, for a command that does not run it."""
    return anyio.run(look_at, file, settings(args), console(), text)


def console() -> Console:
    """The Terminal if standard error is one, and otherwise the plain Console."""
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        return Console()
    from ss.apps.cli.terminal import Terminal

    return Terminal()


def show_new_readings(loaded: Loaded, exact: bool = False) -> None:
    """A log gets their exact form too."""
    from ss.lang.masking import mask
    from ss.runtime.inspection.explain import new_readings

    for source in loaded.sources:
        for text in new_readings(source, loaded.program.builtins, exact or not sys.stderr.isatty()):
            print(mask(text), file=sys.stderr)
