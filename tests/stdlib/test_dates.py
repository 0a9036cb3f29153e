"""Dates as people write them, and the tools that count with them."""

from datetime import date, datetime, timedelta

import numpy
import pytest
from dateutil.relativedelta import relativedelta
from hypothesis import given, seed
from hypothesis import strategies as st

from ss.lang import dates
from ss.lang.diagnostics import Problem
from ss.stdlib.dates import declarations as tools

DAYS = st.dates(date(1950, 1, 1), date(2049, 12, 31))
FORMS = {
    "%d/%m/%Y %H:%M:%S": "dmy", "%m/%d/%y %I:%M:%S %p": "mdy", "%d %b %Y, %H:%M:%S": "", "%Y/%m/%d %H:%M:%S": "",
    "%A, %B %d, %Y at %I:%M:%S%p": "", "%d-%b-%y %H:%M:%S": "", "%d.%m.%Y %H:%M:%S": "", "%Y-%m-%dT%H:%M:%S": "",
}  # fmt: skip


@seed(24)
@given(DAYS, st.integers(0, 86399), st.sampled_from([*FORMS]), st.sampled_from(["{}", "Order 12 came on {} and left."]))
def test_a_written_date_is_read_back(day, second, form, sentence):
    whole = datetime(day.year, day.month, day.day) + timedelta(seconds=second)
    assert tools.date_(sentence.format(whole.strftime(form)), FORMS[form]) == str(whole)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Pay by the 3rd of March 2026.", "2026-03-03"), ("report_2026-01-31.csv", "2026-01-31"),
        (20260131, "2026-01-31"),
        ("Order 12 March 15, 2026", "2026-03-15"), ("5 Jan 2026 9.30pm", "2026-01-05 21:30:00"), (" ", ""),
        ("on 5 Jan 2026 at 9am EST, sharp", "2026-01-05 09:00:00-05:00"),
        ("5 Jan 2026 9:00-10:00", "2026-01-05 09:00:00"),
        ("Mon, 5 Jan 2026 09:00:00 +0530", "2026-01-05 09:00:00+05:30"), ("5 Jan 2026, 2 amps", "2026-01-05"),
        ("5 Jan 2026 12:00 GMT+1", "2026-01-05 12:00:00+01:00"), ("04/04/2026", "2026-04-04"),
    ],
)  # fmt: skip
def test_the_date_in_a_text(text, found):
    assert tools.date_(text) == found


@pytest.mark.parametrize(
    ("text", "order", "said"),
    [
        ("due 03/04/2026", "", "could be"), ("1 May 2026 to 3 May 2026", "", "two dates"),
        ("30 Feb 2026", "", "no date"),
        ("on 5 March 12 came", "", "no date"), ("March 2026", "", "no date"), ("10.11.12.13", "", "no date"),
        ("31/01/2026", "mdy", "in the order"), ("31/01/2026", "uk", "does not know"), (["a"], "", "a list"),
    ],
)  # fmt: skip
def test_no_date_is_guessed(text, order, said):
    with pytest.raises(Problem, match=said):
        tools.date_(text, order)


@seed(24)
@given(DAYS, st.integers(-400, 400))
def test_counting_agrees_with_numpy_and_dateutil(day, count):
    text = day.strftime("%d %B %Y")
    later = str(numpy.busday_offset(day, count, "backward" if count > 0 else "forward")) if count else str(day)
    assert tools.add_days(text, count, working=True) == later
    assert tools.days_between(text, later, working=True) == count
    assert tools.days_between(text, tools.add_days(text, count)) == count
    assert tools.add_months(text, count) == str(day + relativedelta(months=count))
    assert (tools.year(text), tools.month(text), tools.weekday(text)) == (day.year, day.month, day.strftime("%A"))


@seed(24)
@given(st.lists(st.tuples(DAYS, st.integers(0, 23), st.sampled_from(["+01:00", "-08:00"])), min_size=2, max_size=2))
def test_times_are_ordered_across_zones(parts):
    texts = [f"{day}T{hour:02}:00{zone}" for day, hour, zone in parts]
    one, other = dates.comparable(*map(dates.moment, texts))
    assert one - other == (datetime.fromisoformat(texts[0]) - datetime.fromisoformat(texts[1])).total_seconds()


def test_in_a_program(run):
    got = run(
        '%print [(%year ""), (%month null), (%weekday "1 Feb 2026" number=true)]\n%print (%add_months "9999-12-01" 1)'
    )
    assert got.out == '["", "", 7]\n' and "outside the years" in got.err
