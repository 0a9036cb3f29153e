"""Amounts, and the tools that sum up, match, sample, fill in and score rows."""

import json
import random
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ss.formats.tables import columns
from ss.lang.diagnostics import Problem
from ss.stdlib.lists import declarations as lists
from ss.stdlib.numbers import declarations as numbers
from ss.stdlib.tables import rows
from ss.stdlib.texts import declarations as texts


@pytest.mark.parametrize(
    ("text", "number"),
    [
        *[(each, 1671.49) for each in ("£1,671.49", "1.671,49 €", "EUR 1 671,49", "CHF 1'671.49", " $1671.49 USD ")],
        *[(each, -40.75) for each in ("(40.75)", "-£40.75", "£-40.75", "40.75-", "−40,75 €", "(£40.75)", "$(40.75)")],
        *{"15%": 0.15, "12,5 %": 0.125, "$1,200": 1200, "₹1,23,456": 123456, "1.234.567": 1234567, "$.50": 0.5}.items(),
        *{"0.123": 0.123, "1e3": 1000, "5 kr": 5, 1.234: 1.234}.items(),
    ],
)
def test_number(text, number):
    assert numbers.number(text) == number


@pytest.mark.parametrize("text", ["1,234", "1.234", "€1,234", "1.234 €", "$1.234"])
def test_an_amount_that_could_be_two(text):
    with pytest.raises(Problem, match="could be"):
        numbers.number(text)
    assert {numbers.number(text, mark) for mark in ".,"} == {1234, 1.234}


@pytest.mark.parametrize("text", ["", "n/a", "5 kg", "£", "1,23,4", "£5-£7", "INV 12", "2026-01-31", "£5k", "(5", True])
def test_what_is_no_amount(text):
    with pytest.raises(Problem):
        numbers.number(text)


@given(st.integers(-(10**12), 10**12), st.sampled_from(["£{}", "{} €", "USD {}"]), st.sampled_from([",.", ".,", " ,"]))
def test_any_amount_reads_back(cents, form, marks):
    digits = f"{Decimal(cents) / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert numbers.number(form.format(digits)) == cents / 100


def test_sums_and_comparisons_take_money(run):
    source = """$a = ["£1,000.10", "£9.20", "GBP 100"]
        %print [(%sum $a), (%max $a), (%sort $a), $a[0] > 999, $a[2] == 100, $a[2] == "£100.00", $a[2] == "€100"]
        %print [$a[0] - $a[1], (%sum ["€1.234", "€5,50"])]"""
    first, second = map(json.loads, run(source).out.splitlines())
    assert first == [1109.3, "£1,000.10", ["£9.20", "GBP 100", "£1,000.10"], True, True, True, False]
    assert second == [990.9, 1239.5]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('%sum ["£1", "2", "€3"]', "Row 3: €3 is in another currency than £1, in row 1"),
        ('%sort ["£1", "€3"]', "another currency"),
        ('"£1" < "$2"', "different currencies"),
        ('"£1" + "€2"', "different currencies"),
        ('%totals [{"k": 1, "a": "€5"}, {"k": 1, "a": "€1,234"}] "k" sum="a"', 'Row 2 of "a": "€1,234" could be'),
        ('%totals [{"k": 1, "a": "€5"}, {"k": 1, "a": "£1"}] "k" sum="a"', "Row 2"),
        ('%totals [{"k": 1, "a": 5}, {"k": 1}] "k" sum="a"', 'Row 2: This record has no field "a"'),
        ('each $r in [{"a": 1}, {"a": ""}] where $r.a > 0', 'Row 2: Column "a": A number is needed'),
        ('%match [{"a": "£1"}] [{"a": "€1"}] "a"', "in GBP, and the right table's in EUR"),
        ('"€1.200" == 1200', "could be"),
        ('%max ["£9", "n/a", "n/a"]', "Row 2"),
        ('%totals [{"k": "a", "a": "€5"}, {"k": "b", "a": "£1"}] "k" sum="a"', "Row 2"),
        ('%totals [{"k": "GBP", "a": "£5"}, {"k": "€", "a": "€5"}, {"k": "€", "a": ""}] "k" sum="a"', "Row 3"),
        ('%fill "{amount:.2f}" {"amount": 3}', "needs {amount:.2f}"),
        ('%match [{"a": 1}] [{"b": 1}] "a"', "Row 1 of the right table"),
    ],
)
def test_bad_input_names_its_row(run, line, said):
    got = run(f"%print ({line})")
    assert got.status == 1 and said in got.err


SALES = [
    {"who": "Bo", "day": "2026-02-01", "due": 0.1, "tax": "£1"},
    {"who": "Al", "day": "2026-01-31 10:00:00", "due": 4, "tax": "£2.50"},
    {"who": "Bo", "day": "2026-02-11", "due": 0.2, "tax": "£1,000.00"},
]


