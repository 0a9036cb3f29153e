"""Calling servers of our own, most of which misbehave."""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from conftest import ROOT
from scripted_decoder import decoder_server

import ss
from ss.console import Console
from ss.effects import UseTool
from ss.runtime.session import Session, Settings
from ss.tools.mcp.sources import resolve

IMPORT = "import s from servers.json\n"


def entry(*ways, **more):
    return {"command": sys.executable, "args": [str(ROOT / "tests/mcp_server.py"), *ways], **more}


def configure(*ways, **more):
    Path("servers.json").write_text(json.dumps({"s": entry(*ways, **more)}))


def pids():
    return Path("pids").read_text().split()


def wait_for(test):
    for _ in range(1200):
        if test():
            return
        time.sleep(0.025)
    pytest.fail("It never happened.")


def ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


@pytest.fixture(autouse=True)
def server(folder):
    configure()


def test_arguments_are_fitted_and_one_server_lives_for_the_run(run):
    got = run(IMPORT + '%print (%s.echo "3" 7)\n%print (%s.echo 1 note=null loud="yes" sizes=["2.5"] colour="red")')
    first, second = map(json.loads, got.out.splitlines())
    assert first == {"count": 3, "note": "7"}
    assert second == {"count": 1, "loud": True, "sizes": [2.5], "colour": "red"}
    assert len(pids()) == 1 and ended(*pids())


def test_bad_calls_are_refused_before_the_first_statement(run):
    got = run(IMPORT + '%print "ran"\n%s.echo\n%s.echo 1.5\n%s.echo 1 colour="gren"\n%s.echo 1 lod=true\n%s.ecko 1')
    assert (got.status, got.out) == (2, "")
    for words in ("missing 1 argument: $count", "a whole number", 'mean "green"', "mean `loud`", "mean %s.echo"):
        assert words in got.err


def test_results(run, folder):
    image = {"type": "image", "mimeType": "image/png", "data": "AAEC"}
    words = {"type": "text", "text": "[see] 1"}
    link = {"type": "resource", "resource": {"uri": "a://b", "blob": "/w=="}}
    gives = [{"content": blocks} for blocks in ([], [words], [words, image], [link])]
    source = "".join(f"$r = %s.give {json.dumps(each)}\n%print $r\n" for each in gives)
    got = run(IMPORT + source + "%write b.bin $r\n%print (%s.names)\n%print (%s.odd_name)\n%print (%s.offered)")
    assert got.out.splitlines() == [
        "null",
        "[see] 1",
        '["[see] 1", {"type": "image", "mime_type": "image/png", "data": "AAEC"}]',
        '{"type": "resource", "uri": "a://b", "data": "/w=="}',
        '["a", "b"]',
        "{}",
        "{}",  # no sampling, and nothing else
    ]
    assert (folder / "b.bin").read_bytes() == b"\xff"


def test_failed_calls_can_be_caught_and_leave_the_server_usable(run, folder):
    (folder / "config.toml").write_text("[mcp]\ncall_timeout = 1")
    tried = "".join(f"try:\n%s.{name}\non error $e:\n%print $e.message\nend\n" for name in ("fail", "hang", "broken"))
    failed, late, broken, last = run(IMPORT + tried + "%print (%s.echo 1)").out.splitlines()
    assert failed == "%s.fail failed: no such row" and "did not answer within 1 s" in late
    assert "no usable result" in broken and last == '{"count": 1}'


@pytest.mark.parametrize("ways", [(), ("child",)])
def test_a_dead_server_stops_the_run(run, ways):
    configure(*ways)
    got = run(IMPORT + "try:\n%s.die\non error:\n%print 1\nend")
    assert (got.status, got.out) == (1, "")
    assert "main.ss:3: error: The server s has stopped" in got.err and "out of cheese" in got.err
    wait_for(lambda: all(map(ended, pids())))


@pytest.mark.parametrize("way", ["noisy", "early", "child"])
def test_awkward_servers_work(spawn, folder, way):
    configure(way)
    (folder / "main.ss").write_text(IMPORT + "%print (%s.echo 1)")
    assert spawn("main.ss").communicate() == ('{"count": 1}\n', "")
    wait_for(lambda: all(map(ended, pids())))


