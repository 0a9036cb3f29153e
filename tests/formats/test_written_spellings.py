import datetime
import io
from pathlib import Path

import openpyxl
import pytest

from ss.apps.studio import shown
from ss.formats import format_of
from ss.formats.reports.parts import title_and_parts
from ss.lang.diagnostics import Problem
from ss.lang.spelling import Currency, in_currency, spelt_number, spelt_text, truth_column
from ss.stdlib.files.folder import Files

POUNDS, EUROS = Currency("GBP", "£"), Currency("EUR", "", " €", ",")
FIRST, LATE = spelt_text("2026-02-01", "01/02/2026"), spelt_text("2026-02-13", "13/02/2026")
AMERICAN = spelt_text("2026-12-25", "12/25/2026")
THOUSANDS, GERMAN = spelt_number(1200, "1.200"), spelt_number(1003.5, "1.003,50")


def encoded(name, data):
    return format_of(name).write(Path(name), data)


def lines(name, data):
    return encoded(name, data).decode("utf-8-sig").splitlines()


@pytest.mark.parametrize(
    ("cells", "written"),
    [
        ([spelt_number(1.1, "1.10"), 2.5, spelt_number(-40.75, "(40.75)")], ["1.10", "2.5", "(40.75)"]),
        ([THOUSANDS, GERMAN, 2.5], ["1.200", "1.003,50", "2,5"]),
        ([THOUSANDS, 7], ["1200", "7"]),
        ([THOUSANDS, GERMAN, spelt_number(1.1, "1.10")], ["1200", "1003.5", "1.10"]),
        ([1.234], ["1.2340"]),
        ([1.234, 2.5], ["1.234", "2.5"]),
        ([FIRST, LATE, "2026-03-04"], ["01/02/2026", "13/02/2026", "2026-03-04"]),
        ([FIRST, spelt_text("2026-01-03", "3 Jan 2026")], ["2026-02-01", "3 Jan 2026"]),
        ([FIRST, LATE, AMERICAN], ["2026-02-01", "2026-02-13", "2026-12-25"]),
        ([FIRST, "12/25/2026"], ["2026-02-01", "12/25/2026"]),
        ([in_currency(-1250.5, POUNDS), "-£5.00"], ["-£1250.50", "-£5.00"]),
        ([in_currency(1250.5, EUROS)], ["1250,50 €"]),
        ([spelt_text("1.200 €", "1.200 €", in_currency(1200, EUROS))], ["1200,00 €"]),
        (["-£5+A1", "-USD5", "=1", "+44 123 456 789"], ["'-£5+A1", "'-USD5", "'=1", "'+44 123 456 789"]),
    ],
)
def test_a_column_keeps_its_spelling_unless_it_would_be_misread(cells, written):
    assert lines("a.tsv", [{"a": cell} for cell in cells])[1:] == written


def test_one_column_settles_another_only_if_they_agree():
    assert lines("a.csv", [{"a": FIRST, "b": LATE}])[1] == "01/02/2026,13/02/2026"
    assert lines("a.csv", [{"a": FIRST, "b": AMERICAN}])[1] == "2026-02-01,12/25/2026"
    assert lines("a.csv", [{"a": 1.234, "b": GERMAN}])[1] == '1.2340,"1.003,50"'


@pytest.mark.parametrize(
    ("top", "added"),
    [
        ("a;b;c\n14/02/2026;2,5;No\n", "01/02/2026;1.200;Yes"),
        ("a;b;c\n02/14/2026;2.5;No\n", "2026-02-01;1200;Yes"),
        ("", "2026-02-01,1200,Yes"),
    ],
)
def test_an_appended_row_follows_the_file(folder, top, added):
    (folder / "a.csv").write_text(top)
    Files(folder).append("a.csv", {"a": FIRST, "b": THOUSANDS, truth_column("c", "No", "Yes"): True})
    assert (folder / "a.csv").read_text().splitlines()[-1] == added


@pytest.mark.parametrize(
    ("cell", "value", "pattern"),
    [
        ("£5.00", 5, '"£"#,##0.00'),
        (in_currency(-1250.5, EUROS), -1250.5, '#,##0.00" €"'),
        (spelt_number(1.1, "1.100"), 1.1, "#,##0.000"),
        (spelt_number(5, "5.00"), 5, "#,##0.00"),
        (spelt_number(0.2, pattern="0%"), 0.2, "0%"),
        (spelt_text("2026-02-01", "", pattern="d mmm yy"), datetime.datetime(2026, 2, 1), "d mmm yy"),
        (0.1 + 0.2, 0.30000000000000004, "#,##0.00"),
        *((text, text, "General") for text in ("€1.200", "EUR001", "=1+1", "<r>a</r>", "http://a.example")),
    ],
)
def test_a_workbook_cell_has_its_format(cell, value, pattern):
    made = openpyxl.load_workbook(io.BytesIO(encoded("a.xlsx", [{"a": cell}]))).active["A2"]
    assert (made.value, made.number_format, made.data_type == "f") == (value, pattern, False)


def test_a_workbook_has_no_time_of_its_own():
    assert openpyxl.load_workbook(io.BytesIO(encoded("a.xlsx", [1]))).properties.modified.year == 2000


def test_a_cell_that_excel_would_cut_is_refused():
    with pytest.raises(Problem, match="Row 2, column 1 is too long"):
        encoded("a.xlsx", ["😀" * 20_000])


def test_reports_and_the_studio_show_amounts():
    rows = [{"who": "Ann", "due": in_currency(1250.5, POUNDS)}, {"who": "Bob", "due": in_currency(-3, POUNDS)}]
    texts = [["Ann", "£1,250.50"], ["Bob", "-£3.00"]]
    [table] = title_and_parts(Path("a.html"), rows)[1]
    assert (table.rows, table.on_right) == (texts, [False, True])
    assert [shown.table(rows)[name] for name in ("rows", "right")] == [texts, [False, True]]