def test_totals():
    assert rows.totals(SALES, "who", ["due", "tax"], "due") == [
        {"who": "Bo", "count": 2, "due": 0.3, "tax": 1001, "average due": 0.15},
        {"who": "Al", "count": 1, "due": 4, "tax": 2.5, "average due": 4},
    ]
    assert rows.totals(SALES, ["day", "who"], period="month") == [
        {"month": "2026-01", "who": "Al", "count": 1},
        {"month": "2026-02", "who": "Bo", "count": 2},
    ]
    assert rows.totals([], "who", "due") == []
    assert rows.totals([{"k": 1, "count": 5}, {"k": "1", "count": 6}], "k", "count") == [
        {"k": 1, "count": 2, "count 2": 11}
    ]


def named(*names, field="name"):
    return [{field: name} for name in names]


def test_an_exact_match_is_a_lookup():
    left, right = [{"id": 7, "a": 1}, {"id": 7, "a": 2}, {"id": "", "a": 3}], [{"id": "7", "a": 9}, {"id": "", "a": 8}]
    found = rows.match(left, right, "id")
    assert found["matched"] == [{"id": 7, "a": n, "id 2": "7", "a 2": 9} for n in (1, 2)]
    assert (found["left_only"], found["right_only"], found["doubtful"]) == (left[2:], right[1:], [])
    assert [row["candidates"] for row in rows.match(left, right, "id", once=True)["doubtful"]] == [right[:1]] * 2


def test_a_word_among_amounts_changes_nothing_for_them():
    left = [{"n": n, "a": a} for n, a in (("Ames", "£10.50"), ("Birch", "£40"), ("Cole", "TBC"), ("Dale", "£1,200"))]
    right = [{"n": n, "a": a} for n, a in (("Ames", "£50.10"), ("Birch", "-£40"), ("DALE", "£1,200.00"))]
    assert [row["n"] for row in rows.match(left, right, ["n", "a"], fuzzy=True)["matched"]] == ["Dale"]
    assert not rows.match(named("007", None), named("7"), "name")["matched"]
    assert lists.sort(["£900", "n/a", "£1,200", "£85"]) == ["£85", "£900", "£1,200", "n/a"]
    assert lists.sort(["(2)", "(1)", "612 345 678", ""]) == ["(1)", "(2)", "612 345 678", ""]


def test_one_payment_never_settles_two_invoices():
    bills = [{"who": "Acme Ltd", "due": "£1,200.00"}] * 2 + [{"who": "Acme Ltd", "due": "£5"}]
    paid = [{"from": "ACME", "sum": "1200"}, {"from": "ACME LIMITED", "sum": "£5.00"}]
    found = rows.match(bills, paid, ["who", "due"], ["from", "sum"], fuzzy=True)
    assert found["matched"] == [bills[2] | paid[1]] and len(found["doubtful"]) == 2


SAME = [
    ("Café Müller GmbH", "CAFE MULLER"),
    ("Smith & Sons Limited", "SMITH AND SONS LTD."),
    ("Northwind Trading", "NORTHWIND TRAD"),
    ("Harbour Logistics", "Harbor Logistcs"),
    ("Green Leaf Florists", "GREENLEAF FLORISTS"),
    ("Okafor, Ngozi", "Ngozi Okafor"),
    ("Priya Raman", "P RAMAN"),
    ("Delta International Services", "DELTA INTL SVCS"),
    ("International Business Machines", "I.B.M."),
    ("O'Neill Bros", "ONeill Brothers"),
    ("株式会社山田", "株式会社山田"),
]
OTHER = [
    ("North Street Garage", "South Street Garage"),
    ("Mark Jones", "Mary Jones"),
    ("Unit 101 Storage", "Unit 102 Storage"),
    ("Acme", "Acme Holdings"),
    ("Art", "Arthur"),
    ("AB Plumbing", "KG Plumbing"),
    ("INV-2026-01-02", "INV-2026-02-01"),
    ("Growth Fund II", "Growth Fund III"),
    ("Mr K Quill", "Mrs K Quill"),
    ("Birch Ltd", "Larch Ltd"),
]


@pytest.mark.parametrize("together", [False, True])
def test_a_fuzzy_match_forgives_spelling_and_nothing_more(together):
    matched = []
    for pairs in [SAME + OTHER] if together else [[pair] for pair in SAME + OTHER]:
        ours, theirs = zip(*pairs, strict=True)
        matched += rows.match(named(*ours), named(*theirs), "name", fuzzy=True)["matched"]
    assert [(row["name"], row["name 2"]) for row in matched] == SAME


