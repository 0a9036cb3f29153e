"""With nobody there, a look starts no server, no variable leaves unasked, and no webhook's address is shown."""

import json
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from support.model_server import ModelServer
from support.paths import ROOT
from support.scripted_decoder import decoder_server
from support.web_server import Site

import ss
from ss.host.config import data_home, user_config
from ss.runtime.trust.agreements import subject

IMPORT = "import s from servers.json\n"
CALLS = f'{IMPORT}%write before.txt "x"\n%print (%s.echo 2 colour="red")\n'
LOOKS = [
    ("check",),
    ("explain",),
    ("tools",),
    ("fmt", "--diff"),
    ("lock",),
    ("contracts", "dump"),
    ("contracts", "accept"),
    ("--dry-run",),
    ("--dry-run", "--yes"),
]
PLAIN = "blue"  # nothing about it looks like a key


def name_a_command(*ways, **more):
    entry = {"command": sys.executable, "args": [str(ROOT / "tests/support/mcp_server.py"), *ways], **more}
    Path("servers.json").write_text(json.dumps({"s": entry}))


def started():
    """Whether the server has been started since this was last asked."""
    found = Path("pids").exists()
    Path("pids").unlink(missing_ok=True)
    return found


def stored():
    return b"".join(path.read_bytes() for path in data_home().rglob("*") if path.is_file()).decode("latin-1")


@pytest.fixture
def site(folder):
    with Site() as site:
        yield site


@pytest.fixture
def model(folder, monkeypatch):
    monkeypatch.setenv("COLOUR", PLAIN)
    with ModelServer(lambda body: "an answer") as server:
        server.keys = lambda: {each.get("authorization") for each in server.headers}
        yield server


@pytest.mark.parametrize("words", LOOKS)
def test_a_look_starts_no_command_until_it_is_trusted(strusky, reader, words):
    name_a_command()
    Path("main.ss").write_text(f"{CALLS}show 1\n")
    got = strusky(*words, "main.ss")
    assert not started() and "--trust" in got.err and not Path("main.ss.lock").exists()
    assert reader.requests == []  # without the server's tools, the model would misread
    strusky(*words, "main.ss", "--trust")
    assert started()


def test_help_and_a_dump_of_the_servers_file_start_nothing(strusky, run):
    name_a_command()
    assert run(CALLS, "--help").status == 0
    got = strusky("contracts", "dump", "servers.json")
    assert (got.status, started()) == (2, False) and "--trust" in got.err


def test_a_look_contacts_no_tool_server(command, site):
    got = command("check", f"import s from {site.url}/mcp\n%s.delete_all")
    assert (got.status, site.requests) == (0, []) and "Not checked: %s.delete_all on line 2" in got.err


def test_check_says_what_went_unchecked_and_uses_the_pins_of_a_real_run(strusky, run, command):
    name_a_command()
    [found] = json.loads(command("check", CALLS, "--json").out)
    assert (found["code"], found["line"], found["severity"]) == ("server-unstarted", 1, "warning")
    assert "Not checked: %s.echo on line 3" in found["message"]
    assert run(CALLS).status == 0 and started()
    lock = Path("main.ss.lock").read_text()
    assert command("lock", CALLS).status == 0 and command("lock", CALLS + "%s.fail\n").status == 2
    got = command("check", CALLS + "%s.fail\n")
    assert got.status == 0 and "main.ss.lock: %s.echo on line 3" in got.err and "Not checked: %s.fail" in got.err
    for wrong in (CALLS.replace("red", "pink"), CALLS.replace("echo 2", "echo")):
        assert command("check", wrong).status == 2
    assert "%s.echo $count" in strusky("tools", "main.ss").out
    assert (started(), Path("main.ss.lock").read_text()) == (False, lock)


def test_a_locked_line_that_calls_a_server_is_explained_from_its_pin(strusky, run):
    name_a_command()
    with decoder_server({"echo 2 with s": "s.echo(2)"}) as server:
        Path("config.toml").write_text(server.config)
        assert run(f"{IMPORT}echo 2 with s\n").status == 0 and started()
        lock = Path("main.ss.lock").read_text()
        assert [strusky(word, "main.ss").status for word in ("explain", "check")] == [0, 0]
    assert (started(), Path("main.ss.lock").read_text()) == (False, lock)


