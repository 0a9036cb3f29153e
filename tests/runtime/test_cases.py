"""`strusky test`, `strusky diff`, and what calls cost."""

import json
import re
import shutil
from pathlib import Path

import pytest
from support.journals import restore
from support.model_server import ModelServer
from support.paths import ROOT
from support.table_jobs import JOBS, answer

PROGRAM = """input $least as number = 1
$rows = each $row in (%read_table notes.csv) where $row.Size >= $least
update each $row in $rows:
    $row.Mood = infer "Mood of: $row.Note" as one of "glad", "sad"
    $row.Fee = $row.Price * 2
end
%write out.xlsx $rows
$score = %score $rows "Mood" "Known"
%print $score.right
"""
PRICE = "price = { input = 1000, output = 4000 }\n"


def mood(body):
    asked = body["messages"][0]["content"]
    return json.dumps({"answer": "sad" if "rain" in asked or ("Tone" in asked and "fog" in asked) else "glad"})


@pytest.fixture
def server(folder):
    Path("notes.csv").write_text(
        "Note,Size,Price,Known\nsun,1,£1.50,glad\nrain,2,£2.00,sad\nfog,3,£3.00,sad\n", "utf-8"
    )
    with ModelServer(mood) as server:
        Path("config.toml").write_text(server.config + PRICE)
        yield server


@pytest.fixture
def kept(server, run, strusky):
    run(PROGRAM, "least=1")
    assert strusky("test", "main.ss", "--keep", "week 1").status == 0
    server.requests.clear()
    Path("notes.csv").unlink()
    Path("out.xlsx").unlink()


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("input", "# moved down\ninput", "week 1: the same"),
        ("* 2", "* 3", 'out.xlsx: in row 2 (Note "rain"), Fee was "£4.00", and is now "£6.00".'),
        (">= $least", "> $least", "out.xlsx: row 1 is gone: Note: sun"),
        ("out.xlsx $rows", 'out.xlsx (%drop_columns $rows "Fee")', "the column Fee is gone"),
        ("out.xlsx $rows", "out.xlsx (%reverse $rows)", "the same rows are in another order"),
        ("out.xlsx", "new.xlsx", "out.xlsx is no longer written"),
        ("$score.right", "$score.total", 'The output: line 1 was "2", and is now "3".'),
        ("%print", "%post https://example.com/a $least\n%print", "no saved answer to this post"),
        ("Mood of", "Tone of", "This prompt has no saved answer"),
        ("* 2", "/ 0", "main.ss:5: error"),
    ],
)
def test_an_edit_is_told_in_plain_words_with_no_call_and_no_file_changed(kept, server, command, old, new, said):
    got = command("test", PROGRAM.replace(old, new))
    assert (said in got.out, got.status) == (True, 0 if said == "week 1: the same" else 1), got.out
    assert not server.requests and not [*Path().glob("*.xlsx")]


def test_a_live_test_asks_the_model(kept, server, command):
    got = command("test", PROGRAM.replace("Mood of", "Tone of"), "--live")
    assert 'Mood was "glad", and is now "sad"' in got.out and len(server.requests) == 3


@pytest.mark.parametrize("name", JOBS)
def test_a_job_passes_its_own_case_on_another_computer(run, strusky, folder, monkeypatch, name):
    JOBS[name].prepare()
    with ModelServer(answer) as server:
        Path("config.toml").write_text(server.config)
        run(JOBS[name].exact)
    strusky("test", "main.ss", "--keep", "good")
    assert str(folder) not in Path("main.ss.tests/good.json").read_text("utf-8")
    shutil.copytree("main.ss.tests", folder.parent / "ci/main.ss.tests")
    shutil.copy("main.ss", folder.parent / "ci")
    monkeypatch.chdir(folder.parent / "ci")
    monkeypatch.setenv("STRUSKY_HOME", str(folder.parent / "other"))
    assert strusky("test", "main.ss").status == 0


