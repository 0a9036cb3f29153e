"""A model's SQL, read as table tools, gives what SQLite gives, or what a spreadsheet user would expect."""
# ruff: noqa: E501

import csv
import json
import random
import sqlite3
from pathlib import Path

import pytest

import ss


class Writes:
    """A model that always writes this code."""

    name = "scripted"

    def __init__(self, code):
        self.code, self.requests = code, []

    async def complete(self, messages, schema, max_tokens):
        self.requests.append(messages)
        return json.dumps({"code": self.code})


def run(tables, code, line="do it", after=""):
    for name, rows in tables.items():
        with open(f"{name}.csv", "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    loads = "".join(f"${name} = %read_table {name}.csv\n" for name in tables)
    Path("main.ss").write_text(f"{loads}{line}\n{after}", encoding="utf-8")
    Path("main.ss.lock").unlink(missing_ok=True)
    return ss.load("main.ss", model=Writes(code), journal=False).run()


def rows_of(value):
    rows = value if isinstance(value, list) else [value]
    return [[tidy(cell) for cell in (row.values() if isinstance(row, dict) else [row])] for row in rows]


def tidy(cell):
    return "" if cell is None else round(float(cell), 6) if isinstance(cell, (int, float)) else cell


def generated(seed):
    dice = random.Random(seed)
    days = [f"202{dice.randint(4, 5)}-{dice.randint(1, 12):02}-{dice.randint(13, 28)}" for _ in range(20)]
    cost = dice.sample(range(1, 500), 20)
    jobs = [
        [
            n,
            dice.choice("abcde") * 2,
            dice.choice(["east", "west"]),
            cost[n] + 0.5,
            dice.choice([None, 1, 2, 7]),
            days[n],
        ]
        for n in range(20)
    ]
    return {
        "jobs": [["id", "part", "Group", "cost", "hours", "day"], *jobs],
        "parts": [["code", "price"], *([code * 2, dice.randint(1, 9)] for code in "abcx")],
    }  # fmt: skip


QUERIES = [
    "SELECT id, cost FROM jobs WHERE hours > 1 AND (part = 'aa' OR cost BETWEEN 50 AND 300) ORDER BY cost DESC",
    "SELECT * FROM jobs WHERE hours IS NULL OR part NOT IN ('aa', 'bb')",
    "SELECT count(*), count(hours), count(DISTINCT hours), sum(hours), avg(hours), min(day), max(cost) FROM jobs",
    "SELECT sum(cost * hours) / count(*) FROM jobs WHERE part LIKE '%a%' OR id < 15",
    "SELECT part, count(*), sum(cost) FROM jobs GROUP BY part HAVING count(*) > 2 ORDER BY 3 DESC",
    "SELECT part, count(*), avg(hours) AS mean FROM jobs GROUP BY 1 ORDER BY part",
    "SELECT part FROM jobs GROUP BY part ORDER BY sum(cost) DESC LIMIT 2 OFFSET 1",
    "SELECT id, max(cost) FROM jobs",
    "SELECT part, id, min(cost) FROM jobs GROUP BY part ORDER BY part",
    "SELECT DISTINCT part FROM jobs ORDER BY part DESC",
    "SELECT id FROM jobs WHERE cost > (SELECT avg(cost) FROM jobs) ORDER BY cost * -1",
    "SELECT id FROM jobs j WHERE cost = (SELECT max(cost) FROM jobs k WHERE k.part = j.part)",
    "SELECT id FROM jobs WHERE part NOT IN (SELECT code FROM parts)",
    "SELECT id FROM jobs WHERE id < 3 OR part IN (SELECT code FROM parts WHERE price > 2)",
    "SELECT code FROM parts WHERE NOT EXISTS (SELECT 1 FROM jobs WHERE jobs.part = parts.code AND hours = 7)",
    "SELECT j.id, p.price * j.cost AS worth FROM jobs j LEFT JOIN parts p ON p.code = j.part",
    "SELECT jobs.id FROM jobs LEFT JOIN parts ON part = code WHERE code IS NULL",
    "SELECT id FROM jobs, parts WHERE part = code AND price > 3 ORDER BY id",
    "SELECT code, (SELECT count(*) FROM jobs WHERE part = code) FROM parts",
    "SELECT price, count(*), sum(cost) FROM parts JOIN jobs ON part = code WHERE price > 0 GROUP BY price ORDER BY price",
    "SELECT part FROM jobs INTERSECT SELECT code FROM parts ORDER BY part",
    "SELECT code FROM parts EXCEPT SELECT part FROM jobs ORDER BY code",
    "SELECT part FROM jobs UNION SELECT code FROM parts ORDER BY part",
    "SELECT id, CASE WHEN hours > 1 THEN 'long' WHEN hours = 1 THEN 'short' ELSE 'none' END FROM jobs",
    "SELECT id, coalesce(hours, 5), coalesce(hours, 0) * 2, upper(part) || '-' || substr(day, 3, 2), id % 3 FROM jobs",
    "SELECT id FROM jobs WHERE CASE WHEN hours IS NULL THEN 9 ELSE hours END > 2",
    "SELECT sum(CASE WHEN part = 'aa' THEN cost ELSE 0 END) FROM jobs",
    "SELECT id, sum(cost) OVER (PARTITION BY part ORDER BY id), lag(cost) OVER (ORDER BY id) FROM jobs ORDER BY id",
    "SELECT id, cost / sum(cost) OVER (), max(cost) OVER (PARTITION BY part), rank() OVER (ORDER BY part) FROM jobs ORDER BY id",
    "SELECT id FROM (SELECT id, row_number() OVER (PARTITION BY part ORDER BY cost) AS n FROM jobs) WHERE n <= 2 ORDER BY id",
    "WITH big AS (SELECT * FROM jobs WHERE cost > 100) SELECT max(n) FROM (SELECT count(*) AS n FROM big GROUP BY part)",
    "SELECT id, julianday('2026-01-01') - julianday(day), date(day, '+1 month', '-3 days'), strftime('%Y', day) FROM jobs",
]


@pytest.mark.parametrize("sql", QUERIES)
def test_a_query_agrees_with_sqlite(folder, sql):
    for seed in range(3):
        tables, database = generated(seed), sqlite3.connect(":memory:")
        for name, (header, *rows) in tables.items():
            database.execute(f"CREATE TABLE {name} ({', '.join(map(json.dumps, header))})")
            database.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(header))})", rows)
        expected = [[*map(tidy, row)] for row in database.execute(sql)]
        database.close()
        assert rows_of(run(tables, f"answer = {sql};", "answer it").registers["answer"]) == expected


