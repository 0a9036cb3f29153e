#!/usr/bin/env python3
"""Time each table tool beside the same job in plain Python, by CPU time: table_tools.py [TOOL...] [--million]

Both must give the same result. A tool may take 3 times as long over 100,000 rows. With --million, its time for a row,
measured against plain Python's so that the processor's caches count alike, may at most double over a million.
"""

import argparse
import gc
import random
import statistics
import sys
import time
from collections import defaultdict
from datetime import date, timedelta
from decimal import Decimal

from ss.stdlib.lists import declarations as lists
from ss.stdlib.tables import rows as sums
from ss.stdlib.tables import shapes

ROWS, TARGET, GROWTH = 100_000, 3, 2


def made_up(count: int) -> dict[str, list]:
    dice = random.Random(0)
    days = [str(date(2025, 1, 1) + timedelta(n)) for n in range(730)]
    customers = [f"Customer {n}" for n in range(1000)]
    rows = [
        {"id": f"A{n}", "who": dice.choice(customers), "day": dice.choice(days), "amount": dice.randrange(10**5) / 100}
        for n in range(count)
    ]
    other = [row | {"amount": 1.5} if dice.random() < 0.1 else dict(row) for row in dice.sample(rows, count * 9 // 10)]
    return {"rows": rows, "other": other}


def key(text: str) -> str:
    return text.strip().casefold()


def exact_sum(numbers: list) -> float:
    return float(sum(Decimal(repr(number)) for number in numbers))


def grouped(rows: list) -> list[list]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row["who"])].append(row)
    return [*groups.values()]


def totals(rows: list, other: list) -> list:
    table = []
    for group in grouped(rows):
        amounts = [row["amount"] for row in group]
        middle = statistics.median_low(amounts), statistics.median_high(amounts)
        figures = {"amount": exact_sum(amounts), "min amount": min(amounts), "max amount": max(amounts)}
        figures |= {"median amount": exact_sum([*middle]) / 2, "distinct day": len({row["day"] for row in group})}
        table.append({"who": group[0]["who"], "count": len(group), **figures})
    return table


def weeks(rows: list, other: list) -> list:
    groups = defaultdict(list)
    for row in rows:
        groups[date.fromisoformat(row["day"]).isocalendar()[:2]].append(row["amount"])
    return [
        {"week": f"{year}-W{week:02}", "count": len(amounts), "amount": exact_sum(amounts)}
        for (year, week), amounts in sorted(groups.items())
    ]


def pivot(rows: list, other: list) -> list:
    months, table = sorted({row["day"][:7] for row in rows}), []
    for group in grouped(rows):
        cells = defaultdict(list)
        for row in group:
            cells[row["day"][:7]].append(row["amount"])
        table.append(
            {"who": group[0]["who"]} | {each: exact_sum(cells[each]) if each in cells else "" for each in months}
        )
    return table


def lookup(rows: list, other: list) -> list:
    index = {key(row["id"]): row["amount"] for row in other}
    return [row | {"was": index.get(key(row["id"]), "")} for row in rows]


def compare(rows: list, other: list) -> dict:
    old, found = {key(row["id"]): row for row in rows}, {"added": [], "changed": [], "same": []}
    for row in other:
        if (was := old.pop(key(row["id"]), None)) is None:
            found["added"].append(row)
        elif differing := [name for name in row if row[name] != was[name]]:
            found["changed"].append(row | {f"old {name}": was[name] for name in differing})
        else:
            found["same"].append(row)
    return found | {"removed": [*old.values()]}


def unique(rows: list, other: list) -> list:
    kept = {}
    for row in rows:
        kept.setdefault((key(row["who"]), row["day"]), row)
    return [*kept.values()]


def running(rows: list, other: list) -> list:
    total = Decimal()
    return [row | {"running amount": float(total := total + Decimal(repr(row["amount"])))} for row in rows]