def test_a_mute_server_times_out(run, folder):
    configure("mute")
    (folder / "config.toml").write_text("[mcp]\nstart_timeout = 1")
    got = run(IMPORT)
    assert got.status == 2 and "did not answer within 1 s" in got.err and all(map(ended, pids()))


def test_endless_pages(run):
    configure("circle")
    assert "endless circle" in run(IMPORT).err


def test_servers_start_side_by_side(run, folder):
    (folder / "servers.json").write_text(json.dumps({"mcpServers": {"s": entry("pair"), "t": entry("pair")}}))
    (folder / "config.toml").write_text("[mcp]\nstart_timeout = 20")
    assert run(IMPORT + "import t from servers.json\n%print (%t.echo 2)").out == '{"count": 2}\n'
    assert len(pids()) == 2


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("starting", [False, True])
def test_a_signal_ends_the_whole_tree(spawn, folder, number, starting):
    configure("child", *["mute"] * starting)
    (folder / "main.ss").write_text(IMPORT + "%s.hang")
    process = spawn("main.ss", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_for(lambda: os.path.exists("pids" if starting else "hanging") and len(pids()) == 2)
    process.send_signal(number)
    assert (process.communicate()[1].partition("To go on")[0], process.returncode) == ("Interrupted.\n", 130)
    wait_for(lambda: all(map(ended, pids())))


def test_the_repl_keeps_its_server_and_leaves_on_sigterm(spawn):
    configure("child")
    process = spawn("repl", stdin=subprocess.PIPE)
    print(IMPORT + "$a = %s.echo 1\n%print (%s.echo 2)", file=process.stdin, flush=True)
    assert process.stdout.readline() == '{"count": 2}\n' and len(pids()) == 2
    process.terminate()
    assert process.wait(30) == 130
    wait_for(lambda: all(map(ended, pids())))


def test_keys_are_hidden(run, strusky, monkeypatch):
    configure(env={"KEY": "${MY_KEY}"})
    assert "variable MY_KEY, which is not set" in run(IMPORT).err and not os.path.exists("pids")
    monkeypatch.setenv("MY_KEY", "opensesame")
    for shown in (run(IMPORT + "%s.fail").err, run(IMPORT + "%s.die").err, strusky("tools", "main.ss").out):
        assert "********" in shown and "opensesame" not in shown


def test_sources(folder, monkeypatch):
    assert resolve("npx://@a/b@1?--x=a%26b&./c", "s", folder).args == ["-y", "@a/b@1", "--x=a&b", "./c"]
    monkeypatch.setenv("T", "tok")
    (folder / "mcp.json").write_text(
        '{"inputs": [], // as VS Code writes it\n"servers": {"s": {"type": "http", "url": "http://a.test/${P:-mcp}",'
        '"headers": {"Authorization": "Bearer ${env:T}"},},}}'
    )
    launch = resolve("mcp.json", "s", folder)
    assert (launch.url, launch.headers) == ("http://a.test/mcp", {"Authorization": "Bearer tok"})


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("{", "not valid JSON"),
        ('{"t": {}}', 'no server called "s"'),
        ('{"s": {}}', 'either a "command" or a "url"'),
        ('{"s": {"command": "a", "args": "b"}}', "must be a list"),
        ('{"s": {"command": "${input:a}"}}', "only an editor"),
        ('{"s": {"command": "npx", "env": {"PATH": "."}}}', "Install Node.js"),
    ],
)
def test_bad_settings(run, folder, text, words):
    (folder / "servers.json").write_text(text)
    got = run(IMPORT)
    assert got.status == 2 and got.err.startswith("main.ss:1: error") and words in got.err


@pytest.mark.parametrize(("status", "words"), [(401, "refused to let Strusky in (HTTP 401)"), (404, "(HTTP 404)")])
def test_http_refusals(run, status, words):
    class Refuse(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_error(status)

    with HTTPServer(("127.0.0.1", 0), Refuse) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,)).start()
        try:
            assert words in run(f"import s from http://127.0.0.1:{site.server_port}/mcp").err
        finally:
            site.shutdown()


HTTP_SERVER = """
import os, socket, uvicorn
from mcp.server.mcpserver import Context, MCPServer
server = MCPServer("web")
@server.tool()
def key(context: Context) -> str:
    return context.request_context.request.headers["authorization"]
@server.tool()
def large() -> str:
    return "x" * 2_000_000
@server.tool()
def die() -> str:
    os._exit(1)
listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_level="error")).run([listener])
"""


