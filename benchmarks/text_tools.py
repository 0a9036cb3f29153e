"""Each tool for texts and dates in an `update each`, beside the same job in plain Python.

    python benchmarks/text_tools.py [--rows 100000] [--rounds 2] [TOOL ...]

Both read one column from a CSV, change each row and print the results, which must agree. Times are CPU seconds of the
whole process, the least of the rounds.
"""

import argparse
import csv
import random
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path

from timing import Contender, measure

TARGET = 3
_dice = random.Random(0)
_SYLLABLES = [first + rest for first in "bdfghklnprst" for rest in ("a", "en", "ir", "o", "ul")]


def _day() -> date:
    return date(2020, 1, 1) + timedelta(_dice.randrange(2500))


CELLS: dict[str, Callable[[], object]] = {
    "name": lambda: " ".join("".join(_dice.choices(_SYLLABLES, k=count)) for count in (2, 3)).upper(),
    "phone": lambda: f"(0{_dice.randrange(100, 999)}) {_dice.randrange(1000, 9999)}-{_dice.randrange(100, 999)}",
    "id": lambda: _dice.randrange(1, 1_000_000),
    "amount": lambda: f"{_dice.randrange(10_000_000) / 100:.2f}",
    "day": _day,
    "sentence": lambda: f"Order {_dice.randrange(100_000)} is due on {_day():%d %B %Y} by post",
}
_PYTHON = """\
import calendar, csv, re
from datetime import date, datetime, timedelta
from decimal import Decimal
day = date.fromisoformat
def next_month(d):
    year, month = divmod(d.year * 12 + d.month, 12)
    return date(year, month + 1, min(d.day, calendar.monthrange(year, month + 1)[1]))
def next_working(d):
    return d + timedelta((1, 1, 1, 1, 3, 2, 1)[d.weekday()])
rows = list(csv.DictReader(open("data.csv", newline="")))
for row in rows:
    x = row["x"]
    row["y"] = {}
print("\\n".join(str(row["y"]) for row in rows))
"""
_STRUSKY = """\
$rows = %read_table data.csv
update each $row in $rows:
    $row.y = {}
end
%print (%join (%column $rows "y") "\\n")
"""
# name: its cells, Strusky's call and Python's
JOBS = {
    "none": ("name", "$row.x", "x"),  # what start-up, reading and the loop cost with no tool
    "format": ("amount", '%format $row.x "#,##0.00"', 'f"{Decimal(x):,.2f}"'),
    "format-date": ("day", '%format $row.x "dd mmm yyyy"', 'day(x).strftime("%d %b %Y")'),
    "fill": ("amount", '%fill "Pay £{x:#,##0.00} now" $row', '"Pay £{:,.2f} now".format(Decimal(x))'),
    "title": ("name", "%title $row.x", "x.title()"),
    "digits": ("phone", "%digits $row.x", r're.sub(r"\D", "", x)'),
    "pad": ("id", "%pad $row.x 8", "x.zfill(8)"),
    "slice": ("name", "%slice $row.x 0 2", "x[:3]"),
    "find": ("phone", '%first (%find $row.x "[0-9]+")', 're.findall("[0-9]+", x)[0]'),
    "date": ("sentence", "%date $row.x", r'datetime.strptime(re.search(r"\d\d \w+ \d{4}", x)[0], "%d %B %Y").date()'),
    "year": ("day", "%year $row.x", "day(x).year"),
    "month": ("day", "%month $row.x", "day(x).month"),
    "weekday": ("day", "%weekday $row.x", 'day(x).strftime("%A")'),
    "add_months": ("day", "%add_months $row.x 1", "next_month(day(x))"),
    "add_days": ("day", "%add_days $row.x 1 working=true", "next_working(day(x))"),
}


def _cpu_seconds(contender: Contender, data: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    measure(contender, "", data)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare(name: str, rows: int, rounds: int) -> tuple[float, float]:
    cells, ours, theirs = JOBS[name]
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch)
        with (data / "data.csv").open("w", newline="") as file:
            csv.writer(file).writerows([["n", "x"], *([n, CELLS[cells]()] for n in range(rows))])
        (data / "job.ss").write_text(_STRUSKY.format(ours), encoding="utf-8")
        (data / "job.py").write_text(_PYTHON.format(theirs), encoding="utf-8")
        python: list[str | Path] = [sys.executable, "job.py"]
        expected = subprocess.check_output(python, cwd=data, text=True).splitlines()
        strusky = Contender("Strusky", [Path(sys.executable).with_name("strusky"), "job.ss"], expected, embedded=True)
        both = strusky, Contender("Python", python, expected, embedded=True)
        one, other = (min(_cpu_seconds(each, data) for _ in range(rounds)) for each in both)
    return one, other


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tools", nargs="*", metavar="TOOL", help=f"of {', '.join(JOBS)}")
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=2)
    args = parser.parse_args()
    print(f"| Tool | Strusky | Python | Ratio (target {TARGET}) |\n|---|---|---|---|")
    for name in args.tools or JOBS:
        ours, theirs = compare(name, args.rows, args.rounds)
        print(f"| `{name}` | {ours:.2f} s | {theirs:.2f} s | {ours / theirs:.2f} |", flush=True)


if __name__ == "__main__":
    main()
