"""Workbooks that %write makes."""

import datetime
import io
import json

import openpyxl
import pytest

from ss.formats.xlsx.writer import workbook_bytes
from ss.lang.diagnostics import Problem


def book(data):
    return openpyxl.load_workbook(io.BytesIO(workbook_bytes(data)))


def column(cells):
    return book([{"a": cell} for cell in cells]).active["A"][1:]


def test_a_sheet_for_each_field():
    made = book({"Open": [{"a": 1}], "None": [], "About": {"n": 2}})
    assert [(each.title, [*each.values]) for each in made] == [
        ("Open", [("a",), (1,)]),
        ("None", []),
        ("About", [("n",), (2,)]),
    ]


@pytest.mark.parametrize(
    ("record", "row"), [({"a": 1, "b": [2]}, (1, "[2]")), ({"a": {"x": 1}, "b": {}}, ('{"x": 1}', "{}"))]
)
def test_any_other_record_is_one_row(record, row):
    assert [*book(record).active.values] == [("a", "b"), row]


def test_the_result_of_match(run):
    source = '%write a.xlsx (%match [{"n": "a"}] [{"n": "a", "paid": 5}, {"n": "a", "paid": 6}] "n")'
    assert run(source + '\n%print (%read_table a.xlsx "matched")').out == "[]\n"
    made = openpyxl.load_workbook("a.xlsx")
    assert made.sheetnames == ["matched", "left_only", "right_only", "doubtful"]
    assert made["doubtful"]["C2"].value == "n: a; paid: 5\nn: a; paid: 6"
    assert made["doubtful"]["C2"].alignment.wrap_text


def test_names_are_mended():
    names = ["a/b", "a-b", "A-B", "x" * 40, "x" * 41, "", "'q'", "History", "😀" * 20]
    mended = ["a-b (3)", "a-b", "A-B (2)", "x" * 31, "x" * 27 + " (2)", "Sheet", "q", "History (2)", "😀" * 15]
    assert book({name: [] for name in names}).sheetnames == mended


def test_layout():
    sheet = book([{"=name": "=1+1", "note": "word " * 100, "2026-01-31": "#N/A", "wide": "東" * 20}]).active
    assert sheet.freeze_panes == "A2" and all(cell.font.bold for cell in sheet[1]) and not sheet["A2"].font.bold
    assert {cell.data_type for row in sheet for cell in row} == {"s"}
    a, b, d = (sheet.column_dimensions[each].width for each in "ABD")
    assert a < 15 and 40 < d < b < 70 and sheet["B2"].alignment.wrap_text


def test_dates():
    cells = column(["2026-01-31", "2026-02-01T09:30", None])
    assert [each.value for each in cells[:2]] == [datetime.datetime(2026, 1, 31), datetime.datetime(2026, 2, 1, 9, 30)]
    assert cells[0].number_format == "yyyy-mm-dd hh:mm"


@pytest.mark.parametrize(
    "cells",
    [
        ["2026-01-31", "1900-03-01", "9999-12-31", "2026-01-31 23:59:59", ""],
        ["2026-01-31", "soon", "2026-01-31 09:30:00", "2026-02-30", "1899-12-31", "2026-01-31 09:30:00+01:00"],
        [0.1, 1234567.891, -5, 1e-12],
        [2026, 123456789012345],
    ],
)
def test_cells_read_back(run, cells):
    rows = [{"n": at, "a": cell} for at, cell in enumerate(cells)]
    assert json.loads(run(f"%write a.xlsx {json.dumps(rows)}\n%print (%read_table a.xlsx)").out) == rows


@pytest.mark.parametrize(
    ("cells", "shown"),
    [
        ([2026], "0"),
        ([1200.5, 3], "#,##0.00"),
        ([0.1 + 0.2], "#,##0.00"),
        ([100 / 3], "#,##0.00"),
        ([51.507351], "#,##0.000000"),
        ([1 / 300], "#,##0.00000"),
        ([1e-12], "General"),
    ],
)
def test_decimals(cells, shown):
    assert {cell.number_format for cell in column(cells)} == {shown}


@pytest.mark.parametrize(
    ("data", "said"),
    [
        ({"Open": [{"a": "\x00"}]}, 'Sheet "Open": Row 2, column 1'),
        ({"Open": [{"a": 1}, 2]}, 'Sheet "Open": Some of these rows'),
        ({str(number): [] for number in range(1001)}, "1,001 sheets"),
    ],
)
def test_refused(data, said):
    with pytest.raises(Problem, match=said):
        workbook_bytes(data)
