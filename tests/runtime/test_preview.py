"""`strusky preview`: what each line does to the user's data, with nothing written or sent."""
# ruff: noqa: E501

import json
import os
import random
import re
from pathlib import Path

import pytest
import tomli_w
from support.fitting_model import reply
from support.model_server import ModelServer
from support.scripted_decoder import decoder_server
from support.table_jobs import JOBS

from ss.lang import limits

PEOPLE = "Name,Town,Age\nida,Oslo,30\nNoor,Lahore,41\nBo,Oslo,7\n"
OPEN = "$rows = %read_table people.csv\n"


@pytest.fixture
def preview(command):
    Path("people.csv").write_text(PEOPLE)

    def call(source, *words):
        return {each["line"]: each for each in json.loads(command("preview", source, "--json", *words).out)}

    return call


def test_rows_columns_and_cells_before_and_after(preview):
    got = preview(
        OPEN + "update each $r in $rows:\n$r.Name = %title $r.Name\n$r.Adult = $r.Age > 17\nend\n"
        '$rows = each $r in $rows where $r.Adult\n$rows = %drop_columns $rows "Town"\n%write out/a.xlsx $rows'
    )
    assert (got[1]["count"], got[1]["sample"][0]) == (3, {"Name": "ida", "Town": "Oslo", "Age": 30})
    assert got[2]["added"] == ["Adult"]
    assert got[2]["changed"] == [{"row": 1, "column": "Name", "was": "ida", "is": "Ida"}]
    assert (got[6]["result"], got[7]["gone"], got[8]["files"]) == ("3 rows became 2.", ["Town"], ["out/a.xlsx"])
    assert not [each for each in got.values() if each["doubts"] or re.search(r"[$%()\[\]{}]", each["english"])]


@pytest.mark.parametrize(
    ("line", "doubt"),
    [
        ("$a = each $r in $rows where $r.Age > 99", "No row passes"),
        ("%print (%length (each $r in $rows where $r.Age > 0))", "Every row passes"),
        ('$a = %rows_not_in $rows [{"Name": "Zed"}] "Name"', "Every row passes"),
        ('$a = %lookup $rows [{"Name": "Zed", "Fee": 1}] "Name" default=0', "no partner for 3 of 3"),
        ('$a = %match $rows [{"Name": "Zed"}] "Name"', "No row found a partner"),
        ('update each $r in $rows:\n$r.Note = ""\nend', "Note is blank in every row"),
        ("update each $r in $rows:\n$r.Town = %trim $r.Town\nend", "changes no cell"),
        ('$rows = %column $rows "Name"', "no table"),
    ],
)
def test_likely_mistakes_are_pointed_out(preview, line, doubt):
    assert doubt in " ".join(preview(OPEN + line)[2]["doubts"])


@pytest.mark.parametrize("name", JOBS)
def test_a_job_is_previewed_with_nothing_written_or_sent(command, folder, name):
    JOBS[name].prepare()
    with ModelServer(reply) as server:
        Path("config.toml").write_text(server.config)
        Path("main.ss").write_text(JOBS[name].exact, "utf-8")
        before = {path: path.read_bytes() for path in folder.parent.rglob("*") if path.is_file()}
        got = command("preview", JOBS[name].exact)
    assert (got.status, server.requests) == (0, []) and "A run would" in got.out and "CHECK" not in got.out
    assert {path: path.read_bytes() for path in folder.parent.rglob("*") if path.is_file()} == before


SALES = '$sales = %read_table "monthly"\nupdate each $r in $sales:\n$r.Month = %format $r.Date "yyyy-mm"\nend\n'
DETAILS = '$details = infer "Read it" as {supplier: text, line_amounts: list of number}\n'
PRICES = "$old = %read_table last_week.xlsx\n$new = %read_table this_week.xlsx\n"


