"""Lines of several steps, lines that wait for a refused one, and readings that the user chooses among."""

import json
from pathlib import Path

import anyio
import pytest
from support.scripted_decoder import decoder_server

from ss.decoder.line import LooseLine
from ss.decoder.refusals import Unclear, exact_text
from ss.decoder.scope import Scope
from ss.decoder.small_model.drafts import Draft, Fork
from ss.decoder.small_model.reader import EmbeddedReader
from ss.decoder.small_model.steps import steps_of
from ss.lang.compiler.program import Line
from ss.lang.diagnostics import Span
from ss.lang.syntax.parser import parse
from ss.stdlib.catalog import BUILTINS

SALES = '$sales = [{"Item": "tea", "Email": "a@b.c", "Amount": 4}]'


def loose(source, *below):
    scope = Scope(BUILTINS)
    scope.advance(Line(Span("", 0), parse(SALES)))
    return LooseLine(source, scope, program=[source, *below])


@pytest.mark.parametrize(
    "parts",
    [
        ["Sort by Amount.", " ", "Save it as a.xlsx"],
        ["keep the rows over 3", ", then ", "sort by Item", " and ", "save it as a.csv"],
        ['show "One. Then two"'],
        ["trim the Item column and put it in proper case"],
    ],
)
def test_a_small_model_is_given_a_step_at_a_time(parts):
    assert steps_of(loose("".join(parts))) == parts[::2]


class Writes:
    """An embedded model with one draft of SQL."""

    def __init__(self, code):
        self.code = code

    async def sql(self, line, start):
        return Draft(self.code)

    async def python(self, line, tries, start):
        return Draft("unclear()")


@pytest.mark.parametrize(
    ("line", "code", "exact"),
    [
        ("remove duplicates based on Email", "SELECT DISTINCT Email FROM sales;", '$sales = %unique $sales by="Email"'),
        ("big = sales over 3", "SELECT * FROM sales WHERE Amount > 3;", "$big = each $row in $sales where"),
        ("sum Amount by Item", "SELECT sum(Amount) FROM sales GROUP BY Item;", '%totals $sales "Item" sum="Amount"'),
        ("lowest Amount first", "SELECT * FROM sales ORDER BY Amount DESC;", '%sort $sales by="Amount"\n'),
    ],
)
def test_a_small_models_habits_lose_no_column_or_name(line, code, exact):
    read = exact_text(anyio.run(EmbeddedReader(Writes(code)).read, loose(line, "save it as a.csv")))
    assert exact in f"{read}\n" and "%columns" not in read


def test_another_column_does_not_stand_in_for_a_missing_one():
    with pytest.raises(Unclear, match='no column "Name"'):
        anyio.run(EmbeddedReader(Writes("SELECT * FROM sales ORDER BY Email;")).read, loose("sort by Name"))


def explained(command, source, script):
    with decoder_server(script) as server:
        Path("config.toml").write_text(server.config)
        return json.loads(command("explain", source, "--json").out), server.requests


def test_a_step_that_a_server_drops_goes_back_to_it(command):
    line = "zeige n und verdopple danach n"
    first = "# > zeige n\nprint(n)"
    entries, requests = explained(
        command, f"$n = 2\n{line}", {line: [first, f"{first}\n# > verdopple danach n\nn *= 2"]}
    )
    assert entries[1]["exact"] == ["%print $n", "$n = $n * 2"]
    assert "verdopple danach n" in requests[1]["messages"][-1]["content"].splitlines()[0]


def test_a_line_that_builds_on_a_refused_one_waits(command):
    script = {"wibble the sales": "unclear()", "sort by Amount": "sales = SELECT * FROM sales ORDER BY Amount;"}
    entries, _ = explained(command, "\n".join([SALES, *script]), script)
    assert ["error" in entries[1], "waits" in entries[2], "error" in entries[2]] == [True, True, False]


def test_a_server_sees_columns_and_only_the_values_that_the_line_speaks_of(command):
    Path("a.csv").write_text("Name,Town\nIda,Oslo\nNoor,Lahore\n")
    script = {"count those in oslo": "SELECT count(*) FROM a WHERE Town = 'Oslo';"}
    entries, requests = explained(command, "# The club\n$a = %read_table a.csv\ncount those in oslo", script)
    sent = json.dumps(requests)
    assert entries[1]["exact"] and "# The club" in sent and "Town ('Oslo')" in sent
    assert "Lahore" not in sent and "Noor" not in sent


def test_a_doubtful_line_is_settled_by_one_choice(run, monkeypatch):
    class Wavering:
        async def python(self, line, tries, start):
            return Draft("print(n > 3)", 0.4, (Fork(0.35, "print(n >= 3)", True),))

    async def choose(console, question, options):
        offered.extend(options)
        return 1

    offered = []
    monkeypatch.setattr("ss.decoder.readers.reader_for", lambda *_: EmbeddedReader(Wavering()))
    monkeypatch.setattr("ss.host.console.Console.choose", choose)
    assert run("$n = 3\nsee whether n is past 3").out == "true\n"
    assert offered == ["Show n is more than 3.", "Show n is at least 3."]
