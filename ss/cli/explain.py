"""Show each line beside what it will do. Nothing is run or saved."""

import argparse
import json
from pathlib import Path

import anyio

from ss.cli import DONE, REFUSED, options
from ss.decoder.entries import Entry
from ss.runtime.session import Session
from ss.syntax import printer


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the .ss program")
    parser.add_argument("--json", action="store_true", help="print a JSON list, an entry for each statement")
    options.add_loading(parser)


def execute(args: argparse.Namespace) -> int:
    async def load() -> list[Entry]:
        async with Session(args.file, options.settings(args), options.console()) as session:
            return (await session.load(args.file)).sources[-1].entries

    entries = anyio.run(load)
    print(json.dumps([_as_json(entry) for entry in entries], ensure_ascii=False, indent=2))
    return REFUSED if any(entry.problem for entry in entries) else DONE


def _as_json(entry: Entry) -> dict[str, object]:
    place = {"line": entry.span.line, "source": entry.span.source}
    if entry.problem:
        return place | {"error": f"{entry.problem.title} {entry.problem.hint}"}
    opcodes = [opcode.model_dump(mode="json") for opcode in entry.opcodes]
    return place | {"via": entry.via, "exact": [*map(printer.line, entry.opcodes)], "opcodes": opcodes}