# Each tool's call, and the same job in plain Python.
JOBS = {
    "columns": (
        lambda rows, other: shapes.columns(rows, ["amount", "who"]),
        lambda rows, other: [{"amount": row["amount"], "who": row["who"]} for row in rows],
    ),
    "drop_columns": (
        lambda rows, other: shapes.drop_columns(rows, "day"),
        lambda rows, other: [{name: cell for name, cell in row.items() if name != "day"} for row in rows],
    ),
    "rename": (
        lambda rows, other: shapes.rename(rows, {"who": "to"}),
        lambda rows, other: [{"to" if name == "who" else name: cell for name, cell in row.items()} for row in rows],
    ),
    "stack": (
        lambda rows, other: shapes.stack([rows, other]),
        lambda rows, other: [{name: row.get(name, "") for name in rows[0]} for row in rows + other],
    ),
    "lookup": (lambda rows, other: shapes.lookup(rows, other, "id", fields={"amount": "was"}), lookup),
    "compare": (lambda rows, other: shapes.compare(rows, other, "id"), compare),
    "totals": (lambda rows, other: sums.totals(rows, "who", "amount", None, "", *["amount"] * 3, "day"), totals),
    "weeks": (lambda rows, other: sums.totals(rows, "day", "amount", period="week"), weeks),
    "pivot": (lambda rows, other: shapes.pivot(rows, "who", "day", "amount", period="month"), pivot),
    "unpivot": (
        lambda rows, other: shapes.unpivot(rows, ["id", "who"]),
        lambda rows, other: [
            {"id": row["id"], "who": row["who"], "column": name, "value": row[name]}
            for row in rows
            for name in ("day", "amount")
            if row[name] != ""
        ],
    ),
    "sort": (
        lambda rows, other: lists.sort(rows, ["who", "amount"], [False, True]),
        lambda rows, other: sorted(rows, key=lambda row: (key(row["who"]), -row["amount"])),
    ),
    "unique": (lambda rows, other: lists.unique(rows, ["who", "day"]), unique),
    "median": (
        lambda rows, other: round(lists.median(rows, "amount"), 3),
        lambda rows, other: round(statistics.median(row["amount"] for row in rows), 3),
    ),
    "running": (lambda rows, other: shapes.running(rows, "amount"), running),
    "previous": (
        lambda rows, other: shapes.previous(rows, "amount"),
        lambda rows, other: [
            row | {"previous amount": rows[at - 1]["amount"] if at else ""} for at, row in enumerate(rows)
        ],
    ),
}


def seconds(name: str, data: dict[str, list], rounds: int) -> list[float]:
    """The least CPU time of the tool, and of plain Python."""
    times = [[], []]
    for _ in range(rounds):
        results = []
        for job, taken in zip(JOBS[name], times, strict=True):
            began = time.process_time()
            results.append(job(**data))
            taken.append(time.process_time() - began)
        if results[0] != results[1]:
            sys.exit(f"{name} gave another result than plain Python.")
    return [*map(min, times)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tools", nargs="*", metavar="TOOL", help=f"of {', '.join(JOBS)} (default: all)")
    parser.add_argument("--million", action="store_true", help="also run each once over a million rows")
    args = parser.parse_args()
    if unknown := set(args.tools) - set(JOBS):
        parser.error(f"there is no job called {min(unknown)}")
    gc.disable()  # or a collection is charged to whichever job it falls in
    small, large, met = made_up(ROWS), made_up(10 * ROWS) if args.million else None, True
    for name in args.tools or JOBS:
        ours, plain = seconds(name, small, 3)
        line, good = (
            f"{name:13}{ours * 1000:6.0f} ms, plain {plain * 1000:4.0f} ms: {ours / plain:.2f}x",
            ours <= TARGET * plain,
        )
        if large:
            more, more_plain = seconds(name, large, 1)
            line += f"   a million: {more:.2f} s, {more / more_plain:.2f}x"
            good &= more / more_plain <= GROWTH * ours / plain
        print(line + ("" if good else "   MISSED"), flush=True)
        met &= good
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
