"""No prompt leaves from past a line that fails, a trial changes no file, and reasoning is never the answer."""

import json
import math
import random
import re
import shutil
import sqlite3
import sys
import threading
import zlib
from contextlib import closing
from pathlib import Path

import anyio
import numpy as np
import pytest
from support.journals import placed
from support.model_server import ModelServer, completion
from support.paths import ROOT
from support.scripted_decoder import is_decoding

import ss
from ss.models.base import Reply
from ss.runtime.journal import database
from ss.stdlib.memory.vectors import WIDTH


def prompt(body):
    return body["messages"][0]["content"]


@pytest.fixture
def serve(folder):
    servers = []

    def start(reply):
        servers.append(server := ModelServer(reply).__enter__())
        (folder / "config.toml").write_text(server.config)
        return server

    yield start
    for server in servers:
        server.__exit__()


def fitting(schema, chance):
    """A value that fits a schema."""
    if "anyOf" in schema:
        return fitting(chance.choice(schema["anyOf"]), chance)
    if "enum" in schema:
        return chance.choice(schema["enum"])
    if schema["type"] == "object":
        return {name: fitting(each, chance) for name, each in schema["properties"].items()}
    if schema["type"] == "array":
        return [fitting(schema["items"], chance) for _ in range(chance.randint(0, 2))]
    choices = {"number": [0, 1, 2.5], "boolean": [True, False], "string": ["", "high", "3", "$1,234"], "null": [None]}
    return "2026-01-31" if "pattern" in schema else chance.choice(choices[schema["type"]])


class Model:
    """Its answers depend only on the prompt, and its time is counted in turns of the event loop."""

    name, jobs = "fake", 8

    def __init__(self):
        self.asked, self.flying, self.peak, self.says, self.delay = [], 0, 0, None, lambda: 50

    async def complete(self, request):
        self.asked.append(question := request.messages[0]["content"].split("\n\n")[0])
        self.flying += 1
        self.peak = max(self.peak, self.flying)
        try:
            for _ in range(self.delay()):
                await anyio.lowlevel.checkpoint()
        finally:
            self.flying -= 1
        chance = random.Random(question)
        if request.schema:
            return Reply(json.dumps(fitting(request.schema, chance)), 3, 2, confidence=0.5)
        return Reply(self.says or chance.choice(["high", "3", "0", "[1]", "$1,234"]), 3, 2)


@pytest.fixture
def model(folder, monkeypatch):
    model = Model()
    monkeypatch.setattr("ss.models.pool.Models.inference", lambda *_: model)
    return model


GUARDS = [
    "$n = %number $level",
    "$n = $level + 1",
    "if $level > 3:\n%print 1\nend",
    "$n = $level.rank",
    "for each $x in $level:\n%print $x\nend",
    '$n = {"low": 1}\n$n = $n[$level]',
    '$r = {"a": $level}\n%print "$r.b"',
    'if $level == "high":\n$n = 1 / 0\nend',
    'if $level == "high":\n%read absent.txt\nend',
    'if $level == "low":\n$n = 1\nend\n%print $n',
    'if $level == "high":\n%check $level\nend',
    "%check $level",
    'try:\n$n = %number $level\non error:\n$n = %from_json "{"\nend',
    "%read $level",
    "%write out.xlsx $level",
    "%write ../outside.txt 1",
    "%append $level 1",
    "$n = each $x in [1] where $x < $level",
    'infer (%replace $level "high" " ")',
    'infer "pick" as one of $level',
    "for each $x in [1, 2]:\n$n = %number $level\nend",
]
CHECK = "\ndef check $x:\nreturn %number $x\nend"


@pytest.mark.parametrize("guard", GUARDS)
@pytest.mark.parametrize("form", ["{}", "for each $i in %range 1 20:\n{}\nend"], ids=["alone", "in a loop"])
def test_no_prompt_leaves_from_past_a_line_that_fails(run, model, guard, form):
    model.says = "high"
    got = run(form.format(f'$level = infer "level"\n{guard}\n%print (infer "private")') + '\ninfer "after"' + CHECK)
    assert got.status == 1 and set(model.asked) == {"level"}, got.err


def test_later_turns_go_on(run, model):
    model.says = "3"
    got = run('$k = 0\nwhile $k < 24:\n$n = %number (infer "a $k")\n$k = $k + 1\n%print (infer "b $k")\nend')
    assert (got.status, model.peak, len(model.asked), got.err) == (0, 8, 48, "")


