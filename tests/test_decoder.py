"""Loose lines through a model server: readings, refusals, and a server that answers wrongly."""

import json
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st
from model_server import ModelServer
from scripted_decoder import asked_line, decoder_server

from ss.decoder.candidates import LooseLine
from ss.decoder.examples import examples
from ss.decoder.grounding import objection
from ss.decoder.options import options
from ss.decoder.scope import Known, Scope
from ss.decoder.shortlist import likely_tools
from ss.prompts import DECODER_PROMPT
from ss.runtime.session import BUILTINS
from ss.syntax.parser import parse

PRELUDE = '$n = 2\n$name = "Ada"\n$pets = ["cat"]\n$row = {"city": "Oslo"}\n'


@pytest.fixture
def explain(strusky, folder):
    def call(source, server, *flags):
        (folder / "config.toml").write_text(server.config)
        (folder / "main.ss").write_text(source, encoding="utf-8")
        return json.loads(strusky("explain", "main.ss", "--json", *flags).out)

    return call


READINGS = [
    ("show $Name", "print(name)", "%print $name"),
    ("%print Hi there $name!", 'print("Hi there $name!")', '%print "Hi there $name!"'),
    ("keep name in out/$name.txt", 'write(path="out/$name.txt", data=name)', '%write "out/$name.txt" $name'),
    ("load a.txt, call it text", 'text = read("a.txt")', '$text = %read "a.txt"'),
    ("put name on $pets", 'pets.append("name")', "%append $pets $name"),
    ("raise $n by two", "n += 2", "$n = $n + 2"),
    ("$m = ($n+1)*3", "m = (n + 1) * 3", "$m = ($n + 1) * 3"),
    ("let $id be 007", 'id = "007"', '$id = "007"'),
    ("set $max to 1,200", "max = 1,200", "$max = 1200"),
    ("$p is the last of $pets", "p = pets[-1]", "$p = $pets[-1]"),
    ("infer puns on $n as a list into $p", 'p = infer("puns on $n", list)', '$p = infer "puns on $n" as list'),
    ("unless $n is over 3", "unless n > 3:", "if $n <= 3:"),
    ("if $row's city is Oslo", 'if row.city == "Oslo":', 'if $row.city == "Oslo":'),
    ("go on until $n hits 9", "until n >= 9:", "while $n < 9:"),
    ("take each pet in pets", "for pet in pets:", "for each $pet in $pets:"),
    ("new skill hop with $a and $b", "def hop(a, b):", "def hop $a $b:"),
    ("hand over $n", "return n", "return $n"),
    ("failing that", "else:", "else:"),
    ("attempt this", "try:", "try:"),
    ("on a failure $why", "except why:", "on error $why:"),
    ("take in a number $k, normally 3", "input k as number = 3", "input $k as number = 3"),
    ("deliver $n to n.txt", 'output n as file "n.txt"', 'output $n as file: "n.txt"'),
    ("keep at this for ever", "while True:", "while true:"),
    ("$m = mean of $pets", "m = sum(pets) / len(pets)", "$m = %average $pets"),
    ("$k = words in $name", "k = length(name.split())", "$k = %length (%split $name)"),
    ("$f = %list_files . *.csv", 'f = list_files(dir=".", pattern="*.csv")', '$f = %list_files "." pattern="*.csv"'),
    ("%memory mode=fts query=$name", 'memory(query=name, mode="fts")', '%memory $name mode="fts"'),
    ("%read a.md and b.md to $a and $b", 'a = read("a.md"); b = read("b.md")', '$a = %read "a.md"\n$b = %read "b.md"'),
]


@pytest.mark.parametrize(("line", "answer", "exact"), READINGS)
def test_every_kind_of_statement_can_be_loose(explain, line, answer, exact):
    with decoder_server({line.replace("$Name", "$name"): answer}) as server:
        entry = explain(PRELUDE + line, server)[-1]
    assert (entry.get("exact"), entry.get("via")) == (exact.split("\n"), "model"), entry
    assert DECODER_PROMPT in server.requests[0]["messages"][0]["content"]


