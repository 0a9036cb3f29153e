"""Servers that put the answer in an odd place, lack a part of the protocol, or rule a model out."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.model_server import ModelServer, error, ok, with_odds
from support.remote_calls import SHAPED, call, using

from ss.lang.diagnostics import Fatal, Problem
from ss.lang.effects import AskModel
from ss.lang.opcodes import ChoiceShape, ListShape, NumberShape, PlainShape, RecordShape
from ss.models.answers.infer import ask, read_answer
from ss.models.answers.shapes import Misfit
from ss.models.base import ChatRequest
from ss.models.prose import json_in_prose

TEXT, NUMBER, TOTAL = PlainShape(shape="text"), NumberShape(), RecordShape(fields=(("total", NumberShape()),))
INSTRUCTED = ChatRequest([{"role": "system", "content": "Rules"}, {"role": "user", "content": "Hi"}], SHAPED.schema)
DRAFT = ['{"answer": "', {"bug": 0.99, "fee": 0.01}, '"}']
FINAL = ['{"answer": "', {"bug": 0.55, "fee": 0.45}, '"}']


def form(body):
    return body.get("response_format", {}).get("type")


@pytest.mark.parametrize(
    ("reasoning", "content"),
    [
        (["<think>", *DRAFT, "</think>"], FINAL),
        (["So ", *DRAFT, " it is. "], FINAL),
        (DRAFT, FINAL),
        ([], ["<thought>", *DRAFT, "</thought>", *FINAL]),
        (DRAFT, ['The "answer" is ', {"bug": 0.99}, ": ", *FINAL, " Not a fee."]),
    ],
)
def test_confidence_is_that_of_the_answer_and_not_of_a_draft(reasoning, content):
    reply = with_odds(*reasoning, *content, "<|im_end|>")
    reply[1]["choices"][0]["message"] = with_odds(*content)[1]["choices"][0]["message"]
    effect = AskModel("Sort", ChoiceShape(options=("bug", "fee")), confidence=True)
    with ModelServer(lambda _: reply) as server:
        assert using(server.url, lambda model: ask(model, effect, print)) == {"answer": "bug", "confidence": 0.55}


def test_gemma_s_thought_is_no_part_of_the_answer():
    with ModelServer(lambda _: "<thought>Maybe {Lyon}?</thought>Paris") as server:
        assert call(server.url) == ["Paris"]


@pytest.mark.parametrize(
    ("refusal", "tries"),
    [
        (error(400, "Developer instruction is not enabled for models/gemma-3-27b-it"), 1),
        (error(400, "Unsupported value: 'messages[0].role' does not support 'system' with this model."), 1),
        (error(500, "System role not supported"), 1),
        (error(400, "Conversation roles must alternate user/assistant/user/assistant/..."), 1),
        (error(400, "Provider returned error"), 3),
    ],
)
def test_a_rejected_system_message_goes_in_the_user_s_from_then_on(refusal, tries):
    with ModelServer(lambda body: refusal if body["messages"][0]["role"] == "system" else "{}") as server:
        assert call(server.url, INSTRUCTED, INSTRUCTED) == ["{}", "{}"]
    sent = [(body["messages"], form(body)) for body in server.requests[tries:]]
    assert sent == [([{"role": "user", "content": "Rules\n\nHi"}], "json_schema")] * 2


def test_a_request_that_is_rejected_in_every_form_fails():
    with ModelServer(lambda _: error(400, "Odd input")) as server, pytest.raises(Problem, match="Odd input"):
        call(server.url, INSTRUCTED)


def test_a_plain_line_is_read_with_no_system_message_no_json_mode_and_prose(run, folder):
    def reply(body):
        if body["messages"][0]["role"] == "system":
            return error(400, "Developer instruction is not enabled for models/gemma-3-27b-it")
        if form(body):
            return error(400, "JSON mode is not enabled for models/gemma-3-27b-it")
        assert "> show 1" in body["messages"][0]["content"]
        return 'Here you are:\n```json\n{"code": "print(1)"}\n```\nAnything else?'

    with ModelServer(reply) as server:
        (folder / "config.toml").write_text(server.config)
        assert run("show 1").out == "1\n"
    assert len(server.requests) == 4


def test_json_in_place_of_the_reasoning_is_asked_for_without_the_schema():
    def reply(body):
        if form(body) == "json_object":
            return 400, {"error": "'response_format.type' must be 'json_schema' or 'text'"}, {}
        usage = {"completion_tokens": 5}
        return ok("", usage=usage, reasoning_content='{"draft": 1}') if form(body) else ok("{}", usage=usage)

    async def twice(model):
        return [await model.complete(each) for each in (SHAPED, ChatRequest(SHAPED.messages, {"enum": [1]}))]

    with ModelServer(reply) as server:
        assert [(each.text, each.completion_tokens) for each in using(server.url, twice)] == [("{}", 10), ("{}", 5)]
    assert [*map(form, server.requests)] == ["json_schema", "json_object", None, None]


def test_reasoning_that_ran_out_of_tokens_is_not_asked_for_again():
    with ModelServer(lambda _: ok("", "length", reasoning_content="{}")) as server:
        with pytest.raises(Problem, match="max_tokens"):
            call(server.url, SHAPED)
        assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("shape", "reply", "value"),
    [
        (NUMBER, 'Sure [1]! Here it is:\n```json\n{"answer": 4}\n```\nIt is 5" long.', 4),
        (TEXT, 'A 5" nail: {"answer": "a } and \\frac{1}{2}"} Enjoy.', "a } and \\frac{1}{2}"),
        (TEXT, '{"answer": "Hi"}\n\nI hope that helps.', "Hi"),
        (TEXT, 'Send {"a": 1} to it.', 'Send {"a": 1} to it.'),
        (TOTAL, 'I found {"total": 7}.', {"total": 7}),
        (ListShape(of=TOTAL), 'They are: [{"total": 7}, {"total": 8}]', [{"total": 7}, {"total": 8}]),
        (ListShape(of=NUMBER), "They are:\n[1, 2]\nDone.", [1, 2]),
    ],
)
def test_prose_around_the_json_costs_no_try(shape, reply, value):
    assert read_answer(shape, reply) == value


@pytest.mark.parametrize(
    ("shape", "reply"),
    [
        (NUMBER, 'Either {"answer": 4} or {"answer": 5}'),
        (TEXT, 'Either {"answer": "a"} or {"answer": "b"}'),
        (TEXT, 'Here: {"answer": "a" "b"}'),
        (TOTAL, 'Here: {"parts": [{"total": 7}], "total": '),
        (TOTAL, 'Here: {parts: {"total": 7}, total: 9}'),
        (ListShape(of=NUMBER), "I do not know [1]."),
    ],
)
def test_json_that_may_not_be_the_answer_is_not_taken(shape, reply):
    with pytest.raises(Misfit):
        read_answer(shape, reply)


@given(st.dictionaries(st.text(), st.text() | st.lists(st.text()), min_size=1), st.text('ab "\n.:'))
def test_any_object_is_found_whole(value, prose):
    assert json.loads(json_in_prose(f"{prose}{json.dumps(value)}{prose}")) == value


@pytest.mark.parametrize(
    ("status", "message", "words"),
    [
        (404, "No endpoints found matching your data policy (Free model publication).", "privacy settings"),
        (404, "No endpoints available matching your guardrail restrictions and data policy.", "privacy settings"),
        (404, "This model is only supported in v1/responses and not in v1/chat/completions.", "Chat Completions"),
        (404, "This is not a chat model. Did you mean to use v1/completions?", "Chat Completions"),
        (400, '"m" does not support chat', "Chat Completions"),
        (404, "No endpoints found for m.", "model's name"),
        (500, "model requires more system memory (9 GiB) than is available (4 GiB)", "smaller model"),
    ],
)
def test_a_model_that_is_ruled_out_is_not_blamed_on_the_address(status, message, words):
    with ModelServer(lambda _: error(status, message)) as server, pytest.raises(Fatal) as caught:
        call(server.url, INSTRUCTED)
    said = f"{caught.value.diagnostic.title} {caught.value.diagnostic.hint}"
    assert words in said and message.rstrip(".") in said and "base_url" not in said and len(server.requests) == 1