SHOP = {
    "sales": [["Item", "Group", "Net Sum", "Tip", "Sold On"], ["tea", "Hot ", "£4.00", "", "2025-12-31"], ["JAM", "cold", "£3.50", "£1", "2026-01-15"], ["Tea", "HOT", "", "£2", "2026-12-01"]],
    "stock": [["Code", "Left"], ["TEA", 5]],
}  # fmt: skip


@pytest.mark.parametrize(
    ("line", "code", "column", "cells"),
    [
        ("hot ones", "sales = SELECT * FROM sales WHERE Group = 'hot';", "Item", ["tea", "Tea"]),
        ("exactly HOT", "sales = SELECT * FROM sales WHERE Group = 'HOT';", "Item", ["Tea"]),
        ("drop under 4", "DELETE FROM sales WHERE Net_Sum < 4;", "Item", ["tea", "Tea"]),
        ("drop stocked", "DELETE FROM sales WHERE Item IN (SELECT Code FROM stock);", "Item", ["JAM"]),
        ("no repeats", "sales = SELECT DISTINCT ON (Item) * FROM sales;", "Item", ["tea", "JAM"]),
        ("add All In", "UPDATE sales SET all_in = Net_Sum + Tip;", "All In", [4, 4.5, 2]),
        ("add Half", "ALTER TABLE sales ADD COLUMN Half REAL;\nUPDATE sales SET Half = Net_Sum / 2;", "Half", [2, 1.75, ""]),
        ("add Month", "UPDATE sales SET Month = month(Sold_On);", "Month", ["2025-12", "2026-01", "2026-12"]),
        ("in December", "sales = SELECT * FROM sales WHERE month(Sold_On) = 12;", "Item", ["tea", "Tea"]),
        ("add Big", "UPDATE sales SET Big = 'yes' WHERE Net_Sum > 3.6;", "Big", ["yes", "", ""]),
        ("add Stock", "UPDATE sales SET Stock = (SELECT Left FROM stock WHERE Code = Item);", "Stock", [5, "", 5]),
        ("add Stock", "UPDATE sales SET Stock = s.Left * 2 FROM stock s WHERE s.Code = sales.Item;", "Stock", [10, "", 10]),
        ("add Stock", "sales = SELECT s.*, k.Left AS Stock FROM sales s JOIN stock k ON s.Item = k.Code;", "Stock", [5, "", 5]),
        ("rename to Ware", "ALTER TABLE sales RENAME COLUMN Item TO Ware, Tip TO Extra;", "Ware", ["tea", "JAM", "Tea"]),
        ("pad them", "UPDATE sales SET Item = pad(proper(Item), 4);", "Item", ["0Tea", "0Jam", "0Tea"]),
        ("add nuts", "INSERT INTO sales (Item) VALUES ('nuts');", "Item", ["tea", "JAM", "Tea", "nuts"]),
        ("pivot", "sales = PIVOT sales ON year(Sold_On) USING sum(Net_Sum) GROUP BY Item;", "2026", ["", 3.5]),
        ("unpivot to Kind", "sales = UNPIVOT sales ON Net_Sum, Tip INTO NAME Kind VALUE Sum;", "Kind", ["Net Sum", "Net Sum", "Tip", "Tip"]),
        ("by month", "sales = SELECT month(Sold_On), count(*) FROM sales GROUP BY month(Sold_On);", "month", ["2025-12", "2026-01", "2026-12"]),
    ],
)  # fmt: skip
def test_untidy_rows_are_treated_as_a_spreadsheet_would(folder, line, code, column, cells):
    rows = run(SHOP, code, line).registers["sales"]
    assert [row[column] for row in rows] == cells
    assert not {"found", "value", "passes"} & rows[0].keys()


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT Item FROM sales TABLESAMPLE (10 PERCENT)",
        "SELECT sum(Tip) FILTER (WHERE Tip > 1) FROM sales",
        "SELECT * FROM sales FULL JOIN stock ON Item = Code",
        "SELECT Item, Tip, count(*) FROM sales GROUP BY Item",
        "SELECT avg(Tip) OVER (ORDER BY Sold_On ROWS 1 PRECEDING) FROM sales",
        "SELECT soundex(Item) FROM sales",
        "DELETE FROM sales",
        "SELECT FROM WHERE",
    ],
)
def test_what_cannot_be_translated_is_refused(folder, sql):
    with pytest.raises(ss.StruskyError):
        run(SHOP, sql)