def test_the_schema_lists_only_what_the_line_holds(explain):
    with decoder_server({}) as server:
        explain(PRELUDE + "$k = %length of $pets", server)
    schema = server.requests[0]["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["code"]["enum"] == ["pass", "k = length(pets)"]


@pytest.mark.parametrize(
    ("line", "impossible"),
    [
        ("%memory mode=fts query=$name limit=3", "mode=(3)"),
        ("%memory mode=fts query=$name", "%memory query=($name)\n"),
        ("raise $n by 10 percent", "$n + 10"),
        ("set $n to 5 million", "$n = 5\n"),
        ("repeat 3 times", "%lines text=(3)"),
        ("shuffle $pets", "$shuffle = $pets\n"),
        ("while true do", "\n$while ="),
        ("%websearch is the sea far away", 'query=("the sea'),
        ("count how many $pets there are as $k", "by="),
        ("$new same as $name", "def "),
        ("next, %upper our $name", '"next"'),
    ],
)
def test_what_cannot_be_meant_is_not_on_offer(line, impossible):
    loose = LooseLine(line, Scope(BUILTINS, {"n": Known("number"), "name": Known("text"), "pets": Known("list")}))
    offered = [f"\n{exact}\n" for option in options(loose, likely_tools(loose, 2)).values() for exact in option.exact]
    assert offered and not [exact for exact in offered if impossible in exact]


@pytest.mark.parametrize(
    ("line", "tool"),
    [("count the $pets as $k", "%length"), ("count each of $pets as $k", "%count"), ("%count $pets as $k", "%count")],
)
def test_to_count_is_a_number_unless_the_line_asks_for_a_tally(line, tool):
    loose = LooseLine(line, Scope(BUILTINS, {"pets": Known("list")}))
    assert options(loose, likely_tools(loose, 2))["k = count(pets)"].exact[0].startswith(f"$k = {tool} ")


def test_a_tools_whole_name_is_not_half_of_a_longer_one(explain):
    offered = []

    def reply(body):
        offered.append(json.dumps(body["response_format"]))
        return 'print("hi")'

    with ModelServer(reply) as server:
        entries = explain('def print_label $who $role:\n%log $who\nend\nPRINT "hi"', server)
    assert entries[-1]["exact"] == ['%print "hi"']
    assert "role=None" not in offered[0]


def test_an_operation_that_no_tool_does_is_refused(explain):
    with decoder_server({'drop "cat" from $pets': 'pets.remove("cat")'}) as server:
        assert "No one tool" in explain(PRELUDE + 'drop "cat" from $pets', server)[-1]["error"]


def test_two_actions_and_a_one_line_block(run, folder):
    script = {"make $a 1 and then %print $a": "a = 1; ...", "when $a is 1, %print $a": "if a == 1: ..."}
    with decoder_server(script) as server:
        (folder / "config.toml").write_text(server.config)
        assert run("make $a 1 and then %print $a\nwhen $a is 1, %print $a\n%print 3").out == "1\n1\n3\n"


def test_loose_skills_and_imports_serve_lines_before_and_after_them(run, folder):
    (folder / "kit.ss").write_text("def twice $x:\n  return $x * 2\nend\n")
    script = {
        "%hail with 4 please": "hail(4)",
        "bring in ./kit.ss": 'import kit from "./kit.ss"',
        "define hail $who": "def hail(who):",
        "%kit.twice of who into $d": "d = kit.twice(who)",
    }
    with decoder_server(script) as server:
        (folder / "config.toml").write_text(server.config)
        source = "%hail with 4 please\nbring in ./kit.ss\ndefine hail $who\n%kit.twice of who into $d\n%print $d\nend"
        assert run(source).out == "8\n"
    again = run(source, "--decode", "never")
    assert (again.out, again.err) == ("8\n", "")


@pytest.mark.parametrize(
    "answer",
    [
        'write(path="/etc/motd", data=name)',
        'write(path="a.txt", data=secret)',
        'write(path="a.txt", data="Ada")',
        "print(name)",
        'shell("a.txt")',
        'infer("keep $name in a.txt")',
        '{"op": "CALL", "tool": "write", "args": ["b.txt", "$name"]}',
        "halt",
    ],
)
def test_a_plausible_wrong_answer_is_refused_and_nothing_runs(run, folder, answer):
    with decoder_server({"keep $name in a.txt": answer}) as server:
        (folder / "config.toml").write_text(server.config)
        outcome = run(PRELUDE + '%print "ran"\nkeep $name in a.txt')
    assert (outcome.status, outcome.out) == (2, "")
    assert "main.ss:6: error" in outcome.err
    assert "keep $name in a.txt" in outcome.err


def test_three_tries_then_a_refusal(run, folder):
    with ModelServer(lambda body: "Sure! Here is your code.") as server:
        (folder / "config.toml").write_text(server.config)
        outcome = run('show "hi"')
    assert (outcome.status, len(server.requests)) == (2, 3)
    assert "three tries" in outcome.err


def test_a_server_with_no_schemas_and_its_own_spelling(run, folder):
    def reply(body):
        if "response_format" in body:
            return 400, {"error": {"message": "response_format is not supported"}}, {}
        return '```\nwrite(data=5,path="a.txt")\n```'

    with ModelServer(reply) as server:
        (folder / "config.toml").write_text(server.config)
        assert run("put 5 in a.txt").status == 0
    assert (folder / "a.txt").read_text() == "5"


@pytest.mark.parametrize(
    ("line", "answers", "said"),
    [
        ("shorten $name and keep it in $s", "s = think()", '$s = infer "shorten $name"'),
        ("what a nice day", "pass", "put # in front"),
        ("what a nice day", 'print("what a nice day")', "no possible reading"),
        ("ask about $name as $s", "s = ask(name)", "no possible reading"),
        ("never %print $name", "print(name)", "what not to do"),
        ("%write into a.txt", 'write(path="a.txt", data=None)', "%write $path $data"),
        ("%pritn the $name", "print(name)", "Did you mean %print?"),
        ("%print the $nmae", "pass", "Should $nmae be $name?"),
        ("say " + "word " * 200, "pass", "too much"),
    ],
)
def test_a_refusal_says_what_to_write(explain, line, answers, said):
    with decoder_server({line: answers}) as server:
        assert said in explain(PRELUDE + line, server)[-1]["error"]


def test_lines_are_decoded_side_by_side(explain):
    together = threading.Barrier(4, timeout=20)

    def reply(body):
        together.wait()
        return f"print({asked_line(body)[-1]})"

    with ModelServer(reply) as server:
        entries = explain("".join(f"show {n}\n" for n in range(4)), server)
    assert [entry["exact"] for entry in entries] == [[f"%print {n}"] for n in range(4)]


def test_two_hundred_tools_keep_the_question_small(explain):
    skills = "".join(f"def task_{n} $a $b:\nend\n" for n in range(200)) + "def water_plant $plant:\nend\n"
    with decoder_server({'water the "fern"': 'water_plant("fern")'}) as server:
        assert explain(skills + 'water the "fern"', server)[-1]["exact"] == ['%water_plant "fern"']
    assert "task_" not in json.dumps(server.requests)


def test_decode_always_keeps_the_grammars_reading(run, folder):
    with decoder_server({"$a = 5 - 1": "a = 1 - 5", "%print $a": "print(a)"}) as server:
        (folder / "config.toml").write_text(server.config)
        outcome = run("$a = 5 - 1\n%print $a", "--decode", "always")
    assert (outcome.status, outcome.out) == (0, "4\n")
    assert "main.ss:1: warning" in outcome.err
    assert "main.ss:2" not in outcome.err
    assert {asked_line(body) for body in server.requests} == {"$a = 5 - 1", "%print $a"}


@pytest.mark.parametrize(
    ("line", "exact", "reason"),
    [
        ('say "hi" to $name', '%print "hi"', "drops $name"),
        ("show $a and 5", "%print $a", "drops 5"),
        ("show 15", "%print 5", "does not hold 5"),
        ("show $total", "%print $tot", "does not hold $tot"),
        ("show $row.city", "%print $row", "drops $row.city"),
        ('show "all good"', '%print "good"', "drops"),
        ("show 'cost $a'", '%print "cost $a"', "does not hold $a"),
        ('say "Hi"', '%print "hi"', "drops"),
        ("%log the $a", "%print $a", "drops %log"),
        ("sum up $a", 'infer "sum up $a"', "does not say `infer`"),
        ('show "infer"', 'infer "infer"', "does not say `infer`"),
        ("show $a", "%print (infer $a)", "does not say `infer`"),
        ("show $a", "%launch $a", "no tool"),
        ("write a.txt", '%write "a.txt"', "missing 1 argument"),
        ("don’t show $a", "%print $a", "no order"),
        ("show the result", "%print true", "does not hold true"),
        ("on no account %print $a", "%print $a", "drops a `no`"),
        ("$a must not go into a.txt", '%write "a.txt" $a', "drops a `no`"),
        ("we shouldn’t show the plan", "%print $plan", "drops a `no`"),
    ],
)
def test_grounding(line, exact, reason):
    assert reason in objection(line, [parse(exact)], BUILTINS)


@pytest.mark.parametrize(
    ("line", "exact"),
    [
        ("%print there is no $a", ['%print "there is no $a"']),
        ('%print "not yet" and $a', ['%print "not yet"', "%print $a"]),
        ("whether or not a.txt %exists into $ok", ['$ok = %exists "a.txt"']),
        ("if not $a then %print $b", ["if not $a:", "%print $b", "end"]),
        ("%print $a, no rush", ["%print $a"]),
    ],
)
def test_a_no_that_forbids_nothing_is_let_through(line, exact):
    assert objection(line, [*map(parse, exact)], BUILTINS) is None


WORDS = [
    "$n",
    "$pets",
    "$new",
    "%write",
    "infer",
    '"a b"',
    "a.txt",
    "3",
    "and",
    "to",
    "n",
    "of",
    "=",
    "(",
    ")",
    "${",
    "'s",
]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), min_size=1, max_size=6))
def test_any_line_has_a_list_of_readings_and_only_infer_lines_ask_the_model(words):
    source = " ".join(words).replace("${", "$ {")
    line = LooseLine(source, Scope(BUILTINS, {"n": Known("number"), "pets": Known("list")}))
    for option in (
        options(line, likely_tools(line, 2)).values()
        if line.pieces and all(n in BUILTINS for _, n in line.tools)
        else []
    ):
        assert "infer" in source.lower() or not any("infer" in exact for exact in option.exact)


