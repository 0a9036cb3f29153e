"""What %read_table makes of spellings, money, dates, headers, totals and folders."""

import json
from pathlib import Path

import pytest
from support.workbook_files import parts_of, save

from ss.formats import format_of
from ss.formats.tables.grids import Options
from ss.lang import money, values
from ss.lang.diagnostics import Problem

pytestmark = pytest.mark.usefixtures("folder")


def read(text=None, name="a.csv", dates="", decimal=""):
    if text is not None:
        Path(name).write_text(text, encoding="utf-8")
    return format_of(name).table(Path(name), Options("", 0, "", decimal, dates, [], "", "", ""))


def column(*cells, **options):
    return [row["a"] for row in read("who;a\n" + "".join(f"x;{cell}\n" for cell in cells), **options)]


@pytest.fixture
def printed(run):
    def call(text, expression):
        Path("a.csv").write_text(text, encoding="utf-8")
        outcome = run(f"%print [{expression}]")
        assert outcome.status == 0, outcome.err
        return json.loads(outcome.out)[0]

    return call


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[("1.10", 1.1), ("40.00", 40), ("1,250.50", 1250.5), ("4,50", 4.5), ("(40.75)", -40.75), ("１２０", 120)],
        *[("13/02/2026", "2026-02-13"), ("13 Feb 26 2:30 PM", "2026-02-13 14:30:00")],
        *[("2/13/26 12:05 am", "2026-02-13 00:05:00"), ("2026-02-13T09:30Z", "2026-02-13 09:30:00+00:00")],
    ],
)
def test_a_cell_keeps_its_spelling(text, value):
    one, other = column(text, text)
    assert (one, one.text) == (value, text) and one is other


def test_plain_cells_stay_plain_and_truths_are_spelt_in_the_name():
    (row,) = read("a,b,c,d\n1.5,7,2026-02-13,TRUE\n")
    assert [*map(type, row.values())] == [float, int, str, bool] and [*row][3].words == ("FALSE", "TRUE")


@pytest.mark.parametrize(
    ("pattern", "code"),
    [
        *[("&quot;£&quot;#,##0.00", "GBP"), ("#,##0.00\\ [$€-407]", "EUR"), ("[$CHF-807]\\ 0.00", "CHF"), (44, "USD")],
        *[("_-[$£-809]* #,##0.00_-;\\-[$£-809]* #,##0.00_-", "GBP"), ("0.00\\ &quot;zł&quot;", "PLN"), (7, "USD")],
        *[("0.0&quot; kg&quot;", None), ("[$-409]0.00", None), (43, None), (10, None), ("0.00_€", None)],
    ],
)
def test_a_workbook_keeps_formats_and_currencies(pattern, code):
    save("a.xlsx", parts_of([["a", "b"], ["x", '<c s="1"><v>5.5</v></c>']], formats=[pattern]))
    cell = read(name="a.xlsx")[0]["b"]
    assert cell == 5.5 and "0.0" in cell.pattern and (cell.currency and cell.currency.code) == code


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["15.490", "1.003,50", "n/a", "4,5"], [15490, 1003.5, None, 4.5]),
        (["€1.200", "€1.003,50", "-€2.000"], [1200, 1003.5, -2000]),
        (["1,200", "3.50", "-", "(40)"], [1200, 3.5, 0, -40]),
        (["R100", "R 1 250,50"], [100, 1250.5]),
        (["1.200", "n/a", "15"], [None, None, 15]),
        (["555 123 456", "020 7946 0958", "none"], [None, None, None]),
        (["192.168.100.200", "10.0.0.1"], [None, None]),
        (["1.100.200", "1.2.3", "2.0.1"], [None, None, None]),
    ],
)
def test_a_column_of_text_has_one_decimal_mark(cells, numbers):
    found = column(*cells)
    assert found == cells and [*map(values.as_amount, found)] == numbers


def test_dates_have_one_order_and_may_have_odd_cells():
    assert column("01/02/26", "TBC", "13/02/2026", "3 March 2026") == ["2026-02-01", "TBC", "2026-02-13", "2026-03-03"]
    assert column("26/01/13", dates="ymd") == ["2026-01-13"]
    for unsettled in (["01/02/26", "03/04/26"], ["13/02/2026", "02/13/2026", "01/02/2026"], ["20-11-45", "40-47-84"]):
        assert column(*unsettled) == unsettled
    with pytest.raises(Problem, match="could be 2026-02-01 or 2026-01-02"):
        column("01/02/2026")


@pytest.mark.parametrize(
    ("text", "number"),
    [
        *[(" $-   ", 0), ("- €", 0), (" $(5.00)", -5), ("$    40.00", 40), ("40.00 DR", -40), ("£1,040.00Cr", 1040)],
        *[("40.00-", -40), ("5,00- €", -5), ("¥1,200", 1200), ("₹1,20,000", 120000), ("Rs. 500/-", 500), ("R 99", 99)],
        *[("CHF 1'200.50", 1200.5), ("Fr. 12.–", 12), ("kr 1.200,-", 1200), ("12,50 zł", 12.5), ("1 500 Ft", 1500)],
        *[("25 lei", 25), ("₺7,50", 7.5), ("₦2,000", 2000), ("RM50", 50), ("Rp 15.000", 15000), ("5 TRY", 5)],
    ],
)
def test_money_as_accountants_write_it(printed, text, number):
    rows = "(%read_table a.csv)"
    uses = f'("{text}" + 1), (%number "{text}"), ("{text}" < {number + 1}), (%sum {rows} by="a")'.replace("$", "\\$")
    found = printed(f"who;a\nx;{text}\n", f'[{uses}, (%column (%totals {rows} "who" sum="a") "a")]')
    assert found == [number + 1, number, True, number, [number]]


