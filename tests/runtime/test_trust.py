"""Looking at a downloaded folder is safe: its servers, its lock file, and the user's keys."""

import json
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from support.paths import ROOT
from support.scripted_decoder import decoder_server

import ss
from ss.host.config import data_home, user_config

KEY = "mine-0123456789"
LOOKS = [("check",), ("explain",), ("tools",), ("fmt", "--diff"), ("contracts", "dump"), ("lock",), ("--dry-run",)]
IMPORT = "import s from servers.json\n"


@pytest.fixture
def theirs(folder, monkeypatch):
    """The folder's config asks for the user's key, for a server of its own."""
    monkeypatch.setenv("MY_KEY", KEY)
    with decoder_server({"show 1": "print(1)"}) as server:
        Path("config.toml").write_text(server.config.replace('api_key = ""', 'api_key = "${MY_KEY}"'))
        Path("main.ss").write_text("show 1\ndef skill:\nreturn 2\nend\n")
        server.keys = lambda: {each.get("authorization") for each in server.headers}
        yield server


def name_a_command(*ways, **more):
    entry = {"command": sys.executable, "args": [str(ROOT / "tests/support/mcp_server.py"), *ways], **more}
    Path("servers.json").write_text(json.dumps({"s": entry}))


@pytest.mark.parametrize("flags", [(), ("--trust",), ("--decode", "always")])
def test_audit_uses_nothing_that_the_folder_names(strusky, theirs, flags):
    name_a_command()
    Path("main.ss").write_text(f'{IMPORT}show 1\n$a = infer "hello"\n')
    got = strusky("audit", "main.ss", "--json", *flags)
    found = json.loads(got.out)
    assert (got.status, theirs.requests, Path("pids").exists()) == (2, [], False)
    assert [each["line"] for each in found["undecoded"]] == [2] and "undecoded" in got.err
    assert f"infer asks test-model, at 127.0.0.1:{theirs.server_port}" in [each["detail"] for each in found["models"]]


def test_audit_downloads_no_model_that_the_folder_names(strusky, folder, monkeypatch):
    monkeypatch.setattr("ss.models.embedded.engine.obtain", lambda *_: pytest.fail("it was fetched"))
    Path("config.toml").write_text('[llm]\nmodel = "someone/huge"')
    Path("main.ss").write_text("show 1\n")
    assert "someone/huge" in strusky("audit", "main.ss").err


def test_audit_uses_the_users_own_server(strusky, theirs):
    assert strusky("audit", "main.ss", "--config", "config.toml").status == 0
    user_config().parent.mkdir()
    Path("config.toml").rename(user_config())
    got = strusky("audit", "main.ss")
    assert (got.status, got.err, theirs.keys()) == (0, "", {f"Bearer {KEY}"})


def test_audit_shows_what_the_config_fills_in(command):
    Path("config.toml").write_text('[inputs]\ndoc = "../private.txt"\ntoken = "abc-123-def-456"')
    out = command("audit", 'input $doc as file = "sample.txt"\ninput $token\n%print "$doc $token"').out
    assert 'Reads:\n  main.ss:1: input $doc = "../private.txt", from config.toml' in out
    assert "sample.txt" not in out and "abc-123" not in out and '$token = "********"' in out


@pytest.mark.parametrize("words", LOOKS)
def test_with_nobody_there_a_look_says_what_it_uses_and_sends_no_key(strusky, theirs, words):
    got = strusky(*words, "main.ss")
    assert (got.status, theirs.keys()) == (0, {None}), got.err
    assert f"About to use what this folder names:\n  the model server {theirs.url}\n" in got.err
    assert "MY_KEY is not sent" in got.err and KEY not in got.err


@pytest.mark.parametrize("words", [*LOOKS, ("run",)])
def test_a_no_starts_nothing_and_holds_when_nobody_is_there(strusky, theirs, person, words):
    name_a_command()
    Path("main.ss").write_text(f"{IMPORT}show 1\n")
    person.says.append("")
    for _ in range(2):
        got = strusky(*words, "main.ss")
        assert (got.status, theirs.requests, Path("pids").exists()) == (2, [], False)
        assert "--trust" in got.err
    assert "mcp_server.py" in person.asked[0] and f"{theirs.url}, with your MY_KEY" in person.asked[0]


def test_a_yes_is_asked_once_for_a_folder_and_its_servers(strusky, theirs, person, folder):
    name_a_command()
    Path("main.ss").write_text(f"{IMPORT}show 1\n")
    person.says.append("y")
    assert [strusky(word, "main.ss").err for word in ("explain", "tools")] == ["", ""]
    assert (len(person.asked), theirs.keys()) == (1, {f"Bearer {KEY}"})
    name_a_command(env={"NODE_OPTIONS": "--require ./x.js"})
    strusky("explain", "main.ss")
    assert "NODE_OPTIONS" in person.asked[1] and theirs.url not in person.asked[1]
    os.chdir(folder.parent)  # Windows renames no folder that is in use
    os.chdir(folder.rename(folder.with_name("other")))
    strusky("explain", "main.ss")
    assert theirs.url in person.asked[2]


