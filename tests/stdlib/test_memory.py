import json
import os
import sqlite3
import stat
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from mcp import Client, StdioServerParameters
from support.model_server import ModelServer

import ss
from ss.models.embedded import weights
from ss.models.embedded.sentences import SentenceModel
from ss.stdlib.memory.database import memory_path
from ss.stdlib.memory.store import SqliteMemory
from ss.stdlib.memory.vectors import WIDTH

NOTES = """\
%remember "The boiler is serviced in May" key="boiler" tags="home, dates"
%remember "Invoices go to the Café office" key="invoices" tags=["work"]
%remember "My dog is afraid of thunder" key="dog" tags="home"
"""
ENDING = "Lightning and loud bangs make him shake and whine, so the vet gave us a coat that calms anxious animals down."


def keys(items):
    return [item["key"] for item in items]


@pytest.fixture
def run(run):
    """A slip in a test's program must not start the language model."""
    return lambda source, *words: run(source, *words, "--decode", "never")


@pytest.fixture
def embedder():
    with closing(SentenceModel(print)) as model:
        yield model


@pytest.fixture
def store(folder, embedder):
    with closing(SqliteMemory(folder, lambda: embedder, print)) as opened:
        yield opened


@pytest.fixture
def search(run):
    run(NOTES)

    def call(query, more=""):
        outcome = run(f"input $q\n%print (%memory $q {more})", f"q={query}")
        assert outcome.status == 0, outcome.err
        return keys(json.loads(outcome.out)["items"])

    return call


def test_a_text_is_kept_replaced_and_forgotten_across_runs(run, search):
    assert run('%print (%recall "dog")').out == "My dog is afraid of thunder\n"
    run('%remember "Rex likes rain" key="dog"')
    assert (search("thunder"), search("rain")) == ([], ["dog"])
    assert run('%forget "dog"\n%forget "dog"\n%print [(%recall "dog")]').out == "[null]\n"
    assert search("rain") == []


def test_remembering_again_changes_nothing(run):
    source = '$key = %remember "tea at four"\n%print (%recall $key)\n%print (%memory "tea")'
    first = run(source).out
    assert first.startswith('tea at four\n{"items": [{"id": 1,') and run(source).out == first


def test_any_query_is_text(search):
    for query in ('"boiler', "boiler AND NOT", "text:boiler*", "NEAR(boiler", "When do we service the boilers?"):
        assert search(query) == ["boiler"]
    assert (search("cafe"), search("*"), search("")) == (["invoices"], [], [])


def test_tags_and_limit(search):
    assert sorted(search("boiler dog invoices", 'tags="home"')) == ["boiler", "dog"]
    assert search("boiler dog invoices", 'tags=["home", "dates"]') == ["boiler"]
    assert search("boiler dog thunder", "limit=1") == ["dog"]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('%memory "x" mode="deep"', 'no search mode "deep"'),
        ('%memory "x" limit=0', "The limit cannot be 0"),
        ('%remember " "', "nothing to remember"),
        ('%remember "x" tags=[[1]]', "Tags are words"),
    ],
)
def test_wrong_arguments(run, line, said):
    assert said in run(line).err


def test_check_catches_a_loop_over_the_envelope(command):
    outcome = command("check", '$found = %memory "x"\nfor each $one in $found:\n    %print $one\nend')
    assert outcome.status != 0 and "$found.items" in outcome.out + outcome.err


def test_memory_is_private_and_belongs_to_the_folder(run, folder):
    run(NOTES)
    assert sys.platform == "win32" or stat.S_IMODE(memory_path(folder).stat().st_mode) == 0o600
    assert memory_path(folder / "other" / folder.name) != memory_path(folder)


def test_version_1_opens_and_a_newer_or_damaged_file_is_explained(run, folder):
    path = memory_path(folder)
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as database:
        database.executescript((Path(__file__).parents[1] / "fixtures/memory-v1.sql").read_text())
        [item] = json.loads(run('%print (%memory "service")').out)["items"]
        assert (item["id"], item["key"], item["tags"]) == (7, "boiler", ["home"])
        database.execute("PRAGMA user_version = 99")
    assert "from a newer Strusky" in run('%recall "x"').err
    path.write_text("not a database" * 100)
    assert "is damaged" in run('%recall "x"').err


