"""Score the decoder on whole jobs at first try: score.py JOBS.jsonl [ID...] [--config FILE]

Each job is run by the installed command, on its own untidy files. It is right if it shows and saves what is expected,
stopped if it exits with an error, and wrong otherwise. An expected table holds only the columns that the job's wording
fixes, so a result may have others. The jobs and their results are model-written.
"""

import argparse
import contextlib
import csv
import itertools
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import openpyxl

from ss.lang import dates
from ss.lang.values import as_amount

STRUSKY = Path(sys.executable).with_name("strusky")


def prepare(job):
    for name, content in job["files"].items():
        Path(name).parent.mkdir(exist_ok=True)
        if isinstance(content, str):
            Path(name).write_text(content, encoding="utf-8")
            continue
        book = openpyxl.Workbook()
        for row in content:
            book.active.append(row)
        book.save(name)
    Path("job.ss").write_text("\n".join(job["lines"]) + "\n", encoding="utf-8")


def meanings(cell, cased):
    """What a cell may stand for. A date such as 02/03/2025 is written back as it was spelt."""
    text = "" if cell is None else str(cell).removesuffix(" 00:00:00")
    if (number := as_amount(text)) is not None:
        return {round(float(number) + 1e-9, 2)}
    return {str(each) for each in dates.readings(text).values()} or {text if cased else text.strip().lower()}


def holds(rows, expected, job, width=None):
    if len(rows) != len(expected) or (width and rows and len(rows[0]) != width):
        return False
    if not rows:
        return True
    got, wanted = ([[meanings(cell, job.get("cased")) for cell in row] for row in each] for each in (rows, expected))
    for picked in itertools.permutations(range(len(got[0])), len(wanted[0])):
        left = [[row[at] for at in picked] for row in got]
        for row in wanted:
            fitting = (
                each for each in (left[:1] if job.get("ordered") else left) if all(map(set.intersection, row, each))
            )
            if (found := next(fitting, None)) is None:
                break
            left.remove(found)
        else:
            return True
    return False


def sheets(path):
    """Each sheet's rows, without its header."""
    if path.suffix == ".xlsx":
        return [[*sheet.values][1:] for sheet in openpyxl.load_workbook(path)]
    with path.open(newline="", encoding="utf-8-sig") as file:
        return [[*csv.reader(file)][1:]]


def as_rows(shown):
    with contextlib.suppress(ValueError):
        shown = json.loads(shown) if isinstance(shown, str) else shown
    rows = shown if isinstance(shown, list) else [shown]
    return [[*row.values()] if isinstance(row, dict) else row if isinstance(row, list) else [row] for row in rows]


def is_right(job, printed):
    """What is shown beyond the expected answers does no harm."""
    lines = iter(printed.splitlines())
    if not all(any(holds(as_rows(line), as_rows(expected), job) for line in lines) for expected in job["shows"]):
        return False
    for name, expected in job["writes"].items():
        wanted = expected["sheets"] if isinstance(expected, dict) else [expected]
        if not Path(name).exists() or len(found := sheets(Path(name))) != len(wanted):
            return False
        if not all(holds(*pair, job, job.get("width", {}).get(name)) for pair in zip(found, wanted, strict=True)):
            return False
    return True


def judge(job, flags):
    """The verdict, and what the command said."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        prepare(job)
        done = subprocess.run([STRUSKY, "job.ss", "--yes", *flags], capture_output=True, text=True)
        verdict = "stopped" if done.returncode else "right" if is_right(job, done.stdout) else "wrong"
    return verdict, done.stderr + done.stdout


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", type=Path)
    parser.add_argument("ids", nargs="*")
    parser.add_argument("--config", type=Path)
    args = parser.parse_args()
    flags, tally = ["--config", str(args.config.resolve())] if args.config else [], Counter()
    for job in map(json.loads, args.jobs.read_text(encoding="utf-8").splitlines()):
        if not args.ids or job["id"] in args.ids:
            verdict, said = judge(job, flags)
            tally[verdict] += 1
            print(f"{verdict:8}{job['id']}", *([said] if verdict != "right" else []), sep="\n", flush=True)
    print(json.dumps({"jobs": tally.total(), **{name: tally[name] for name in ("right", "stopped", "wrong")}}))


if __name__ == "__main__":
    main()