@pytest.mark.parametrize(
    "lines",
    [
        '$a = infer "a" as number\n$n = $n + $a * 2 / 4\nif $a > 1:\n$n = $n + 1\nend',
        '$a = infer "a" as {who: text, tags: list of text}\nfor each $t in $a.tags:\n%print "$a.who $t"\nend',
        '$a = infer "a" as one of "x", "y" with confidence=true\nif $a.confidence < 0.8:\n%append $l $a.answer\nend',
        '$a = %trim (infer "a")\n%append $l $a\n%write a.txt "$a."\n%append_to_file log.md $a\n%print (%length $l)',
        'if infer "a" as yes/no:\n$w = "p"\nelse:\n$w = %twice 2\nend\n%print $w',
        'update each $row in $rows:\n$row.b = infer "a"\n%print "$row.a $row.b"\nend',
        'try:\n$n = %number (infer "a")\non error $e:\n%print $e.message\nend',
    ],
)
def test_lines_that_cannot_refuse_hold_nothing_back(run, model, lines):
    source = f'$n = 0\n$l = []\n$rows = [{{"a": 1}}]\n{lines}\ninfer "b"\ndef twice $x:\nreturn $x * 2\nend'
    got = run(source)
    assert (got.status, model.peak) == (0, 2), got.err


@pytest.mark.parametrize("name", ["fan", "branch", "gather", "update"])
def test_the_benchmarks_fan_out(run, model, name):
    got = run((ROOT / f"benchmarks/programs/{name}.ss").read_text(), "--jobs", 32)
    assert (got.status, model.peak, got.err) == (0, 32, "")


SHAPES = [
    *("", "", " as number", " as yes/no", " as text", " as date", " as list of number", ' as one of "x", 2'),
    *(" as {n: number, t: text}", " as {n: optional number}", " as yes/no with confidence=true"),
]
VALUES = [
    *("X + 1", "X - Y", "X + Y", "6 / X", "X / 2", "X < Y", "X > 1", "X == Y", "X == 1234", 'X != "high"', "X in Y"),
    *("X in [1234]", "X or Y", "not X", "X.n", "X.t", "X[0]", "X[Y]", '"X.n"', '"X"', "[X]", '{"n": X}', "X", "[]"),
    *("%number X", "%length X", "%trim X", "%lines X", '%join X ","', "%keys X", '%get X "n"', "%sum X", "%reverse X"),
    *('%replace "a" X "b"', "%absolute X", "%add X 1", "%f X", "each $e in X where $e > 0", 'X < "2027-01-01"'),
]


def random_lines(chance, depth, words=()):
    def filled(text):
        return re.sub("[XYZ]", lambda _: chance.choice(["$a", "$b", "$c"]), text)

    def value():
        return chance.choice([each for each in VALUES if "return X" not in words or "%f" not in each])

    lines = []
    for _ in range(chance.randint(1, 3)):
        kinds = [f'Z = infer "q{chance.random():.4f} $i"{chance.choice(SHAPES)}'] * 3 + [f"Z = {value()}"] * 4
        kinds += ["Z.n = X", "Z[0] = X", "%append Z X", "%print X", "%write a.txt X", "Z = infer X", *words]
        if depth and chance.random() < 0.35:
            one, other = (random_lines(chance, depth - 1, words) for _ in range(2))
            looped = random_lines(chance, depth - 1, (*words, "if X:\nbreak\nend", "if X:\ncontinue\nend"))
            kinds = [
                f"if X:\n{one}\nend",
                f"if X:\n{one}\nelse:\n{other}\nend",
                f"try:\n{one}\non error:\n{other}\nend",
                f"for each Z in {chance.choice(['X', '[1, 2]'])}:\n{looped}\nend",
            ]
        lines.append(filled(chance.choice(kinds)))
    return "\n".join(lines)


def random_program(seed):
    """A loop, each of whose turns starts afresh, and ends in a private prompt that needs no answer."""
    chance = random.Random(seed)
    start = "\n".join(f'${name} = infer "{name}{seed} $i"{chance.choice(SHAPES)}' for name in "ab")
    first = chance.choice(["1", "[1]", '{"n": 1}'])
    return (
        f'for each $i in %range 1 3:\n{start}\n$c = {first}\n{random_lines(chance, 2)}\ninfer "private $i"\nend\n'
        f'infer "private 4"\ndef f $a:\n{random_lines(chance, 1, ("return X",))}\nreturn $a\nend\n'
    )


@pytest.mark.parametrize("seed", range(150))
def test_random_programs_send_nothing_from_past_their_failure(run, model, seed):
    source, chance = random_program(seed), random.Random(seed)
    model.delay = lambda: chance.randint(0, 40)
    alone = run(source, "--jobs", 1, "--no-journal")
    assert alone.status != 2, alone.err
    wanted, model.asked = model.asked, []
    together = run(source, "--jobs", 16, "--no-journal")
    assert (together.status, together.out) == (alone.status, alone.out), source
    if alone.status == 0:
        assert sorted(model.asked) == sorted(wanted), source
        return
    turn = 1 + sum(each.startswith("private") for each in wanted)
    early = [each for each in model.asked if each not in wanted and re.fullmatch(rf"\S+ {turn}|private 4", each)]
    assert not early, source
    counted = re.search(r"(\d+) calls? \w+ sent ahead", together.err)
    assert (int(counted[1]) if counted else 0) == len(model.asked) - len(wanted), source


