"""List what a program can do, and what depends on a model's answer. Nothing is run, started or saved."""

import argparse
import json
from pathlib import Path

from ss.analysis.audit import as_json, as_text, audit
from ss.cli import DONE, REFUSED, options, report


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the .ss program")
    parser.add_argument("--json", action="store_true", help="print a JSON record, a list for each section")
    options.add_loading(parser)
    parser.set_defaults(start_servers="never")


def execute(args: argparse.Namespace) -> int:
    found = audit(options.load(args, args.file))
    print(json.dumps(as_json(found), ensure_ascii=False, indent=2) if args.json else as_text(found), flush=True)
    if found.problems:
        report(found.problems)
    return REFUSED if found.problems else DONE
