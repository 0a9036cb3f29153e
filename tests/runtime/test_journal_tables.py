import json
from pathlib import Path

import pytest
from support.journals import restore

from ss.formats.csv import Csv
from ss.host.secrets import Secrets
from ss.lang import values
from ss.lang.spelling import Currency, in_currency, spelt_number, spelt_text, truth_column
from ss.runtime.journal import pieces

PROGRAM = '$rows = %read_table in.csv\n%ask "Ready?"\n%write out.csv $rows\n%print ($rows[0].due * 2)'
ROW = {
    "size": spelt_number(1.1, "1.10"),
    "name": "Ann",
    "day": spelt_text("2026-02-13", "13/02/2026"),
    "due": in_currency(5, Currency("GBP", "£")),
    truth_column("paid", "FALSE", "TRUE"): True,
}


def check_going_on(strusky, person, count):
    person.says = ["yes"]
    got = strusky("resume")
    assert got.out == "£10.00\n", got.err
    assert Path("out.csv").read_text("utf-8-sig").splitlines()[1:] == ["1.10,Ann,13/02/2026,£5.00,TRUE"] * count
    assert strusky("replay").out == "£10.00\n"


@pytest.mark.parametrize("count", [2, 12_000])
def test_resume_and_replay_keep_spellings(run, strusky, person, monkeypatch, count):
    Path("in.csv").write_text("a\n1\n")
    with monkeypatch.context() as patch:
        patch.setattr(Csv, "table", lambda *_: [ROW] * count)
        assert run(PROGRAM).status == 1
    check_going_on(strusky, person, count)
    assert strusky("show", "--json").status == 0


def test_a_version_6_journal_keeps_spellings(strusky, folder, person):
    """Never regenerate the fixture: it stands for the journals that users have."""
    restore("journal-v6.sql", folder)
    Path("in.csv").write_text("a\n1\n")
    check_going_on(strusky, person, 2)


def test_pieces_are_the_same_json_and_are_sealed():
    (secrets := Secrets()).add("key", "hunter2hunter2")
    value = {"data": {"A": [{"é": at, "b": "hunter2hunter2"} for at in range(10_001)], "B": [[0] * 6000, 1]}, "c": 1}
    whole = json.dumps(value)
    assert "".join(pieces.pieces(value)) == whole
    assert "".join(pieces.pieces(value, secrets.seal)) == secrets.seal(whole) != whole
    assert json.dumps(pieces.abridged(value))[:10_000] == whole[:10_000]


def test_a_million_rows_are_not_too_large():
    row = dict.fromkeys(["invoice number", "date", "customer", "region", "amount", "status"], "Example")
    assert values.check_size([row] * 1_000_000) is None
