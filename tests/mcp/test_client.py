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
from support.paths import ROOT
from support.processes import ended
from support.scripted_decoder import decoder_server

import ss
from ss.host.console import Console
from ss.lang.effects import UseTool
from ss.mcp.client.sources import resolve
from ss.runtime.session import Session
from ss.runtime.settings import Settings

pytestmark = pytest.mark.usefixtures("agreed")
IMPORT = "import s from servers.json\n"


def entry(*ways, **more):
    return {"command": sys.executable, "args": [str(ROOT / "tests/support/mcp_server.py"), *ways], **more}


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


def test_null_never_fills_a_required_parameter(run):
    configure("schemas")
    kinds = ("string", "number", "boolean", "array", "object")
    tried = "".join(f"try:\n%print (%s.{kind} $none)\non error $e:\n%print $e.message\nend\n" for kind in kinds)
    said = run(IMPORT + "$none = null\n" + tried).out.splitlines()
    assert len(said) == 5 and all(line.endswith(" is null.") for line in said), said


def test_every_form_of_input_schema(run, strusky):
    configure("schemas")
    calls = {
        'ref "Oslo" "2"': {"city": "Oslo", "days": 2},
        'all 7 "yes"': {"city": "7", "loud": True},
        'any zip="12"': {"zip": 12},
        'one "b"': {"by": "b"},
        'open a="1" b=2': {"a": 1, "b": 2},
        'open {"unit price": "3"}': {"unit price": 3},
        "open": {},
        'ajar "Oslo" wind=[1]': {"city": "Oslo", "wind": [1]},
        'odata filter=1 a_b=2 a_b_2="3" _2fa=4': {"$filter": "1", "a_b": 2, "a.b": 3, "2fa": "4"},
    }
    source = IMPORT + "".join(f"%print (%s.{call})\n" for call in calls)
    for _ in ("pins", "checks the pins"):
        got = run(source)
        assert ([*map(json.loads, got.out.splitlines())], got.err) == ([*calls.values()], "")
    assert '$a_b_2: a whole number (the server calls it "a.b")' in strusky("tools", "main.ss").out


def test_such_schemas_are_checked_too(command):
    configure("schemas")
    calls = {
        "ref": "missing 1 argument: $city",
        'one "c"': 'takes "a" or "b"',
        'circle "x"': "a whole number",
        'open a="x"': "a whole number",
        'open {"a": 1} b=2': "twice",
        'ajar "Oslo" dais=2': "mean `days`",
        'ajar "Oslo" other_fields={"city": "Rome"}': "twice",
        "a_b x=1": "no parameter called `x`",
    }
    found = json.loads(command("check", IMPORT + "".join(f"%s.{call}\n" for call in calls), "--json").out)
    for each, words in zip((each for each in found if each["severity"] == "error"), calls.values(), strict=True):
        assert words in each["message"] + each["fix"]


def test_names_that_would_collide_are_numbered(run, strusky):
    configure("schemas")
    assert run(IMPORT + "%print [(%s.a_b), (%s.a_b_2), (%s.a_b_3)]").out == '["a_b", "a b", "a/b"]\n'
    assert '%s.a_b_3 (the server calls it "a/b")' in strusky("tools", "main.ss").out


def giving(structured, *texts):
    result = {"structuredContent": structured, "content": [{"type": "text", "text": each} for each in texts]}
    return f"%print (%s.give (%from_json '{json.dumps(result)}'))\n"


def test_text_that_is_no_copy_of_the_result_is_shown(run):
    configure(env={"KEY": "opensesame"})
    copies = [
        giving({"content": "[FILE] å\n[DIR] b"}, "[FILE] å\n[DIR] b"),
        giving({"result": [{"a": "å\n"}, 2.0, True]}, json.dumps({"a": "å\n"}, indent=2), "2.0", "True"),
        giving({"city": "Oslo", "heat": 2.5}, "City: Oslo\nHeat: 2.5", ""),
    ]
    assert run(IMPORT + "".join(copies)).err == ""
    got = run(IMPORT + giving({"rows": [1]}, '{"rows": [1]}', "Only 1 of 90 rows, opensesame") * 2)
    assert got.out == '{"rows": [1]}\n' * 2 and got.err.count("Only 1 of 90 rows, ********") == 1
    many = run(IMPORT + "".join(giving({"a": 1}, f"Took {n} s") for n in range(9))).err
    assert many.count("Took") == 5 and many.count("not be shown") == 1