def test_a_question_shows_its_answer_and_leaves_the_table_in_hand(folder):
    result = run(SHOP, "SELECT sum(Net_Sum) FROM sales;", "what do they come to?")
    assert result.printed == "£7.50\n" and len(result.registers["sales"]) == 3


def test_a_summary_leaves_a_name_that_later_lines_need(folder):
    code = "sales = SELECT Item, count(*) FROM sales GROUP BY Item;"
    assert run(SHOP, code, "count the sales by Item", "%print (%length $sales)").printed == "3\n"


def test_an_unknown_column_is_named_with_the_real_ones(folder):
    with pytest.raises(ss.StruskyError, match=r'(?s)no column "Profit".*Item, Group, Net Sum'):
        run(SHOP, "SELECT sum(Profit) FROM sales;", "add up the Profit")


def test_a_reading_that_fails_on_the_rows_goes_back_and_no_cell_goes_with_it(folder):
    Path("a.csv").write_text("Name,State,Fee\nAnn,lapsed,4\nBo,active,TBC\nCy,active,5\n")
    program = '$a = %read_table a.csv\n$wide = %pivot $a "State" "Name"\n# What is owed\nadd up the Fee of the active in a or wide'
    Path("main.ss").write_text(program)
    model = Writes("SELECT sum(Fee) FROM a WHERE State = 'active';")
    with pytest.raises(ss.StruskyError, match=r"Row 1 of .Fee.*TBC"):
        ss.load("main.ss", model=model, journal=False)
    sent = json.dumps(model.requests)
    assert len(model.requests) == 3 and "at a cell of Fee" in sent
    assert "a(Name, State ('active'), Fee)" in sent and "# What is owed" in sent
    assert not any(cell in sent for cell in ("Ann,", "Cy", "lapsed", "TBC"))
