"""`like`, columns by name, `in` over a table, and errors that name the row and the column."""

import sys
from pathlib import Path

import pytest

import ss
from ss.lang import values
from ss.lang.compiler.schemas import fit_arguments, server_tools
from ss.lang.effects import ServerImport
from ss.lang.syntax import printer
from ss.lang.syntax.parser import parse

READ = "$rows = %read_table people.csv\n"


@pytest.fixture
def go(run):
    def run_beside_a_table(source):
        table = "Name,E mail,Amount,Due Date\nAnn,ann@x.org,£5.00,2026-01-31\nBo,bo@x.org,,\n"
        Path("people.csv").write_text(table, encoding="utf-8")
        return run(source, "--decode", "never")

    return run_beside_a_table


@pytest.mark.parametrize(
    ("test", "answer"),
    [
        ('" PAID\u00a0" like "paid"', True),
        ('"Straße" like "STRASSE"', True),
        ('"unpaid" like "paid"', False),
        ('"unpaid" NOT LIKE "*paid"', False),
        ('"ab" like "ab*b"', False),
        ('"ab" like $star', False),
        ('"ab" like "a$star"', False),
        ('"a*b" like "*$star*"', True),
        ('"a*" like "ab"', False),
        ('"a.c" like "a?c"', False),
        ('1.5 like "1.50"', True),
        ('null like ""', True),
        ('not "a" like "b" and 1 + 1 like 2', True),
    ],
)
def test_like(go, test, answer):
    assert go(f'$star = "*"\n%print ({test})').out == f"{str(answer).lower()}\n"
    assert parse(printer.line(opcode := parse(f"$a = {test}"))) == opcode


@pytest.mark.parametrize(
    "line", ["if $a like apples:", 'for each $n in $names like "A*":', "%print $a like $b", 'infer "a poem" like $b']
)
def test_like_as_english_stays_loose(line):
    assert parse(line) is None


def test_a_reading_that_was_locked_for_like_is_kept(go, strusky):
    lock = "[[reading]]\nline = 'if $a like \"mit\":'\nexact = ['if \"mit\" in $a:']\nconfirmed = true\n"
    Path("old.ss").write_text('$a = "Smith"\nif $a like "mit":\n    %print "found"\nend\n', encoding="utf-8")
    Path("old.ss.lock").write_text(f"version = 1\n{lock}", encoding="utf-8")
    assert strusky("old.ss", "--decode", "never", "--yes").out == "found\n"


@pytest.mark.parametrize(
    ("lines", "column"),
    [
        ('%print ("bo" in $rows)', "Name"),
        ('$rows = %sort $rows by="Name"\n%print ("Bo" in $rows)', "Name"),
        ('%print ("cy@x.org" not in $rows)', "E mail"),
        ("for each $row in (%read_table people.csv):\n%print ($row.email in $rows)\nend", "E mail"),
    ],
)
def test_seeking_a_cell_in_a_table_is_refused_before_the_run(go, lines, column):
    got = go(f'%print "started"\n{READ}{lines}')
    assert (got.status, got.out) == (2, "") and f'(%column $rows "{column}")' in got.err


@pytest.mark.parametrize("doublings", [0, 6])
def test_and_while_it_runs_where_that_cannot_be_known(go, doublings):
    got = go(READ + "$rows = $rows + $rows\n" * doublings + '$x = ["bo@x.org"]\n%print ($x[0] in $rows)')
    assert got.status == 1 and "Fix: Its columns are: Name, E mail, Amount, Due Date." in got.err
    assert '(%column $rows "E mail")' in got.err


@pytest.mark.parametrize(
    "lines",
    [
        '%append $rows "Ann"\n%print ("Ann" in $rows)',
        '$rows = %column $rows "Name"\n%print ("Ann" in $rows)',
        'update each $row in $rows:\n$row = $row.name\nend\n%print ("Ann" in $rows)',
        "%print ($rows[0] in $rows)",
        'def has $rows:\nreturn "a" in $rows\nend\n%print (%has ["a"])',
    ],
)
def test_what_may_be_found_is_not_refused(go, lines):
    assert go(READ + lines).out == "true\n"


def test_a_typed_name_finds_its_column_and_one_from_data_is_exact(go):
    asked = '[(%get $r "name"), (%get $r $key 0), "due_date" in $r, $key in $r, "$r.email", (%get $r "x" 1)]'
    got = go(f'{READ}$r = $rows[0]\n$key = "name"\n%print (%to_json {asked})')
    assert values.from_json(got.out) == ["Ann", 0, True, False, "ann@x.org", 1]
    assert 'could be the field "AB" or "Ab"' in go('%print (%get {"AB": 1, "Ab": 2} "ab")').err


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("update each $r in $rows:\n$r.x = $r.amount + 1\nend", 'Row 2 of $rows: Column "amount": A number'),
        ('for each $r in $rows:\n$x = "2026-02-01" >= $r.due_date\nend', 'Row 2 of $rows: Column "due_date": A date'),
        ("for each $r in $rows:\n$x = $r.amount * $r.name\nend", 'Row 1 of $rows: Column "name": '),
        ("$x = each $r in $rows where $r.amount > 1", 'Row 2: Column "amount": '),
        ("for each $r in (%reverse $rows):\n$x = 1 / $r.amount\nend", "Row 1 of the loop on line 2: Column"),
        (
            '$all = []\nfor each $n in (%range 1 300):\n%append $all {"n": 250 - $n}\nend\n'
            "update each $r in $all:\n$r.x = 1 / $r.n\nend",
            'Row 250 of $all: Column "n": Cannot divide',
        ),
    ],
)
def test_an_error_names_the_row_and_the_column(go, lines, said):
    assert said in go(READ + lines).err


def test_a_caught_failure_keeps_its_own_words(go):
    assert go(READ + 'try:\nfor each $r in $rows:\n%fail "no"\nend\non error $e:\n%print $e.message\nend').out == "no\n"


def test_python_is_given_plain_values(tmp_path):
    (path := tmp_path / "a.ss").write_text('$all = ["£1.50" * 2]\n$kind = %kind $all[0]', encoding="utf-8")

    def kind(number: float) -> str:
        return type(number).__name__

    registers = ss.load(path, tools={"kind": kind}, journal=False).run().registers
    assert registers == {"all": [3], "kind": "int"} and type(registers["all"][0]) is int


def test_a_command_is_given_the_number(run):
    command = f"\"'{Path(sys.executable).as_posix()}' -c 'import sys as s\\nprint(s.argv[1])' --sum=$due\""
    assert run(f'$due = "£1,250.50" + 0\n%print (%shell {command})', "--allow-shell").out == "--sum=1250.5\n"


def test_a_server_is_given_the_number():
    kinds = {"a": {"type": "number"}, "b": {"anyOf": [{"type": "string"}, {"type": "number"}]}, "c": {}}
    listed = {"name": "pay", "inputSchema": {"type": "object", "properties": kinds}}
    tool = server_tools(ServerImport("bank", "bank.json", ".", [listed]))["bank.pay"]
    given = fit_arguments(tool, dict.fromkeys(kinds, values.add("£1.50", 0)))
    assert [(type(each), each) for each in given.values()] == [(float, 1.5)] * 3
