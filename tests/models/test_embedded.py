import asyncio
import math
import os
import threading

import anyio
import httpx2
import numpy as np
import pytest
from gguf import dequantize

from ss.host.config import Config, ModelConfig
from ss.lang.diagnostics import Fatal, Problem
from ss.lang.effects import AskModel
from ss.lang.opcodes import ChoiceShape, PlainShape
from ss.models.answers.infer import ask
from ss.models.embedded import prefixes, weights
from ss.models.embedded.packing import Kind, pack
from ss.models.pool import Models

SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def gguf():
    return str(anyio.run(weights.obtain, SMALLEST, print))


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("STRUSKY_CACHE", str(tmp_path))
    return tmp_path


def using(name, work):
    async def main():
        models = Models(Config(inference=ModelConfig(model=name, temperature=0, context=512)), notes.append)
        try:
            return await work(models.inference(None)), notes
        finally:
            await models.aclose()

    notes = []
    return anyio.run(main)


@pytest.mark.real_model
def test_answers_quietly_and_never_cuts(gguf, cache, capfd):
    async def work(model):
        with anyio.move_on_after(0.5):
            await ask(model, AskModel("Write a long story."), id)
        assert "Paris" in await ask(model, AskModel("What is the capital of France?"), id)
        assert await ask(model, AskModel("Pick.", ChoiceShape(options=("xq", "zv"))), id) in ("xq", "zv")
        with pytest.raises(Problem, match="cut off"):
            await ask(model, AskModel("Write a long story.", max_tokens=3), id)
        with pytest.raises(Problem, match=r"(?s)the model takes 512.*%chunks"):
            await ask(model, AskModel("word " * 600), id)
        async with httpx2.AsyncClient(trust_env=False) as keyless:
            assert (await keyless.post(f"{model._engine._server.listening_address}/completion")).status_code == 401

    using(gguf, work)
    assert tuple(capfd.readouterr()) == ("", "")


@pytest.mark.real_model
def test_the_default_model_makes_easy_choices():
    async def work(model):
        cities = ChoiceShape(options=("New York", "New Delhi", "Paris"))
        for country, city in (("France", "Paris"), ("India", "New Delhi")):
            assert await ask(model, AskModel(f"What is the capital of {country}?", cities), replies.append) == city
        for thing, alive in (("cat", True), ("brick", False)):
            assert await ask(model, AskModel(f"Is a {thing} an animal?", PlainShape(shape="yes/no")), id) is alive

    replies = []
    using(Config().inference.model, work)
    assert len(replies) == 2 and all(reply.prompt_tokens and reply.completion_tokens for reply in replies)


@pytest.mark.real_model
def test_odd_choices_give_an_option_and_are_never_cut(gguf, cache):
    async def work(model):
        for odd in ((1, 10, 2.5), ("a", "a\nb", 'é"'), ("only",), ("", " ")):
            assert await ask(model, AskModel("Pick {one}.", ChoiceShape(options=odd)), id) in odd
        with pytest.raises(Problem, match=r"(?s)the model takes 512.*%chunks"):
            await ask(model, AskModel("word " * 600, ChoiceShape(options=("a", "b"))), id)

    assert using(gguf, work)[1] == ["Preparing the model for choices, once."]


@pytest.mark.real_model
def test_next_tokens_survive_switching_restarting_and_damage(gguf, cache):
    async def work(model):
        chat = "<|im_start|>user\nWhat is the capital of France?<|im_end|>\n<|im_start|>assistant\n"
        france = await model.tokenize(chat)
        assert [france] == await model._tokenize([chat]) and france[0] == 1
        rest = await model.tokenize("The capital of France is")

        async def after(fixed, tokens):
            async with model.after(fixed, "", "once") as next_tokens:
                return await next_tokens(tokens, 5)

        first, four, again = await after(chat, rest), await after("One, two, three,", []), await after(chat, rest)
        assert [max(first, key=first.get), max(four, key=four.get)] == await model.tokenize(" Paris four")
        assert len(first) == 5 and 0.5 < sum(map(math.exp, first.values())) < 1
        assert again == pytest.approx(first, abs=0.01)
        return max(first.values())

    best, notes = using(gguf, work)
    assert len(notes) == 2 and "once" in notes[0]
    saved = {path: path.read_bytes() for path in (cache / "prefixes").iterdir()}
    assert len(saved) == 2
    largest = max(saved, key=lambda path: len(saved[path]))
    largest.write_bytes(saved[largest][:-100_000] + bytes(100_000))
    assert using(gguf, work) == (pytest.approx(best, abs=0.05), notes[:1])
    assert all(not path.read_bytes().endswith(bytes(1000)) for path in (cache / "prefixes").iterdir())


