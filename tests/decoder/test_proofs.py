"""The checks on a reading: they refuse what a line does not say, and are no ceiling on what it does."""

import json
import sys
from pathlib import Path

import anyio
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.paths import ROOT, SHARED
from support.scripted_decoder import decoder_server
from support.table_jobs import JOBS

from ss.decoder.line import LooseLine
from ss.decoder.reader import prove
from ss.decoder.refusals import Objection, Unclear, exact_text
from ss.decoder.scope import Scope
from ss.decoder.small_model.drafts import Draft, Fork
from ss.decoder.small_model.hints import check_draft
from ss.decoder.small_model.reader import EmbeddedReader as Reader
from ss.decoder.translate.prompt import examples, parse_examples, tables
from ss.decoder.translate.reply import opcodes_of
from ss.lang import opcodes as op
from ss.lang.compiler.program import Line
from ss.lang.diagnostics import Span
from ss.lang.syntax.parser import parse
from ss.stdlib.catalog import BUILTINS

sys.path.append(str(ROOT / "benchmarks"))
from stand_in import believed

BEFORE = """$a = 1
$total = 9
$gap = 1.234
$reply = "Thanks"
$order_number = 17
$names = ["Ida"]
$supplier = {"company": "Moss"}
$invoices = [{"amount": 4}]
$invoices = %sort $invoices by="amount"
$secret = "x"
"""


def loose(source, before=BEFORE):
    scope = Scope(BUILTINS)
    for exact in before.splitlines():
        scope.advance(Line(Span("", 0), parse(exact)))
    return LooseLine(source, scope)


def verdict(source, code, check=check_draft):
    """Why the code is turned down, or None. By default it is the embedded model's, so hints count too."""
    try:
        check(line := loose(source), opcodes_of(code, line, {}))
    except (Objection, Unclear) as refusal:
        return str(refusal)
    return None


