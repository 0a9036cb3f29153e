"""Signing in to a local authorisation server, with a script for a browser."""

import asyncio
import json
import os
import shlex
import socket
import sqlite3
import sys
import time
import webbrowser
from contextlib import closing
from pathlib import Path

import pytest
from mcp.shared.auth import OAuthClientInformationFull
from support.authorisation_server import GuardedSite
from support.mcp_site import Site
from support.paths import ROOT
from support.platforms import has_mode

from ss.host.config import data_home
from ss.host.console import Console
from ss.lang.effects import UseTool
from ss.mcp.client.clocks import Clocks
from ss.mcp.client.signin import SignIn
from ss.mcp.client.sources import resolve
from ss.runtime.session import Session
from ss.runtime.settings import Settings

pytestmark = pytest.mark.usefixtures("agreed", "browser")
PROGRAM = "import s from servers.json\n%print (%s.send 1)\n"
BROWSER = """
import os, sys, time, urllib.request
time.sleep(float(os.environ.get("DAWDLE", 0)))
urllib.request.build_opener(urllib.request.ProxyHandler({})).open(sys.argv[1]).read()
"""


@pytest.fixture
def browser(folder, tmp_path, monkeypatch):
    (script := tmp_path / "browser").write_text(f"#!{sys.executable}{BROWSER}")
    script.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(script))
    monkeypatch.setattr(webbrowser, "_tryorder", None)  # so that it reads BROWSER again


@pytest.fixture
def at_terminal(monkeypatch):
    monkeypatch.setattr("ss.mcp.client.signin.someone_is_there", lambda: True)


@pytest.fixture
def site(request, folder):
    site = GuardedSite(**getattr(request, "param", {})).start()
    configure(site)
    yield site
    site.stop()


def configure(site, **more):
    Path("servers.json").write_text(json.dumps({"s": {"url": site.url, **more}}))


def test_a_real_terminal_opens_the_browser(site, spawn, folder):
    (folder / "main.ss").write_text(PROGRAM)
    ours, theirs = os.openpty()
    process = spawn("main.ss", "--trust", stdin=theirs, stderr=theirs, env={"TERM": "dumb"})
    assert process.communicate()[0] == "1\n" and f"{site.origin}/authorize?".encode() in os.read(ours, 10_000)
    os.close(ours), os.close(theirs)


@pytest.mark.parametrize("site", [{"legacy": True}, {}], indirect=True)
def test_with_nobody_there_it_names_the_command_which_works(site, run, strusky):
    got = run(PROGRAM)
    assert (got.status, site.sign_ins, site.clients) == (2, 0, {}) and "need to sign in" in got.err
    assert not (data_home() / "sign-ins").exists()
    assert strusky(*shlex.split(got.err.split("`")[1])[1:]).out == "You are signed in to s.\n"
    assert run(PROGRAM).out == run(PROGRAM.replace("servers.json", site.url)).out == "1\n"
    assert strusky("logout", site.url).out.startswith("You are signed out")
    assert "need to sign in" in run(PROGRAM).err and site.sign_ins == 1
    assert strusky("logout", "servers.json").out == "You were not signed in to s.\n"


def test_tokens_are_refreshed_across_runs(site, run, strusky, monkeypatch):
    strusky("login", site.url)
    site.access.clear()  # the server ends it early
    assert (run(PROGRAM).out, site.refreshes) == ("1\n", 1)
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + 2 * site.lifetime)  # it has expired by our clock
    assert (run(PROGRAM).out, site.refreshes, site.sign_ins) == ("1\n", 2, 1)


def test_a_revoked_token_leads_to_a_new_sign_in(site, run, strusky, request):
    strusky("login", site.url)
    asyncio.run(site.revoke_token(None))
    assert "strusky login" in run(PROGRAM).err
    request.getfixturevalue("at_terminal")
    assert (run(PROGRAM).out, site.sign_ins) == ("1\n", 2)


