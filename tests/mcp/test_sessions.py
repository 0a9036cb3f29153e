"""A remote server that loses its session, drops a connection or restarts, on both generations of the protocol."""

import asyncio
import socket
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from support.mcp_site import Site

from ss.host.console import Console
from ss.lang.diagnostics import Fatal, Problem
from ss.lang.effects import UseTool
from ss.mcp.client import connection
from ss.runtime.session import Session
from ss.runtime.settings import Settings

pytestmark = [pytest.mark.usefixtures("agreed", "folder"), pytest.mark.anyio]
legacy_only = pytest.mark.parametrize("site", [True], indirect=True, ids=["2025"])


@pytest.fixture(params=[True, False], ids=["2025", "2026"])
def site(request, monkeypatch):
    monkeypatch.setattr(connection, "FIRST_PAUSES", (0.001, 0.001))
    site = Site(legacy=request.param).start()
    yield site
    site.stop()


@asynccontextmanager
async def calling(site):
    async with Session(None, Settings(), Console()) as session:
        tools = (await session.load(Path("main.ss"), f"import s from {site.url}")).runnable().main.tools({})
        yield lambda name, n: session.performer.use(UseTool(tools[f"s.{name}"], {"n": n}))


@legacy_only
async def test_calls_on_an_expired_session_share_a_handshake_and_each_run_once(site, capsys):
    async with calling(site) as call:
        slow = asyncio.ensure_future(call("send", 99))
        while not site.ran:  # noqa: ASYNC110 - another thread fills it
            await asyncio.sleep(0.005)
        site.expire()
        assert await asyncio.gather(*(call("send", n) for n in range(8)), slow) == [*range(8), 99]
    assert (sorted(site.ran), site.handshakes) == ([*range(8), 99], 2)
    assert capsys.readouterr().err.count("Connected to the server s again") == 1


@legacy_only
async def test_a_400_counts_only_if_it_names_the_session(site):
    site.faults = [(400, "Bad Request: No valid session ID provided"), None, (400, "Bad Request")]
    async with calling(site) as call:
        assert await call("send", 1) == 1
        with pytest.raises(Problem, match="HTTP 400"):
            await call("send", 2)
    assert (site.ran, site.handshakes) == ([1], 2)


@pytest.mark.parametrize("fault", ["drop", "drop midway"])
async def test_only_a_safe_call_is_repeated_after_a_drop(site, fault):
    async with calling(site) as call:
        site.faults = [fault, None, fault, None, fault]
        assert [await call("look", 1), await call("put", 2)] == [1, 2]
        with pytest.raises(Problem, match="may have acted") as caught:
            await call("send", 3)
        assert not isinstance(caught.value, Fatal) and await call("send", 4) == 4
    assert (site.ran, site.handshakes) == ([1, 1, 2, 2, 3, 4], 4)


async def test_each_call_in_flight_has_its_own_fate(site):
    site.faults = ["drop", None, (502, ""), None, "drop"]
    async with calling(site) as call:
        got = await asyncio.gather(*(call("send", n) for n in range(8)), return_exceptions=True)
    assert sum("may have acted" in str(each) for each in got) == 3 and sum(isinstance(each, int) for each in got) == 5
    assert len(site.ran) == len(set(site.ran)) == 7


@pytest.mark.parametrize("switches", [False, True])
async def test_a_call_that_never_arrived_waits_for_a_restart(site, switches):
    async with calling(site) as call:
        await asyncio.to_thread(site.stop)
        calls = asyncio.gather(*(call("send", n) for n in range(4)))
        await asyncio.sleep(0.1)
        site.legacy ^= switches
        await asyncio.to_thread(site.start)
        assert await calls == [0, 1, 2, 3] == sorted(site.ran)


async def test_a_server_that_stays_away_stops_the_run_but_not_a_later_one(site, monkeypatch):
    monkeypatch.setattr(connection, "LATER_PAUSES", (0.01, 0.01))
    async with calling(site) as call:
        await asyncio.to_thread(site.stop)
        with pytest.raises(Fatal, match="Cannot reach the server s"):
            await call("send", 1)
        await asyncio.to_thread(site.start)
        assert await call("send", 2) == 2
    assert site.ran == [2]


@legacy_only
async def test_tries_are_bounded(site):
    async with calling(site) as call:
        site.faults = ["drop"] * 4 + [(404, "")] * 10
        with pytest.raises(Problem, match=r"lost during %s\.look, 4 times"):
            await call("look", 1)
        with pytest.raises(Fatal, match="any of 10 connections"):
            await call("send", 2)
    assert (site.ran, site.faults) == ([1] * 4, [])


async def test_a_tool_that_is_no_longer_idempotent_is_not_repeated(site):
    site.faults = ["drop and change"]
    async with calling(site) as call:
        with pytest.raises(Problem, match="may have acted"):
            await call("put", 1)
    assert site.ran == [1]


def test_resume_asks_about_a_call_that_was_cut_off(site, run, strusky):
    site.faults = [None, "drop"]
    assert run(f"import s from {site.url}\n%s.send 1\n%s.send 2\n%s.send 3").status == 1
    assert "may or may not have acted" in strusky("resume").err
    assert strusky("resume", "--unfinished", "skip").status == 0 and site.ran == [1, 2, 3]


@legacy_only
@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_loopback_never_goes_through_a_proxy(site, run, monkeypatch, host):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for name in ("http_proxy", "all_proxy", "no_proxy"):
            for spelled in (name, name.upper()):
                monkeypatch.setenv(spelled, "" if name == "no_proxy" else f"http://127.0.0.1:{deaf.getsockname()[1]}")
        assert run(f"import s from http://{host}:{site.port}/mcp\n%print (%s.send 1)").out == "1\n"