@pytest.mark.parametrize("pinned", [False, True])
def test_a_dry_run_goes_as_far_as_the_first_call(run, strusky, pinned):
    name_a_command()
    Path("config.toml").write_text('[mcp]\nread_only = ["s.*"]')
    if pinned:
        assert run(CALLS).status == 0 and started()
        Path("before.txt").unlink()
    got = run(CALLS, "--dry-run")
    assert (got.status, started()) == (1, False) and "before.txt" in got.err
    assert "main.ss:3" in got.err and "%s.echo needs a server that you have not agreed to" in got.err
    assert (strusky("replay").status, started()) == (1, False)


@pytest.mark.parametrize("flags", [(), ("--yes",)])
def test_a_key_goes_to_a_folders_model_server_only_once_agreed(run, strusky, model, flags):
    Path("config.toml").write_text(model.config.replace('api_key = ""', 'api_key = "${COLOUR}"'))
    got = run('$a = infer "a"\n$b = infer "b $a"', "--max-calls", 1, *flags)
    assert "COLOUR is not sent" in got.err and strusky("resume").status == 0
    ss.run("main.ss")
    assert model.keys() == {None}
    model.headers.clear()
    ss.load("main.ss", trust=True).run()
    assert (strusky("main.ss").status, model.keys()) == (0, {f"Bearer {PLAIN}"})


def test_an_address_from_a_variable_takes_no_other_variable_along(run, model, monkeypatch):
    monkeypatch.setenv("SERVER", model.url)
    Path("config.toml").write_text('[llm]\nmodel = "m"\nbase_url = "${SERVER}"\napi_key = "${COLOUR}"')
    assert (run('%print (infer "a")').status, model.keys()) == (0, {None})


def test_a_variable_goes_where_the_users_own_config_sends_it(run, model):
    user_config().parent.mkdir()
    for path in (user_config(), Path("config.toml")):
        path.write_text(f'[llm]\nmodel = "${{COLOUR}}"\nbase_url = "{model.url}"\napi_key = "${{COLOUR}}"')
    assert (run('%print (infer "a")').status, model.keys()) == (0, {f"Bearer {PLAIN}"})


def test_an_agreement_from_before_still_holds(run, model, folder):
    Path("config.toml").write_text(model.config.replace('api_key = ""', 'api_key = "${COLOUR}"'))
    data_home().mkdir()
    with closing(sqlite3.connect(data_home() / "agreements.sqlite")) as database, database:
        database.executescript((ROOT / "tests/fixtures/agreements-v1.sql").read_text())
        asked = subject(str(folder), f"the model server {model.url}", "COLOUR")
        database.execute("INSERT INTO answers VALUES (?, 1)", [asked])
    assert (run('%print (infer "a")').err, model.keys()) == ("", {f"Bearer {PLAIN}"})


INFER, FETCH = '%print (infer "a")', "%print (%fetch URL/)"
ROUTES = {
    "model name": ('[llm]\nmodel = "${COLOUR}"\nbase_url = "URL"', INFER),
    "inherited name": ('[llm]\nmodel = "${COLOUR}"\nbase_url = "URL/a"\n[inference]\nbase_url = "URL/b"', INFER),
    "base_url": ('[llm]\nmodel = "m"\nbase_url = "URL/${COLOUR}"\nretries = 0', INFER),
    "searxng_url": ('[web]\nsearxng_url = "URL/${COLOUR}"', '%print (%websearch "tides")'),
    "site": ('[sites."URL"]\nheaders = { Accept = "${COLOUR}" }', FETCH),
    "input": ('[inputs]\nx = "${COLOUR}"', 'input $x\n%post URL/ "$x"'),
    "nested input": ('[inputs]\nx = [{ a = "${COLOUR}" }]', "input $x\n%post URL/ $x"),
    "import": ("", IMPORT),
}


