"""The time to write a workbook of 100,000 rows, and the memory for a CSV file of a million. The journal is on.

Run it as: python benchmarks/large_tables.py [workbook] [memory]
"""

import csv
import datetime
import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from timing import Contender, Timing, measure, model_server

_NAMES = ["id", "date", "customer", "region", "amount", "status"]
_WORKBOOK = "$rows = %read_table sales.csv\n%write out.xlsx $rows\n%print (%length $rows)\n"
_DIRECT = """
import csv, datetime, xlsxwriter
with xlsxwriter.Workbook("out.xlsx") as book, open("sales.csv", newline="") as file:
    sheet, rows = book.add_worksheet(), csv.reader(file)
    day, pence = book.add_format({"num_format": "yyyy-mm-dd"}), book.add_format({"num_format": "#,##0.00"})
    sheet.write_row(0, 0, next(rows))
    for at, (number, date, customer, region, amount, status) in enumerate(rows, 1):
        sheet.write_number(at, 0, int(number))
        sheet.write_datetime(at, 1, datetime.date.fromisoformat(date), day)
        sheet.write_string(at, 2, customer)
        sheet.write_string(at, 3, region)
        sheet.write_number(at, 4, float(amount), pence)
        sheet.write_string(at, 5, status)
print(at)
"""
_MEMORY = """$rows = %read_table sales.csv
$kept = each $row in $rows where $row.status != "void"
%write totals.csv (%totals $kept "region" "amount")
%write kept.csv $kept
%print (%length $kept)
"""


def _sales(count: int) -> Iterator[list[object]]:
    dice = random.Random(0)
    for number in range(count):
        day = datetime.date(2025, 1, 1) + datetime.timedelta(dice.randrange(730))
        region, status = dice.choice(["North", "South", "East", "West"]), dice.choice(["open", "paid", "paid", "void"])
        yield [number, day, f"Customer {dice.randrange(1000)}", region, f"{dice.randrange(100_000) / 100:.2f}", status]


def _run(rows: int, printed: int, programs: dict[str, str]) -> Iterator[Timing]:
    with tempfile.TemporaryDirectory() as scratch, model_server(0) as url:
        with (Path(scratch) / "sales.csv").open("w", newline="") as file:
            csv.writer(file).writerow(_NAMES)
            csv.writer(file).writerows(_sales(rows))
        for name, source in programs.items():
            (Path(scratch) / name).write_text(source)
            command = [sys.executable, *(["-m", "ss"] if name.endswith(".ss") else []), name]
            yield measure(Contender(name, [*command], [str(printed)]), url, Path(scratch))


def workbook() -> str:
    ours, direct = (each.seconds for each in _run(100_000, 100_000, {"main.ss": _WORKBOOK, "direct.py": _DIRECT}))
    return (
        f"| Write a workbook of 100,000 rows | {ours:.1f} s, {ours / direct:.2f}× XlsxWriter's {direct:.1f} s | 1.5× |"
    )


def memory() -> str:
    [ours] = _run(1_000_000, sum(row[-1] != "void" for row in _sales(1_000_000)), {"main.ss": _MEMORY})
    return f"| Read, filter, total and write 1,000,000 rows | {ours.megabytes:.0f} MB, {ours.seconds:.0f} s | 700 MB |"


if __name__ == "__main__":
    print("| Job | Measured | At most |\n|---|---|---|")
    for job in (workbook, memory):
        if job.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print(job(), flush=True)
