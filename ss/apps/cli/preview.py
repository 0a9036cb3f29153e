"""Show what each line does to your own data. Nothing is written, and nothing is sent."""

import argparse
import json

import anyio

from ss.apps.cli import DONE, FAILED, REFUSED, options, report
from ss.apps.cli.check import report_unchecked
from ss.lang import limits
from ss.runtime.entry import preview_of
from ss.runtime.preview.running import Extent
from ss.runtime.preview.views import as_json, as_text


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_program(parser, json="print a JSON list, an entry for each statement")
    options.add_inputs(parser)
    options.add_exact(parser)
    parser.add_argument("--whole", action="store_true", help="take every row of a large table, and not a sample")


def execute(args: argparse.Namespace) -> int:
    extent, given = Extent(None if args.whole else limits.PREVIEW_ROWS), dict(args.inputs)
    loaded, preview, hide = anyio.run(preview_of, args.file, options.settings(args), given, extent, options.console())
    if args.json:
        print(json.dumps([as_json(each, hide) for each in preview.outcomes], ensure_ascii=False, indent=2))
    else:
        for each in preview.outcomes:
            span, indent = each.explained.entry.span, "    " * each.explained.depth
            print(f"{span.line:>4}  {indent}{hide(span.source)}")
            print("".join(f"        {indent}{line}\n" for line in as_text(each, hide, args.exact)), end="")
        sampled = ["For every row, add --whole."] * any(each.record.is_sampled for each in preview.outcomes)
        print("", *preview.closing, *sampled, "Nothing was written or sent.", sep="\n", flush=True)
    if preview.problems:
        report(preview.problems)
    report_unchecked(loaded)
    return (
        REFUSED if loaded.problems else FAILED if any(each.severity == "error" for each in preview.problems) else DONE
    )
