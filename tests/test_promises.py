"""What was written against the releases 9c4ad50 and 6297575, or stored by them, works today.

Each release's own code wrote its folder in fixtures/. Never regenerate those files: they stand for what users have.
Databases are kept as SQL, with made-up tokens, and with {FOLDER} and {MARK} for the working folder and its mark.
The version 1 config, memory and ledger are opened in test_config.py, test_memory.py and test_contracts.py.
"""

import asyncio
import hashlib
import json
import os
import re
import shutil
import sqlite3
import sys
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

import pytest
from support import fitting_model
from support.journals import placed
from support.model_server import ModelServer
from support.paths import ROOT
from support.surface import breaks, function_part, surface
from support.watched import stop, until
from support.web_server import Site

from ss.apps import cli
from ss.apps.studio.drafts import Drafts
from ss.host.config import DEFAULT_MODEL, data_home, load_config
from ss.host.console import Console
from ss.mcp.client.clocks import Clocks
from ss.mcp.client.signin import SignIn
from ss.mcp.client.sources import resolve
from ss.models.pool import Models
from ss.runtime.journal.runs import folder_mark

FIRST, SECOND = RELEASES = [ROOT / "tests/fixtures" / name for name in ("9c4ad50", "6297575")]
OLD_DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
RUN = "20260101-000000-abcdef"

# The breaks that CHANGELOG.md lists: what each is about, and its entry there.
ALLOWED = {
    "lone-value": '`if $kind == "a" or "b"` is an error, and no longer a warning',
}


def released(name, release=SECOND):
    return (release / name).read_text(encoding="utf-8")


def test_each_allowed_break_is_in_the_changelog():
    changelog = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    assert [name for name, entry in ALLOWED.items() if entry not in changelog] == []


# The documented names.


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_todays_surface_holds_the_releases(command, release):
    listed = command("tools", "%print 1", "--json")
    assert listed.status == 0, listed.err
    assert breaks(json.loads(released("surface.json", release)), surface(cli, listed.out)) == []


@pytest.mark.parametrize(
    ("today", "expected"),
    [
        (lambda a, b=1, c=2, *, d=3: None, []),
        (lambda a=0, b=1: None, []),
        (lambda a, c=2, b=1: None, ["f lost b at 2"]),
        (lambda a, b=2: None, ["f lost b=1"]),
        (lambda a, b=1, *, c: None, ["f now needs c"]),
        (None, ["f is gone"]),
    ],
)
def test_the_comparison_tells_an_addition_from_a_break(today, expected):
    assert breaks({"f": function_part(lambda a, b=1: None)}, {"f": function_part(today)} if today else {}) == expected


CHECKS = json.loads(released("checks.json"))


@pytest.mark.parametrize("code", CHECKS)
def test_a_check_keeps_its_code(strusky, command, code):
    """A code that takes a server, a model or a key to bring about has no programs here."""
    assert strusky("help", code).status == 0 and f"`{code}`" in strusky("help", "checks").out
    for case in CHECKS[code]:
        [found] = json.loads(command("check", case["source"], "--json", "--decode", "never").out)
        severity = "error" if code in ALLOWED else case["severity"]
        assert (found["code"], found["line"], found["severity"]) == (code, case["line"], severity)


def test_every_key_of_the_config_keeps_its_meaning(folder):
    config = load_config(SECOND / "config/every-key.toml", None)

    def as_in(old, new):
        """Today's value, without the settings that have been added since."""
        if not isinstance(old, dict):
            return list(new) if isinstance(new, tuple) else new
        return {key: as_in(old[key], new[key] if isinstance(new, Mapping) else getattr(new, key)) for key in old}

    values = json.loads(released("config/values.json"))
    assert as_in(values, config) == values


MANUAL = json.loads(released("manual.json"))


@pytest.mark.parametrize("place", MANUAL)
def test_a_program_of_the_manual_prints_the_same(run, folder, place):
    """Where the output differs from run to run, none is stored."""
    with ModelServer(fitting_model.reply) as model, Site() as site:
        hit = {"title": "Moss", "url": site.page("/", "Moss is old.", "text/plain"), "content": "On moss"}
        site.page("/search", json.dumps({"results": [hit]}), "application/json")
        site.page("/hook", '{"ok": true}', "application/json")
        extra = f'[models.fast]\nmodel = "quick"\n[web]\nsearxng_url = "{site.url}"\n'
        Path("config.toml").write_text(model.config + extra)
        shutil.copytree(ROOT / "examples", "examples")
        got = run(re.sub(r"https?://[\w.:-]+", site.url, MANUAL[place]["source"]), "--allow-local")
    assert got.status == 0, got.err
    assert MANUAL[place]["output"] in (got.out, None)


def reply(body):
    prompt = body["messages"][-1]["content"]
    return json.dumps({"size": 7}) if body.get("response_format") else prompt.upper()