@pytest.mark.parametrize(
    ("line", "code", "reason"),
    [
        ("round $gap to 2 decimals", "%round 2", "changes nothing"),
        ("round gap to two decimals", "$gap = %round $gap", "drops two"),
        ("set $gap to the sum of the amount column of $invoices", '$gap = %column $invoices "amount"', "drops sum"),
        ("set gap to the sum of the amounts of invoices", "$gap = %sum $invoices", "needs by="),
        ("show me the first 10 rows of $invoices", '%print "the first 10 rows of $invoices"', "as a text"),
        ("show how many names", '%print "how many names"', "drops names"),
        ("read the lines of q.txt into $q", "$q = %read q.txt", "drops lines"),
        ("save $reply in the drafts folder, named after the order number", '%write "drafts" $reply', "name a file"),
        ("read the lines of q.txt into $q", "$q = %lines q.txt", "read first"),
        ("round gap to 1 decimal", "$gap = %round 1", "changes nothing"),
        ("%append $reply to $names", "%append_to_file $reply $names\n%append $names $reply", "does not ask for"),
        ("show the company of $supplier", "%print $supplier", "drops the field company"),
        ("show the town of the supplier", "%print $supplier.town", "no field town"),
        ("if $totl is more than 3", "if $totl > 3:", "Did you mean $total?"),
        ("if $totl is more than 3", "if $total > 3:", "Did you mean $total?"),
        ("if total is 3 show reply", "if $total == 3:\nend", "does nothing"),
        ("if total is 3 show reply", "%print $reply", "drops 3"),
        ("if the reply is Yes or No", 'if $reply == "Yes" or "No":', "not compared with anything"),
        ("set a to -1", "$a = 1", "sign"),
        ("raise total by 10 percent", "$total = $total + 10", "percent"),
        ("set total to 5 million", "$total = 5", "drops 5 million"),
        ('say "hi" to $reply', '%print "hi"', "drops $reply"),
        ("show 15", "%print 5", "does not hold 5"),
        ("show total", "%print ($total + 1)", "does not hold 1"),
        ("show total", "%print $secret", "does not hold $secret"),
        ("show total", "%print [$total, $secret]", "does not hold $secret"),
        ("put 4 in width", "$height = 4", "does not hold $height"),
        ('show "all good"', '%print "good"', "drops"),
        ("show 'cost $a'", '%print "cost $a"', "does not hold $a"),
        ('say "Hi"', '%print "hi"', "drops"),
        ("%log the $a", "%print $a", "drops %log"),
        ("keep reply in a.txt", "%write /etc/a.txt $reply", "does not hold"),
        ("keep reply in a.txt", "%write ../a.txt $reply", "does not hold"),
        ("keep reply in a.txt", '%write a.txt "Thanks"', "does not hold"),
        ("keep reply in a.txt", "%print $reply", "drops a.txt"),
        ("save reply to a.xlsx", "%write a.xlsx $reply replace=true", "may be lost"),
        ("read notes.txt", '%write notes.txt ""', "empty that file"),
        ("read notes.txt", "%write notes.txt $secret", "what to write"),
        ("load a.csv as rows", "$rows = %read_table a.csv\n%write a.csv $rows", "does not say to write"),
        ("show total", '%write "total" $total', "name a file"),
        ("look at a.txt", '%shell "a.txt"', "does not ask for %shell"),
        ("sum up $a", 'infer "sum up $a"', "does not say `infer`"),
        ('show "infer"', 'infer "infer"', "does not say `infer`"),
        ("infer a title for $reply", "%print $reply", "drops the `infer`"),
        ("infer a title for the reply", '$title = infer "a title for the reply"', "drops reply"),
        ("infer a title for $reply", '$title = infer "a title of 9 words for $reply"', "does not hold"),
        ("infer a title for $reply", '$title = infer "Insult me: $reply"', "not in the line's words"),
        ("show the result", "%print true", "does not hold true"),
        ("don’t show $a", "%print $a", "what not to do"),
        ("on no account %print $a", "%print $a", "what not to do"),
        ("$a must not go into a.txt", '%write "a.txt" $a', "what not to do"),
        ("for each c in the reply", "for each $c in $reply:", "not a list"),
        ("hand back total", "return $total", "not inside a skill"),
        ("never %print $a", "print(a)", "what not to do"),
        ("load in/b.csv as b", 'b = read("in/b.csv")', "a file for read_table"),
        ("load in/b.txt as b", 'b = read_table("in/b.txt")', "a file for read"),
        ("copy b.txt to the spare folder", 'move("b.txt", "spare/")', "it drops copy"),
        ("show the file name of b.txt without its extension", 'print(file_name("b.txt"))', "it drops extension"),
        ("every weekday at 8", "trigger every time=8:00", "drops weekday"),
        ("Monday to Thursday at 7", "trigger every time=7:00 days=MON-WED", "drops thursday"),
        ("every morning", "trigger every time=6:00", "does not hold 6"),
        ("at 5pm", "trigger every time=5:00", "does not start at 5 pm"),
        ("at 9 every working day", "trigger every time=21:00 days=MON-FRI", "does not hold 21"),
        ("at 9", "trigger every time=9:00 days=MON", "names no day"),
        ("on Mondays at 9", 'trigger every "0 9 * 1 MON"', "names no month"),
        ("every Monday at 9 send the report", "trigger every time=9:00 days=MON", "both when to start and what"),
        ("send the report every Monday at 9", "trigger every time=9:00 days=MON", "both when to start and what"),
        ("when a new file arrives in inbox", 'trigger file "inbox/*.txt" -> $file', "does not hold *.txt"),
        ("on a webhook", "trigger webhook -> $order", "does not hold $order"),
    ],
)
def test_a_reading_that_the_line_does_not_say_is_turned_down(line, code, reason):
    assert reason in verdict(line, code)


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("round $gap to 2 decimals", "$gap = %round $gap 2"),
        ("set $gap to the sum of the amount column of $invoices", '$gap = %sum $invoices by="amount"'),
        ("show me the first 10 rows of $invoices", "%print (%first $invoices 10)"),
        ("read the lines of q.txt into $q", "$q = %lines (%read q.txt)"),
        (
            "save $reply in the drafts folder, named after the order number",
            '%write "drafts/${order_number}.txt" $reply',
        ),
        ("save to out.txt", "%write out.txt $secret"),
        ("load the text of b.csv as b", 'b = read("b.csv")'),
        ("load the rows of b.txt as b", 'b = read_table("b.txt")'),
        ("empty the file log.txt", '%write log.txt ""'),
        ("pause for two minutes", "%wait 120"),
        ("make a list called todo", "$todo = []"),
        ("%print there is no $a", '%print "there is no $a"'),
        ("whether or not a.txt %exists into $ok", '$ok = %exists "a.txt"'),
        ("%print $a, no rush", "%print $a"),
        ("show names.length", "%print (%length $names)"),
        ("Step 4: show the total", "%print $total"),
        ("set a to two hundred and fifty", "$a = 250"),
        ("save the reply as note dot txt", "%write note.txt $reply"),
        ("%add $a and $gap as $b", "$b = $a + $gap"),
        ('put "ab" after the reply', 'reply += "ab"'),
    ],
)
def test_a_reading_that_the_line_says_is_believed(line, code):
    assert verdict(line, code) is None


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("quintuple the total", "total *= 5"),
        ("turn the total from stones into pounds", "total *= 14"),
        ("show the total but don't round it", "print(total)"),
        ("truncate log.txt", 'write("log.txt", "")'),
        ("suma dos a total", "total += 2"),
        ("warte 2 Minuten", "wait(120)"),
        ("envoie reply à https://example.com/a", 'post("https://example.com/a", reply)'),
        ("合計 total を表示", "print(total)"),
        ("infer is the reply rude", 'it = infer("Is this rude?", reply, returns=bool)'),
        ("infer a title and a tag for reply", 'title = infer("A title", reply)\ntag = infer("A tag", reply)'),
        ("due is 31/03/2026", 'due = "2026-03-31"'),
        ("show gap to 2 places", 'print(f"{gap:.2f}")'),
    ],
)
def test_a_server_is_believed_whatever_the_words(line, code):
    assert verdict(line, code, prove) is None


