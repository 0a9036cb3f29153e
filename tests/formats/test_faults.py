"""Small files of kinds that are easily misread, each with a program and what it must and must not print."""

import json
import shutil
from pathlib import Path

import pytest

FAULTS = Path(__file__).parents[1] / "fixtures" / "faults"
CASES = [json.loads(line) for line in (FAULTS / "cases.jsonl").read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize("case", CASES, ids=[case["kind"] for case in CASES])
def test_a_fault(run, folder, case):
    shutil.copy(FAULTS / case["file"], folder)
    outcome = run(case["program"])
    assert case["right"] in outcome.out, outcome.err
    assert not case["wrong"] or case["wrong"] not in outcome.out
