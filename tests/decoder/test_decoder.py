"""Loose lines through a model server: what it is shown, how its code is read, and what a refusal says."""
# ruff: noqa: E501

import json
import threading

import pytest
from support.model_server import ModelServer
from support.scripted_decoder import asked_line, decoder_server

from ss.prompts import DECODER_PROMPT

PRELUDE = """$n = 2
$error_count = 0
$pets = ["cat"]
$row = {"city": "Oslo", "Unit Price": 4}
$sales = [{"day": "2026-01-02", "amount": 5}]
$name = "Ada"
"""


@pytest.fixture
def explain(strusky, folder):
    def call(source, server, *flags):
        (folder / "config.toml").write_text(server.config)
        (folder / "main.ss").write_text(source, encoding="utf-8")
        return json.loads(strusky("explain", "main.ss", "--json", *flags).out)

    return call


@pytest.fixture
def scripted(run, folder):
    """Run a program of loose lines, given as {line: code}."""

    def call(script, *flags):
        with decoder_server({line.strip(): code for line, code in script.items()}) as server:
            (folder / "config.toml").write_text(server.config)
            return run("\n".join(script), *flags)

    return call


READINGS = [
    ("show $Name", "print(Name)", "%print $name"),
    ("%print Hi there $name!", 'print("Hi there $name!")', '%print "Hi there $name!"'),
    ("keep name in out/$name.txt", 'write(f"out/{name}.txt", name)', '%write "out/${name}.txt" $name'),
    ("load a.txt, call it text", 'text = read("a.txt")', '$text = %read "a.txt"'),
    ("load ./in/a.txt as t", 't = read("in/a.txt")', '$t = %read "./in/a.txt"'),
    ("put name on pets", "pets.append(name)", "%append $pets $name"),
    ("add one to the error count", "error_count += 1", "$error_count = $error_count + 1"),
    ("raise n by two and a half", "n += 2.5", "$n = $n + 2.5"),
    ("cap is twenty-five thousand", "cap = 25000", "$cap = 25000"),
    ("fee is 15% of n", "fee = n * 0.15", "$fee = $n * 0.15"),
    ("let $id be 007", 'id = "007"', '$id = "007"'),
    ("set $max to 1,200", "max = 1200", "$max = 1200"),
    ("p is the last of the pets", "p = pets[-1]", "$p = $pets[-1]"),
    ("show the unit price", "print(unit_price)", '%print $row["Unit Price"]'),
    ("shout it", "print(it.upper())", "%print (%upper $name)"),
    ("count the pets", "len(pets)", "$it = %length $pets"),
    ("sort sales by day, newest first", "sales.sort(key=lambda s: s.day, reverse=True)", '$sales = %sort $sales by="day" descending=true'),
    ("t is the sum of the sales amounts", "t = sum(s.amount for s in sales)", '$t = %sum $sales by="amount"'),
    ("top is the sale with the highest amount of all sales", "top = max(sales, key=lambda s: s.amount)", '$top = %first (%sort $sales by="amount" descending=true)'),
    ("m is the greater of n and 7", "m = max(n, 7)", "$m = %max [$n, 7]"),
    ("show the first 3 pets", "print(pets[:3])", "%print (%first $pets count=3)"),
    ('show "Hi " and name', 'print("Hi " + name)', '%print "Hi $name"'),
    ("show 'costs $n'", 'print("costs $n")', '%print "costs \\$n"'),
    ("set a and b to -1", "a = b = -1", "$a = -1\n$b = -1"),
    ("swap n and error count", "n, error_count = error_count, n", "$held = $n\n$n = $error_count\n$error_count = $held"),
    ("big is the sales over 4", "big = [s for s in sales if s.amount > 4]", "$big = each $row2 in $sales where $row2.amount > 4"),
    ("k is 1 if n is 2, else 5", "k = 1 if n == 2 else 5", "if $n == 2:\n$k = 1\nelse:\n$k = 5\nend"),
    ("infer puns on $n as a list into $p", 'p = infer("puns on $n", returns=list)', '$p = infer "puns on $n" as list'),
    ("infer if the name is Greek, yes or no, as g", 'g = infer("if the name is Greek", name, returns=bool)', '$g = infer "if the name is Greek\\n\\nThis is the name:\\n$name" as yes/no'),
    ("infer who wrote $name as w", 'w = infer("who wrote $name", returns="author")', '$w = infer "who wrote $name"'),
    ("unless n is over 3", "unless n > 3:", "if $n <= 3:"),
    ("if row's city is Oslo", 'if row.city == "Oslo":\n    ...', 'if $row.city like "Oslo":'),
    ("go on until n hits 9", "until n >= 9:", "while $n < 9:"),
    ("take each pet in pets", "for pet in pets:", "for each $pet in $pets:"),
    ("for i = 0 to n exclusive", "for i in exclusive(0, n):", "for each $i in %range 0 ($n - 1):"),
    ("for i = 1 to n", "for i in range(1, n + 1):", "for each $i in %range 1 $n:"),
    ("count i down from 3 to 1", "for i in inclusive(3, 1):", "for each $i in %sort (%range 1 3) descending=true:"),
    ("if n is 2, stop", "if n == 2: exit()", "if $n == 2:\nhalt\nend"),
    ("new skill hop with a and b", "def hop(a, b):", "def hop $a $b:"),
    ("attempt this", "try:", "try:"),
    ("take in a number k, normally 3", "k = program_input(float, default=3)", "input $k as number = 3"),
    ("deliver n to n.txt", 'program_output(n, file="n.txt")', 'output $n as file: "n.txt"'),
    ("%memory mode=fts query=$name", 'memory(query=name, mode="fts")', '%memory $name mode="fts"'),
    ("gap is the days from 2026-01-01 to today", 'gap = days_between(from="2026-01-01", to=today())', '$gap = %days_between "2026-01-01" (%today)'),
]  # fmt: skip


