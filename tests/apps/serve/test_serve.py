import json
import signal
import socket
import subprocess
import sys
from contextlib import asynccontextmanager

import anyio
import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

pytestmark = pytest.mark.anyio

SHOP = """\
import notes from ./notes.ss
input $rate as number = 1
$seen = []
%append $seen "start"
%print "starting"
%append_to_file starts.txt "once"

# The price
# with tax.
def total $price $count=1:
    %print "adding up"
    return $price * $count * $rate
end
def echo $value=null:
    return $value
end
def remember $item:
    %append $seen $item
    return $seen + (%notes.note $item)
end
def stop:
    %notes.give_up
end
def save $text:
    output $text as file: "saved.txt"
end
def spin:
    %write spinning/yes.txt "yes"
    while true:
    end
end
"""
NOTES = """\
$notes = ["first"]
def note $item:
    %append $notes $item
    return $notes
end
def give_up:
    halt
end
"""
WORDS = ["serve", "shop.ss", "rate=2", "--max-steps", "1000000000000"]
VALUES = ["[1]", "", "12", "$seen ${rate} %print", "å🙂", None, 0, 1.5, False, [], [1, None], {"result": None}]


@pytest.fixture(autouse=True)
def shop(folder):
    (folder / "shop.ss").write_text(SHOP)
    (folder / "notes.ss").write_text(NOTES)


def over_http(url, http, **options):
    return Client(streamable_http_client(url, http_client=http), **options)


@pytest.fixture(params=["stdio auto", "http auto", "http legacy"])
def connect(request, folder, spawn):
    transport, mode = request.param.split()

    @asynccontextmanager
    async def open_client(*words):
        with anyio.fail_after(60), (folder / "err.txt").open("w") as err:
            if transport == "stdio":
                server = StdioServerParameters(command=sys.executable, args=["-m", "ss", *WORDS, *words], cwd=folder)
                async with Client(stdio_client(server, errlog=err), mode=mode) as client:
                    yield client
            else:
                process = spawn(*WORDS, *words, "--http", "--port", 0, env={"STRUSKY_TOKEN": "sesame"}, stderr=err)
                async with (
                    httpx2.AsyncClient(headers={"Authorization": "Bearer sesame"}, timeout=60, trust_env=False) as http,
                    over_http(process.stdout.readline().strip(), http, mode=mode) as client,
                ):
                    yield client

    return open_client


async def value(client, name, **arguments):
    result = await client.call_tool(name, arguments)
    assert not result.is_error, result.content
    return result.structured_content["result"]


async def failure(client, name, **arguments):
    result = await client.call_tool(name, arguments)
    assert result.is_error
    return result.content[0].text


async def spinning(folder):
    while not (folder / "spinning/yes.txt").exists():  # noqa: ASYNC110 (another process writes it)
        await anyio.sleep(0.01)
    (folder / "spinning/yes.txt").unlink()


async def test_skills_are_tools(connect, folder):
    async with connect() as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert list(tools) == ["total", "echo", "remember", "stop", "save", "spin"]
        assert tools["total"].description == "The price with tax."
        assert tools["total"].input_schema["required"] == ["price"]
        assert tools["echo"].input_schema == {"type": "object", "properties": {"value": {}}}

        assert await value(client, "total", price=5) == 10
        assert (await client.call_tool("total", {"price": 5, "count": 3.0})).content[0].text == "30"
        for each in [*VALUES, "x" * 1_200_000]:
            assert repr(await value(client, "echo", value=each)) == repr(each)
        for item in "ab":
            assert await value(client, "remember", item=item) == ["start", item, "first", item]
        assert await value(client, "save", text="kept") is None

        assert "shop.ss:12: error: A number is needed" in await failure(client, "total", price="tea")
        assert "missing 1 argument: price" in await failure(client, "total")
        assert "Did you mean `price`?" in await failure(client, "total", prize=1)
        assert "Did you mean `total`?" in await failure(client, "totl")
        assert "notes.ss:7: error: %stop stopped at `halt`" in await failure(client, "stop")
        assert await value(client, "total", price=1) == 2
    assert (folder / "saved.txt").read_text() == "kept"
    assert (folder / "starts.txt").read_text() == "once\n"
    assert {"starting", "adding up"} <= set((folder / "err.txt").read_text().splitlines())