def test_a_case_holds_no_secret_and_sends_nothing(run, strusky, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", token := "shop-4f9a7c21e8")
    Path("a.txt").write_text(key := "sk-abcdefgh12345678abcdefgh")
    with ModelServer(lambda _: (200, {"got": token}, {})) as hook:
        Path("config.toml").write_text('[inputs]\ntoken = "${SHOP_TOKEN}"\n')
        source = f'input $token\n%print (%post "{hook.url}/T0000/B0000/pa55w0rdpa55w0rd" [$token, (%read a.txt)])'
        assert run(source, "--allow-local", "--trust").status == 0
        strusky("test", "main.ss", "--keep", "a")
        assert (strusky("test", "main.ss").status, len(hook.requests)) == (0, 1)
    assert not re.search(f"{token}|{key}|pa55w0rd", Path("main.ss.tests/a.json").read_text())


def test_what_cannot_be_kept_or_tested_is_refused(run, strusky):
    run("%print (1 / 0)")
    assert "did not finish" in strusky("test", "main.ss", "--keep", "a").err
    run("%print 1")
    assert "no cases yet" in strusky("test", "main.ss").err
    assert "cannot be called" in strusky("test", "main.ss", "--keep", "../a").err
    Path("main.ss.tests").mkdir()
    for name, text in {"a": "<<<<<<<", "b": '{"version": 2}'}.items():
        Path(f"main.ss.tests/{name}.json").write_text(text)
    assert re.search("(?s)damaged.*newer Strusky", strusky("test", "main.ss").out)


def test_a_version_1_case_runs(command):
    """Never regenerate the fixture: it stands for the cases that users have."""
    Path("main.ss.tests").mkdir()
    shutil.copy(ROOT / "tests/fixtures/case-v1.json", "main.ss.tests")
    assert command("test", PROGRAM).status == 0


def test_two_prompts_are_compared_row_by_row(server, run, strusky):
    run(PROGRAM)
    run("\n" + PROGRAM.replace("Mood of", "Tone of"), "least=2")
    second, first = (each["id"] for each in json.loads(strusky("runs", "--json").out))
    found = json.loads(strusky("diff", first, second, "--json").out)
    assert [(row["text"], row["answers"]) for row in found["differing"]] == [
        ("sun", ["glad", None]),
        ("fog", ["glad", "sad"]),
    ]
    assert [(run["model_calls"], run["scores"]["score"]["right"]) for run in found["runs"]] == [(3, 2), (2, 2)]
    assert found["runs"][0]["cost"] > found["runs"][1]["cost"] > 0
    assert re.search(r"Score: score +2 of 3 \(67%\) +2 of 2", strusky("diff", first, second).out)


def test_cost_is_estimated_told_and_limited(server, command, run, strusky):
    assert "ask the model 3 times at a cost of about 0." in command("preview", PROGRAM).out
    stopped = run(PROGRAM, "--max-cost", "0.0001", "--jobs", 1)
    assert (stopped.status, len(server.requests), "reached --max-cost" in stopped.err) == (1, 1, True)
    assert re.search(r"Done: 2 model calls, \d+ tokens, cost 0\.", strusky("resume").err)
    shown = json.loads(strusky("show", "--json").out)
    assert shown["tokens"] / 1000 < shown["cost"] < shown["tokens"] * 4 / 1000 and shown["model_calls"] == 3


def test_a_price_is_one_models_and_a_limit_needs_one(server, run):
    Path("config.toml").write_text(f'{server.config}{PRICE}[models.other]\nmodel = "other"\n')
    assert "has no price" in run('$a = infer "Hi" with model="other"', "--max-cost", 5).err and not server.requests
    Path("config.toml").write_text(f"{server.config}price = 3\n")
    assert "input = 2.5" in run("%print 1").err


def test_a_version_7_journal_keeps_its_cost(strusky, folder):
    """Never regenerate the fixture."""
    restore("journal-v7.sql", folder)
    assert json.loads(strusky("show", "--json").out)["cost"] > 0 and strusky("replay").out == "2\n"