@pytest.mark.parametrize(("line", "python", "exact"), READINGS)
def test_python_and_exact_lines_are_both_understood(explain, line, python, exact):
    for code in (python, exact):
        with decoder_server({line: code}) as server:
            entry = explain(PRELUDE + line, server)[-1]
        assert (entry.get("exact"), entry.get("via"), entry["source"]) == (exact.split("\n"), "model", line), entry
        assert DECODER_PROMPT in server.requests[0]["messages"][0]["content"]


def test_the_model_sees_names_fields_the_last_result_and_the_block(explain, folder):
    (folder / "pay.csv").write_text("Paid On;Amount\n2026-01-02;4\n")
    script = {"sort it by paid on": 'it = sort(it, by="paid_on")'}
    with decoder_server(script) as server:
        entries = explain("for each $i in [1]:\n$pay = %read_table pay.csv\nsort it by paid on\nend", server)
    assert entries[2]["exact"] == ['$pay = %sort $pay by="Paid On"']
    known = "Table: pay(Paid_On DATE, Amount)\nKnown: table pay(Paid_On, Amount), number i; it is pay; inside a loop"
    assert server.requests[0]["messages"][-1]["content"] == f"{known}\n> sort it by paid on"


def test_each_line_is_read_after_those_above_it(scripted):
    script = {"let a be 4": "a = 4", "double it": "it *= 2", "show it": "print(it)", "let b be 1": "b = 1"}
    script[" show it"] = "print(it)"
    assert scripted(script).out == "8\n1\n"
    again = scripted(dict.fromkeys(script, "halt"), "--decode", "never")
    assert (again.out, again.err) == ("8\n1\n", "")


def test_otherwise_goes_on_with_a_one_line_if(scripted):
    script = {
        "let n be 2": "n = 2",
        'if n is 1 say "one"': 'if n == 1:\n    print("one")',
        'or if n is 2 say "two"': 'else if n == 2:\n    print("two")',
        'otherwise say "many"': 'else:\n    print("many")',
    }
    assert scripted(script).out == scripted(script, "--decode", "never").out == "two\n"


def test_loose_skills_and_imports_serve_lines_before_and_after_them(scripted, folder):
    (folder / "kit.ss").write_text("def twice $x:\n  return $x * 2\nend\n")
    script = {
        "%hail with 4 please": "hail(4)",
        "bring in ./kit.ss": 'kit = import_tools("./kit.ss")',
        "define hail who": "def hail(who):",
        "%kit.twice of who into d": "d = kit.twice(who)",
        "%print $d": "",
        "end": "",
    }
    assert scripted(script).out == "8\n"
    again = scripted(script, "--decode", "never")
    assert (again.out, again.err) == ("8\n", "")


def test_a_failed_check_goes_back_with_its_reason(explain):
    with decoder_server({"round n to 1 decimal": ["n = round(1)", "n = round(n)", "n = round(n, 1)"]}) as server:
        assert explain(PRELUDE + "round n to 1 decimal", server)[-1]["exact"] == ["$n = %round $n digits=1"]
    assert "it drops 1" in server.requests[2]["messages"][-1]["content"]


def test_three_tries_then_a_refusal_and_nothing_runs(run, folder):
    with ModelServer(lambda body: "Sure! Here is your code.") as server:
        (folder / "config.toml").write_text(server.config)
        outcome = run('%print "ran"\nshow "hi"')
    assert (outcome.status, outcome.out, len(server.requests)) == (2, "", 3)
    assert "main.ss:2: error" in outcome.err and "not understood" in outcome.err