def test_no_prompt_example_is_a_scored_case():
    from conftest import ROOT, SHARED

    files = [*(ROOT / "benchmarks/loose-lines").glob("*.jsonl"), *SHARED.glob("loose-lines/*.jsonl")]
    scored = {json.loads(row)["line"] for file in files for row in file.read_text(encoding="utf-8").splitlines()}
    taught = {example.line for group in examples() for example in group}
    assert len(scored) > 100
    assert len(scored & taught) == 0


@pytest.mark.real_model
def test_three_phrasings_are_one_call_on_the_default_model(strusky, folder):
    lines = [
        '%websearch "query" -> $result',
        '$result = %websearch for "query"',
        'do %websearch for "query" and save to $result',
    ]
    (folder / "main.ss").write_text("\n".join(lines))
    entries = json.loads(strusky("explain", "main.ss", "--json").out)
    assert [entry["via"] for entry in entries] == ["exact", "model", "model"]
    assert entries[0]["opcodes"] == entries[1]["opcodes"] == entries[2]["opcodes"]


def test_braces_around_a_block_swallow_no_lines(run, folder):
    script = {"if ($n > 1) {": "if n > 1:", "} else {": "else:", "}": "end"}
    with decoder_server(script) as server:
        (folder / "config.toml").write_text(server.config)
        assert run('$n = 2\nif ($n > 1) {\n%print {\n"a": 1\n}\n} else {\n%print 0\n}').out == '{"a": 1}\n'
