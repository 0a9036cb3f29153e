"""Show each line beside what it will do. Nothing is run or saved."""

import argparse
import json

from ss.apps.cli import DONE, REFUSED, options, report
from ss.apps.cli.check import report_unchecked
from ss.host.secrets import with_texts
from ss.lang.masking import mask, masked
from ss.runtime.inspection.explain import as_json, as_text, explain


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_program(parser, json="print a JSON list, an entry for each statement")
    options.add_exact(parser)


def execute(args: argparse.Namespace) -> int:
    loaded = options.load(args, args.file)
    entries = loaded.sources[-1].entries
    problems = [masked(entry.problem) for entry in entries if entry.problem]
    if args.json:
        print(json.dumps(with_texts([*map(as_json, entries)], mask), ensure_ascii=False, indent=2))
    else:
        print(mask(as_text(explain(loaded), args.exact)), flush=True)
        if problems:
            report(problems)
    report_unchecked(loaded)
    return REFUSED if problems else DONE
