"""Plain English on the real embedded model, and the plain examples' results."""

import json
import re
import shutil
import sys

import pytest
from support.model_server import ModelServer
from support.paths import ROOT

sys.path.append(str(ROOT / "benchmarks/plain-lines"))
import score

PRINTS = {
    "total": "287.65\n57.53\n",
    "counter": "45\n38\n3\n",
    "cleanup": "3\n",
    "classifier": "complaint\nquestion\npraise\n",
    "summaries": "3\n",
    "sales": '[{"item": "tea", "amount": 1585.85}]\n',
}
WRITES = {
    "cleanup": ("addresses.txt", "alice@example.com\nben@example.com\nnoor@example.com"),
    "classifier": ("labelled.csv", "Mei,Do you deliver on Saturdays?,question"),
}


@pytest.fixture
def check_example(strusky, folder):
    def check(name, *flags):
        got = strusky(f"examples/plain_{name}.ss", *flags)
        assert (got.status, got.out) == (0, PRINTS[name]), got.err
        if name in WRITES:
            assert WRITES[name][1] in (folder / "out" / WRITES[name][0]).read_text("utf-8-sig")

    shutil.copytree(ROOT / "examples", folder / "examples")
    return check


@pytest.mark.parametrize("name", PRINTS)
def test_a_plain_example_runs_from_its_lock(check_example, folder, name):
    def reply(body):
        asked = body["messages"][0]["content"]
        label = "complaint" if "broken" in asked else "question" if "Saturdays" in asked else "praise"
        return json.dumps({"answer": label}) if "response_format" in body else "A summary."

    with ModelServer(reply) as server:
        (folder / "config.toml").write_text(server.config)
        check_example(name, "--decode", "never")


@pytest.mark.real_model
@pytest.mark.parametrize("name", ["total", "classifier"])
def test_a_plain_example_is_decoded_from_nothing(check_example, folder, name):
    (folder / f"examples/plain_{name}.ss.lock").unlink()
    check_example(name, "--yes")


@pytest.mark.real_model
def test_accuracy_keeps_its_floor(folder):
    rows = (ROOT / "benchmarks/plain-lines/office.jsonl").read_text("utf-8").splitlines()[::5]
    verdicts = [score.judge(case, score.decode(case, [])) for case in map(json.loads, rows)]
    assert len(verdicts) == 20 and verdicts.count("right") >= 17 and verdicts.count("wrong") <= 1, verdicts


SCENE = """$gap = 1.234
$total = 9
$invoices = [{"amount": 4}]
$messages = [{"text": "Hi"}]
$reply = "Thanks"
$order_number = 17
"""
ONCE_MISREAD = {
    "round $gap to 2 decimals": "$gap = %round $gap digits=2",
    "set $gap to the sum of the amount column of $invoices": '$gap = %sum $invoices by="amount"',
    "show me the first 10 rows of $messages": "$it = %first $messages count=10\n%print $it",
    "load payments.csv as $payments": '$payments = %read_table "payments.csv"',
    "read the lines of questions.txt into $questions": '$questions = %lines (%read "questions.txt")',
    '$result = %websearch for "query"': '$result = %websearch "query"',
    'do %websearch for "query" and save to $result': '$result = %websearch "query"',
}


def explained(strusky, folder, text):
    (folder / "main.ss").write_text(SCENE + text)
    return json.loads(strusky("explain", "main.ss", "--json").out)[SCENE.count("\n") :]


@pytest.mark.real_model
def test_everyday_lines_keep_their_meaning(strusky, folder):
    entries = explained(strusky, folder, "\n".join(ONCE_MISREAD))
    assert {entry["source"]: "\n".join(entry.get("exact", [])) for entry in entries} == ONCE_MISREAD


@pytest.mark.real_model
def test_a_file_named_after_a_value_is_read(strusky, folder):
    [entry] = explained(strusky, folder, "save $reply in the drafts folder, named after the order number")
    assert '%write "drafts/$order_number.txt" $reply' in re.sub("[{}]", "", entry["exact"][0])


@pytest.mark.real_model
@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("add 1 to $mistakes", "$mistakes has no value"),
        ("if $totl is more than 3\n%print 1\nend", "Did you mean $total?"),
        ("zip up the done folder", "No tool"),
    ],
)
def test_refusals_are_true(strusky, folder, text, said):
    assert said in explained(strusky, folder, text)[0]["error"]
