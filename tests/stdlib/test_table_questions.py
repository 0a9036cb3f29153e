"""Each shared question about a table can be said in a few exact lines, which give SQLite's answer."""

import csv
import json
import re

import pytest
from support.paths import SHARED
from support.sql_lines import exact_lines

import ss

QUESTIONS = SHARED / "table-lines" / "questions.jsonl"


def plain(rows, ordered):
    rows = [
        [str(round(float(cell), 2)) if str(cell).lstrip("-").replace(".", "", 1).isdigit() else cell for cell in row]
        for row in rows
    ]
    return rows if ordered else sorted(rows)


@pytest.mark.skipif(not QUESTIONS.exists(), reason="the shared questions are not here")
@pytest.mark.parametrize("with_like", [False, True])
def test_every_question_can_be_said(folder, with_like):
    cases = [json.loads(line) for line in QUESTIONS.read_text(encoding="utf-8").splitlines()]
    cases = [case for case in cases if (" like " in case["sql"].lower()) == with_like]
    wrong = []
    for case in {json.dumps([case["sql"], case["states"]]): case for case in cases}.values():
        first = zip(case["header"], case["states"][0]["rows"][0], strict=True)
        dated = [name.lower() for name, cell in first if re.match(r"\d{4}-", str(cell))]
        lines, ordered = exact_lines(case["sql"], case["header"], dated), "order by" in case["sql"].lower()
        assert len(lines) <= 5
        (folder / "case.ss").write_text("\n".join(["$rows = %read_table table.csv", *lines]), encoding="utf-8")
        program = ss.load("case.ss", decode="never", journal=False)
        for state in case["states"]:
            with (folder / "table.csv").open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows([case["header"], *state["rows"]])
            answer = [[*row.values()] for row in program.run().registers["answer"]]
            if plain(answer, ordered) != plain(state["answer"], ordered):
                wrong.append((case["id"], lines, answer, state["answer"]))
    assert cases and not wrong