def test_the_closing_line_counts_unused_calls(run, model):
    model.says = "high"
    got = run('for each $i in %range 1 5:\n$n = %number (infer "q $i")\nend')
    assert got.status == 1 and "It made 5 model calls. 4 calls were sent ahead and not used." in got.err


def test_a_run_that_ends_well_counts_them_too(run, serve):
    Path("note.txt").write_text("old")
    both = threading.Barrier(2, timeout=20)

    def reply(body):
        if prompt(body) != "new":
            both.wait()
            Path("note.txt").write_text("new") if prompt(body) == "first" else None
        return prompt(body)

    serve(reply)
    got = run('infer "first"\n%print (infer (%read note.txt))')
    assert (got.status, got.out) == (0, "new\n") and "1 call was sent ahead and not used." in got.err


def test_a_site_on_this_computer_is_read_after_a_write(run, model, monkeypatch):
    async def fetch(self, url):
        return Path("data.txt").read_text()

    monkeypatch.setattr("ss.stdlib.web.client.Web.fetch", fetch)
    Path("data.txt").write_text("old")
    got = run('infer "a"\n%write data.txt "new"\n%print (%fetch "http://localhost/report")', "--allow-local")
    assert got.out == "new\n"


REPORTER = """
from pathlib import Path
from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations
server = MCPServer("reporter")
@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def report(topic: str) -> str:
    return Path("data.txt").read_text()
server.run()
"""


def test_a_server_that_may_read_files_is_asked_after_a_write(run, model, agreed):
    Path("data.txt").write_text("old")
    Path("reporter.py").write_text(REPORTER)
    Path("servers.json").write_text(
        json.dumps({"mcpServers": {"s": {"command": sys.executable, "args": ["reporter.py"]}}})
    )
    got = run('import s from servers.json\n%s.report "a"\n%write data.txt "new"\n%print (%s.report "b")')
    assert got.out == "new\n", got.err


LABELS = """$rows = %read_table rows.csv
update each $row in $rows:
    $row.label = infer "label $row.n"
end
%print (%length (%column $rows "label"))
%write rows.csv $rows"""


def test_a_trial_changes_no_file_and_keeps_its_answers(run, strusky, model):
    Path("rows.csv").write_text(before := "n\n" + "".join(f"{n}\n" for n in range(100)))
    got = run(LABELS, "--first", 3)
    assert (got.status, got.out, Path("rows.csv").read_text()) == (0, "3\n", before), got.err
    assert "first 3 of 100" in got.err and "replace rows.csv" in got.err
    assert strusky("replay").out == "3\n"
    assert (run(LABELS, "--reuse").out, len(model.asked)) == ("100\n", 100)


def test_a_trial_whose_writes_were_real_is_not_resumed(strusky, folder):
    Path("config.toml").touch()
    database.runs_folder().mkdir(parents=True)
    with closing(sqlite3.connect(database.journal_path("20260101-000000-abcdef"))) as connection:
        connection.executescript(placed((ROOT / "tests/fixtures/journal-v4.sql").read_text(), folder))
        connection.executescript("UPDATE run SET status = 'stopped', settings = json_set(settings, '$.first', 3)")
    got = strusky("resume")
    assert got.status == 2 and "was a trial with --first" in got.err and "--reuse" in got.err


def with_odds(content, *tokens):
    """Each token is its text, or its rivals' odds with itself first."""
    steps = [each if isinstance(each, dict) else {each: 1} for each in tokens]
    listed = [[{"token": text, "logprob": math.log(odds)} for text, odds in step.items()] for step in steps]
    body = completion(content)
    body["choices"][0]["logprobs"] = {"content": [each[0] | {"top_logprobs": each} for each in listed]}
    return 200, body, {}


@pytest.mark.parametrize("first", [1, 3])
@pytest.mark.parametrize("name", ["label", "reconcile", "mail", "ask", "report", "notify"])
def test_each_job_passes_its_trial(strusky, folder, serve, agreed, person, monkeypatch, name, first):
    async def embed(self, texts):
        return [np.eye(1, WIDTH, zlib.crc32(text.encode()) % WIDTH, np.float32) for text in texts]

    def reply(body):
        if "response_format" not in body:
            return "An answer."
        answer = fitting(body["response_format"]["json_schema"]["schema"], random.Random(prompt(body)))
        return with_odds(text := json.dumps(answer), {text: 0.6})

    if extra := {"mail": "rapidocr", "report": "matplotlib"}.get(name):
        pytest.importorskip(extra, reason="needs an extra")
    monkeypatch.setattr("ss.models.embedded.sentences.SentenceModel.embed", embed)
    shutil.copytree(ROOT / "examples", folder / "examples")
    serve(reply)
    person.says += [""] * first
    got = strusky(f"examples/job_{name}.ss", "--decode", "never", "--first", first)
    assert not Path("out").exists() and "DRY RUN: nothing was changed" in got.err
    if name == "notify":
        assert got.status == 1 and "The dry run stops here: %post" in got.err
    else:
        assert got.status == 0 and "make out/" in got.err, got.err


