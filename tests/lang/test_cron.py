"""Schedules with names, and with ranges that wrap round."""

from datetime import UTC, datetime
from itertools import product

import pytest
from cronsim import CronSim

from ss.apps.watch.schedules import mark_at, next_due
from ss.lang.compiler.cron import standard_cron
from ss.lang.compiler.triggers import schedule_in_words
from ss.lang.diagnostics import Problem

DAYS = ["SUN", "Mon", "tuesday", "WED", "Thurs", "FRI", "SAT"]


def parsed(cron):
    assert schedule_in_words(cron)
    return CronSim(standard_cron(cron), datetime(2026, 1, 1))


def test_every_range_of_days_and_hours():
    for start, end, step in product(range(7), range(7), (1, 2)):
        days = {(start + each) % 7 for each in range(0, (end - start) % 7 + 1, step)}
        assert {each % 7 for each in parsed(f"0 0 * * {DAYS[start]}-{DAYS[end]}/{step}").weekdays} == days
    for start, end, step in product(range(24), range(24), (1, 5)):
        hours = {(start + each) % 24 for each in range(0, (end - start) % 24 + 1, step)}
        assert parsed(f"0 {start}-{end}/{step} * * *").hours == hours


def test_the_other_parts():
    found = parsed("58-1,30 0 30-2 NOV-feb 7-1")
    assert (found.minutes, found.days, found.months) == ({58, 59, 0, 1, 30}, {30, 31, 1, 2}, {11, 12, 1, 2})
    assert found.weekdays == {0, 1}


def test_it_comes_due():
    sunday = datetime(2026, 5, 10, 2, 30, tzinfo=UTC).timestamp()
    assert next_due("0 22-2 * * SAT-SUN", mark_at(sunday, UTC), UTC) == sunday + 19.5 * 3600


@pytest.mark.parametrize("cron", ["0 25-2 * * *", "0 0 * * 8-1", "0 0 5-0 * *", "0 22-2/0 * * *", "0 0 * * MONK"])
def test_mistakes_stay_mistakes(cron):
    with pytest.raises(Problem, match="not a schedule"):
        schedule_in_words(cron)
