import json
import sys

import pytest
from support.paths import ROOT

ASK, ACT = '$_ok = %ask "Go on?"', '%shell "echo $a"'
WARNED = {
    "command": ACT,
    "path": '%write "out/$a" 1',
    "output": 'output $a as file: "$a.txt"',
    "fetched": '$b = %fetch "u"\n%append_to_file $b 1',
    "feed": 'for each $e in %feed "u":\n%write $e.title 1\nend',
    "memory": '%remember $a "k"\n%write (%recall "k") 1',
    "error": "try:\n%read $a\non error $e:\n%write $e.message 1\nend",
    "asked after": f"{ACT}\n{ASK}",
    "one branch": f"if 1:\n{ASK}\nend\n{ACT}",
    "empty loop": f"for each $i in []:\n{ASK}\nend\n{ACT}",
    "skipped": f'$_b = 1 or (%ask "?")\n{ACT}',
    "failed first": f"try:\n%read x.txt\n{ASK}\non error:\nend\n{ACT}",
    "one call": f"def f:\n{ACT}\nend\nif 1:\n{ASK}\n%f\nend\n%f",
    "early return": f"def f:\nif 1:\nreturn\nend\n{ASK}\nend\n%f\n{ACT}",
    "never called": f"def f:\n{ACT}\nend",
    "own ask": f"def ask $q:\nend\n{ASK}\n{ACT}",
}
QUIET = {
    "asked": f'if (%ask "Run $a?") == "yes":\n{ACT}\nend',
    "same line": f'$_b = (%ask "?") == "yes" and ({ACT})',
    "both branches": f"if 1:\n{ASK}\nelse:\n{ASK}\nend\n{ACT}",
    "or fails": f'if 1:\n{ASK}\nelse:\n%fail "no"\nend\n{ACT}',
    "in a skill": f"def f:\n{ASK}\nend\n%f\n{ACT}",
    "before a skill": f"def f:\n{ACT}\nend\n{ASK}\n%f",
    "contents": "%write a.txt $a",
    "only a choice": '$p = "a.txt"\nif $a:\n$p = "b.txt"\nend\n%write $p 1',
    "beside it": 'try:\nfor each $p in ["a"]:\n%write $p (infer "$a")\nend\non error:\nend',
}


def warned(command, source):
    got = command("check", f'$a = infer "?"\n{source}', "--json", "--decode", "never")
    assert got.status == 0, got.out
    return [each["line"] for each in json.loads(got.out) if each["code"] == "unconfirmed-mutation"]


@pytest.mark.parametrize("name", WARNED)
def test_warned(command, name):
    assert len(warned(command, WARNED[name])) == 1


@pytest.mark.parametrize("name", QUIET)
def test_quiet(command, name):
    assert warned(command, QUIET[name]) == []


def test_only_a_server_tool_that_may_write(command, folder, agreed):
    server = {"command": sys.executable, "args": [str(ROOT / "tests/support/mcp_server.py")]}
    (folder / "s.json").write_text(json.dumps({"s": server}))
    (folder / "shop.py").write_text((ROOT / "examples/data/orders/server.py").read_text().replace("True}", "False}"))
    (folder / "w.json").write_text(json.dumps({"w": {"command": sys.executable, "args": ["shop.py"]}}))
    assert warned(command, "import s from s.json\nimport w from w.json\n%s.echo $a\n%w.list_orders $a") == [5]


def test_audit_and_explain_show_the_other_reaches(command):
    source = '%remember "x" "k"\n$a = %recall "k"\n$b = %ask "?"\n%shell "echo $a $b"\n%forget "k"\n%wait 1'
    report = json.loads(command("audit", source, "--json").out)
    names = "memory_writes", "memory_reads", "questions", "commands"
    assert [[each["line"] for each in report[name]] for name in names] == [[1, 5], [2], [3], [4]]
    assert "Commands (outside the infer promise" in command("audit", source).out
    told = command("explain", source).out
    assert 'Keep "x" in memory under "k".' in told and "outside the infer promise" in told