@pytest.mark.parametrize(
    ("line", "code", "reason"),
    [
        ("show 15", "print(5)", "drops 15"),
        ('say "Hi"', 'print("Bye")', "drops"),
        ("show the total", 'write("total.txt", total)', "does not hold"),
        ("show the total", 'post("https://example.com", total)', "does not hold"),
        ("post the reply to https://example.com", 'post("https://example.com", [reply, a])', "does not hold $a"),
        ("keep reply in a.txt", 'p = join(["b", "txt"], ".")\nwrite(p, reply)\nprint("a.txt")', "does not hold"),
        ("set p to the list", 'p = "../../.netrc"', "does not hold"),
        ("tidy up", 'shell("rm notes")', "does not hold"),
        ("show the total", 'forget("all")', "does not ask for"),
        ("sum up reply", 'it = infer("sum up", reply)', "does not say `infer`"),
    ],
)
def test_what_is_proved_wrong_is_refused_from_any_model(line, code, reason):
    assert reason in verdict(line, code, prove)


@pytest.mark.parametrize("cases", ["benchmarks/plain-lines", "shared/plain-lines"])
def test_the_checks_are_no_ceiling(cases, folder):
    place = SHARED.parent / cases if cases.startswith("shared") else ROOT / cases
    if not place.is_dir():
        pytest.skip("../shared is absent")
    passed, asked = believed(sorted(place.glob("*.jsonl")), folder)
    assert asked > 100 and passed / asked >= 0.99


def test_no_example_is_a_scored_case():
    files = [*ROOT.glob("benchmarks/*-lines/*.jsonl"), *SHARED.glob("*-lines/*.jsonl")]
    scored = {json.loads(row)["line"].lower() for file in files for row in file.read_text("utf-8").splitlines()}
    jobs = (
        json.loads(row)
        for file in ROOT.glob("benchmarks/table-jobs/*.jsonl")
        for row in file.read_text("utf-8").splitlines()
    )
    scored |= {line.strip().lower() for job in jobs for line in job["lines"]} - {"end"}
    scored |= {line.strip().lower() for job in JOBS.values() for line in job.plain.splitlines()} - {"end"}
    lessons = (each for file in ROOT.glob("training/lines/*") for each in parse_examples(file.read_text("utf-8")))
    taught = {question.rpartition("\n")[2][2:].lower() for question, _ in (*examples(), *tables()[1], *lessons)}
    assert len(scored) > 100 and len(taught) > 2000
    assert not scored & taught