@pytest.mark.parametrize("result", ['{"content": [{"type": "words"}]}', '"done"'])
def test_a_malformed_answer_is_put_in_plain_words(run, folder, result):
    (folder / "config.toml").write_text("[mcp]\ncall_timeout = 10")
    got = run(IMPORT + f"%s.give {result}")
    assert "not in the form that MCP lays down" in got.err and "maker" in got.err and "validation" not in got.err


def test_a_malformed_tool_list_is_put_in_plain_words(run):
    configure("malformed")
    err = run(IMPORT).err
    assert "not in the form that MCP lays down, at tools.0.inputSchema" in err and "maker" in err


def test_text_that_only_starts_like_a_list(run):
    assert "(%lines $files)" in run('$files = "[FILE] a\\n[DIR] b"\nfor each $f in $files:\nend').err
    assert "not valid JSON" in run("for each $f in '[1, 2':\nend").err


@pytest.mark.parametrize("words", ["Set KEY, not opensesame\\n", "Set KEY, not opensesame", '{"log": "Set KEY"}\\n'])
def test_last_words_on_standard_output(run, folder, words):
    code = f"print('Hello\\n' * 20 + '{words}', end='')"
    settings = {"command": sys.executable, "args": ["-c", code], "env": {"A": "opensesame"}}
    (folder / "servers.json").write_text(json.dumps({"s": settings}))
    got = run(IMPORT)
    assert got.status == 2 and "Set KEY" in got.err and "opensesame" not in got.err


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


@pytest.mark.parametrize("way", ["noisy", "early", "child", "prints"])
def test_awkward_servers_work(spawn, folder, way):
    configure(way)
    (folder / "config.toml").write_text("[mcp]\ncall_timeout = 10")
    (folder / "main.ss").write_text(IMPORT + "%print (%s.echo 1)")
    assert spawn("main.ss", "--trust").communicate() == ('{"count": 1}\n', "")
    wait_for(lambda: all(map(ended, pids())))


def test_a_mute_server_times_out(run, folder):
    configure("mute")
    (folder / "config.toml").write_text("[mcp]\nstart_timeout = 1")
    got = run(IMPORT)
    assert got.status == 2 and "did not answer within 1 s" in got.err and all(map(ended, pids()))


def test_endless_pages(run):
    configure("circle")
    assert "endless circle" in run(IMPORT).err


@pytest.mark.parametrize("way", ["empty cursor", "empty cursors", "empty restarts", "empty is refused"])
def test_every_page_is_read(command, way):
    configure(way)
    listed = json.loads(command("tools", IMPORT, "--json").out)
    assert [tool["name"] for tool in listed if tool["server"]] == ["s.a", "s.b", "s.c"]