def test_a_server_with_no_schemas_and_its_own_spelling(run, folder):
    def reply(body):
        if "response_format" in body:
            return 400, {"error": {"message": "response_format is not supported"}}, {}
        return '```python\nwrite(data=5,path="a.txt")\n```'

    with ModelServer(reply) as server:
        (folder / "config.toml").write_text(server.config)
        assert run("put 5 in a.txt").status == 0
    assert (folder / "a.txt").read_text() == "5"


@pytest.mark.parametrize(
    ("line", "code", "said"),
    [
        ("shorten the name", "judgement()", "infer shorten the name"),
        ("what a nice day", "pass", "put # in front"),
        ("make n bigger", 'unclear("by how much")', "by how much"),
        ("%write into a.txt", 'write("a.txt", ...)', "%write $path $data"),
        ("%write into a.txt", 'write("a.txt")', "%write $path $data"),
        ("%pritn the $name", "print(name)", "Did you mean %print?"),
        ("%print the $nmae", "print(nmae)", "Did you mean $name?"),
        ("add 1 to $mistakes", ["mistakes += 1", "mistakes = 1"], "$mistakes has no value"),
        ("show the winner", ["print(winner)", 'print("the winner")'], 'is called "winner"'),
        ("k is n to the power of 3", "k = n ** 3", "No tool was found"),
        ("leave the loop", "break", "not inside a loop"),
        ("say " + "word " * 400, "pass", "too much"),
    ],
)
def test_a_refusal_says_what_is_wrong(explain, line, code, said):
    with decoder_server({line: code}) as server:
        assert said in explain(PRELUDE + line, server)[-1]["error"]


@pytest.mark.parametrize("code", ['no_tool("zip a file")', 'shutil.make_archive("a.txt", "done")', '%zip a.txt "done"'])
def test_mechanical_work_is_never_sent_to_infer(explain, code):
    with decoder_server({"zip a.txt into done": code}) as server:
        error = explain("zip a.txt into done", server)[-1]["error"]
    assert "No tool" in error and "infer" not in error and "%" not in error


def test_a_refused_line_does_not_take_those_below_it_along(explain):
    with decoder_server({"conjure up a total": "unclear()", "show the total": "print(total)"}) as server:
        first, second = explain("conjure up a total\nshow the total", server)
    assert "error" in first and second["exact"] == ["%print $total"]


def test_lines_are_decoded_side_by_side(explain):
    together = threading.Barrier(4, timeout=20)

    def reply(body):
        together.wait()
        return f"print({asked_line(body)[-1]})"

    with ModelServer(reply) as server:
        entries = explain("".join(f"show {n}\n" for n in range(4)), server)
    assert [entry["exact"] for entry in entries] == [[f"%print {n}"] for n in range(4)]


def test_of_two_hundred_tools_the_likely_ones_are_shown_with_their_descriptions(explain):
    skills = "".join(f"def task_{n} $a $b:\nend\n" for n in range(200)) + "# Water a plant\ndef h2o $which:\nend\n"
    with decoder_server({'water the "fern"': 'h2o("fern")'}) as server:
        assert explain(skills + 'water the "fern"', server)[-1]["exact"] == ['%h2o "fern"']
    question = server.requests[0]["messages"][-1]["content"]
    assert question.startswith("Tool: h2o(which): Water a plant\n") and question.count("task_") < 30


def test_decode_always_keeps_the_grammars_reading(scripted):
    outcome = scripted({"$a = 5 - 1": "a = 1 - 5", "%print $a": "print(a)"}, "--decode", "always")
    assert (outcome.status, outcome.out) == (0, "4\n")
    assert "main.ss:1: warning" in outcome.err
    assert "main.ss:2" not in outcome.err


def test_braces_around_a_block_swallow_no_lines(run, folder):
    script = {"if ($n > 1) {": "if n > 1:", "} else {": "else:", "}": "end"}
    with decoder_server(script) as server:
        (folder / "config.toml").write_text(server.config)
        assert run('$n = 2\nif ($n > 1) {\n%print {\n"a": 1\n}\n} else {\n%print 0\n}').out == '{"a": 1}\n'


def test_a_console_with_no_spinner_shows_progress(scripted, monkeypatch):
    monkeypatch.setattr("ss.host.console._PATIENCE", -1)
    assert "Reading loose line 2 of 2: main.ss:2" in scripted({"show 1": "print(1)", "show 2": "print(2)"}).err
