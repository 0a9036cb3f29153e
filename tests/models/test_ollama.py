"""A real Ollama, at its default settings, with the smallest chat model."""

import json
import os
import subprocess

import anyio
import pytest
from support.paths import installed
from support.remote_calls import using
from support.serving import serving

from ss.lang.diagnostics import Problem
from ss.models.base import ChatRequest
from ss.models.embedded import weights

# Its threads wait for each other, so more than one is very slow on a shared core.
FOR_ALL = "PARAMETER num_thread 1\nPARAMETER temperature 0\n"
MODELS = {"narrow": "PARAMETER num_ctx 256", "untemplated": 'TEMPLATE "{{ .Prompt }}"', "small": ""}
YES = {"type": "object", "properties": {"answer": {"enum": ["yes"]}}, "required": ["answer"]}
PROGRAM = """
%print (infer "What is the capital of France?" as one of "Paris", "Rome" with confidence=true)
%print (infer "Ann is 31. How old is Ann?" as {age: number})
"""


@pytest.fixture
def ollama(tmp_path):
    """Its address, as its own pages give it."""
    program = installed("ollama")
    file = anyio.run(weights.obtain, "HuggingFaceTB/SmolLM2-135M-Instruct", print)
    env = {name: value for name, value in os.environ.items() if not name.startswith("OLLAMA_")}
    env |= dict.fromkeys(("HOME", "USERPROFILE"), str(tmp_path))
    env |= {"OLLAMA_MODELS": str(tmp_path / "models"), "OLLAMA_NO_CLOUD": "1", "OLLAMA_HOST": "127.0.0.1:0"}
    with serving([program, "serve"], tmp_path / "ollama.log", env) as client:
        address = str(client.base_url).rstrip("/")
        for name, lines in MODELS.items():
            (tmp_path / "Modelfile").write_text(f'FROM "{file}"\n{FOR_ALL}{lines}\n')
            command = [program, "create", name, "--file", tmp_path / "Modelfile"]
            subprocess.run(command, env=env | {"OLLAMA_HOST": address}, check=True, capture_output=True)
        yield address


@pytest.mark.real_model
def test_a_real_ollama(ollama, strusky, run, folder):
    assert "small" in strusky("init", "--provider", "ollama", "--base-url", ollama).out  # it lists what there is
    (config := folder / "config.toml").unlink()
    strusky("init", "--provider", "ollama", "--base-url", ollama, "--model", "small")
    assert strusky("hello.ss").status == 0 and (folder / "fact.txt").read_text().strip()
    choice, record = map(json.loads, run(PROGRAM).out.splitlines())
    assert choice["answer"] == "Paris" and 0.5 < choice["confidence"] < 1 and type(record["age"]) is int

    def send(model, *messages):
        request = ChatRequest([{"role": role, "content": text} for role, text in messages], YES, 40)
        return using(f"{ollama}/v1", lambda remote: remote.complete(request), model=model)

    rules, question = "Always agree with the user. " * 50, ("user", "Is snow cold?")
    assert send("small", ("system", rules), question).sent is None
    with pytest.raises(Problem, match="did not see the whole prompt"):  # it drops a message that is over 4,096 tokens
        send("small", ("user", rules * 20), ("assistant", "No"), question)
    assert send("untemplated", ("system", rules), question).sent.messages[0]["content"].startswith(rules)
    with pytest.raises(Problem, match="read 256 tokens"):  # to read 4,096 would take it too long
        send("narrow", ("system", rules * 2), question)

    config.write_text(config.read_text().replace('"small"', '"absent"'))
    got = strusky("doctor", "--trust")
    assert got.status == 1 and "ollama pull absent" in got.out