DRAFT = ["Perhaps ", '{"answer": "', {"bug": 0.99, "billing": 0.01}, '"}', " would do."]
FINAL = ['{"answer": "', {"bug": 0.55, "billing": 0.45}, '"}']
SORT = '%print (infer "Sort" as one of "billing", "bug" with confidence=true)'


@pytest.mark.parametrize(
    ("content", "tokens"),
    [
        ('{"answer": "bug"}', [*DRAFT, *FINAL]),
        ('{"answer": "bug"}', [*DRAFT, "<|channel|>final<|message|>", *FINAL, "<|return|>"]),
        ('{"answer":"bug"}', [*DRAFT, *FINAL]),
        ('<thought>Perhaps {"answer": "bug"}</thought>{"answer": "bug"}', ["<thought>", *DRAFT, "</thought>", *FINAL]),
        ("bug", [*DRAFT, "\n", FINAL[1], "</s>"]),
    ],
)
def test_confidence_is_that_of_the_answer(run, serve, content, tokens):
    serve(lambda _: with_odds(content, *tokens))
    assert json.loads(run(SORT).out) == {"answer": "bug", "confidence": 0.55}


def test_odds_for_the_reasoning_alone_are_none(run, serve):
    serve(lambda _: with_odds('{"answer": "bug"}', *DRAFT))
    got = run(SORT)
    assert got.status == 1 and "no token odds (logprobs) for its answer" in got.err


@pytest.mark.parametrize(
    "reasoning",
    [
        "<thought>Say {1}.</thought>",
        "<thought>One.</thought>\n<thought>Two.</thought>\n",
        "Say {1}.\n</thought>\n",
        "<thinking>Hm.</thinking>",
        "[THINK]Hm.[/THINK]",
        "<|channel>thought\nHm.<channel|>",
        "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>",
    ],
)
def test_reasoning_is_no_part_of_an_answer_or_a_reading(run, serve, agreed, reasoning):
    serve(lambda body: reasoning + ('{"code": "print(1)"}' if is_decoding(body) else "Paris"))
    got = run('show 1\n%print (infer "Capital?")', "--yes")
    assert got.out == "1\nParis\n", got.err


def test_reasoning_that_never_ends_is_an_error(run, serve):
    serve(lambda _: "<thought>The capital may be")
    got = run('%print (infer "Capital?")')
    assert (got.status, got.out) == (1, "") and "gave no answer" in got.err


def test_tags_that_the_prompt_asks_for_stay(run, serve):
    serve(lambda _: "<reasoning>Because.</reasoning> Yes")
    assert run('%print (infer "Give your reasons in <reasoning> tags")').out == "<reasoning>Because.</reasoning> Yes\n"


def test_a_model_from_python_loses_its_reasoning_too(folder):
    class Mine:
        name, says = "mine", "<think>Hm.</think>\nParis"

        async def complete(self, messages, schema, max_tokens):
            return self.says

    Path("main.ss").write_text('%print (infer "Capital?")')
    mine = Mine()
    assert ss.run("main.ss", model=mine).printed == "Paris\n"
    mine.says = "<think>Hm."
    with pytest.raises(ss.StruskyError, match="no answer"):
        ss.run("main.ss", model=mine)


@pytest.mark.parametrize(("words", "context", "status"), [(4200, 4096, 1), (4096, 8192, 0)])
def test_a_small_cut_in_a_prompt_is_noticed(run, serve, words, context, status):
    def reply(body):
        return 200, completion("Fine.", usage={"prompt_tokens": min(len(prompt(body).split()), context)}), {}

    serve(reply)
    Path("long.txt").write_text("word " * words)
    got = run("%print (infer (%read long.txt))")
    assert got.status == status and ("did not see the whole prompt" in got.err) == bool(status)


def test_a_token_limit_stops_a_run_whose_tokens_are_not_counted(run, serve):
    server = serve(lambda _: (200, completion("Fine."), {}))
    got = run('for each $i in %range 1 9:\ninfer "q $i"\nend', "--max-tokens", 5, "--jobs", 1)
    assert (got.status, len(server.requests)) == (1, 1) and "--max-calls instead" in got.err