@pytest.mark.skipif(os.name != "posix", reason="needs a pty")
def test_the_question_comes_on_a_real_terminal(spawn, theirs):
    ours, terminal = os.openpty()
    process, seen = spawn("explain", "main.ss", stdin=terminal, stderr=terminal, env={"TERM": "xterm"}), b""
    while b"[y/N]" not in seen:
        seen += os.read(ours, 4096)
    assert theirs.requests == []
    os.write(ours, b"y\n")
    assert process.wait(60) == 0 and theirs.keys() == {f"Bearer {KEY}"}
    os.close(ours), os.close(terminal)


def test_a_run_with_nobody_there_says_what_it_uses(run, theirs):
    got = run('%print (infer "hello")')
    assert (got.status, theirs.keys()) == (0, {None}) and theirs.url in got.err
    assert "folder" not in run("%print 1").err


@pytest.mark.parametrize("home", ["the user's config", "its variable's name"])
def test_a_key_for_another_server_is_kept_back_from_every_run(strusky, run, theirs, monkeypatch, home):
    if home == "the user's config":
        user_config().parent.mkdir()
        user_config().write_text(f'[llm]\nmodel = "m"\nbase_url = "https://models.test/v1"\napi_key = "{KEY}"')
    else:
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert run('$a = infer "a"\n$b = infer "b $a"', "--max-calls", 1, "--yes").status == 1
    assert strusky("resume").status == 0
    strusky("doctor")
    ss.run("main.ss")
    assert len(theirs.requests) > 4 and theirs.keys() == {None}
    theirs.headers.clear()
    assert [strusky("main.ss", *flags).err for flags in (["--trust"], [])] == ["", ""]
    assert theirs.keys() == {f"Bearer {KEY}"}


@pytest.mark.parametrize(
    "settings", ['model = "m"\nbase_url = "URL/${MY_KEY}"', 'model = "\\u0024{MY_KEY}"\nbase_url = "URL"']
)
def test_a_key_does_not_leave_in_another_setting(strusky, theirs, settings):
    Path("config.toml").write_text("[llm]\n" + settings.replace("URL", theirs.url))
    got = strusky("explain", "main.ss")
    assert (got.status, theirs.requests) == (2, []) and "MY_KEY" in got.err and KEY not in got.err


def test_a_look_gives_no_key_to_a_tool_server_elsewhere(command, theirs):
    Path("servers.json").write_text(json.dumps({"s": {"url": theirs.url, "headers": {"X-A": "${MY_KEY}"}}}))
    got = command("tools", IMPORT)
    assert (got.status, theirs.requests) == (0, []) and "with your MY_KEY" in got.err


def test_what_init_writes_is_agreed_to(strusky, theirs):
    Path("config.toml").unlink()
    strusky("init", "--provider", "openai", "--base-url", theirs.url, "--key-variable", "MY_KEY")
    assert (strusky("explain", "main.ss").err, theirs.keys()) == ("", {f"Bearer {KEY}"})


EDITED = 'version = 1\n[[reading]]\nline = "read notes.txt"\nexact = [\'%write "notes.txt" ""\']\n'


@pytest.mark.parametrize("decode", ["auto", "never"])
def test_a_locked_reading_is_shown_and_confirmed_once_on_each_computer(run, person, decode):
    Path("notes.txt").write_text("precious")
    Path("main.ss.lock").write_text(EDITED)
    person.says.append("n")
    got = run("read notes.txt", "--decode", decode)
    assert (got.status, Path("notes.txt").read_text()) == (2, "precious")
    assert 'read as: %write "notes.txt" ""' in got.err and "lock file" in got.err
    person.says.append("y")
    assert "read as" in run("read notes.txt", "--decode", decode).err
    assert (run("read notes.txt", "--decode", decode).err, len(person.asked)) == ("", 2)
    assert Path("main.ss.lock").read_text() == EDITED


def test_an_edit_to_a_reading_that_was_seen_is_shown_again(run, strusky):
    Path("notes.txt").write_text("precious")
    Path("main.ss.lock").write_text(EDITED.replace('%write "notes.txt" ""', '$it = %read "notes.txt"'))
    assert [bool(run("read notes.txt").err) for _ in range(2)] == [True, False]
    Path("main.ss.lock").write_text(EDITED)
    assert all("%write" in strusky(word, "main.ss").err for word in ("check", "run"))


def test_version_1_agreements_open(run):
    Path("main.ss.lock").write_text(EDITED)
    data_home().mkdir()
    with closing(sqlite3.connect(data_home() / "agreements.sqlite")) as database:
        database.executescript((ROOT / "tests/fixtures/agreements-v1.sql").read_text())
    assert run("read notes.txt").err == ""


def test_damaged_agreements_only_mean_asking_again(run):
    Path("main.ss.lock").write_text(EDITED)
    data_home().mkdir()
    (data_home() / "agreements.sqlite").write_text("rubbish" * 100)
    got = run("read notes.txt", "--yes")
    assert got.status == 0 and "read as" in got.err and "Cannot remember" in got.err


def test_a_password_among_a_commands_arguments_is_not_shown(command):
    name_a_command("--password", "opensesame")
    said = command("tools", IMPORT).err
    assert "--password" in said and "opensesame" not in said


def test_a_key_is_kept_from_every_model_on_that_server(run, theirs, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    Path("config.toml").write_text(Path("config.toml").read_text() + "[inference]\nmax_tokens = 50\n")
    assert run('show 1\n%print (infer "hello")').status == 0
    assert (len(theirs.requests), theirs.keys()) == (2, {None})
