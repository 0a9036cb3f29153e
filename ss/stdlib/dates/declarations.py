"""The standard tools that count with dates."""

import re
from datetime import date, timedelta

from ss.lang import values
from ss.lang.diagnostics import Problem, shorten
from ss.lang.values import Number
from ss.stdlib.registry import tool


@tool(
    gives="the date {days} days after {date}",
    example='%print (%add_days "2026-01-31" 7)  # prints: 2026-02-07',
    after="fill",
)
def add_days(date: str, days: Number) -> str:
    """The date this many days later, or earlier if it is negative."""
    try:
        return (_date(date) + timedelta(values.to_whole(days))).isoformat()
    except OverflowError:
        raise Problem("That date is outside the years 1 to 9999.", "Check the number of days.") from None


@tool(
    gives="the days from {from} to {to}",
    example='%print (%days_between "2026-01-31" "2026-02-07")  # prints: 7',
    after="add_days",
)
def days_between(from_: str, to: str) -> int:
    """How many days later the second date is."""
    return (_date(to) - _date(from_)).days


def _date(text: str) -> date:
    try:
        return date.fromisoformat(re.split("[T ]", text.strip())[0])
    except ValueError:
        hint = "Write the year first, as in 2026-01-31. To get that from the model, add `as date` to the infer."
        raise Problem(f'"{shorten(text)}" is not a date that can be read in only one way.', hint) from None
