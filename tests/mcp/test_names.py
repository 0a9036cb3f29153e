"""Importing a server whose name in a JSON file holds dots, slashes or spaces."""

import json
import sys
from pathlib import Path

import pytest
from support.paths import ROOT

from ss.lang.syntax import printer
from ss.lang.syntax.parser import parse

pytestmark = pytest.mark.usefixtures("agreed")
ENTRY = {"command": sys.executable, "args": [str(ROOT / "tests/support/mcp_server.py")]}
GITHUB = "io.github.github/github-mcp-server"
SERVERS = {GITHUB: ENTRY, "My Notes": ENTRY, "1 & 2": ENTRY}


@pytest.mark.parametrize(
    ("written", "alias", "exact"),
    [
        (f"{GITHUB} from a.json", "github-mcp-server", f'"{GITHUB}" from a.json'),
        (f"{GITHUB} from a.json as gh", "gh", f'"{GITHUB}" as gh from a.json'),
        ('“My Notes” from "my files/a.json"', "my_notes", '"My Notes" from "my files/a.json"'),
        ("@acme/db.v2 from a.json", "db_v2", '"@acme/db.v2" from a.json'),
        ("time as t from a.json", "t", '"time" as t from a.json'),
        ("'a\" in $b.json://' as t from a.json", "t", '"a\\" in \\$b.json://" as t from a.json'),
        ("time from a.json", "time", "time from a.json"),
    ],
)
def test_the_grammar(written, alias, exact):
    opcode = parse(f"import {written}")
    assert (opcode.name, printer.line(opcode)) == (alias, f"import {exact}") and parse(f"import {exact}") == opcode


@pytest.mark.parametrize("line", ["import the notes from a.json", "import a.b from b.ss", 'import "a" from uvx://a'])
def test_other_lines_stay_loose(line):
    assert parse(line) is None


@pytest.mark.parametrize("key", ["", "mcpServers", "servers", "mcp.servers", "mcp"])
def test_every_layout(run, key):
    Path("a.json").write_text(json.dumps({key: {"servers": SERVERS} if key == "mcp" else SERVERS} if key else SERVERS))
    source = f'import {GITHUB} from a.json\nimport "My Notes" as n from a.json\n'
    got = run(source + "%print [(%github-mcp-server.echo 1), (%n.echo 2)]")
    assert (got.out, got.err) == ('[{"count": 1}, {"count": 2}]\n', "")


def test_the_commands_follow(command, strusky):
    Path("a.json").write_text(json.dumps(SERVERS))
    line = 'import "My Notes" as n from a.json'
    assert command("fmt", "import 'My Notes' from a.json as n\n%print (%n.echo 1)\n").status == 0
    assert (
        Path("main.ss").read_text().startswith(line)
        and line.replace('"', '\\"') in strusky("audit", "main.ss", "--json").out
    )
    assert 'the server "My Notes" in a.json, under the name n' in strusky("explain", "main.ss").out
    assert 'Server n ("My Notes" in a.json)' in strusky("tools", "main.ss").out
    assert strusky("lock", "main.ss").status == 0 and "n.echo" in Path("main.ss.lock").read_text()
    assert strusky("main.ss").out == strusky("replay").out == '{"count": 1}\n'


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ('import "1 & 2" from a.json', "Put `as` and a name"),
        ("import github from a.json", f'`import "{GITHUB}" from a.json`'),
        ("import my_notes from a.json", '`import "My Notes" from a.json`'),
        (f'import "My Notes" as n from a.json\nimport {GITHUB} as n from a.json', "main.ss:2: error"),
    ],
)
def test_mistakes(run, source, words):
    Path("a.json").write_text(json.dumps(SERVERS))
    got = run(source)
    assert got.status == 2 and words in got.err, got.err
