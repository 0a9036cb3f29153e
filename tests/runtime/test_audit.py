import json
from pathlib import Path

import pytest

from ss.host.console import Console
from ss.lang.analysis.flow import dependences
from ss.runtime.session import Session
from ss.runtime.settings import Settings

# Each starts with an answer in $a, and leaves in $x something that depends on it.
LEAKS = {
    "text": '$x = "at $a.name"',
    "field": "$x = {}\n$x.k = $a",
    "key": "$x = {}\n$x[$a] = 1",
    "append": "$x = []\n%append $x $a",
    "skill": "def f $p:\nreturn $p\nend\n$x = %f $a",
    "default": "def f $p=$a:\nreturn $p\nend\n$x = %f",
    "top level": "$x = []\ndef f:\n%append $x 1\nend\nif $a:\n%f\nend",
    "recursion": "def f $p $q:\nif $p:\nreturn $q\nend\nreturn %f 1 $a\nend\n$x = %f 0 0",
    "next turn": "$y = 0\nfor each $i in [1, 2]:\n$x = $y\n$y = $a\nend",
    "else": "$x = 0\nif $a:\nelse:\n$x = 1\nend",
    "break": "for each $i in [1, 2]:\n$x = $i\nif $a:\nbreak\nend\nend",
    "continue": "$x = 0\nfor each $i in [1]:\nif $a:\ncontinue\nend\n$x = 1\nend",
    "return": "def f:\nif $a:\nreturn 1\nend\nend\n$x = %f",
    "and": "$x = []\n$y = $a and (%append $x 1)",
    "error": "try:\n%read $a\non error $x:\nend",
    "cut short": "$x = 0\ntry:\n$y = 1 / $a\n$x = 1\non error:\nend",
    "skill cut short": "$x = []\ndef f:\n$y = 1 / $a\n%append $x 1\nend\ntry:\n%f\non error:\nend",
    "file": "%write a.txt $a\n$x = %read ./a.txt",
    "file next turn": "for each $i in [1, 2]:\n$x = %read a.txt\n%write a.txt $a\nend",
    "file in a skill": "def f:\n%write a.txt $a\nend\n%f\n$x = %read a.txt",
    "command": '%shell "put $a"\n$x = %read a.txt',
    "to a command": '%write a.txt $a\n$x = %shell "cat a.txt"',
    "memory": '%remember $a "k"\n$x = %recall "k"',
    "server": "import s from uvx://s\n%s.put $a\n$x = %s.get",
}


def depends(command, source):
    got = command("audit", source, "--json", "--decode", "never")
    assert got.status == 0, got.err
    return [(each["line"], each["kind"], each["origin"]) for each in json.loads(got.out)["depends"]]


@pytest.mark.parametrize("name", LEAKS)
def test_an_answer_is_followed(command, name):
    source = f'$a = infer "?"\n{LEAKS[name]}\n%write $x 1'
    assert (source.count("\n") + 1, "path", "main.ss:1") in depends(command, source)


def test_what_does_not_depend_is_left_out(command):
    source = '$t = %read a.txt\n$a = infer "$t"\nif $a:\n%write b.txt 1\nend\nif $t:\n%write $t 1\nend'
    assert depends(command, source) == [(3, "branch", "main.ss:2"), (4, "action", "main.ss:2")]


def test_everything_is_listed_through_imports(command, reader, folder):
    (folder / "lib.ss").write_text('def ask:\nreturn infer "?"\nend')
    source = (
        "import lib from ./lib.ss\nimport s from servers.json\ninput $f as file\n%s.go (%lib.ask)\n"
        '%fetch "http://a.test"\noutput $f as file: "o.txt"\nshow 1'
    )
    got = command("audit", source, "--json", "--config", "config.toml")
    report = json.loads(got.out)
    assert (got.status, report.pop("complete"), report.pop("errors")) == (0, True, [])
    assert {name: [f"{each['file']}:{each['line']}" for each in rows] for name, rows in report.items()} == {
        "infers": ["lib.ss:2"],
        "models": ["lib.ss:2", "main.ss:7"],
        "inputs": [],
        "triggers": [],
        "mail": [],
        "undecoded": [],
        "depends": ["main.ss:4"],
        "reads": ["main.ss:3"],
        "writes": ["main.ss:6"],
        "network": ["main.ss:5"],
        "memory_reads": [],
        "memory_writes": [],
        "questions": [],
        "commands": [],
        "servers": ["main.ss:2"],
        "calls": ["main.ss:4"],
        "loose": ["main.ss:7"],
    }
    assert "outside the infer promise" in command("audit", source).out
    assert not (folder / "main.ss.lock").exists()


def test_an_unread_line_makes_it_incomplete(command):
    got = command("audit", "wibble wobble\nif 1:\n%write a.txt 1", "--decode", "never")
    assert got.status == 2 and "incomplete" in got.out and 'main.ss:3: %write "a.txt"' in got.out


@pytest.mark.anyio
async def test_other_sources(folder):
    async with Session(None, Settings(start_servers="never"), Console()) as session:
        loaded = await session.load(Path("a.ss"), '%read (infer "?")\n%read (%fetch "u")')
    found = dependences(loaded.program, lambda node, tool: bool(tool and tool.access.reads == "web"))
    assert [(each.span.line, each.use) for each in found] == [(2, "path")]
