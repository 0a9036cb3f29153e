import json
import re

import pytest
from support.paths import ROOT

KEY = "sk-" + "a1" * 12
CASES = [
    ("unshaped-condition", 3, '$a = infer "Late?"\n$b = $a\nif not $b:\nend'),
    ("unshaped-condition", 4, 'def late:\nreturn infer "Late?"\nend\nif %late:\nend'),
    ("unshaped-comparison", 2, '$a = infer "Late?"\nif $a == "yes":\nend'),
    ("lone-value", 2, 'input $k\nif $k == "a" or "b":\nend'),
    ("lone-value", 2, 'input $k\nif "a" or "b" in $k:\nend'),
    ("uncompared-reply", 2, '$a = %ask "Send?"\nif not $a:\nend'),
    ("lost-change", 2, "for each $r in [{}]:\n$r.a = 1\nend"),
    ("bad-update", 1, "update each $r in [1]:\nend"),
    ("swapped-arguments", 2, "input $t\n%write $t out.txt"),
    ("part-in-text", 3, 'input $r\ninput $k\n%print "$r[$k]"'),
    ("prompt-without-data", 1, '%print (infer "Summarise this result")'),
    ("unused-result", 1, '$a = infer "Hi"'),
    ("unused-result", 1, "%read a.txt"),
    ("maybe-unset", 4, "if 1 > 2:\n$a = 1\nend\n%print $a"),
    ("maybe-unset", 6, "try:\n$a = %read a.txt\non error:\n%log 1\nend\n%print $a"),
    ("typed-key", 1, f'%print "{KEY}"'),
    ("unreachable", 6, "if 1:\nhalt\nelse:\nhalt\nend\n%print 1\n%print 2"),
    ("skill-own-copy", 3, "$n = 0\ndef bump:\n$n = $n + 1\nend"),
    ("unreachable", 2, '%fail "no"\n%print 1'),
    ("unconfirmed-mutation", 1, '%write (infer "Name?") 1'),
    ("syntax", 1, '%print "a'),
    ("unclear-line", 1, "wibble wobble"),
    ("bad-block", 1, "if 1:"),
    ("duplicate-name", 2, "input $a\ninput $a"),
    ("unknown-register", 1, "%print $a"),
    ("unknown-tool", 1, "%nope 1"),
    ("unknown-model", 1, '%print (infer "Hi" with model="fats")'),
    ("bad-arguments", 1, "%print 1 2"),
    ("bad-import", 1, "import a from ./a.ss"),
    ("server-import", 1, "import a from servers.json"),
    ("bad-trigger", 1, 'trigger every "0 25 * * *"'),
]


@pytest.mark.parametrize(("code", "line", "source"), CASES)
def test_codes(command, code, line, source):
    got = command("check", source, "--json", "--decode", "never")
    [found] = json.loads(got.out)
    assert (found["code"], found["line"]) == (code, line) and found["fix"]
    assert got.status == {"error": 2, "warning": 0}[found["severity"]]


@pytest.mark.parametrize(
    "source",
    [
        'if infer "Late?" as yes/no:\nend',
        '%print (infer "Translate this text: good morning")',
        "if 1:\n$a = 1\nelse:\nhalt\nend\n%print $a",
        "input $v\nif $v:\n$a = 1\nend\nif $v:\n%print $a\nend",
        "def f:\n$r = %read a.txt\nreturn $r\nend\n$r = %f\n%print $r",
        'if 1:\n$a = 1\nelse:\n%fail "no"\nend\n%print $a',
        'def fail $m:\nend\n%fail "no"\n%print 1',
        "halt\ndef f:\nend",
        'input $k\nif ($k or "b") == "a" or $k == "c":\nend\n%print ($k == 1 and "yes" or "no")',
        'input $r\ninput $k\n%write $k "${r[$k]} [$k]"',
        '%print "task-management-for-2026-teams"',
    ],
)
def test_no_false_alarm(command, source):
    got = command("check", source, "--decode", "never")
    assert (got.out, got.err) == ("main.ss: 0 errors, 0 warnings.\n", "")


@pytest.mark.parametrize("flags", [(), ("--json",)])
def test_a_key_is_masked(command, flags):
    got = command("check", f'%print "{KEY} $oops"', *flags)
    assert "typed-key" in got.out + got.err and "a1a1" not in got.out + got.err


def test_readings_are_saved_unconfirmed(command, reader, folder):
    assert "read as: %print 1" in command("check", "show 1").err
    assert "confirmed = false" in (folder / "main.ss.lock").read_text()


def test_a_piped_run_shows_no_warnings(run):
    assert run("halt\n%print 1").err == ""


def test_every_code_is_in_the_manual():
    listed = set(re.findall(r"(?m)^\| `([a-z-]+)` \|", (ROOT / "docs/checks.md").read_text()))
    source = "".join(path.read_text() for path in (ROOT / "ss").rglob("*.py"))
    assert listed >= set(re.findall(r'(?:_warn|coded)\(\s*"([a-z-]+)"', source))
    tested_elsewhere = {"sought-in-table", "cannot-load", "decoder-differs", "loop-over-record", "maybe-envelope"}
    tested_elsewhere |= {"contract-broken", "contract-drift", "contract-unreadable", "server-unstarted"}
    assert listed == {code for code, *_ in CASES} | tested_elsewhere


def test_a_run_on_a_terminal_shows_warnings(run, monkeypatch):
    monkeypatch.setenv("TERM", "dumb")
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    assert "main.ss:2: warning [unreachable]" in run("halt\n%print 1").err


@pytest.mark.parametrize("name", sorted(path.name for path in (ROOT / "examples").glob("*.ss")))
def test_the_examples_are_clean(strusky, name):
    got = strusky("check", ROOT / "examples" / name, "--decode", "never", "--trust")
    assert got.out.endswith(": 0 errors, 0 warnings.\n"), got