async def test_endless_calls_share_the_server_and_stop_when_cancelled(connect, folder):
    async with connect("--jobs", "2") as client:
        async with anyio.create_task_group() as calls:
            calls.start_soon(client.call_tool, "spin")
            await spinning(folder)
            assert await value(client, "total", price=1) == 2
            calls.start_soon(client.call_tool, "spin")
            await spinning(folder)
            with anyio.move_on_after(0.3) as waited:
                await value(client, "total", price=1)
            assert waited.cancelled_caught
            calls.cancel_scope.cancel()
        assert await value(client, "total", price=2) == 4  # it needs a place that an endless call held


async def test_http_guards_and_a_signal_during_a_call(spawn, folder):
    process = spawn(*WORDS, "--http", "--port", 0, env={"STRUSKY_TOKEN": ""})
    url = process.stdout.readline().strip()
    token = next(line for line in process.stderr if line.startswith("Token: ")).split()[1]
    good = {"Authorization": f"Bearer {token}"}
    async with httpx2.AsyncClient(trust_env=False, timeout=60) as http:
        for headers, status in [
            ({}, 401),
            ({"Authorization": "Bearer wrong"}, 401),
            (good | {"Host": "other.test"}, 421),
            (good | {"Origin": "http://other.test"}, 403),
        ]:
            assert (await http.post(url, json={}, headers=headers)).status_code == status
        http.headers.update(good)
        with pytest.raises(ExceptionGroup):
            async with over_http(url, http) as client, anyio.create_task_group() as calls:
                calls.start_soon(client.call_tool, "spin")
                await spinning(folder)
                process.terminate()
    assert (process.wait(30), process.stdout.read()) == (130, "")
    assert [line.split(":")[0] for line in process.stderr] == ["Invalid Host header", "Invalid Origin header"]


@pytest.mark.parametrize(("stop", "status"), [(None, 0), (signal.SIGINT, 130), (signal.SIGTERM, 130)])
def test_stdio_belongs_to_the_protocol_and_ends_cleanly(spawn, folder, stop, status):
    (folder / "shop.ss").write_text("%print (%length (%read /dev/stdin))\ndef one:\nreturn 1\nend\n")
    process = spawn("serve", "shop.ss", stdin=subprocess.PIPE)
    print(json.dumps({"jsonrpc": "2.0", "id": 7, "method": "ping"}), file=process.stdin, flush=True)
    assert json.loads(process.stdout.readline())["id"] == 7
    process.send_signal(stop) if stop else process.stdin.close()
    assert process.wait(30) == status
    assert process.stderr.read() == "0\nServing 1 tool from shop.ss. Ctrl-C stops it.\n"


@pytest.mark.parametrize(
    ("source", "status", "said"),
    [("%print 1", 2, "no skills to serve"), ("def one:\nend\nhalt", 1, "main.ss:3: error: The program stopped")],
)
def test_nothing_to_serve(command, source, status, said):
    outcome = command("serve", source, "--http", "--port", 0)
    assert (outcome.status, outcome.out) == (status, "")
    assert said in outcome.err


def test_a_busy_port_is_found_before_the_program_runs(strusky, folder):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        outcome = strusky(*WORDS, "--http", "--port", busy.getsockname()[1])
    assert outcome.status == 2
    assert "--port 0" in outcome.err
    assert not (folder / "starts.txt").exists()


def test_one_program_imports_another(run, folder):
    servers = {"shop": {"command": sys.executable, "args": ["-m", "ss", *WORDS]}}
    (folder / "mcp_servers.json").write_text(json.dumps(servers))
    (folder / "values.json").write_text(json.dumps(VALUES))
    source = """\
import shop from mcp_servers.json
%print (%shop.total 5 count=3)
$back = []
for each $value in %read values.json:
    %append $back (%shop.echo $value)
end
output $back as json
try:
    %shop.total "tea"
on error $problem:
    %print ("shop.ss:12" in $problem.message)
end
"""
    outcome = run(source)
    assert outcome.status == 0, outcome.err
    total, caught, back = outcome.out.split("\n", 2)
    assert (total, caught, repr(json.loads(back))) == ("30", "true", repr(VALUES))
