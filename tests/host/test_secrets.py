"""Secrets that the config or the environment supplies reach no journal and no output."""

import json
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.model_server import ModelServer
from support.paths import ROOT

from ss.host.config import data_home
from ss.host.secrets import Secrets, is_secret

TOKEN = 'tok"en-5up3r/53cr3t'
PROGRAM = """input $token
%print "with $token"
%log {"inside": $token}
$a = infer "first $token"
%append_to_file log.txt $a
$b = infer "second $a"
%append_to_file log.txt $b
%print $b
"""


@pytest.fixture
def echo(folder):
    with ModelServer(lambda body: body["messages"][-1]["content"]) as server:
        Path("config.toml").write_text(server.config)
        yield server


def stored():
    return b"".join(path.read_bytes() for path in data_home().rglob("*") if path.is_file())


@pytest.mark.parametrize("source", ["config", "environment"])
def test_a_run_with_a_secret_resumes_replays_and_reuses_and_never_shows_it(run, strusky, echo, monkeypatch, source):
    given = [f"token={TOKEN}"] * (source == "environment")
    if given:
        monkeypatch.setenv("HOOK_TOKEN", TOKEN)
    else:
        Path("config.toml").write_text(f"{echo.config}[inputs]\ntoken = '{TOKEN}'")
    said = [run(PROGRAM, *given, "--max-calls", 1), strusky("resume")]
    assert Path("log.txt").read_text() == f"first {TOKEN}\nsecond first {TOKEN}\n"
    said += [strusky("main.ss", *given, "--reuse"), strusky("show"), strusky("show", "--json")]
    monkeypatch.delenv("HOOK_TOKEN", raising=False)
    Path("config.toml").unlink()
    said.append(replayed := strusky("replay"))
    assert (replayed.out, len(echo.requests)) == ("with ********\nsecond first ********\n", 2)
    assert [each.status for each in said] == [1, 0, 0, 0, 0, 0]
    assert not any("53cr3t" in each.out + each.err for each in said) and b"53cr3t" not in stored()


def test_resuming_without_the_secret_says_so_and_sends_nothing(run, strusky, echo, monkeypatch):
    monkeypatch.setenv("HOOK_TOKEN", TOKEN)
    run(PROGRAM, f"token={TOKEN}", "--max-calls", 1)
    monkeypatch.setenv("HOOK_TOKEN", "another-0123456789")
    got = strusky("resume")
    assert (got.status, len(echo.requests)) == (2, 1) and "HOOK_TOKEN" in got.err


@pytest.mark.parametrize("line", ["%fail $token", '%read "$token.txt"', f'$n = 2 * "{"x" * 42} $token"'])
def test_an_error_holds_no_secret_or_part_of_one(run, monkeypatch, line):
    monkeypatch.setenv("HOOK_TOKEN", secret := "5up3r-53cr3t-0123456789-0123456789")
    got = run(f"input $token\n{line}", f"token={secret}")
    assert got.status == 1 and "5up3r-53" not in got.err and b"5up3r-53" not in stored()


def test_a_servers_key_that_a_program_reads_is_hidden(run):
    entry = {"command": sys.executable, "args": [str(ROOT / "tests/support/mcp_server.py")]}
    entry["env"] = {"SERVICE_TOKEN": "5up3r-53cr3t", "REGION": "europe-west1"}
    Path("servers.json").write_text(json.dumps({"s": entry}))
    got = run("import s from servers.json\n%print (%read servers.json)")
    assert "europe-west1" in got.out and "53cr3t" not in got.out and b"53cr3t" not in stored()


@pytest.mark.parametrize(
    ("name", "value", "secret"),
    [
        ("GITHUB_TOKEN", "abc123abc123", True),
        ("dbPassword", "hunter2hunter2", True),
        ("ANYTHING", "sk-abcdefgh12345678abcd", True),
        ("sort_key", "invoice_number", False),
        ("TOKEN_FILE", "/run/secrets/token1", False),
        ("KEYBOARD", "pc105-intl", False),
        ("TOKENIZERS_PARALLELISM", "false-0123", False),
    ],
)
def test_what_counts_as_a_secret(name, value, secret):
    assert is_secret(name, value) == secret


TEXTS = st.lists(st.sampled_from([TOKEN, TOKEN + "-longer", "tok", "é", "\\", " "])).map("".join)


@given(st.recursive(TEXTS | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner), max_leaves=8))
def test_a_seal_opens_to_what_was_sealed(value):
    secrets = Secrets()
    secrets.add("A", TOKEN)
    secrets.add("B", TOKEN + "-longer")
    sealed = secrets.seal(json.dumps(value))
    assert "53cr3t" not in sealed and secrets.unseal(json.loads(sealed)) == value