def test_http_with_a_header_a_large_result_and_a_death(run, folder, monkeypatch):
    monkeypatch.setenv("TOKEN", "sesame")
    with subprocess.Popen([sys.executable, "-c", HTTP_SERVER], stdout=subprocess.PIPE, text=True) as site:
        try:
            url = f"http://127.0.0.1:{int(site.stdout.readline())}/mcp"
            settings = {"s": {"url": url, "headers": {"Authorization": "Bearer ${TOKEN}"}}}
            (folder / "servers.json").write_text(json.dumps(settings))
            dying = "for each $_ in [1, 2, 3]:\ntry:\n%s.die\non error:\nend\nend"
            got = run(IMPORT + "%print (%s.key)\n%print (%length (%s.large))\n" + dying)
        finally:
            site.kill()
    assert (got.status, got.out) == (1, "Bearer sesame\n2000000\n"), got.err
    assert "main.ss:6: error" in got.err and "server s" in got.err


def test_sigterm_works_where_ctrl_c_is_ignored(spawn, folder):
    configure("child")
    (folder / "main.ss").write_text(IMPORT + "%s.hang")
    process = spawn("main.ss", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN))  # as after `&`
    wait_for(lambda: os.path.exists("hanging"))
    process.terminate()
    assert (process.communicate()[1].partition("To go on")[0], process.returncode) == ("Interrupted.\n", 130)
    wait_for(lambda: all(map(ended, pids())))


def test_nothing_listens(run):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        assert "Cannot reach the server s" in run(f"import s from http://127.0.0.1:{ours.getsockname()[1]}/mcp").err


def test_loops_over_results(command):
    loops = "".join(f"for each $x in {each}:\nend\n" for each in ("$r", "$r.hits", "%s.names", "%s.echo 1"))
    error, advice = json.loads(command("check", IMPORT + "$r = %s.search\n" + loops, "--json").out)
    assert (error["code"], error["severity"], error["line"]) == ("loop-over-record", "error", 3)
    assert error["fix"].endswith("$r.hits")
    assert (advice["code"], advice["severity"], advice["line"]) == ("maybe-envelope", "warning", 9)


def test_tools_are_listed(command):
    out = command("tools", IMPORT + "def greet $who:\nend").out
    for words in ("%s.echo $count [$note]", '$colour: one of "red", "green"', "record with total, hits", "%greet $who"):
        assert words in out


def test_audit_and_fmt_start_nothing(command):
    assert [command(name, IMPORT + "%s.echo 1\n").status for name in ("audit", "fmt")] == [0, 0]
    assert not os.path.exists("pids")


def test_a_loose_line_sees_the_tools(command, folder):
    with decoder_server({"do %s.echo with 4 and save to $r": "r = s.echo(4)"}) as model:
        (folder / "config.toml").write_text(model.config)
        unread = command("audit", IMPORT + "do %s.echo with 4 and save to $r\n")
        assert unread.status == 2 and "incomplete" in unread.out and not os.path.exists("pids")
        assert command("fmt", IMPORT + "do %s.echo with 4 and save to $r\n").status == 0
    assert (folder / "main.ss").read_text() == IMPORT + "$r = %s.echo 4\n"


def test_a_loaded_program_starts_its_server_on_demand(folder):
    (folder / "main.ss").write_text(IMPORT + "$r = %s.echo 5")
    assert ss.load("main.ss").run().registers == {"r": {"count": 5}}


@pytest.mark.anyio
async def test_many_calls_share_one_start(folder):
    (folder / "config.toml").write_text('[mcp]\nread_only = ["s.sea*"]')
    async with Session(None, Settings(), Console()) as session:
        tools = (await session.load(Path("main.ss"), IMPORT)).runnable().main.tools({})
    assert {tool.name for tool in set(tools.values()) if tool.read_only} == {"s.echo", "s.search"}
    async with Session(None, Settings(), Console()) as session:
        got = await asyncio.gather(*(session.use(UseTool(tools["s.echo"], {"count": n})) for n in range(30)))
    assert got == [{"count": n} for n in range(30)] and len(pids()) == 2