def asked(model):
    return sorted(body["messages"][-1]["content"].splitlines()[0] for body in model.requests)


@pytest.fixture
def model(folder, monkeypatch):
    """A loopback model. It stands in for the embedded one too, so that no real model can load."""
    build = Models._build
    with ModelServer(reply) as server:
        monkeypatch.setattr(Models, "_build", lambda pool, wanted: build(pool, wanted.but(base_url=server.url)))
        yield server


# The examples. One that is the same in examples/ today is held by its checksum, and is not copied.

CHECKSUMS = {
    release: {name: digest for digest, name in map(str.split, released("examples.sha256", release).splitlines())}
    for release in RELEASES
}
EXAMPLES = [
    pytest.param(release, name, id=f"{release.name}/{name}")
    for release in RELEASES
    for name in CHECKSUMS[release]
    if name.endswith(".ss")
]


def put_example(release, name):
    """The release's program and its lock, if it had one, in the working folder. Gives their bytes."""
    files, checksums = {}, CHECKSUMS[release]
    for file in sorted({name, f"{name}.lock"} & {*checksums}):
        source = next(filter(Path.exists, (release / "examples" / file, ROOT / "examples" / file)), None)
        files[file] = source.read_text(encoding="utf-8").encode() if source else b""
        fix = f"git show {release.name}:examples/{file} > tests/fixtures/{release.name}/examples/{file}"
        assert hashlib.sha256(files[file]).hexdigest() == checksums[file], f"Keep the release's example: {fix}"
        Path(file).write_bytes(files[file])
    return files


@pytest.mark.parametrize("decode", ["never", "auto"])  # only auto would ask a model, or write the lock
@pytest.mark.parametrize(("release", "name"), EXAMPLES)
def test_an_example_loads_with_no_model_and_its_lock_is_left_alone(
    model, strusky, folder, monkeypatch, release, name, decode
):
    monkeypatch.setenv("PYTHON", sys.executable)
    shutil.copytree(ROOT / "examples/data", "data")
    before = put_example(release, name)
    # `lock` loads as a run does, but would download mcp.ss's server. `audit` starts none.
    got = strusky("audit" if name == "mcp.ss" else "lock", name, "--decode", decode, "--trust")
    assert (got.status, model.requests) == (0, []) and "warning" not in got.err
    assert {path.name: path.read_bytes() for path in folder.glob("*.ss*")} == before


# What was stored. Each file is put where its release put it, so the places are worked out here, not by today's code.


def put_database(sql, name):
    (path := data_home() / name).parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(placed(sql, Path.cwd()).replace("{MARK}", folder_mark(".")))


def digest(path):
    return hashlib.sha256(os.fsencode(os.path.normcase(os.path.realpath(path)))).hexdigest()


# The first release's stopped runs. Each folder has the journal, and the files as the run left them.


def put_run(name, folder):
    for file in (FIRST / name).iterdir():
        if file.name != "journal.sql":
            (folder / file.name).write_bytes(file.read_text(encoding="utf-8").encode())
    server = {"command": sys.executable, "args": [str(ROOT / "tests/support/ledger_server.py")]}
    (folder / "servers.json").write_text(json.dumps({"mcpServers": {"s": server}}))
    put_database(released(f"{name}/journal.sql", FIRST), f"runs/{RUN}.sqlite")


def lines(name):
    return Path(name).read_text().splitlines()


@pytest.mark.parametrize("jobs", [1, 8])
def test_a_stopped_run_resumes_with_no_call_repeated(model, strusky, folder, jobs):
    """--max-calls stopped it after two of its four turns. The server's total starts again with the server."""
    put_run("stopped", folder)
    Path("config.toml").write_text(model.config)
    rows = ["WORD 1 7 1", "WORD 2 7 3", "WORD 3 7 3", "WORD 4 7 7"]
    assert strusky("replay").out.splitlines() == lines("out.txt") == rows[:2]
    got = strusky("resume", "--jobs", jobs)
    assert (got.status, got.out.splitlines()) == (0, rows[2:]), got.err
    assert "changed since" not in got.err
    assert asked(model) == ["size 3", "size 4", "word 3", "word 4"]
    assert lines("calls.txt") == ["add 1", "add 2", "add 3", "add 4"]
    assert strusky("replay").out.splitlines() == lines("out.txt") == rows


def test_a_call_that_a_kill_left_unfinished_is_not_repeated(model, strusky, folder):
    """The server had acted on `add 5`, and had not answered."""
    put_run("killed", folder)
    Path("config.toml").write_text(model.config)
    got = strusky("resume")
    assert got.status == 1 and "%s.add was called but did not finish" in got.err
    got = strusky("resume", "--unfinished", "skip")
    assert (got.status, got.out) == (0, "BEFORE AFTER\n"), got.err
    assert (lines("calls.txt"), lines("out.txt")) == (["add 5"], ["BEFORE"])
    assert asked(model) == ["after"]


