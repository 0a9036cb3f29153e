import datetime
import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ss.host.console import Console
from ss.stdlib.texts.declarations import chunks

ROWS = '$r = [{"k": "b", "n": "10"}, {"k": "A", "n": 9}, {"k": "b", "n": 0.5}]\n'


@pytest.mark.parametrize(
    ("call", "printed"),
    [
        ('get $r[0] "x" 0', "0"),
        ('get $r[0] "k" 0', "b"),
        ("get $r 7", "null"),
        ('get null "a" "none"', "none"),
        ("keys $r[0]", '["k", "n"]'),
        ('column (%sort $r by="n") "n"', '[0.5, 9, "10"]'),
        ('column (%sort $r by="k" descending="yes") "n"', '["10", 0.5, 9]'),
        ('sort ["b", "A", "c"]', '["A", "b", "c"]'),
        ('sort ["Up", "1917", "Alien", "300"]', '["300", "1917", "Alien", "Up"]'),
        ('min ["Alien", "1917", "Up"]', "1917"),
        ('max ["Alien", "1917", "Up"]', "Up"),
        ('unique [1, "1", "01"]', '[1, "01"]'),
        ('unique [1, true, 1, {"a": 1, "b": 2}, {"b": 2, "a": 1}]', '[1, true, {"a": 1, "b": 2}]'),
        ('length (%unique $r "k")', "2"),
        ('keys (%group $r "k")', '["b", "A"]'),
        ('count $r "k"', '{"b": 2, "A": 1}'),
        ("first [4, 5, 6]", "4"),
        ("first [4, 5, 6] 2", "[4, 5]"),
        ('sum $r "n"', "19.5"),
        ('average $r "n"', "6.5"),
        ('min $r "n"', "0.5"),
        ('max $r "n"', "10"),
        ('max ["2026-01-09", "2025-12-31"]', "2026-01-09"),
        ("round 2.5", "3"),
        ("round 2.675 2", "2.68"),
        ("round 1250 -2", "1300"),
        ('split "a, b" ", "', '["a", "b"]'),
        ('split " a  b "', '["a", "b"]'),
        ('replace "a.a" "." "$1"', "a$1a"),
        ('upper (%trim " é\\n")', "É"),
        ('lower "AB"', "ab"),
        ("from_json (%to_json {'a': [1.0]})", '{"a": [1]}'),
        ('chunks "One two. Three four." 12', '["One two. ", "Three four."]'),
        ("file_name ./in/a.b.pdf", "a.b.pdf"),
        ("file_name ./in/a.b.pdf extension=false", "a.b"),
        ('add_days "2028-02-28" 2', "2028-03-01"),
        ('days_between "2026-01-31" "2026-01-01T09:00"', "-30"),
    ],
)
def test_value(run, call, printed):
    got = run(f"{ROWS}%print (%{call})")
    assert got.out == printed + "\n", got.err


@pytest.mark.parametrize(
    ("call", "said"),
    [
        ('sort [5, "1,200"]', "could be 1200 or 1.2"),
        ('sort ["900", "1,200"]', "could be 1200 or 1.2"),
        ('max ["$9", "$10", "n/a"]', "A number is needed"),
        ('max ["9", "n/a", "10"]', 'the text "n/a"'),
        ("sort $r", 'by="total"'),
        ("average []", "empty"),
        ("first []", "empty"),
        ('sum $r "m"', 'no field "m"'),
        ('from_json "{"', "not valid JSON"),
        ('add_days "01/02/2026" 1', "year first"),
        ('fail "No rows left"', "No rows left"),
        ("wait -1", "Cannot wait"),
    ],
)
def test_error(run, call, said):
    got = run(f"{ROWS}%{call}")
    assert (got.status, got.err.startswith("main.ss:2: error"), said in got.err) == (1, True, True), got.err


@given(st.text("ab .\n", max_size=200), st.integers(1, 30))
def test_chunks_lose_nothing(text, size):
    pieces = chunks(text, size)
    assert "".join(pieces) == text
    assert all(0 < len(piece) <= size for piece in pieces)


def test_the_clock_waits_and_questions_are_journaled(run, strusky, monkeypatch):
    first = run('%print (%today)\n%wait 0.01\ntry:\n%print (%ask "Name?")\non error:\nend')
    assert (first.status, first.out) == (1, f"{datetime.date.today()}\n")
    assert "Nobody is here to answer: Name?" in first.err

    async def answer(self, question):
        return f"{question} Ada"

    with monkeypatch.context() as patch:
        patch.setattr(Console, "ask", answer)
        assert strusky("resume").out == "Name? Ada\n"
    monkeypatch.setattr("ss.stdlib.dates.clock.date", None)
    assert strusky("replay").out == first.out + "Name? Ada\n"


@pytest.fixture
def shell(run, folder):
    (folder / "args.py").write_text("import json, sys\nprint(json.dumps(sys.argv[1:]))")
    return lambda source: run(f"$py = {json.dumps(sys.executable)}\n{source}", "--allow-shell")


def test_shell_is_off_before_anything_runs(run):
    got = run('%print 1\n%shell "true"')
    assert (got.status, got.out, "--allow-shell" in got.err) == (2, "", True)


def test_a_value_is_one_argument(shell):
    got = shell("""$v = 'a b; touch x $(id) "'\n$e = ""\n%print (%shell "$py args.py $v -n=$v.txt 'p | q' $e")""")
    value = 'a b; touch x $(id) "'
    assert json.loads(got.out) == [value, f"-n={value}.txt", "p | q", ""]
    assert shell('%print (%shell [$py, "args.py", 5])').out == '["5"]\n'


@pytest.mark.parametrize(
    ("source", "status", "said"),
    [
        ('%shell "ls | wc"', 2, "no shell"),
        ('%shell "echo \'a"', 2, "never closed"),
        ('$c = "ls -l"\n%shell $c', 1, "will not cut"),
        ('%shell "no-such-program"', 1, "Cannot run no-such-program"),
        ("""%shell [$py, "-c", "exit('bad input')"]""", 1, "status 1: bad input"),
        ('%shell "sleep 60" timeout=0.2', 1, "stopped after 0.2 seconds"),
    ],
)
def test_shell_errors(shell, source, status, said):
    got = shell(source)
    assert (got.status, said in got.err) == (status, True), got.err
