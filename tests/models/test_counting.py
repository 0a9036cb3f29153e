"""A part of the prompt that a server dropped is noticed, and a low count alone raises no alarm."""

import os

import anyio
import pytest
from support.model_server import ModelServer, ok
from support.remote_calls import call, using

from ss.lang.diagnostics import Problem
from ss.models.base import ChatRequest

RULES, QUESTION = ("system", "Follow this rule well. " * 500), ("user", "What is it?")
RETRY = [("user", "many words here " * 2000), ("assistant", "No"), ("user", "That does not fit. Try again.")]


def chat(*messages, schema=None):
    return ChatRequest([{"role": role, "content": text} for role, text in messages], schema)


def counting(count):
    """A server whose count of prompt tokens is this function of the messages."""
    return ModelServer(lambda body: ok("Hi", usage={"prompt_tokens": count(body["messages"])}))


def words(messages):
    return sum(len(each["content"].split()) + 4 for each in messages)


def uncached(count=words):
    last = [""]

    def rest(messages):
        text = " ".join(each["content"] for each in messages)
        shared, last[0] = len(os.path.commonprefix([last[0], text])), text  # noqa: RUF071 (these are no paths)
        return count([{"content": text[shared:]}])

    return rest


@pytest.mark.parametrize("kept", [4096, 2050, 4000, 512])
@pytest.mark.parametrize(
    ("messages", "fix"), [(RETRY[:1], "%chunks"), ([("system", RETRY[0][1]), QUESTION], "context")]
)
def test_a_cut_names_the_fix_in_ollama_s_terms(kept, messages, fix):
    with counting(lambda sent: min(words(sent), kept)) as server, pytest.raises(Problem) as caught:
        call(server.url, chat(*messages))
    assert f"read {kept:,} tokens" in caught.value.diagnostic.title and len(server.requests) == 2
    assert "OLLAMA_CONTEXT_LENGTH" in caught.value.diagnostic.hint and fix in caught.value.diagnostic.hint
    assert caught.value.reply.prompt_tokens == 2 * kept


@pytest.mark.parametrize("kept", [4096, 2050])
def test_a_cut_is_noticed_where_the_words_alone_would_fit(kept):
    with counting(lambda _: kept) as server, pytest.raises(Problem, match="whole prompt"):
        call(server.url, chat(("user", "xqzkvw " * 1500)))


def test_ollama_needs_no_probe_and_its_cut_is_named_before_the_answer_s_faults():
    reply = ok("", "length", usage={"prompt_tokens": 4096})
    reply[1]["system_fingerprint"] = "fp_ollama"
    with ModelServer(lambda _: reply) as server, pytest.raises(Problem, match="whole prompt"):
        call(server.url, chat(RETRY[0]))
    assert len(server.requests) == 1


def test_a_second_try_whose_question_was_dropped_fails():
    with counting(lambda sent: words(sent[1:])) as server, pytest.raises(Problem, match="whole prompt"):
        call(server.url, chat(*RETRY))


@pytest.mark.parametrize("question", [QUESTION, ("user", "a long question " * 150)])
def test_a_dropped_system_message_goes_in_the_user_s_from_then_on(question):
    request, replies = chat(RULES, question), []

    async def work(model):
        async def one():
            replies.append(await model.complete(request))

        async with anyio.create_task_group() as group:
            for _ in range(4):
                group.start_soon(one)
        server.requests.clear()
        await one()

    with counting(lambda sent: words(each for each in sent if each["role"] != "system")) as server:
        using(server.url, work)
    folded = [{"role": "user", "content": f"{RULES[1]}\n\n{question[1]}"}]
    assert [each.sent.messages for each in replies] == [folded] * 5 and len(server.requests) == 1


@pytest.mark.parametrize("length", [5, 300, 1020, 2044])
def test_cached_tokens_that_are_left_out_are_no_loss(length):
    requests = [chat(("system", "a rule " * 3000), ("user", f"{word} " * length)) for word in ("one", "two", "six")]
    with counting(uncached()) as server:
        assert call(server.url, *requests) == ["Hi"] * 3
    assert all(body["messages"][0]["role"] == "system" for body in server.requests) and len(server.requests) <= 5


def test_a_server_that_leaves_out_cached_tokens_may_still_cut():
    counts = iter([300, 4096])
    with counting(lambda _: next(counts)) as server, pytest.raises(Problem, match="whole prompt"):
        call(server.url, chat(RETRY[0]))


def test_a_thrifty_tokenizer_is_probed_once():
    with counting(lambda sent: int(words(sent) * 0.6)) as server:
        assert call(server.url, *[chat(RULES, QUESTION)] * 3) == ["Hi"] * 3
    assert len(server.requests) == 4


def test_a_count_that_is_made_up_is_no_loss():
    with counting(lambda _: 10) as server:
        assert call(server.url, *[chat(RULES, QUESTION)] * 3) == ["Hi"] * 3
    assert len(server.requests) == 5


def test_a_whole_prompt_of_a_usual_context_s_size_passes_where_the_schema_counts_too():
    def reply(body):
        return ok("Hi", usage={"prompt_tokens": words(body["messages"]) + 92 * ("response_format" in body)})

    with ModelServer(reply) as server:
        assert call(server.url, chat(("user", "word " * 4000), schema={"type": "object"})) == ["Hi"]
    assert len(server.requests) == 2