@pytest.mark.parametrize(
    ("job", "before", "line", "exact", "shown"),
    [
        (
            "pivot",
            SALES,
            3,
            '$summary = %totals $sales ["Region", "Month"] sum="Amount"',
            r"Region +\| Month +\| \+count",
        ),
        ("pivot", SALES, 5, '%print (%totals $sales "Amount")', r"Shows a table: .* New: count\."),
        ("check", DETAILS, 4, '$line_sum = %sum $details by="line_amount"', "CHECK: This will fail: .*line_amounts"),
        ("compare", PRICES, 5, "$dropped = each $row in $old where $row.SKU not in $new", "STOPS HERE: "),
    ],
)
def test_a_misreading_in_a_lock_is_plain_from_the_preview(command, job, before, line, exact, shown):
    JOBS[job].prepare()
    source = JOBS[job].plain.splitlines()[line].strip()
    Path("main.ss.lock").write_text(
        tomli_w.dumps({"version": 2, "reading": [{"line": source, "exact": [exact], "checks": 1}]})
    )
    assert re.search(shown, command("preview", before + source, "--decode", "never").out.partition(source)[2])


LOOP = OPEN + "for each $r in $rows:\n{}\nend"


@pytest.mark.parametrize(
    ("source", "line", "said"),
    [
        (LOOP.format('$a = infer "Hi $r.Name"'), 3, "ask the model 3 times"),
        (LOOP.format('if $r.Town == "Oslo":\n$a = infer "Hi"\nend'), 4, "ask the model 2 times"),
        (LOOP.format('if (infer "Kind? $r" as yes/no):\n$a = infer "Why?"\nend'), 4, "up to 3 times"),
        (LOOP.format('if (infer "Kind? $r" as yes/no):\ncontinue\nend\n%post https://example.com $r'), 6, "up to 3 calls"),
        (OPEN + '$a = each $r in $rows where (infer "Kind? $r" as yes/no)', 2, "ask the model 3 times"),
        ('for each $t in (infer "Topics" as list):\n$a = infer "On $t"\nend', 2, "not known yet"),
        ('$ok = false\nwhile not $ok:\n$ok = infer "Done?" as yes/no\nend', 3, "not known yet"),
        ('$n = infer "How many?" as number\n$m = 10 / $n\n%print $m', 3, "depends on the model's answer, at line 1"),
        ('$n = infer "How many?" as number\n$n = 4\n%print $n', 3, "Shows 4."),
        ("input $n as number\n%print ($n + 1)", 2, "depends on the input n"),
        ('def f $x:\nreturn infer "Say $x"\nend\n' + LOOP.format("%print (%f $r)"), 2, "ask the model 3 times"),
        ('def f $x:\nif (infer "More?" as yes/no):\nreturn %f $x\nend\nreturn 1\nend\n%print (%f 1)', 7, "depends on"),
        ('$l = []\ndef f:\n%append $l (infer "Hi")\nend\n%f\n%print (%length $l)', 6, "depends on"),
        ('$t = 0\n' + LOOP.format('%print $t\n$t = infer "Next" as number'), 4, "depends on"),
        (OPEN + 'update each $r in $rows:\n$r.Mood = infer "Hi"\nend\nfor each $r in $rows:\n%print $r.Age\nend', 6, "30, 41, 7"),
        ('%shell "touch made"', 1, "1 call"),
    ],
)  # fmt: skip
def test_what_hangs_on_an_answer_says_so_with_its_calls(preview, source, line, said):
    got = preview(source)
    assert said in got[line]["result"] and not [each for each in got.values() if "error" in each]
    assert not Path("made").exists()


def generated(dice, depth=0):
    """Lines over $a, $b and $l, in which every value is a number."""
    name, other = dice.choice("ab"), dice.choice("ab")
    kind = dice.choice(["set", "set", "ask", "show", "add", "if", "for", "jump"][: 8 if depth < 3 else 5])
    if kind in ("if", "for"):
        body = [line for _ in range(dice.randint(1, 3)) for line in generated(dice, depth + 1)]
        return [f"if ${name} > 2:" if kind == "if" else "for each $i in [1, 2]:", *body, "end"]
    if kind == "jump":
        return [
            "for each $j in [1, 2, 3]:",
            f"if ${name} > $j:",
            dice.choice(["break", "continue"]),
            "end",
            *generated(dice, 3),
            "end",
        ]
    forms = {
        "set": f"${name} = ${other} + 1",
        "ask": f'${name} = infer "n ${other}" as number',
        "show": f"%log ${name}",
    }
    return [forms.get(kind, f"%append $l ${name}")]


