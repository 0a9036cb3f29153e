"""List what a program can do, and what depends on a model's answer. Nothing is run, started or saved."""

import argparse
import json

import anyio

from ss.apps.cli import DONE, REFUSED, options, report
from ss.runtime.entry import audit_of
from ss.runtime.inspection.audit import as_json, as_text


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_program(parser, json="print a JSON record, a list for each section")


def execute(args: argparse.Namespace) -> int:
    found = anyio.run(audit_of, args.file, options.settings(args), options.console())
    print(json.dumps(as_json(found), ensure_ascii=False, indent=2) if args.json else as_text(found), flush=True)
    if found.problems:
        report(found.problems)
    return REFUSED if found.problems else DONE
