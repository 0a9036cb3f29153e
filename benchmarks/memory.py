"""Recall and query time of %memory's modes, beside a plain scan: python benchmarks/memory.py

The notes and queries are made up, and model-labelled. The real model embeds the queries, their targets and 2,000
distinct distractors. Each other entry is two random distractors joined, with the normalised sum of their vectors.
"""

import heapq
import itertools
import os
import platform
import random
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import anyio
import numpy as np

from ss.models.embedded.sentences import SentenceModel
from ss.stdlib.memory.database import connect
from ss.stdlib.memory.store import SqliteMemory

SIZES, REAL, TOP = (10_000, 100_000), 2_000, 10
QUESTIONS = [
    ("The boiler is serviced every May", "When is the boiler serviced?"),
    ("Invoices over 5,000 euros need two signatures", "How many signatures does a large invoice need?"),
    ("The spare key to the warehouse is in Dana's desk", "Where is the spare warehouse key?"),
    ("Payroll closes on the twentieth of each month", "When does payroll close?"),
    ("The Lisbon office moves to a new building in spring", "Is the Lisbon office moving?"),
    ("Backups of the customer database run at midnight", "What time do the database backups run?"),
    ("Visitors must wear a badge on the second floor", "Do visitors need a badge?"),
    ("The printer lease ends in October", "When does our printer lease end?"),
    ("Refunds are paid within fourteen days", "How long do refunds take?"),
    ("The budget for training was doubled this year", "What happened to the training budget?"),
]
PARAPHRASES = [
    ("My dog is afraid of thunder", "pet scared during storms"),
    ("Omar cannot eat peanuts", "who has a nut allergy"),
    ("The lift has been out of order since Monday", "broken elevator"),
    ("Staff may work from home on Fridays", "remote policy for employees"),
    ("The company car needs new tyres", "vehicle wheels worn out"),
    ("Our biggest client is thinking of leaving", "risk of losing a major customer"),
    ("Mei is expecting a baby in June", "which colleague is pregnant"),
    ("Rain comes through the ceiling of the archive", "leaking roof"),
    ("The website was down for three hours", "online outage"),
    ("Wages go up by four percent in January", "salary increase"),
]
CODES = [
    (f"Order {code} was sent to the {place} office", f"status of order {code}")
    for code, place in zip(range(48211, 99999, 5003), itertools.cycle(("Oslo", "Lisbon", "Leeds")))
][:10]
KINDS = {"questions": QUESTIONS, "paraphrases": PARAPHRASES, "order numbers": CODES}
PAIRS = [pair for pairs in KINDS.values() for pair in pairs]

WHO = ("Dana", "Omar", "Mei", "Lars", "Priya", "The client", "Our auditor", "A visitor", "The landlord", "Payroll")
DID = ("approved", "asked about", "cancelled", "sent", "lost", "signed", "moved", "paid for", "checked", "delayed")
WHAT = (
    *("the invoice", "the lease", "a refund", "the budget", "the training plan", "the backup", "the printer"),
    *("the company car", "the website text", "the warehouse key", "the salary review", "order {}", "ticket {}"),
)
WHERE = ("on Monday", "in May", "at the Lisbon office", "in Oslo", "last month", "from home", "this year", "at noon")


def distractors(chance: random.Random) -> list[str]:
    picked = chance.sample([*itertools.product(WHO, DID, WHAT, WHERE)], REAL)
    return [" ".join(parts).format(chance.randrange(10_000, 48_000)) for parts in picked]


def grow(path: Path, size: int, chance: random.Random) -> None:
    with closing(connect(path)) as database, database:
        real = database.execute("SELECT text, pieces FROM entries JOIN vectors ON id = entry LIMIT ?", [REAL])
        pool = [(text, np.frombuffer(pieces, "<f2").astype(np.float32)) for text, pieces in real]
        [have] = database.execute("SELECT max(id) FROM entries").fetchone()
        for entry in range(have + 1, size + 1):
            (first, one), (second, other) = chance.sample(pool, 2)
            vector = (one + other) / np.linalg.norm(one + other)
            database.execute("INSERT INTO entries VALUES (?, ?, ?, '[]')", [entry, f"j{entry}", f"{first}. {second}"])
            database.execute("INSERT INTO vectors VALUES (?, ?)", [entry, vector.astype("<f2").tobytes()])


@contextmanager
def opened(project: Path) -> Iterator[SqliteMemory]:
    """A store with a model of its own, so that its first search pays for loading."""
    with closing(SentenceModel(print)) as model, closing(SqliteMemory(project, lambda: model, print)) as store:
        yield store


def words(text: str) -> frozenset[str]:
    return frozenset(map(sys.intern, re.findall(r"\w+", text.lower())))


async def measure(project: Path, size: int) -> None:
    with opened(project) as store, closing(connect(store.path)) as database:
        texts = [(words(text), text) for [text] in database.execute("SELECT text FROM entries")]

        async def search(mode: str, query: str) -> list[object]:
            if mode != "scan":
                return [item["text"] for item in await store.query(query, mode, TOP, [])]
            wanted = words(query)
            return [text for _, text in heapq.nlargest(TOP, texts, key=lambda each: len(wanted & each[0]))]

        start = time.perf_counter()
        await search("semantic", "first")
        first = time.perf_counter() - start
        for mode in ("scan", "fts", "semantic", "rerank"):
            times, hits, firsts = [], [], 0
            for target, query in PAIRS:
                start = time.perf_counter()
                found = await search(mode, query)
                times.append((time.perf_counter() - start) * 1000)
                hits.append(target in found)
                firsts += found[:1] == [target]
            kinds = " | ".join(str(sum(hits[place : place + 10])) for place in range(0, len(hits), 10))
            print(f"| {size:,} | {mode} | {kinds} | {firsts} | {statistics.median(times):.1f} | {max(times):.0f} |")
        print(f"First semantic query: {first:.2f} s. File: {store.path.stat().st_size / 1e6:.0f} MB.")


async def main(project: Path) -> None:
    chance = random.Random(0)
    with opened(project) as store:
        await store.remember("load", "Loads the model", [])
        await store.query("load", "semantic", 1, [])
        await store.forget("load")
        texts = [*distractors(chance), *(target for target, _ in PAIRS)]
        start = time.perf_counter()
        for number, text in enumerate(texts):
            await store.remember(f"r{number}", text, [])
        kept = time.perf_counter()
        await store.query("embed", "semantic", 1, [])
        print(f"{len(texts):,} notes: kept in {kept - start:.2f} s, embedded in {time.perf_counter() - kept:.1f} s.")
    print(f"| Entries | Mode | {' | '.join(KINDS)} | First of {len(PAIRS)} | Median ms | Slowest ms |")
    for size in SIZES:
        grow(store.path, size + 1, chance)  # id 1 was forgotten
        await measure(project, size)
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    print(f"CPU: {time.process_time():.0f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["STRUSKY_HOME"] = home
        anyio.run(main, Path(home))