@pytest.mark.parametrize("site", [{"legacy": True}, {}], indirect=True)
def test_calls_in_flight_share_a_sign_in_in_the_middle_of_a_run(site, at_terminal):
    async def calls():
        async with Session(None, Settings(), Console()) as session:
            send = (await session.load(Path("main.ss"), PROGRAM)).runnable().main.tools({})["s.send"]
            await site.revoke_token(None)
            return await asyncio.gather(*(session.performer.use(UseTool(send, {"n": n})) for n in range(6)))

    assert asyncio.run(calls()) == [*range(6)] == sorted(site.ran) and site.sign_ins == 2


def test_the_person_is_not_timed(site, run, folder, at_terminal, monkeypatch):
    monkeypatch.setenv("DAWDLE", "2.2")
    (folder / "config.toml").write_text("[mcp]\nstart_timeout = 2")
    assert run(PROGRAM).out == "1\n"


def test_declining(site, run, at_terminal):
    site.declines = True
    got = run(PROGRAM)
    assert (got.status, site.sign_ins) == (2, 1) and "access was declined in the browser" in got.err


def test_tokens_stay_private(site, run, at_terminal, tmp_path):
    other = Site().start()
    try:
        got = run(PROGRAM + f"import t from {other.url}\n%print (%s.whoami)\n%print (%t.whoami)")
    finally:
        other.stop()
    assert got.out == "1\nBearer ********\nnobody\n" and not any(token in got.err for token in site.issued)
    files = [each for each in tmp_path.rglob("*") if each.is_file()]
    (store,) = (each for each in files if any(token.encode() in each.read_bytes() for token in site.issued))
    assert store.parent == data_home() / "sign-ins"
    assert has_mode(store, 0o600) and has_mode(store.parent, 0o700)


def test_a_header_of_its_own_is_never_replaced(site, run, strusky, at_terminal):
    strusky("login", site.url)
    configure(site, headers={"authorization": "Bearer wrong"})
    assert "Check the key" in run(PROGRAM).err and site.sign_ins == 1
    assert "takes no sign-in" in strusky("login", "servers.json").err


@pytest.mark.parametrize("site", [{"registers": False}], indirect=True)
def test_a_configured_client(site, run, at_terminal, monkeypatch):
    assert '"oauth": {"clientId"' in run(PROGRAM).err
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    site.clients["mine"] = OAuthClientInformationFull(
        client_id="mine",
        client_secret="hush-hush-1",
        token_endpoint_auth_method="client_secret_post",
        redirect_uris=[f"http://localhost:{port}/callback"],
        scope="notes",
    )
    monkeypatch.setenv("HUSH", "hush-hush-1")
    configure(site, oauth={"clientId": "mine", "clientSecret": "${HUSH}", "callbackPort": port})
    assert run(PROGRAM).out == "1\n"
    site.access.clear()
    assert (run(PROGRAM).out, site.sign_ins, site.refreshes) == ("1\n", 1, 1)
    assert b"hush-hush" not in (data_home() / "sign-ins/oauth.sqlite3").read_bytes()
    configure(site, oauth={"redirectUri": "https://elsewhere.test/callback"})
    assert "port on this computer" in run(PROGRAM).err


def test_a_sign_in_on_loopback_goes_through_no_proxy(site, run, at_terminal, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "")
        assert run(PROGRAM).out == "1\n"


def test_a_damaged_store_is_named(site, run):
    (data_home() / "sign-ins").mkdir(parents=True)
    (data_home() / "sign-ins/oauth.sqlite3").write_text("not a database" * 20)
    assert "delete that folder" in run(PROGRAM).err


def test_stored_sign_ins_keep_opening(folder):
    (data_home() / "sign-ins").mkdir(parents=True)
    with closing(sqlite3.connect(data_home() / "sign-ins/oauth.sqlite3")) as db:
        db.executescript((ROOT / "tests/fixtures/sign-ins-v1.sql").read_text())

    def tokens(url):
        return asyncio.run(SignIn(resolve(url, "s", folder), "s", Console(), Clocks()).auth.get_tokens())

    assert tokens("https://notes.test/mcp").refresh_token == "made-up-refresh"
    assert tokens("https://notes.test/other") is None