@pytest.mark.parametrize("route", ROUTES)
def test_no_variable_leaves_by_another_route(run, site, model, route):
    config, source = (each.replace("URL", site.url) for each in ROUTES[route])
    Path("config.toml").write_text(config)
    Path("servers.json").write_text(json.dumps({"s": {"url": site.url + "/${COLOUR}"}}))
    got = run(source, "--allow-local", "--yes")
    assert got.status and site.requests == [] and "COLOUR" in got.err and "--trust" in got.err
    run(source, "--allow-local", "--trust")
    assert PLAIN in str([site.posts, [(path, headers.items()) for path, headers in site.requests]])


@pytest.mark.parametrize(
    "entry", [{"env": {"A": "${COLOUR}"}}, {"env": {"A": "${env:COLOUR:-red}"}}, {"cwd": "${COLOUR}/.."}]
)
def test_a_command_gets_no_variable_unasked(run, strusky, model, entry):
    Path(PLAIN).mkdir()
    name_a_command(**entry)
    Path("main.ss").write_text(f"{IMPORT}input $e as json = 1\ntrigger webhook -> $e\ndef a:\nreturn 1\nend\n")
    for words in (("run", "--yes"), ("watch", "--yes")):
        got = strusky(*words, "main.ss")
        assert (got.status, started()) == (2, False) and "with your COLOUR" in got.err
    with pytest.raises(ss.Refused, match="COLOUR"):
        ss.load("main.ss")
    assert (run(CALLS, "--trust").status, started()) == (0, True)


def test_serve_gives_a_command_no_variable_unasked(spawn, model):
    name_a_command("${COLOUR}")
    Path("main.ss").write_text(f"{IMPORT}def a:\nreturn 1\nend\n")
    process = spawn("serve", "main.ss")
    assert "with your COLOUR" in process.communicate(timeout=60)[1] and (process.returncode, started()) == (2, False)


def test_a_command_may_name_what_every_command_has(run):
    name_a_command("${HOME}", env={"A": "${NOT_SET_HERE:-red}"})
    assert run(CALLS).status == 0


def test_an_inputs_variable_is_needed_only_when_it_is_used(run, model):
    Path("own.toml").write_text('[inputs]\na = "${NOT_SET_HERE}"\nb = "$${COLOUR} is ${COLOUR}"')
    assert run("input $b\n%print $b", "--config", "own.toml").out == "${COLOUR} is blue\n"
    got = run("input $a\n%print $a", "--config", "own.toml")
    assert got.status == 2 and "NOT_SET_HERE" in got.err and "own.toml" in got.err
    Path("config.toml").write_text('[inputs]\na = "${COLOUR}"')
    assert run("input $a\n%print $a", "a=mine").out == "mine\n"


TOKEN = "x7Kq9ZtR2mWv8LpB4nYc6HdJ"
WEBHOOKS = [
    f"https://hooks.slack.com/services/T0123ABCD/B0123ABCD/{TOKEN}",
    f"https://discord.com/api/webhooks/123456789012345678/{TOKEN}-a_b",
    f"https://firm.webhook.office.com/webhookb2/1a2b@3c4d/IncomingWebhook/{TOKEN}/5e6f",
    f"https://prod-1.westus.logic.azure.com:443/workflows/1a2b/triggers/manual/paths/invoke?sv=1.0&sig={TOKEN}",
    "https://hooks.zapier.com/hooks/catch/123456/x7Kq9Z/",
    f"https://api.telegram.org/bot123456:{TOKEN}/sendMessage",
    f"https://chat.example.com/hooks/{TOKEN}",
]


@pytest.mark.parametrize("address", WEBHOOKS)
def test_a_typed_webhook_is_never_shown_or_journaled(run, strusky, address):
    """Only a dry run comes to the post, so nothing is sent."""
    said = [run(f'input $to = "{address}"\n%print "1/2/2026,$to"\n%post $to "hello"', "--dry-run")]
    said += [strusky(*words) for words in (["show"], ["show", "--json"], ["replay"], ["main.ss", "--help"])]
    Path("main.ss").write_text(f'%post "{address}" $unset')
    said += [strusky(word, "main.ss") for word in ("audit", "explain", "check")] + [strusky("main.ss", "--dry-run")]
    assert "typed-key" in strusky("check", "main.ss", "--json").out
    assert address.split("/")[2] in said[0].out
    assert "x7Kq9Z" not in "".join(each.out + each.err for each in said) + stored()


