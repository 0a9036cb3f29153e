"""List what a program can call, with signatures. Servers that you have agreed to are asked; no line is run."""

import argparse
import json

from ss.apps.cli import DONE, REFUSED, options, report
from ss.apps.cli.check import report_unchecked
from ss.lang.masking import masked
from ss.runtime.inspection.tools import as_json, as_text


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_program(parser, json="print a JSON list, an entry for each tool")


def execute(args: argparse.Namespace) -> int:
    loaded = options.load(args, args.file)
    tools = list(loaded.program.main.tools(loaded.program.builtins).values())
    print(json.dumps([*map(as_json, tools)], ensure_ascii=False, indent=2) if args.json else as_text(tools), flush=True)
    report_unchecked(loaded)
    if loaded.problems:
        report([*map(masked, loaded.problems)])
    return REFUSED if loaded.problems else DONE
