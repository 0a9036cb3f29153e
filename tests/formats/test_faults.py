"""Small files of kinds that are easily misread, each with a program and what it must and must not print.

A case with `headings` is of a table that is kept with spaces. Its cells are those under the line with that text.
"""

import json
import shutil
from pathlib import Path

import pytest
from support.pdf_files import under_headings

FAULTS = Path(__file__).parents[1] / "fixtures" / "faults"
CASES = [json.loads(line) for line in (FAULTS / "cases.jsonl").read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize("case", CASES, ids=[case["kind"] for case in CASES])
def test_a_fault(run, folder, case):
    shutil.copy(FAULTS / case["file"], folder)
    outcome = run(case["program"])
    out = outcome.out
    if "headings" in case:
        out = "\n".join(map("\t".join, under_headings(out, case["headings"])))
    assert case["right"] in out, outcome.err
    assert not case["wrong"] or case["wrong"] not in out
