"""Plain English about tables, on the real embedded model."""

import json
from pathlib import Path

import pytest
from support.model_server import ModelServer
from support.paths import ROOT
from support.table_jobs import JOBS, answer

from ss.prompts import read_prompt

pytestmark = pytest.mark.real_model


@pytest.mark.parametrize("name", JOBS)
def test_a_job_is_decoded_from_nothing_and_gives_the_right_results(strusky, name):
    Path("main.ss").write_text(JOBS[name].plain, "utf-8")
    JOBS[name].prepare()
    assert (locked := strusky("lock", "main.ss")).status == 0, locked.err
    with ModelServer(answer) as server:
        Path("config.toml").write_text(server.config)
        got = strusky("main.ss", "--decode", "never")
    assert got.status == 0, got.err
    JOBS[name].check(got.out)


def test_three_tools_that_no_lesson_has_are_reached(run):
    taught = "".join(path.read_text("utf-8") for path in ROOT.glob("training/lines/*")) + read_prompt(
        "decoder-tables.txt"
    )
    assert not [name for name in ("pad", "add_months", "median") if f"{name}(" in taught.lower()]
    Path("parts.csv").write_text("Code,Date,Cost\n12,2026-03-02,5\n345,2026-03-03,7\n6,2026-03-08,30\n")
    lines = ["pad the Code column with zeros to 6 digits", "add a column Renewal which is 3 months after the Date"]
    got = run("\n".join(["$parts = %read_table parts.csv", *lines, "show the median Cost", "%print $parts[0]"]))
    median, row = map(json.loads, got.out.splitlines())
    assert (median, row["Code"], row["Renewal"]) == (7, "000012", "2026-06-02")


ORDERS = "Item,Region,Amount\ntea,North,5\njam,South,70\ntea,South,12\nbun,North,9\ntea,North,4\n"
QUESTIONS = {
    "what is the average Amount?": [20],
    "how many different items are there?": [3],
    "which Region has the most orders?": ["North"],
    "show the item of the order with the highest amount": ["jam"],
    "How many orders are under 10 and from the North?": [3],
    "What is the total amount for each region?": ["North", 18, "South", 82],
}


def cells(value):
    items = [*value.values()] if isinstance(value, dict) else value
    return [cell for item in items for cell in cells(item)] if isinstance(items, list) else [value]


def test_accuracy_on_table_lines_keeps_its_floor(run):
    Path("orders.csv").write_text(ORDERS)
    right = []
    for question, wanted in QUESTIONS.items():
        said = run(f"$orders = %read_table orders.csv\n{question}").out.strip()
        shown = cells(json.loads(said) if said[:1] in "[{0123456789" and said else said)
        right.append(all(each in shown for each in wanted) and len(shown) <= len(wanted) + 2)
    assert sum(right) >= len(QUESTIONS) - 1, right