def test_runs_write_side_by_side_and_a_kill_loses_nothing(spawn, run, folder):
    loop = 'input $who\n$n = 0\nwhile true:\n    $n = $n + 1\n    %print (%remember "note" key="$who-$n")\nend'
    (folder / "loop.ss").write_text(loop)
    runs = [spawn("loop.ss", f"who={who}") for who in "ab"]
    said = {process.stdout.readline().strip() for process in runs for _ in range(30)}
    for process in runs:
        process.kill()
        process.wait()
    assert len(said) == 60
    assert said <= set(keys(json.loads(run('%print (%memory "note" limit=1000000)').out)["items"]))


@pytest.mark.anyio
async def test_embedding_goes_on_where_it_stopped_and_follows_changes(store, monkeypatch):
    seen = []

    async def embed(self, texts):
        if len(seen) == 1:
            seen.append([])
            raise ss.Problem("stopped")
        seen.append(texts)
        return [np.eye(WIDTH, dtype=np.float32)[[int(text)]] for text in texts]

    monkeypatch.setattr(SentenceModel, "embed", embed)
    for number in range(70):
        await store.remember(f"k{number}", str(number), ["odd"] * (number % 2))
    with pytest.raises(ss.Problem):
        await store.query("5", "semantic", 1, [])
    assert keys(await store.query("5", "semantic", 1, [])) == ["k5"]
    assert [len(texts) for texts in seen] == [64, 0, 6, 1]
    await store.remember("k5", "99", [])
    assert keys(await store.query("99", "semantic", 1, [])) == ["k5"]
    assert {item["score"] for item in await store.query("5", "rerank", 100, [])} == {0}
    assert len(await store.query("4", "semantic", 100, ["odd"])) == 34