def test_a_near_tie_is_doubtful_and_the_same_name_is_no_tie():
    right = named("John Smith", "Jane Smith", "Jon Smyth")
    found = rows.match(named("J Smith"), right[:2], "name", fuzzy=True)
    assert not found["matched"] and len(found["doubtful"][0]["candidates"]) == 2 and not found["right_only"]
    found = rows.match(named("JOHN SMITH"), right, "name", fuzzy=True)
    assert found["matched"] == [{"name": "JOHN SMITH", "name 2": "John Smith"}] and found["right_only"] == right[1:]


NAMES = st.lists(
    st.sampled_from(["Ann Lee", "A Lee", "ann lee", "Anne Lee", "Bo Ng", "Bo Ng Ltd", "Cy", ""]), max_size=12
)


@given(NAMES, NAMES, st.booleans(), st.booleans())
def test_a_match_loses_no_row(ours, theirs, fuzzy, once):
    left, right = (
        [{"name": name, side: at} for at, name in enumerate(names)] for side, names in (("l", ours), ("r", theirs))
    )
    found = rows.match(left, right, "name", fuzzy=fuzzy, once=once)
    assert sorted(row["l"] for part in ("matched", "left_only", "doubtful") for row in found[part]) == [
        *range(len(left))
    ]
    placed = [row["r"] for row in found["matched"] + found["right_only"]]
    doubted = [each["r"] for row in found["doubtful"] for each in row["candidates"]]
    assert {*placed, *doubted} == {*range(len(right))} and (not once or len(placed) == len({*placed}))


def test_a_sample_is_the_same_everywhere_and_fair():
    assert lists.sample([*range(100)], 5) == [1, 46, 61, 84, 91] != lists.sample([*range(100)], 5, seed=1)
    drawn = [item for seed in range(2000) for item in lists.sample([*range(10)], 3, seed)]
    assert all(520 < drawn.count(item) < 680 for item in range(10)) and lists.sample([1, 2], 5) == [1, 2]


def test_small_tools():
    assert [lists.last([1, 2, 3]), lists.last([1, 2, 3], 0), lists.last([1, 2], 5)] == [
        3,
        [],
        [1, 2],
    ]
    assert [numbers.remainder(*pair) for pair in ((7, 3), (-7, 3), (0.3, 0.1), (-5.5, 2))] == [1, 2, 0, 0.5]


def test_fill_fills_once_and_names_a_missing_field():
    record = {"name": "{sum}", "order_number": 7, "sum": None}
    assert texts.fill('{name}: {Order number}, {{name}} {"a": 1} p {color: red}', record) == (
        '{sum}: 7, {sum} {"a": 1} p {color: red}'
    )
    for field in ("sum", "total"):
        with pytest.raises(Problem, match=f"Line 2 of the template needs {{{field}}}"):
            texts.fill(f"Dear {{name}},\n{{{field}}}", record)


def test_score():
    pairs = [("a", "a")] * 7 + [("a", " A")] + [("a", "b"), ("c", "b"), ("a", ""), ("b", None)]
    found = rows.score([{"got": got, "known": known} for got, known in pairs], "got", "known")
    assert [found[name] for name in ("right", "total", "accuracy")] == [8, 10, 0.8]
    assert (round(found["low"], 4), round(found["high"], 4)) == (0.4902, 0.9433)  # Wilson's, from a table
    assert [(row["label"], row["precision"], row["recall"]) for row in found["labels"]] == [
        ("a", 8 / 9, 1),
        ("b", None, 0),
        ("c", 0, None),
    ]
    assert [row["got"] for row in found["mistakes"]] == ["a", "c"]


def test_the_quick_reading_of_a_column_agrees_with_the_general_one():
    dice, quick = random.Random(0), 0
    for _ in range(500):
        cells = dice.choices(["0", "-0", "12", "007", "-3.5", "2.00", "1.234", "9" * 15, "9" * 16, "", "1\n2"], k=2)
        if marks := columns._plain_numbers(made := [*cells], [".", ","]):
            quick += 1
            for mark, reading in (general := columns._numbers(cells, [".", ","]).readings).items():
                assert mark in marks and len(general) == len(marks)
                assert [(type(each), each) for each in made] == [(type(reading[c]), reading[c]) for c in cells]
    assert quick > 40


def test_a_lost_change_is_warned_of(run):
    loop = '$rows = [{"a": 1}]\nfor each $row in $rows:\n$row.b = 2\n%print BODY\nend'
    assert "update each $row in $rows" in run(loop.replace("BODY", "$row.a")).err
    nested = '$gs = [{"l": [1]}]\nfor each $g in $gs:\nupdate each $n in $g.l:\n$n = 2\nend\nend'
    assert "update each $g in $gs" in run(nested).err
    assert not any(run(loop.replace("BODY", used)).err for used in ("$row.b", "$row", '"$row.b"'))
