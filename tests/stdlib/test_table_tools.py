"""The table tools on awkward cells, and what they refuse."""

import pytest

from ss.lang import notices
from ss.lang.diagnostics import Problem
from ss.lang.spelling import Currency, spelt_number, truth_column
from ss.lang.values import to_text
from ss.stdlib.lists import declarations as lists
from ss.stdlib.tables import shapes
from ss.stdlib.tables.rows import match, totals

POUND, EURO = spelt_number(1, currency=Currency("GBP", "£")), spelt_number(1, currency=Currency("EUR", "€"))
ITEMS = [1.1, spelt_number(1.1, "1.10"), 1.2]


def table(**columns):
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


@pytest.mark.parametrize(
    ("cells", "tally"),
    [
        (["Ames Co", "AMES\u00a0CO ", "", " "], {"Ames Co": 2, "": 2}),
        (["007", "7", "1.1", "1.10"], {"007": 1, "7": 1, "1.1": 1, "1.10": 1}),
        ([1, "1", True, "01"], {"1": 2, "true": 1, "01": 1}),
        (["£1,200.00", "£1200", "€1.200,00"], {"£1,200.00": 2, "€1.200,00": 1}),
        ([POUND, EURO, POUND], {"£1.00": 2, "€1.00": 1}),
        (["31 Jan 2026", "2026-01-31", "31/01/2026", "TBC"], {"31 Jan 2026": 3, "TBC": 1}),
        (["01/02/2026", "1/2/2026", "02/01/2026"], {"01/02/2026": 2, "02/01/2026": 1}),
    ],
)
def test_which_cells_are_one_key(cells, tally):
    assert lists.count(cells) == tally


def test_merged_keys_are_said_once_and_exact_keeps_them_apart(run):
    got = run('$k = ["Paid", "PAID"]\n%print (%count $k)\n%print (%unique $k)\n%print (%unique $k exact=true)')
    assert got.out.splitlines() == ['{"Paid": 2}', '["Paid"]', '["Paid", "PAID"]']
    assert got.err.count('"PAID" as "Paid"') == 1
    assert lists.count(ITEMS, exact=True) == {"1.1": 1, "1.10": 1, "1.2": 1}


def test_two_tables_pair_by_value():
    left = table(day=["13/02/2026", "01/03/2026"], due=[spelt_number(10.5, "10.50"), 3])
    right = table(day=["2026-02-13", "1 March 2026"], due=[10.5, "£3.00"])
    assert len(match(left, right, ["day", "due"])["matched"]) == 2


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda: totals(table(k=ITEMS), "k"), 'Row 2 of "k": 1.10 is the same number as 1.1, in row 1'),
        (lambda: lists.sort(["1 Jan 2026", "soon", "2 Jan 2026"]), "Row 2: A date is needed"),
        (lambda: lists.max_(["2026-01-01", "2026-02-30", "2026-01-03"]), "Row 2: A date is needed"),
        (lambda: lists.sort(["01/02/2026", "03/02/2026"]), "Row 1: .* could be"),
        (lambda: lists.sort(["13/02/2026", "02/13/2026"]), "Row 2: .* another order .* row 1"),
        (lambda: lists.sort(table(a=[1]), ["a"], [True, False]), "2 in descending"),
        (lambda: lists.median(["", None]), "only blanks"),
        (lambda: lists.median(["tea"]), "A number is needed"),
        (lambda: lists.max_([POUND, EURO]), "Row 2: .* another currency"),
        (lambda: shapes.running(table(a=[POUND, EURO]), "a"), 'Row 2 of "a": .* another currency'),
        (lambda: shapes.running(table(a=[1, ""]), "a"), 'Row 2 of "a"'),
        (lambda: shapes.columns(table(a=[1]), "b"), 'no column "b"'),
        (lambda: shapes.columns([1], "b"), "Row 1: A table's rows are records"),
        (lambda: shapes.rename(table(a=[1], b=[2]), {"a": "b"}), "Two columns"),
        (lambda: shapes.stack(table(a=[1])), "a list of tables"),
        (lambda: shapes.lookup(table(k=["a"]), table(k=["a", "A"], n=[1, 2]), "k"), "Rows 1 and 2 .* disagree"),
        (lambda: shapes.compare(table(k=["a", "A"]), table(k=["a"]), "k"), "Rows 1 and 2 of the old table"),
        (lambda: shapes.pivot(table(a=range(5000), b=range(5000)), "a", "b"), "The limit is"),
        (lambda: match(table(d=["01/02/2026"]), table(d=["2026-02-01"]), "d"), "could be"),
    ],
)
def test_refusals(call, said):
    with pytest.raises(Problem, match=said):
        call()