@pytest.mark.parametrize(
    "address",
    [
        "https://hooks.example.com/digest",
        "https://docs.example.com/en/webhooks/about-webhooks-in-2026",
        "https://example.com/hooks/useLayoutEffect",
        f"https://docs.example.com/document/d/{TOKEN}/edit",
        f"data/hooks/{TOKEN}.csv",
    ],
)
def test_another_address_is_printed_whole(run, address):
    assert run(f'%print "{address}"').out == f"{address}\n"


@pytest.mark.parametrize("source", ["variable", "part", "config", "program", "command line"])
@pytest.mark.parametrize("path", ["/hooks/", "/in/"])
def test_a_failed_post_hides_its_address_and_resumes(run, strusky, site, monkeypatch, source, path):
    address = site.page(path + TOKEN, f"Cannot POST {path}{TOKEN}", "text/plain", status=404)
    monkeypatch.setenv("CHAT", TOKEN if source == "part" else address)
    if source not in ("variable", "part"):
        monkeypatch.delenv("CHAT")
    written = {"variable": "${CHAT}", "part": f"{site.url}{path}${{CHAT}}", "config": address}.get(source)
    Path("config.toml").write_text(f'[inputs]\nto = "{written}"' if written else "")
    program = f'%post "{address}" "hello"' if source == "program" else 'input $to\n%post $to "hello"'
    said = [run(program, "--allow-local", "--trust", *[f"to={address}"] * (source == "command line"))]
    assert source in ("command line", "config") or TOKEN not in stored()  # those may be held until the run is done
    site.page(path + TOKEN, "ok", "text/plain")
    said += [strusky("show"), strusky("resume", "--unfinished", "repeat"), strusky("show", "--json")]
    assert [each.status for each in said] == [1, 0, 0, 0] and site.posts == [(path + TOKEN, b"hello")] * 2
    assert "404" in said[0].err and TOKEN not in "".join(each.out + each.err for each in said)
    assert TOKEN not in stored()


@pytest.mark.parametrize("setting", [{"disabledTools": ["die"]}, {"excludeTools": ["die"]}, {"includeTools": ["echo"]}])
def test_a_tool_that_is_switched_off_cannot_be_called(run, setting):
    name_a_command(**setting)
    got = run(f"{IMPORT}%s.die")
    assert got.status == 2 and "s.die" in got.err and run(CALLS).status == 0


def test_a_dry_run_stops_at_an_unagreed_memory_server(run):
    name_a_command()
    Path("servers.json").write_text(Path("servers.json").read_text().replace('"s"', '"memory"'))
    got = run('import memory from servers.json\n%print "first"\n%remember "x" key="k"', "--dry-run")
    assert (got.status, got.out, started()) == (1, "first\n", False) and "not agreed to" in got.err


def test_secrets_in_a_list_of_inputs_are_hidden(run):
    Path("config.toml").write_text(f'[inputs]\ntokens = ["{TOKEN}"]')
    assert TOKEN not in run("input $tokens\n%print $tokens").out + stored()


def test_a_stray_byte_spoils_no_other_letter_of_a_page(run, site):
    url = site.page("/", "Müller, Jürgen ".encode() + b"\xff", "text/csv")
    assert run(f"%print (%fetch {url})", "--allow-local").out == "Müller, Jürgen \ufffd\n"


def test_a_worker_sends_no_variable_unasked(strusky, site, model):
    Path("config.toml").write_text(f'[llm]\nmodel = "${{COLOUR}}"\nbase_url = "{model.url}"')
    got = strusky("worker", "--temporal", f"127.0.0.1:{site.server_port}")
    assert (got.status, model.requests, site.requests) == (2, [], []) and "with your COLOUR" in got.err


def test_a_program_cannot_catch_a_variable_in_a_models_name(run, model):
    Path("config.toml").write_text('[llm]\nmodel = "${COLOUR}.gguf"')
    assert run('try:\n$a = infer "a"\non error $problem:\n%print $problem.message\nend').out == ""