@pytest.mark.parametrize("seed", range(40))
def test_what_it_calls_known_is_what_a_run_gives_whatever_the_answers(preview, run, seed):
    dice = random.Random(seed)
    lines = ["$a = 1", "$b = 3", "$l = []", *(line for _ in range(5) for line in generated(dice))]
    source = "\n".join([*lines, "%print $a", "%print $b", "%print (%sum $l)"])
    *lines, a, b, total = preview(source).values()
    with ModelServer(lambda body: json.dumps({"answer": dice.randint(0, 5)})) as server:
        Path("config.toml").write_text(server.config)
        printed = run(source, "--jobs", 1, "--no-journal").out.split()
    for shown, real in zip((a, b, total), printed, strict=True):
        assert shown["hangs_on"] or str(shown["value"]) == real
    most, is_exact = sum(each["calls"] for each in lines), not any("up to" in each["result"] for each in lines)
    assert len(server.requests) == most if is_exact else len(server.requests) <= most


def test_it_reads_what_it_would_have_written_and_stops_where_a_run_would(preview, command):
    source = OPEN + '%write b.csv (%first $rows 2)\n$b = %read_table b.csv\n%print (%sum $b by="Name")\n%print 1'
    got = preview(source)
    assert (got[3]["count"], "error" in got[4], got[5]["result"]) == (2, True, "")
    assert command("preview", source).status == 1 and not Path("b.csv").exists()


def test_it_reads_only_where_a_run_may(preview, folder):
    (folder.parent / "private.csv").write_text("Key\nhush\n")
    got = preview("$a = %read_table ../private.csv")
    assert "hush" not in json.dumps(got) and "--allow-read" in got[1]["error"]


def test_a_refused_line_leaves_the_others_in_view(preview, run):
    script = {"count the rows": "print(len(rows))", "wibble": "unclear()", "show 2": "print(2)"}
    with decoder_server(script) as server:
        Path("config.toml").write_text(server.config)
        got = preview(source := OPEN + "\n".join(script))
        assert (got[2]["result"], "error" in got[3], got[4]["english"]) == ("Shows 3.", True, "Show 2.")
        assert not Path("main.ss.lock").exists()
        assert "→ Show 2." in run(source).err


def test_a_terminal_asks_with_the_preview_and_says_when_it_is_of_a_sample(spawn):
    Path("a.csv").write_text("N\n" + "".join(f"{n}\n" for n in range(limits.PREVIEW_WHOLE + 5)))
    script = {"keep those under 3": "a = SELECT * FROM a WHERE N < 3;", "save it as b.csv": 'write("b.csv", a)'}
    Path("main.ss").write_text("\n".join(["$a = %read_table a.csv", *script]))
    with decoder_server(script) as server:
        Path("config.toml").write_text(server.config)
        ours, theirs = os.openpty()
        process = spawn("main.ss", "--trust", stdin=theirs, stderr=theirs, env={"TERM": "xterm"})
        os.write(ours, b"n\n")
        assert process.wait(60) == 2
    os.close(theirs)
    shown = os.read(ours, 65536).decode()
    os.close(ours)
    assert "5,000 rows became 3. That is from the first 5,000 rows." in shown and "read as:" not in shown
    assert "Is that what you meant?" in shown and not Path("b.csv").exists()


def test_a_large_table_is_sampled_unless_the_whole_is_asked_for(preview):
    rows = limits.PREVIEW_WHOLE + 5
    Path("a.csv").write_text("N\n" + "".join(f"{n}\n" for n in range(rows)))
    source = "$a = %read_table a.csv\n$b = each $r in $a where $r.N > 19999"
    seen = [
        [(each["count"], each["sampled"], each["doubts"]) for each in preview(source, *flag).values()]
        for flag in ([], ["--whole"])
    ]
    assert seen == [[(rows, False, []), (0, True, [])], [(rows, False, []), (5, False, [])]]


def test_the_audit_lists_what_is_copied_as_a_read(command):
    assert '%copy "a.txt"' in [
        each["detail"] for each in json.loads(command("audit", "%copy a.txt b/", "--json").out)["reads"]
    ]


def test_an_empty_record_is_named(preview):
    assert preview("$totals = {}")[1]["result"] == "Gives an empty record."


def test_on_error_depends_on_the_call_that_may_fail(preview):
    got = preview('try:\n$a = infer "Say hello"\non error:\n%print "failed"\nend')
    assert re.fullmatch(r"It depends on .*, at line 2\.", got[3]["result"])
