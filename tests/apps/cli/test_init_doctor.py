import argparse
import os
from pathlib import Path

import pytest
from support.model_server import ModelServer, error, ok, with_odds
from support.scripted_decoder import decoder_server, is_decoding

from ss.apps.cli import doctor, init
from ss.host.config import ModelConfig, load_config
from ss.lang.diagnostics import Refused


@pytest.fixture(autouse=True)
def _alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_API_KEY", "from-variable")
    for name in ("HOME", "CACHE", "CONFIG_HOME"):
        monkeypatch.setenv(f"STRUSKY_{name}", str(tmp_path / name))


def run(command, *arguments):
    command.configure(parser := argparse.ArgumentParser())
    return command.execute(parser.parse_args(arguments))


@pytest.mark.parametrize(
    ("flags", "settings"),
    [
        ("", ModelConfig()),
        (
            "--provider openai",
            ModelConfig(model="gpt-4o", base_url="https://api.openai.com/v1", api_key="from-variable"),
        ),
        ("--provider openai --base-url http://localhost:1", ModelConfig(model="gpt-4o", base_url="http://localhost:1")),
        ("--provider ollama --model qwen", ModelConfig(model="qwen", base_url="http://localhost:11434/v1")),
        ("--provider llama.cpp", ModelConfig(model="default", base_url="http://localhost:8080/v1")),
    ],
)
def test_init_writes_a_private_config_that_loads(flags, settings):
    assert run(init, *flags.split()) == 0
    assert load_config(None, None).inference == settings
    assert "version = 1" in Path("config.toml").read_text()
    assert os.name != "posix" or Path("config.toml").stat().st_mode & 0o777 == 0o600
    assert "infer" in Path("hello.ss").read_text()


def test_init_never_overwrites():
    files = [Path("config.toml"), Path("hello.ss")]
    for path in files:
        path.write_text("mine")
    run(init)
    assert [path.read_text() for path in files] == ["mine", "mine"]


def test_init_asks_on_a_terminal(monkeypatch):
    answers = iter(["9", "2", "mini", ""])
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("builtins.input", lambda _: next(answers))
    monkeypatch.setattr("getpass.getpass", lambda _: "typed")
    run(init)
    assert load_config(None, None).inference == ModelConfig(
        model="mini", base_url="https://api.openai.com/v1", api_key="typed"
    )


def test_init_writes_nothing_that_a_run_would_refuse():
    with pytest.raises(Refused, match="not a web address"):
        run(init, "--provider", "ollama", "--base-url", "nowhere")
    assert not Path("config.toml").exists()


@pytest.mark.parametrize(
    ("models", "chosen", "words"),
    [
        (["nomic-embed-text:latest", "big:120b-cloud", "qwen3:4b", "gemma3:latest"], "qwen3:4b", "qwen3:4b, gemma3"),
        (["qwen3:4b", "llama3.2:latest"], "llama3.2", "Wrote"),
        ([], "llama3.2", "ollama pull llama3.2"),
    ],
)
def test_init_takes_a_model_that_ollama_has(capsys, models, chosen, words):
    with ModelServer(None) as server:
        server.models = models
        run(init, "--provider", "ollama", "--base-url", server.url.removesuffix("v1"))
    assert load_config(None, None).inference == ModelConfig(model=chosen, base_url=server.url)
    assert words in capsys.readouterr().out


def test_init_says_how_to_start_ollama(capsys):
    with ModelServer(None) as server:
        pass
    assert run(init, "--provider", "ollama", "--base-url", server.url) == 0
    assert "ollama serve" in capsys.readouterr().out


def sure(_):
    return with_odds('{"answer":', {"true": 0.9, "false": 0.1}, "}")


@pytest.mark.parametrize(
    ("code", "infer", "status", "words"),
    [
        ('print("Good morning")', sure, 0, "it says how sure it is"),
        ('print("Good morning")', lambda _: "Yes", 0, "note  Model for decoder, inference: it cannot say how sure"),
        ('print("Good morning")', lambda _: "Brr", 1, "still does not fit"),
        ('print("Good morning")', lambda _: error(401, "No"), 1, "Fix: Put a key for this server"),
        ("Good day to you!", sure, 1, "could not read the plain line"),
    ],
)
def test_doctor_fails_where_a_program_would(capsys, code, infer, status, words):
    with decoder_server({'show "Good morning"': code}, infer) as server:
        Path("config.toml").write_text(server.config)
        assert run(doctor) == status
    said = capsys.readouterr().out
    assert words in said and ("it reads a line of plain English" in said) == (not status)


def test_doctor_notices_instructions_that_were_cut(capsys):
    with ModelServer(lambda body: ok("{}", usage={"prompt_tokens": 2050}) if body["messages"][1:] else "Yes") as server:
        Path("config.toml").write_text(server.config)
        assert run(doctor) == 1
    assert "OLLAMA_CONTEXT_LENGTH" in capsys.readouterr().out and is_decoding(server.requests[2])


def test_doctor_reports_a_bad_config(capsys):
    Path("config.toml").write_text("[lm]")
    assert run(doctor) == 1
    assert 'Did you mean "llm"?' in capsys.readouterr().out


def test_doctor_downloads_nothing_unasked(capsys):
    assert run(doctor) == 0
    assert "not downloaded yet, so it was not tried" in capsys.readouterr().out
