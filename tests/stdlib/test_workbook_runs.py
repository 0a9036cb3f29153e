"""A change to one sheet works with dry runs, previews, undo, cases, resume and other runs."""

from pathlib import Path

import openpyxl
import pytest

from ss.host import atomic
from ss.lang.diagnostics import Fatal

ADD = '%append_to_file b.xlsx {"n": "a", "v": 1.5, "on": "2026-01-31"} sheet="Log"\n'
MONTHS = 'for each $month in ["Jan", "Feb"]:\n  %write b.xlsx [{"m": $month}] sheet=$month\nend\n'


def rows(sheet="Log"):
    return [*openpyxl.load_workbook("b.xlsx")[sheet].values][1:]


@pytest.fixture
def before(run):
    assert run(ADD).status == 0
    return Path("b.xlsx").read_bytes()


def test_dry_run_preview_and_undo(run, strusky, before):
    got = run(ADD * 2 + MONTHS + '%print (%length (%read_table b.xlsx "Log"))', "--dry-run")
    assert got.out == "3\n" and 'add rows to the sheet "Log" of b.xlsx\n  write the sheet "Jan" of b.xlsx' in got.err
    got = strusky("preview", "main.ss")
    assert got.status == 0 and "over the last" not in got.out and Path("b.xlsx").read_bytes() == before
    assert strusky("main.ss").out == "3\n" and rows("Feb") == [("Feb",)]
    assert strusky("undo").status == 0 and Path("b.xlsx").read_bytes() == before


def test_a_case_tells_sheets_apart(run, strusky, before):
    assert run(ADD + MONTHS).status == strusky("test", "main.ss", "--keep", "one").status == 0
    assert strusky("test", "main.ss").status == 0 and len(rows()) == 2
    Path("main.ss").write_text(ADD.replace("Log", "Other") + MONTHS)
    assert 'b.xlsx (sheet "Other") is now written' in strusky("test", "main.ss").out


def test_two_items_may_not_write_one_sheet(run):
    assert 'Two items give the same sheet, "jan" of b.xlsx' in run(MONTHS.replace("Feb", "jan")).err


@pytest.mark.parametrize("resaved", [False, True])
@pytest.mark.parametrize("landed", [False, True])
def test_an_append_that_was_cut_short_lands_once(run, strusky, monkeypatch, before, landed, resaved):
    def cut_short(path, *rest, replace_file=atomic.replace_file):
        if landed or path.name != "b.xlsx":
            replace_file(path, *rest)
        if path.name == "b.xlsx":
            raise Fatal("The power went off.")

    with monkeypatch.context() as patch:
        patch.setattr(atomic, "replace_file", cut_short)
        assert run(f'$old = %read_table b.xlsx "Log"\n{ADD}').status == 1
    if resaved:
        (book := openpyxl.load_workbook("b.xlsx"))["Log"].append(["typed", 2])
        book.save("b.xlsx")
    assert strusky("resume").status == 0
    assert [row[0] for row in rows()].count("a") == 2 and len(rows()) == 2 + resaved


def test_runs_at_the_same_time_lose_no_row(spawn, before):
    Path("main.ss").write_text(f"for each $turn in %range 1 15:\n  {ADD}end\n")
    assert [process.wait() for process in [spawn("main.ss"), spawn("main.ss")]] == [0, 0]
    assert len(rows()) == 31
