"""The tools for single numbers, and amounts inside texts."""

from fractions import Fraction

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from ss.lang import prose, values
from ss.lang.diagnostics import Problem
from ss.lang.spelling import spelt_number, spelt_text
from ss.stdlib.numbers import declarations as numbers

PENCE = st.integers(-(10**11), 10**11)


def pounds(pence):
    return f"{'-' if pence < 0 else ''}£{abs(pence) // 100:,}.{abs(pence) % 100:02}"


@seed(24)
@given(PENCE, PENCE.filter(bool))
def test_amounts_are_exact_and_keep_their_currency(one, other):
    a, b = values.to_number(pounds(one)), values.to_number(pounds(other))
    whole = (abs(one) + 50) // 100 * (-100 if one < 0 else 100)
    results = numbers.add(a, b), numbers.remainder(a, b), numbers.absolute(a), numbers.round_(a)
    assert [*map(prose.in_text, results)] == [*map(pounds, (one + other, one % other, abs(one), whole))]
    assert prose.beside_sign(a, "£") == pounds(one).replace("£", "")
    assert Fraction(values.to_text(numbers.number(pounds(one)))) == Fraction(one, 100)


@pytest.mark.parametrize("tool", [numbers.add, numbers.remainder])
def test_two_currencies_are_refused(tool):
    with pytest.raises(Problem, match="different currencies"):
        tool(values.to_number("£10"), values.to_number("€3"))


def test_a_settled_cell_is_not_in_doubt():
    assert numbers.number(spelt_text("€15.490", "€15.490", values.to_number("€15490"))) == 15490


def test_a_value_in_a_text():
    assert prose.in_text(spelt_text("2026-01-31", "31 Jan 2026")) == "31 Jan 2026"
    assert prose.in_text([{"a": spelt_number(1.1, "1.10"), "b": values.add("£1", 0.5)}]) == '[{"a": 1.10, "b": 1.50}]'
    assert [*map(prose.beside_sign, (2.5, 40, "TBC", None))] == ["2.50", "40", "TBC", "null"]


@pytest.mark.parametrize(
    ("before", "after", "sign"),
    [("owes £", ".", "£"), ("", " EUR.", "EUR"), ("in A$", "", "A$"), ("", " £5 notes", ""), ("VAT ", "%", "")],
)
def test_the_sign_beside_a_place(before, after, sign):
    assert prose.sign_beside(before, after) == sign
