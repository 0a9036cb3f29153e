"""Amounts and dates, held against `decimal` and `datetime`."""

import copy
import operator
import pickle
import re
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ss.lang import values
from ss.lang.diagnostics import Problem
from ss.lang.spelling import Currency, spelt_number, spelt_text, truth_column
from ss.vm.indexes import Indexes

seeded = settings(derandomize=True, deadline=None)
CODES = {"£": "GBP", "$": "USD", "€": "EUR"}
SIGNS = st.sampled_from([*CODES])
SUMS = st.integers(-(10**9), 10**9).map(lambda pence: Decimal(pence) / 100)
ORDERS = (operator.lt, operator.le, operator.gt, operator.ge)
TIMES = st.datetimes(datetime(2026, 3, 29), datetime(2026, 4, 2)).map(lambda at: at.replace(second=0, microsecond=0))
ZONES = st.integers(-11, 12).map(lambda hours: timezone(timedelta(hours=hours)))
SPELT = [
    spelt_number(1200, "1,200", Currency("GBP", "£"), "#,##0"),
    spelt_number(1.1, "1.10"),
    spelt_text("2026-01-31", "31 Jan 2026", pattern="d mmm yyyy"),
    spelt_text("€15.490", "€15.490", 15490),
    truth_column("paid", "No", "Yes"),
]


def money(sign, amount):
    return f"{'-' * (amount < 0)}{sign}{abs(amount):,.2f}"


def seen(number):
    currency = values.currency_of(number)
    return Decimal(repr(number)), currency and currency.code


@seeded
@given(SIGNS, SUMS, SUMS, st.integers(1, 999))
def test_arithmetic_is_exact_and_keeps_the_currency(sign, a, b, times):
    one, other, code = money(sign, a), money(sign, b), CODES[sign]
    assert seen(values.add(one, other)) == (a + b, code)
    assert seen(values.subtract(float(a), other)) == (a - b, code)
    assert seen(product := values.multiply(times, one)) == (a * times, code)
    assert seen(values.divide(product, times)) == (a, code)
    assert not a or seen(values.divide(product, one)) == (times, None)


@seeded
@given(SIGNS, st.lists(SUMS, min_size=1))
def test_a_running_total_never_drifts(sign, amounts):
    total = 0
    for amount in amounts:
        total = values.add(total, money(sign, amount))
    assert values.to_text(total) == money(sign, sum(amounts))


@seeded
@given(st.permutations([*CODES]), SUMS.filter(bool))
def test_currencies_do_not_mix(signs, amount):
    one, other = values.add(money(signs[0], amount), 0), money(signs[1], amount)
    for operation in (values.add, values.subtract, values.multiply, values.divide, values.ordered):
        with pytest.raises(Problem, match="different currencies"):
            operation(one, other)
    assert not values.equal(one, other)
    assert values.equal(one, money(signs[0], amount)) and values.equal(float(amount), one)


@seeded
@given(TIMES, TIMES, st.sampled_from(["%Y-%m-%d %H:%M", "%d %b %Y %I:%M %p", "%B %d, %Y %H:%M", "%d-%b-%y %H:%M"]))
def test_dates_compare_by_time_and_a_day_is_whole(a, b, form):
    for compare in ORDERS:
        assert compare(*values.ordered(a.strftime(form), b.isoformat())) == compare(a, b)
        assert compare(*values.ordered(a.strftime(form), "2026-03-31")) == compare(a.date(), date(2026, 3, 31))
    assert values.equal(a.strftime(form), "31 March 2026") == (a.date() == date(2026, 3, 31))


@seeded
@given(TIMES, TIMES, ZONES, ZONES)
def test_times_compare_across_zones(a, b, here, there):
    a, b = a.replace(tzinfo=here), b.replace(tzinfo=there)
    assert operator.lt(*values.ordered(a.isoformat(), b.isoformat())) == (a < b)
    assert values.equal(a.isoformat(), a.astimezone(there).isoformat())


def test_a_date_that_could_be_two_is_an_error_only_where_that_matters():
    assert values.equal("01/02/2026", "1/2/2026")
    assert not values.equal("01/02/2026", "02/01/2026") and not values.equal("01/02/2026", "2026-05-05")
    with pytest.raises(Problem, match="could be"):
        values.equal("01/02/2026", "2026-02-01")


CELLS = st.sampled_from(
    [
        *(7, "7", "07", "£7", "$7", "£7.00", values.add("£7", 0), 15490, "€15.490", 1.1, "a", "A", True, None, *SPELT),
        *("2026-01-31", "31 Jan 2026", "2026-01-31 23:30", "2026-01-31T23:30-02:00", "2026-02-01T01:30Z", "01/02/2026"),
    ]
)


@settings(seeded, max_examples=500)
@given(st.lists(CELLS | st.lists(CELLS, max_size=1), max_size=4), CELLS | st.lists(CELLS, max_size=1))
def test_the_index_finds_what_equality_does(some, item):
    whole, indexes = [*range(100, 140), *some], Indexes()
    assert not any(indexes.finds(-1, whole) for _ in range(9))
    try:
        expected = [values.equal(item, each) for each in whole]
    except Problem as problem:
        assert "could be" in str(problem)
    else:
        assert indexes.finds(item, whole) == any(expected)
        assert expected == [values.equal(each, item) for each in whole]


@seeded
@given(st.text("abA ", max_size=8), st.lists(st.text("aB ", max_size=2), min_size=2, max_size=4))
def test_a_pattern_fits_what_a_regular_expression_does(text, pieces):
    expected = re.fullmatch(".*".join(pieces).strip(), text.strip(), re.IGNORECASE)
    assert values.like_pattern(text, *pieces) == bool(expected)


def test_many_stars_do_not_backtrack():
    assert not values.like_pattern("a" * 1_000_000, "", *["a"] * 500, "b", "")


@pytest.mark.parametrize("value", SPELT)
def test_spelling_survives_copying_and_plain_drops_it(value):
    def spelling(each):
        return type(each), each, [getattr(each, n, None) for n in ("text", "pattern", "currency", "number", "words")]

    pickled = [pickle.loads(pickle.dumps(value, protocol)) for protocol in range(pickle.HIGHEST_PROTOCOL + 1)]
    assert all(spelling(each) == spelling(value) for each in (copy.deepcopy(value), *pickled))
    [[plain]] = values.plain([[value]])
    assert plain == value and type(plain) in (int, float, str)
