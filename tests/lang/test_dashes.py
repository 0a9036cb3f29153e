"""A value never becomes an option of a %shell command."""

import json

import pytest

from ss.stdlib.system import shell


@pytest.fixture
def words(run, monkeypatch):
    async def echo(command, *_):
        return json.dumps(command[1:])

    monkeypatch.setattr(shell, "run_command", echo)
    return lambda source, value="-rf": run(f'input $v as text\n$e = ""\n{source}', f"v={value}", "--allow-shell")


@pytest.mark.parametrize(
    "source",
    [
        '%shell "rm $v"',
        "%shell \"rm -f '$e$v.txt'\"",
        '%shell "rm $v -- x"',
        '%shell ["rm", (%lower $v)]',
        '%shell ["rm", $v] timeout=(%length (%read main.ss))',
        '%shell "rm $v" options=false',
        '$c = ["rm", "-i"]\n%append $c $v\n%shell $c',
        'def go $x:\n%shell "rm $x"\nend\n%go $v',
    ],
)
@pytest.mark.parametrize("value", ["-rf", "--", "-"])
def test_it_is_refused(words, source, value):
    got = words(source, value)
    assert got.status == 1 and "starts with a dash" in got.err, got.err


@pytest.mark.parametrize(
    ("command", "given"),
    [
        ('"a -x -- $v"', ["-x", "--", "-rf"]),
        ('"a ./$v --name=$v"', ["./-rf", "--name=-rf"]),
        ('"a $v" options=true', ["-rf"]),
        ('["a", "-n", $n, "$n"]', ["-n", -2.5, "-2.5"]),
        ("$c", ["-l", "--name=-rf", "--", "-rf"]),
    ],
)
def test_what_was_typed_passes(words, command, given):
    got = words(f'$n = -2.5\n$c = ["a", "-l", "--name=$v"]\n%append $c "--"\n%append $c $v\n%print (%shell {command})')
    assert json.loads(got.out) == given, got.err