@pytest.mark.real_model
def test_calls_are_batched_and_read_their_shared_start_once(gguf, cache):
    notes = "This is a quiz about the world.", "I like maps of all kinds."
    rules = [f"{note} " * 9 + "What is the capital of " for note in notes]
    lands = {"France": "Paris", "Italy": "Rome", "Japan": "Tokyo", "Spain": "Madrid"}

    async def work(model):
        post, read, flying, most = model._engine.post, [], set(), set()

        async def watched(route, body):
            if route != "/v1/chat/completions":
                return await post(route, body)
            assert body["id_slot"] not in flying
            flying.add(body["id_slot"])
            most.add(len(flying))
            read.append((reply := await post(route, body))["timings"]["prompt_n"])
            flying.remove(body["id_slot"])
            return reply

        model._engine.post = watched
        asks = (ask(model, AskModel(f"{rule}{land}?", max_tokens=150), id) for land in lands for rule in rules)
        answers = await asyncio.gather(*asks)
        assert sum(capital in "".join(answers[2 * at : 2 * at + 2]) for at, capital in enumerate(lands.values())) > 2
        assert max(most) > 2 and sum(count > 30 for count in read) == len(rules)

    using(gguf, work)
    assert not [*(cache / "prefixes").iterdir()]


def test_a_missing_or_damaged_file(cache, capfd):
    path = cache / "model.gguf"
    with pytest.raises(Fatal, match="no model file"):
        using(str(path), lambda model: model.tokenize("a"))
    path.write_text("not a model")
    with pytest.raises(Fatal, match="cannot load"):
        using(str(path), lambda model: model.tokenize("a"))
    assert tuple(capfd.readouterr()) == ("", "")


def test_two_first_runs_make_the_file_once(cache, monkeypatch):
    made, waiting = [], threading.Event()

    def make(_, draft):
        made.append(draft.write_text("whole"))
        assert waiting.wait(20)

    async def main():
        async with anyio.create_task_group() as group:
            for _ in range(2):
                group.start_soon(weights.obtain, "a/b", lambda _: waiting.set())

    monkeypatch.setattr(weights._Job, "_make", make)
    anyio.run(main)
    assert len(made) == 1 and weights.place_of("a/b").read_text() == "whole"


def test_a_failed_or_stalled_fetch_leaves_no_model(cache, monkeypatch):
    over = threading.Event()

    def fail(_, draft):
        draft.write_text("half")
        raise OSError(28, "No space left on device")

    def stall(job, draft):
        draft.write_text("half")
        over.wait(30)
        job.checkpoint()

    async def interrupt():
        with anyio.move_on_after(0.1):
            await weights.obtain("a/b", print)

    monkeypatch.setattr(weights._Job, "_make", fail)
    with pytest.raises(Fatal, match="no space left"):
        anyio.run(weights.obtain, "a/b", print)
    assert not list(cache.glob("models/*.part"))
    monkeypatch.setattr(weights._Job, "_make", stall)
    anyio.run(interrupt)
    over.set()
    assert not weights.place_of("a/b").exists()


def test_old_states_are_pruned(tmp_path):
    for name in ("old.0.kv", "old.part", "new.0.kv", "new.part"):
        (tmp_path / name).touch()
        if name.startswith("old"):
            os.utime(tmp_path / name, (0, 0))
    prefixes.PrefixStore(tmp_path, "model").prune()
    assert sorted(os.listdir(tmp_path)) == ["new.0.kv", "new.part"]


@pytest.mark.real_model
def test_only_the_converted_file_is_left(cache):
    notes = []
    path = anyio.run(weights.obtain, SMALLEST, notes.append)
    assert [each for each in cache.rglob("*") if each.is_file() and each.stat().st_size] == [path]
    assert "Converting" in notes[-1]


def test_packed_weights_unpack_closer_than_the_simple_kind():
    rows = np.random.default_rng(0).normal(size=(8, 512)).astype(np.float32)
    rows[0] = 0
    fine, simple = (dequantize(pack(rows, kind), kind) - rows for kind in (Kind.Q4_K, Kind.Q4_0))
    assert not fine[0].any() and fine.std() < min(simple.std(), 0.08)
