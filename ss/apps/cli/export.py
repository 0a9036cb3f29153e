"""Write a program as an Agent Skills folder, DIR/NAME/, with its imports and locked readings. Nothing runs."""

import argparse
from pathlib import Path

import anyio

from ss.apps.cli import DONE, options
from ss.lang.diagnostics import harmless
from ss.runtime.exporting.export import export


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_program(parser)
    parser.add_argument("into", type=Path, metavar="DIR", help="the folder in which your agent keeps its skills")
    parser.set_defaults(looking=True)


def execute(args: argparse.Namespace) -> int:
    done = anyio.run(export, args.file, args.into, options.settings(args), options.console())
    lines = [f"Wrote {done.program.parent}, with SKILL.md and {done.program.name}."]
    if done.left_out:
        lines += ["These were left out:", *(f"  {place}: {why}." for place, why in done.left_out.items())]
    if done.reads:
        lines += ["The files that it reads are not in that folder. It looks for them where it is run:"]
        lines += (f"  {each}" for each in done.reads)
    print(harmless("\n".join(lines)))
    return DONE
