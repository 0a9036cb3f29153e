"""Choices from a register, confidence, %review, and loops that label their rows."""

import json
import math
import threading
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from support.model_server import ModelServer, with_odds
from support.scripted_decoder import decoder_server

from ss.models.base import Choice, Reply, Token
from ss.models.confidence import confidence_in
from ss.models.embedded.quiz import Quiz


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


def test_choices_come_from_a_file_as_people_save_it(run, serve):
    server = serve(lambda _: '{"kind": "Billing", "tags": ["bug"]}')
    Path("labels.txt").write_bytes(b"billing \r\n\r\nbug\r\nbug\r\n\r\n")
    got = run('$l = %lines (%read labels.txt)\n%print (infer "Sort" as {kind: one of $l, tags: list of one of $l})')
    assert got.out == '{"kind": "billing", "tags": ["bug"]}\n'
    schema = server.requests[0]["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["kind"]["enum"] == ["billing", "bug"]
    assert "holds 0 choices" in run('$l = []\n%print (infer "Sort" as one of $l)').err


def test_confidence_from_a_server_is_journaled(run, strusky, serve):
    server = serve(
        lambda _: with_odds('{"', "answer", '":"', {"bill": 0.6, "bug": 0.2, "The": 0.2}, {"ing": 0.5}, '"}')
    )
    got = run('%print (infer "Sort" as one of "billing", "bug" with confidence=true)')
    assert json.loads(got.out) == {"answer": "billing", "confidence": 0.75} and server.requests[0]["logprobs"]
    assert strusky("replay").out == got.out and len(server.requests) == 1


@pytest.mark.parametrize(
    ("tokens", "chosen", "others", "wanted"),
    [
        (['{"answer":', {" false": 0.7, " true": 0.3}, "}"], ["false", "no"], ["true", "yes"], 0.7),
        (
            ['{"answer', '": "', {"card": 0.8, "fee": 0.2}, {'"}': 0.5, " lost": 0.5}],
            ["card"],
            ["card lost", "fee"],
            0.4,
        ),
        (['{"answer":', {' "a': 0.5, ' "A': 0.25, ' "b': 0.25}, '"}'], ["a"], ["b"], 0.75),
        (["<think>", {"yes": 0.1}, "</think>", {"Yes": 0.9}], ["true", "yes"], ["false", "no"], 0.9),
    ],
)
def test_only_the_tokens_of_the_choice_count(tokens, chosen, others, wanted):
    steps = [[*each.items()] if isinstance(each, dict) else [(each, 0.5)] for each in tokens]
    reply = Reply(
        "".join(step[0][0] for step in steps).rpartition(">")[2],
        tokens=tuple(Token(*step[0], tuple(step)) for step in steps),
    )
    assert confidence_in("m", reply, chosen, others) == pytest.approx(wanted)


@pytest.mark.parametrize("answer", ['{"answer": true}', (400, {"error": {"message": "logprobs is not supported"}}, {})])
def test_a_server_without_odds_says_so(run, serve, answer):
    server = serve(lambda _: answer)
    got = run('try:\n%print (infer "Is it?" as yes/no with confidence=true)\non error:\n%print "hidden"\nend')
    assert (got.status, got.out, len(server.requests)) == (1, "", 1) and "no token odds" in got.err


@pytest.mark.real_model
def test_the_embedded_model_is_less_sure_of_an_open_question(run):
    source = """for each $text in ["The oven will not heat up.", "The oven and the lawn both need work."]:
        %print (infer "Which room is meant? $text" as one of "garden", "kitchen" with confidence=true)
    end"""
    clear, open_ = map(json.loads, run(source).out.splitlines())
    assert clear["answer"] == "kitchen" and 1 >= clear["confidence"] > open_["confidence"] >= 1 / 2


@pytest.mark.parametrize(
    "source",
    [
        'update each $n in $list:\n$n = infer "$n" as yes/no\nend\n%print (%count $list)',
        'update each $n in $list:\n$n = {"n": $n}\n$n.ok = infer "$n.n" as yes/no\nend\n%print (%count $list by="ok")',
        '$list = each $n in (each $n in $list where infer "$n" as yes/no) where infer "$n" as yes/no\n'
        '%print {"true": (%length $list)}',
    ],
)
def test_these_loops_ask_side_by_side(run, serve, source):
    together = threading.Barrier(8, timeout=20)

    def reply(_):
        together.wait()
        return '{"answer": true}'

    server = serve(reply)
    got = run(f"$list = %range 1 16\n{source}", "--jobs", "8")
    assert got.out == '{"true": 16}\n' and len(server.requests) == 16 * source.count("infer"), got.err


REVIEW = """$rows = [{"text": "a", "label": "x"}, {"text": "b", "label": "x"}, {"text": "c", "label": "x"}]
%print (%column (%review $rows "label" choices=["x", "Why", "z"]) "label")"""


def test_a_review_goes_on_where_the_person_left_it(run, strusky, person):
    person.says += ["", "nonsense", "why"]
    got = run(REVIEW)
    assert got.status == 1 and "Nobody is here to review" in got.err and "text: b" in person.asked[1]
    person.asked.clear()
    person.says.append("3")
    assert strusky("resume").out == '["x", "Why", "z"]\n' == strusky("replay").out
    assert len(person.asked) == 1 and "Row 3 of 3" in person.asked[0]


def test_a_correction_keeps_its_kind(run, person):
    person.says += ["many", "12"]
    assert run('%print (%review [{"n": 1}] "n")').out == '[{"n": 12}]\n'


def test_a_loose_loop_keeps_its_changes(run, strusky, folder):
    readings = {"go through the tickets": "for ticket in tickets:", "set its label to 5": "ticket.label = 5"}
    source = '$tickets = [{"n": 1}]\ngo through the tickets\nset its label to 5\nMORE\nend\n%print $tickets'
    with decoder_server(readings) as server:
        (folder / "config.toml").write_text(server.config)
        assert run(source.replace("MORE", "")).out == '[{"n": 1, "label": 5}]\n'
        assert "update each $ticket in $tickets:" in strusky("explain", "main.ss", "--exact").out
        assert run(source.replace("MORE", "$tickets = [$ticket, 0]")).out == '[{"n": 1, "label": 5}, 0]\n'


def test_the_new_forms_are_explained_audited_and_formatted(command):
    source = """$labels = ["a"]
$rows = [{"text": "x"}]
update each $row in $rows:
    $row.guess = infer "Sort $row.text" as one of $labels with confidence=true
end
$unsure = each $row in $rows where $row.guess.confidence < 0.5
%write "out.json" $unsure
"""
    assert "keeping its changes" in (said := command("explain", source).out) and "how confident" in said
    assert "%write data" in command("audit", source).out and command("check", source).status == 0
    assert command("fmt", source).status == 0 and Path("main.ss").read_text() == source


@pytest.mark.anyio
@pytest.mark.parametrize(("first_odds", "asked", "answer"), [(0.9, 1, "a"), (0.55, 2, "b")])
async def test_after_a_long_instruction_the_options_are_repeated_only_for_an_unsure_model(first_odds, asked, answer):
    seen = []

    class Letters:
        async def tokenize_all(self, texts):
            return [[*text.encode()] for text in texts]

        @asynccontextmanager
        async def after(self, *_):
            async def next_tokens(tokens, top):
                said = bytes(tokens).decode()
                seen.extend([said] * ("N/A" not in said))
                odds = 0.5 if "N/A" in said else first_odds if said.count("Options") == 1 else 0.1
                return {ord("a"): math.log(odds), ord("b"): math.log(1 - odds)}

            yield next_tokens

    reply = await Quiz(Letters()).answer(Choice("Sort it. " * 30 + "\nthe {item}", ("a", "b")))
    endings = ["Options: a, b\nthe {item}\nAnswer: ", "Options: a, b\nthe {item}\nOptions: a, b\nAnswer: "]
    assert [said.partition("\n\n")[2].partition("\n")[2] for said in seen] == endings[:asked]
    assert json.loads(reply.text) == {"answer": answer}