def test_a_decimal_mark_is_settled_for_the_whole_column():
    rows = table(k=["EUR", "GBP", "EUR"], a=["1.200", "1.003,50", "1.100"])
    assert [*totals(rows, "k", "a", median="a")[0].values()] == ["EUR", 2, 2300, 1150]


def test_each_currency_may_be_summed_apart():
    rows = table(k=["GBP", "EUR", "gbp"], a=["£1", "€2", "£4"])
    assert [to_text(row["median a"]) for row in totals(rows, "k", median="a")] == ["£2.50", "€2.00"]
    assert [to_text(row["running a"]) for row in shapes.running(rows, "a", "k")] == ["£1.00", "€2.00", "£5.00"]


def test_blanks():
    assert lists.sort([2, "", 3], descending=True) == [3, 2, ""]
    assert [tool([4, "", 2, None]) for tool in (lists.min_, lists.max_, lists.median)] == [2, 4, 3]
    assert lists.unique(table(a=["", ""], b=[1, 1])) == table(a=[""], b=[1])
    assert totals(table(d=["", "2026-01-05"], n=["", 1]), "d", period="day", max_="n") == [
        {"day": "2026-01-05", "count": 1, "max n": 1},
        {"day": "", "count": 1, "max n": ""},
    ]
    assert shapes.compare(table(k=[""]), table(k=[""]), "k")["same"] == []


@pytest.mark.parametrize(
    "headings",
    [
        ["Jan", "February", "Apr", "(blank)"],
        ["Dec 2025", "Apr 2026"],
        ["2", "10"],
        ["Q4 2025", "Q1 2026"],
        ["9 Jan 2026", "1 Feb 2026"],
    ],
)
def test_headings_go_in_calendar_order(headings):
    rows = [{"k": "a", "top": heading.replace("(blank)", "")} for heading in reversed(headings)]
    assert [*shapes.pivot(rows, "k", "top")[0]] == ["k", *headings]


def test_a_column_keeps_its_spelling_of_true_and_false():
    rows = [{truth_column("Paid", "N", "Y"): True, "n": 1}]
    made = [
        shapes.stack([[{"paid": ""}], rows]),
        shapes.columns(rows, "paid"),
        shapes.rename(rows, {"paid": "Done"}),
        totals(rows, "paid"),
    ]
    assert [next(iter(each[-1])).words for each in made] == [("N", "Y")] * 4


def test_what_is_left_out_is_said():
    with notices.collected() as said:
        assert shapes.stack([table(a=[1]), [], table(A=[2], b=[3])]) == table(a=[1, 2], b=["", 3])
        found = shapes.lookup(table(k=["Acme Ltd", "Birch", ""]), table(k=["ACME", ""], n=[1, 2]), "k", fuzzy=True)
    assert lists.column(found, "n") == [1, "", ""]
    first, second = said.values()
    assert '"b"' in first and "2 of 3 rows" in second


def test_a_change_of_currency_is_a_change():
    found = shapes.compare(table(k="ab", n=[POUND, "£5"]), table(K="ab", N=[EURO, "£5.00"]), "k")
    assert [[*row] for row in found["changed"]] == [["K", "N", "old N"]] and len(found["same"]) == 1


def test_empty_tables():
    assert shapes.pivot([], "a", "b", "c", period="month") == shapes.running([], "a") == shapes.previous([], "a") == []
    assert totals([], "a", median="b") == lists.unique([]) == lists.sort([], ["a"]) == shapes.stack([]) == []
    assert shapes.lookup(table(k=[1]), [], "k", fields="n") == table(k=[1], n=[""])
    assert shapes.compare([], table(k=[1]), "k")["added"] == table(k=[1])
