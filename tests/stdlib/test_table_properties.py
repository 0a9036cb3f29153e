"""The table tools on seeded, untidy tables, held against SQLite and decimal."""

import copy
import random
import sqlite3
import statistics
from contextlib import closing
from datetime import date, timedelta
from decimal import Decimal
from itertools import accumulate

import pytest

from ss.lang.values import to_text
from ss.stdlib.lists import declarations as lists
from ss.stdlib.tables import shapes
from ss.stdlib.tables.rows import totals

KEYS = ["North", "north ", "NORTH", "South", " south", "East", "West", ""]


@pytest.fixture(params=range(25))
def table(request):
    """Rows as a person wrote them, and a way to ask SQLite about the same rows, tidied."""
    dice, rows, tidy = random.Random(request.param), [], []
    for at in range(dice.randrange(1, 40)):
        key, kind, pence = dice.choice(KEYS), dice.choice("abc"), dice.randrange(-5000, 500_000)
        day = date(2025, 12, 1) + timedelta(dice.randrange(90))
        written = day.strftime(dice.choice(["%Y-%m-%d", "%d %b %Y", "%B %d, %Y"]))
        rows.append(
            {"id": at, "Key": key, "kind": kind, "day": written, "n": pence / 100, "due": f"£{pence / 100:,.2f}"}
        )
        tidy.append((at, key.strip().lower() or None, kind, str(day), pence))
    before = copy.deepcopy(rows)
    with closing(sqlite3.connect(":memory:")) as base:
        base.execute("create table t (id, key, kind, day, pence)")
        base.executemany("insert into t values (?, ?, ?, ?, ?)", tidy)
        yield rows, lambda sql: [[*row] for row in base.execute(sql)]
    assert rows == before


def cells(rows, *names):
    return [[row[name] for name in names] for row in rows]


def test_totals(table):
    rows, ask = table
    found = totals(rows, "key", "due", min_="n", max_="n", distinct="day")
    figures = "count(*), sum(pence) / 100.0, min(pence) / 100.0, max(pence) / 100.0, count(distinct day)"
    assert cells(found, "count", "due", "min n", "max n", "distinct day") == ask(
        f"select {figures} from t group by key order by min(id)"
    )
    assert all("£" in to_text(row["due"]) for row in found)
    mondays = "select count(*) from t group by date(day, 'weekday 0') order by min(day)"
    assert cells(totals(rows, "day", period="week"), "count") == ask(mondays)


def test_a_pivot_and_the_way_back(table):
    rows, ask = table
    wide = shapes.pivot(rows, "kind", "day", "n", period="month")
    assert [*wide[0]][1:] == [month for [month] in ask("select distinct substr(day, 1, 7) from t order by 1")]
    long = sorted(cells(shapes.unpivot(wide, "kind"), "kind", "column", "value"))
    assert long == ask("select kind, substr(day, 1, 7), sum(pence) / 100.0 from t group by 1, 2 order by 1, 2")


def test_sort_and_unique(table):
    rows, ask = table
    found = lists.sort(rows, ["key", "day", "due"], [True, False, True])
    assert cells(found, "id") == ask("select id from t order by key desc nulls last, day, pence desc, id")
    firsts = "select id from t where key is null or id in (select min(id) from t group by key, kind)"
    assert cells(lists.unique(rows, ["key", "kind"]), "id") == ask(firsts)


def test_running_previous_and_median(table):
    rows, ask = table
    found = shapes.previous(shapes.running(rows, "due", "key"), "id", "kind")
    windows = (
        "sum(pence) over (partition by key order by id) / 100.0, lag(id, 1, '') over (partition by kind order by id)"
    )
    assert cells(found, "running due", "previous id") == ask(f"select {windows} from t order by id")
    exact = [Decimal(repr(row["n"])) for row in rows]
    assert lists.column(shapes.running(rows, "n"), "running n") == [*map(float, accumulate(exact))]
    assert lists.median(rows, "due") == lists.median(rows, "n") == float(statistics.median(exact))


def test_lookup_and_compare(table):
    rows, ask = table
    found = shapes.lookup(rows, lists.unique(rows[5:], "key"), "key", fields={"id": "partner"}, default=None)
    assert cells(found, "partner") == ask("select (select min(id) from t o where o.key = t.key and id >= 5) from t")
    new = [row | {"kind": "a"} for row in rows if row["id"] % 3]
    found = shapes.compare(rows[4:], new, "id")
    tests = {
        "added": "id < 4 and id % 3",
        "removed": "id >= 4 and not id % 3",
        "changed": "id >= 4 and id % 3 and kind != 'a'",
        "same": "id >= 4 and id % 3 and kind = 'a'",
    }
    for part, test in tests.items():
        assert cells(found[part], "id") == ask(f"select id from t where {test}")