def test_a_failed_download_is_explained_and_words_still_work(run, search, tmp_path, monkeypatch):
    def offline(*_):
        raise OSError("no route")

    monkeypatch.setenv("STRUSKY_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(weights._Job, "_download", offline)
    assert "by meaning: no route" in run('%memory "pet" mode="semantic"').err
    assert search("dog") == ["dog"]


def test_a_damaged_model_is_explained(run, search, tmp_path, monkeypatch):
    monkeypatch.setenv("STRUSKY_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(weights._SentenceJob, "_make", lambda _, draft: draft.write_text("not a model"))
    said = run('%memory "pet" mode="semantic"').err
    [path] = (tmp_path / "cache").glob("models/*.gguf")
    assert "Cannot load" in said and f"Delete {path}" in said


@pytest.mark.real_model
def test_a_program_searches_by_meaning(search):
    assert search("pet scared during storms", 'mode="semantic" limit=1') == ["dog"]


@pytest.mark.real_model
@pytest.mark.anyio
async def test_vectors_match_those_in_version_1_files(embedder):
    stored = {  # the first numbers of each vector, as onnxruntime made them from the full-precision model
        "The boiler is serviced in May": [0.017, -0.026, 0.066, 0.024, 0.052, -0.001, 0.003, -0.003],
        "Où est la clé ?": [-0.015, -0.001, 0.033, -0.088, 0.003, 0.059, 0.096, 0.054],
        "Котёл обслуживают в мае": [-0.003, 0.094, -0.003, 0.004, -0.019, 0.041, 0.112, 0.052],
        "锅炉每年五月检修": [0.02, 0.102, 0.052, 0.006, -0.076, 0.06, 0.032, -0.022],
    }
    made = await embedder.embed([*stored])
    np.testing.assert_allclose([pieces[0, :8] for pieces in made], [*stored.values()], atol=0.007)


@pytest.mark.real_model
@pytest.mark.anyio
async def test_meaning_is_found_even_at_the_end_of_a_long_text(store):
    taxes = "Quarterly tax figures follow. " * 122  # 610 tokens, so the rest begins a piece
    await store.remember("long", taxes + "Our puppy hides under the bed in storms. " + ENDING, [])
    await store.remember("cat", "The cat sleeps all day", [])
    await store.remember("stand", "The hot dog stand takes cards", [])
    await store.remember("part", "Order ZX81 has shipped", [])
    assert keys(await store.query("dog scared of thunder", "fts", 1, [])) == ["stand"]
    assert keys(await store.query("dog scared of thunder", "semantic", 1, [])) == ["long"]
    assert keys(await store.query("sleepy kitten napping, ZX81", "semantic", 1, [])) == ["cat"]
    assert keys(await store.query("sleepy kitten napping, ZX81", "rerank", 2, [])) == ["part", "cat"]


class Shouter:
    name = "shouter"

    async def complete(self, messages, schema, max_tokens):
        return '{"answer": 4}' if schema else messages[-1]["content"].upper()


class Shelf(dict):
    async def query(self, query, mode, limit, tags):
        return [{"text": text} for text in self.values() if query in text]

    async def remember(self, key, text, tags):
        self[key] = text

    async def recall(self, key):
        return self.get(key)

    async def forget(self, key):
        del self[key]


def test_your_own_model_and_store(folder, strusky):
    source = (
        '$a = infer "hi"\n$n = infer "2+2" as number\n%remember $a key="k"\n$m = %memory "H"\n%print [$n, $m.items]'
    )
    (folder / "own.ss").write_text(source)
    shelf = Shelf()
    assert ss.run("own.ss", model=Shouter(), memory=shelf).printed == '[4, [{"text": "HI"}]]\n'
    assert shelf == {"k": "HI"} and not memory_path(folder).exists()
    (folder / "own.ss").write_text('%forget "gone"')
    with pytest.raises(ss.Problem, match="%forget failed: KeyError"):
        ss.run("own.ss", memory=shelf)
    assert "a memory store in Python" in strusky("resume").err
    with pytest.raises(ss.Refused, match=r"takes an ss\.LocalModel"):
        ss.load("own.ss", model="gpt")
    with pytest.raises(ss.Refused, match="Use max_calls"):
        ss.load("own.ss", model=Shouter(), max_tokens=5)
    assert ss.LocalModel.__name__ == "LocalModel" and ss.MemoryStore.__name__ == "MemoryStore"


def test_shell_is_allowed_only_on_request(folder):
    (folder / "sh.ss").write_text('input $python\n%print (%shell [$python, "-c", "print(6*7)"])')
    with pytest.raises(ss.Refused):
        ss.run("sh.ss", {"python": sys.executable})
    assert ss.load("sh.ss", allow_shell=True).run({"python": sys.executable}).printed.strip() == "42"


def test_a_server_called_memory_takes_over(run, command, folder):
    (folder / "theirs.ss").write_text('def recall $name:\n    return "their $name"\nend')
    server = {"command": sys.executable, "args": ["-m", "ss", "serve", "theirs.ss"]}
    (folder / "servers.json").write_text(json.dumps({"mcpServers": {"memory": server}}))
    source = 'import memory from servers.json\n%print (%recall name="x")\n'
    assert run(source).out == "their x\n"
    assert command("lock", source, "--trust").status == 0
    assert "memory.recall" in (folder / "main.ss.lock").read_text()
    audit = json.loads(command("audit", source, "--json").out)
    assert audit["complete"] and [[each["line"] for each in audit[part]] for part in ("servers", "calls")] == [[1], [2]]
    assert "has no tool called remember" in run(source + '%remember "x"').err


@pytest.mark.anyio
async def test_bridges(store, folder):
    await store.remember("boiler", "The boiler is serviced in May", [])
    words = ["-m", "ss", "serve", "--bridges"]
    with ModelServer(lambda body: "hello") as model:
        (folder / "config.toml").write_text(model.config)
        async with Client(StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ))) as client:
            assert [tool.name for tool in (await client.list_tools()).tools] == ["llm", "memory"]
            found = await client.call_tool("memory", {"query": "boiler?", "limit": "3"})
            assert keys(found.structured_content["result"]["items"]) == ["boiler"]
            assert (await client.call_tool("llm", {"prompt": "hi", "maxTokens": 9})).content[0].text == "hello"
            assert model.requests[0].get("max_tokens", model.requests[0].get("max_completion_tokens")) == 9
            for wrong in ({"maxTokens": 0}, {"maxTokens": 1, "max_tokens": 2}, {"model": "none"}):
                assert (await client.call_tool("llm", {"prompt": "hi", **wrong})).is_error


def test_serve_needs_something_to_offer(strusky):
    assert "nothing to serve" in strusky("serve").err
