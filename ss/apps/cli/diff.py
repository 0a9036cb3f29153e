"""Put two runs side by side: the rows whose answers differ, with calls, tokens, cost, time and scores."""

import argparse
import json
from collections.abc import Iterator
from typing import Any

from ss.apps.cli import DONE
from ss.lang.diagnostics import harmless, shorten
from ss.runtime.cases.comparing import compare
from ss.runtime.journal.runs import find_run
from ss.runtime.spending import amount


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs=2, metavar="RUN", help="its name, a part of it, or its program for the latest")
    parser.add_argument("--json", action="store_true", help="print JSON")


def execute(args: argparse.Namespace) -> int:
    found = compare(*map(find_run, args.runs))
    if args.json:
        print(json.dumps(found, ensure_ascii=False, indent=2))
        return DONE
    rows = [*_figures(found["runs"])]
    widths = [max(len(row[at]) for row in rows) for at in range(2)]
    for name, first, second in rows:
        print(harmless(f"{name:<{widths[0]}}  {first:<{widths[1]}}  {second}"))
    print(f"\n{len(found['differing']):,} of {found['compared']:,} answers differ.")
    for row in found["differing"]:
        first, second = ("(not asked)" if each is None else _short(each) for each in row["answers"])
        print(harmless(f"\nline {row['line']}: {_short(row['text'])}\n  A: {first}\n  B: {second}"))
    return DONE


def _short(text: str) -> str:
    return shorten(" ".join(text.split()), 300)


def _figures(runs: list[dict[str, Any]]) -> Iterator[list[str]]:
    yield ["", "A", "B"]
    for name, key in {"Run": "id", "Program": "file", "Status": "status"}.items():
        yield [name, *(run[key] for run in runs)]
    yield ["Model", *(", ".join(run["models"]) or "-" for run in runs)]
    yield ["Model calls", *(f"{run['model_calls']:,}" for run in runs)]
    yield ["Tokens", *(f"{run['tokens']:,}" for run in runs)]
    yield ["Cost", *(amount(run["cost"]) if run["cost"] else "-" for run in runs)]
    yield ["Time", *("-" if run["seconds"] is None else f"{run['seconds']:.1f} s" for run in runs)]
    for name in dict.fromkeys(name for run in runs for name in run["scores"]):
        scores = (run["scores"].get(name) for run in runs)
        yield [
            f"Score: {name}",
            *(f"{s['right']:,} of {s['total']:,} ({s['accuracy']:.0%})" if s else "-" for s in scores),
        ]