@pytest.mark.parametrize(("flags", "name"), [((), DEFAULT_MODEL), (("--config", "other.toml"), "test-model")])
def test_a_run_on_the_old_default_model_keeps_its_answers(model, strusky, folder, flags, name):
    """It had no config, and stopped after two of its three turns."""
    put_run("default-model", folder)
    Path("other.toml").write_text(model.config)
    got = strusky("resume", *flags)
    assert (got.status, got.out) == (0, "WORD 3\n"), got.err
    assert (asked(model), lines("out.txt")) == (["word 3"], ["WORD 1", "WORD 2", "WORD 3"])
    infers = [call for call in json.loads(strusky("show", "--json").out)["calls"] if call["model"]]
    assert [call["model"] for call in infers] == [OLD_DEFAULT_MODEL, OLD_DEFAULT_MODEL, name]


# What the second release stored.


@pytest.fixture
def stopped(model, folder):
    """It replaced a file and moved one, and --max-calls stopped it after two of its three turns."""
    shutil.copytree(SECOND / "stopped/folder", folder, dirs_exist_ok=True)
    Path("config.toml").write_text(model.config)
    put_database(released("stopped/journal.sql"), f"runs/{RUN}.sqlite")
    (copies := data_home() / f"runs/{RUN}.copies").mkdir()
    for copy in (SECOND / "stopped/copies").iterdir():
        shutil.copyfile(copy, copies / hashlib.sha256(os.fsencode(folder / copy.name)).hexdigest()[:32])


def texts():
    return {path.as_posix(): path.read_text().strip() for path in Path().rglob("*.txt")}


def test_a_run_that_changed_files_resumes_and_is_then_undone_whole(stopped, model, strusky):
    got = strusky("resume", "--trust")
    assert (got.status, got.out, asked(model)) == (0, "WORD 3\n", ["word 3"]), got.err
    assert texts() == {"report.txt": "May, finished", "done/draft.txt": "a draft", "out.txt": "WORD 1\nWORD 2\nWORD 3"}
    assert strusky("undo").status == 0
    assert texts() == {"report.txt": "May", "draft.txt": "a draft"}


def test_a_run_that_changed_files_is_undone_as_it_stopped(stopped, strusky):
    assert strusky("replay").out == "WORD 1\nWORD 2\n"
    assert strusky("undo").status == 0
    assert texts() == {"report.txt": "May", "draft.txt": "a draft"} and not Path("done").exists()


@pytest.mark.parametrize("was_shown", [True, False])
def test_a_lock_is_used_and_a_reading_that_was_shown_is_not_shown_again(model, strusky, folder, was_shown):
    shutil.copytree(SECOND / "locked", folder, dirs_exist_ok=True)
    if was_shown:
        put_database(released("agreements.sql"), "agreements.sqlite")
    got = strusky("main.ss")
    assert (got.out, model.requests, "read as" not in got.err) == ("41\n", [], was_shown)
    assert Path("main.ss.lock").read_text(encoding="utf-8") == released("locked/main.ss.lock")


def test_a_sign_in_is_found(folder):
    put_database(sql := released("sign-ins.sql"), "sign-ins/oauth.sqlite3")
    server = resolve(re.search('"server_url":"(.*?)"', sql)[1], "s", folder)
    tokens = asyncio.run(SignIn(server, "s", Console(), Clocks()).auth.get_tokens())
    assert (tokens.access_token, tokens.refresh_token) == ("made-up-access", "made-up-refresh")


def test_a_watcher_keeps_its_token_its_waiting_event_and_its_handled_file(spawn, folder):
    shutil.copytree(SECOND / "watched/folder", folder, dirs_exist_ok=True)
    put_database(released("watched/triggers.sql"), f"triggers/{digest('main.ss')[:24]}.sqlite")
    watcher = spawn("watch", "main.ss", "--port", 0, "--settle", "0.05")
    assert watcher.stdout.readline().strip().endswith("/made-up-token")
    Path("inbox/b.txt").write_text("new")
    until(lambda: "inbox/b.txt" in lines("done.txt"))
    stop(watcher)
    assert lines("done.txt") == ["inbox/a.txt", "waiting", "inbox/b.txt"]


def test_a_draft_is_offered(folder):
    shutil.copytree(SECOND / "drafts", data_home() / "drafts" / hashlib.sha256(os.fsencode(folder)).hexdigest()[:24])
    assert [(each.id, each.text) for each in Drafts(folder).of(Path("main.ss"))] == [("a-closed-tab", '%print "kept"')]


def test_a_folders_memory_is_recalled_and_searched(run, folder):
    put_database(released("memory.sql"), f"memory/{folder.name}-{digest(folder)[:16]}.sqlite")
    got = run('%print (%recall "boiler")\n$found = %memory "invoice" mode="fts"\n%print $found.items[0].text')
    assert got.out == "The boiler is serviced in May\nInvoices go to Oslo\n", got.err