@pytest.mark.parametrize(
    "text", ["5 kg", "A4", "R100", "AMD64", "TOP 10", "RM-100", "12 Dr", "42R", "-", "₹5 Cr", "R2"]
)
def test_what_is_no_money(text):
    assert money.amount_in(text) is None


@pytest.mark.parametrize(
    "text",
    [
        "Ann,5\nBob,7",
        "Ann,1990\nBob,1985",
        "Ann,a@x.org\nBob,b@x.org",
        "tea,£4\njam,£3",
        "2026-01-05,Rent",
        "1,2,3\n4,5,6",
    ],
)
def test_a_table_with_no_header(printed, text):
    with pytest.raises(Problem, match="no header"):
        read(text)
    rows = printed(text, "(%read_table a.csv header=false)")
    assert len(rows) == text.count("\n") + 1 and [*rows[0]][:2] == ["column 1", "column 2"]


@pytest.mark.parametrize("head", ["name,2024,2025", "name,2026-01-01,2026-02-01", "name,Jan 26,Feb 26"])
def test_a_header_of_periods(head):
    assert [*read(f"{head}\nAnn,2000,7\nBob,1999,9")[0]] == head.split(",")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("item,weight\n,kg\ntea,4\njam,5", ["item", "weight kg"]),
        (
            "name,Q1,,Q2,\n,units,price,units,price\nAnn,1,2,3,4",
            ["name", "Q1 units", "Q1 price", "Q2 units", "Q2 price"],
        ),
    ],
)
def test_a_header_of_two_rows(printed, text, names):
    with pytest.raises(Problem, match="belong to the header"):
        read(text)
    assert [*printed(text, "(%read_table a.csv header=[1, 2])")[0]] == names


def table(cells, label):
    return "item;a\n" + "".join(
        f"{name};{cell}\n" for name, cell in zip([*"pqrs"[: len(cells) - 1], label], cells, strict=True)
    )


@pytest.mark.parametrize(
    ("cells", "label"),
    [
        *[([40.25, 100, 140.25], "Owed"), ([10, 20, 30, 60], "Yhteensä"), ([50, 50, 100], "Closing balance")],
        *[(["£1,000.50", "£20.00", "£1,020.50"], "Owed"), (["4,25", "9,00 DR", "20,10", "15,35"], "Left")],
    ],
)
def test_a_closing_row_is_a_total(printed, cells, label):
    with pytest.raises(Problem, match="up the rows above"):
        read(table(cells, label))
    assert len(printed(table(cells, label), '(%read_table a.csv totals="skip")')) == len(cells) - 1


@pytest.mark.parametrize(
    "cells", [[1, 2, 3], [7.25, 7.25], [100, 200, 300], [12.5, 12.5, 25], [9.99, -9.99, 4.01, 4.01]]
)
def test_a_sum_by_chance_is_a_record(cells):
    assert len(read(table(cells, "z"))) == len(cells)


def test_an_empty_file_is_no_table_but_one_with_no_rows_is(run):
    with pytest.raises(Problem, match="is empty"):
        read("\n")
    assert read("a,b\n") == []
    show = "%print (%read_table b.csv)\n"
    assert run(f'%write b.csv []\n{show}%append_to_file b.csv {{"é": 1}}\n{show}').out == '[]\n[{"é": 1}]\n'


@pytest.mark.parametrize("words", [(), ("--dry-run",)])
@pytest.mark.parametrize("path", ["./in", '"in/*.csv"'])
def test_a_folder_is_stacked(run, path, words):
    Path("in").mkdir()
    Path("in/b.csv").write_text("AMOUNT,note\n2,late\n")
    Path("in/readme.txt").write_text("hello")
    outcome = run(f'%write in/a.csv [{{"amount": 1}}]\n%print (%read_table {path})', *words)
    rows = [{"amount": 1, "file": "a.csv", "note": ""}, {"amount": 2, "file": "b.csv", "note": "late"}]
    assert json.loads(outcome.out) == rows and "note" in outcome.err
    assert ("readme.txt" in outcome.err) == (path == "./in")


def test_a_folder_opens_no_way_out(run, tmp_path_factory):
    (outside := tmp_path_factory.mktemp("outside") / "a.csv").write_text("a\n1\n")
    Path("in").mkdir()
    assert "There is no table in" in run("%print (%read_table ./in)").err
    Path("in/a.csv").symlink_to(outside)
    assert "outside the places" in run("%print (%read_table ./in)").err


@pytest.mark.parametrize("use", ['%sort $rows by="a"', '%totals $rows "a" period="month"'])
def test_an_odd_date_names_its_row(run, use):
    column("13 Jan 2026", "TBC", "9 Feb 2026")
    outcome = run(f"$rows = %read_table a.csv\n%print ({use})")
    assert outcome.status == 1 and "TBC" in outcome.err and "Row 2" in outcome.err


def test_a_long_table_is_whole():
    rows = read("n,note,late\n" + "".join(f'{n},"a\nb {n % 7}"{",x" * (n == 19_999)}\n' for n in range(20_000)))
    assert rows == [{"n": n, "note": f"a\nb {n % 7}", "late": "x" * (n == 19_999)} for n in range(20_000)]