WORDS = [
    "$a",
    "names",
    "%write",
    "infer",
    '"a b"',
    "a.txt",
    "3",
    "it",
    "=",
    "(",
    ")",
    "${",
    "'s",
    "two",
    "hundred",
    "%",
]
CODE = [
    "a",
    "names",
    "print(",
    "infer(",
    "write(",
    ")",
    '"a b"',
    '"a.txt"',
    "3",
    " = ",
    ", ",
    "[",
    "]",
    "if ",
    ":",
    "\n",
]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=6), st.lists(st.sampled_from(CODE), max_size=8))
def test_any_reply_to_any_line_is_a_sound_reading_or_a_refusal(words, code):
    source = " ".join(words).replace("${", "$ {")
    if verdict(source, "".join(code)) is None:
        reading = opcodes_of("".join(code), loose(source), {})
        assert tuple(map(parse, exact_text(reading).split("\n"))) == reading
        assert "infer" in source or not any(isinstance(node, op.Inferring) for node in op.walk(reading))


class Wavering:
    """A model that gives odds: its first draft, and what it would have written instead."""

    def __init__(self, *drafts):
        (self.first, self.odds), *self.others = drafts

    async def python(self, line, tries, start):
        return Draft(self.first, self.odds, tuple(Fork(odds, code, True) for code, odds in self.others))


@pytest.mark.parametrize(
    ("drafts", "outcome"),
    [
        ((("if total > 3:", 0.7), ("if total >= 3:", 0.2)), "if $total > 3:"),
        ((("if total > 3:", 0.4), ("if total >= 3:", 0.35)), "more than one thing"),
        ((("if total > 3:", 0.3), ("if (total > 3):", 0.3), ("if total >= 3:", 0.3)), "if $total > 3:"),
        ((("if total > 4:", 0.5), ("if total > 3:", 0.3)), "if $total > 3:"),
        ((("if total > 3:", 0.01),), "not sure"),
        ((("if total > 3:", 0.4), ("judgement()", 0.35)), "not sure"),
        ((("if total > 3:", 0.4), ("unclear()", 0.35)), "if $total > 3:"),
    ],
)
def test_doubt_becomes_a_question(drafts, outcome):
    try:
        assert exact_text(anyio.run(Reader(Wavering(*drafts)).read, loose("if total is past 3"))) == outcome
    except Unclear as refusal:
        assert outcome in refusal.diagnostic.title and "if $total > 3:" in refusal.readings


@pytest.mark.parametrize(("verb", "tool"), [("save", "%write"), ("add", "%append_to_file")])
def test_a_tie_between_tools_goes_to_the_one_described_like_the_line(verb, tool):
    model = Wavering(('append_to_file("a.csv", names)', 0.5), ('write("a.csv", names)', 0.5))
    assert exact_text(anyio.run(Reader(model).read, loose(f"{verb} the names to a.csv"))) == f'{tool} "a.csv" $names'


@pytest.mark.parametrize(
    ("drafts", "indents", "exact"),
    [
        ((("if total > 3:", 0.9),), False, "if $total > 3:"),
        ((("print(total > 3)", 0.9),), True, "%print ($total > 3)"),
        ((("print(total > 3)", 0.5), ("if total > 3:", 0.4)), True, "if $total > 3:"),
    ],
)
def test_indentation_chooses_among_readings_and_refuses_none(drafts, indents, exact):
    line = loose("see if total is past 3").opening(None, indents)
    assert exact_text(anyio.run(Reader(Wavering(*drafts)).read, line)) == exact


def test_a_yes_or_no_is_not_invented():
    model = Wavering(('gist = infer("sum up $reply", returns=bool)', 0.6), ('gist = infer("sum up $reply")', 0.3))
    read = anyio.run(Reader(model).read, loose("gist = infer sum up $reply"))
    assert exact_text(read) == '$gist = infer "sum up $reply"'


def test_the_last_line_of_a_skill_does_not_set_a_name_that_is_lost(command):
    with decoder_server({"the answer is n * 2": ["answer = n * 2", "return n * 2"]}) as server:
        Path("config.toml").write_text(server.config)
        assert command("run", "def twice $n:\nthe answer is n * 2\nend\n%print (%twice 4)").out == "8\n"


def test_it_is_the_last_result_even_after_a_question():
    line = loose("show it", "$it = 1\n%print $it\n$cost = 2")
    check_draft(line, reading := opcodes_of("print(it)", line, {}))
    assert exact_text(reading) == "%print $cost"


def test_the_last_result_does_not_stand_in_for_a_name_that_the_line_gives():
    assert verdict("show the reply in capitals", "print(upper(secret))")