@pytest.mark.parametrize("way", ["for ever", "empty for ever"])
def test_paging_ends(run, monkeypatch, way):
    monkeypatch.setattr("ss.mcp.client.listing.MOST_PAGES", 20)
    configure(way)
    got = run(IMPORT)
    assert got.status == 2 and "has not ended its list of tools after 20 pages" in got.err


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
    process = spawn(
        "main.ss", "--trust", "--no-journal", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    wait_for(lambda: os.path.exists("pids" if starting else "hanging") and len(pids()) == 2)
    process.send_signal(number)
    assert (process.communicate()[1].partition("To go on")[0], process.returncode) == ("Interrupted.\n", 130)
    wait_for(lambda: all(map(ended, pids())))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_second_signal_ends_a_stubborn_server_at_once(spawn, folder, number):
    configure("child", "stubborn")
    (folder / "main.ss").write_text(IMPORT + "%s.hang")
    process = spawn("main.ss", "--trust", "--no-journal")
    for sign in ("hanging", "closing"):
        wait_for(Path(sign).exists)
        process.send_signal(number)
    assert (process.communicate(timeout=15)[1].partition("To go on")[0], process.returncode) == ("Interrupted.\n", 130)
    wait_for(lambda: all(map(ended, pids())))


def test_a_server_does_not_outlive_a_kill(spawn, folder, tmp_path):
    configure("child", "stubborn")
    (folder / "main.ss").write_text(IMPORT + "%s.hang")
    process = spawn("main.ss", env={"TMPDIR": str(tmp_path)})
    wait_for(Path("hanging").exists)
    process.kill()
    wait_for(lambda: all(map(ended, pids())))
    wait_for(lambda: os.name == "nt" or not any(tmp_path.glob("strusky-*")))  # there the kill takes every helper too


def test_a_served_program_ends_its_own_stubborn_server(run, folder):
    served = {"command": sys.executable, "args": ["-m", "ss", "serve", "inner.ss"]}
    (folder / "servers.json").write_text(json.dumps({"s": entry("stubborn"), "inner": served}))
    (folder / "inner.ss").write_text(IMPORT + "def one:\nreturn %s.echo 1\nend")
    assert run("import inner from servers.json\n%print (%inner.one)").out == '{"count": 1}\n'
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


def test_settings_as_editors_write_them(run, strusky, folder):
    shell = 'echo "$HOME $A" > seen; exec "$0" "$@"'
    env = {"HOME": None, "A": "${workspaceFolderBasename}${/}${pathSeparator}"}
    theirs = {"type": "stdio", "autoApprove": [], "timeout": 60, "dev": {}, "gallery": True, "_note": "", "comment": ""}
    settings = {"command": "sh", "args": ["-c", shell, sys.executable, *entry()["args"]], "env": env, **theirs}
    (folder / "servers.json").write_text("// mine\n" + json.dumps({"a.b": 1, "mcp": {"servers": {"s": settings}}}))
    got = run(IMPORT)
    assert (got.status, got.err, (folder / "seen").read_text()) == (0, "", " work//\n")
    assert '"echo"' in strusky("contracts", "dump", "servers.json").out


def test_a_setting_that_is_not_followed_is_named(run):
    configure(sandbox=True, headersHelper="a")
    got = run(IMPORT)
    assert got.status == 0 and 'does not follow: "sandbox", "headersHelper"' in got.err


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("{", "not valid JSON"),
        ('{"t": {}}', 'no server called "s"'),
        ('{"s": {}}', 'either a "command" or a "url"'),
        ('{"s": {"command": "a", "args": "b"}}', "must be a list"),
        ('{"s": {"command": "a", "arg": []}}', 'Did you mean "args"?'),
        ('{"s": {"command": "a", "enviroment": {}}}', 'Did you mean "env"?'),
        ('{"s": {"Command": "a"}}', 'Did you mean "command"?'),
        ('{"s": {"command": "a", "enabled": false}}', "switched off"),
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
def size(text: str) -> int:
    return len(text)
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
    monkeypatch.setattr("ss.mcp.client.connection.LATER_PAUSES", (0.01,))
    with subprocess.Popen([sys.executable, "-c", HTTP_SERVER], stdout=subprocess.PIPE, text=True) as site:
        try:
            url = f"http://127.0.0.1:{int(site.stdout.readline())}/mcp"
            settings = {"s": {"url": url, "headers": {"Authorization": "Bearer ${TOKEN}"}}}
            (folder / "servers.json").write_text(json.dumps(settings))
            large = run(IMPORT + '$a = %s.large\n%s.size "$a $a $a"').err
            assert "HTTP 413" in large and "smaller pieces" in large
            dying = "for each $_ in [1, 2, 3]:\ntry:\n%s.die\non error:\nend\nend"
            got = run(IMPORT + "%print (%s.key)\n%print (%length (%s.large))\n" + dying)
        finally:
            site.kill()
    assert (got.status, got.out) == (1, "Bearer sesame\n2000000\n"), got.err
    assert "main.ss:6: error" in got.err and "server s" in got.err


def test_sigterm_works_where_ctrl_c_is_ignored(spawn, folder):
    configure("child")
    (folder / "main.ss").write_text(IMPORT + "%s.hang")
    process = spawn(
        "main.ss", "--trust", "--no-journal", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN)
    )  # as after `&`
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
    assert {tool.name for tool in set(tools.values()) if tool.access.only_reads} == {"s.echo", "s.search"}
    async with Session(None, Settings(), Console()) as session:
        got = await asyncio.gather(*(session.performer.use(UseTool(tools["s.echo"], {"count": n})) for n in range(30)))
    assert got == [{"count": n} for n in range(30)] and len(pids()) == 2
