"""The standard tools that count with dates."""

import re
from collections.abc import Callable
from datetime import date, timedelta
from functools import cache

from ss.lang import dates, values
from ss.lang.diagnostics import Problem, shorten
from ss.lang.values import Number, Value
from ss.stdlib.registry import tool


@tool(
    gives="the date {days}[ working{working?}] days after {date}",
    example='%print (%add_days "2026-01-31" 7)  # prints: 2026-02-07',
    after="fill",
)
def add_days(date: str, days: Number, working: bool = False) -> str:
    """The date this many days later, or earlier if it is negative."""
    day, count = _date(date), values.to_whole(days)
    try:
        if working and count:
            weeks, rest = divmod(_working_days(day, included=count > 0) + count - (count > 0), 5)
            return day.fromordinal(7 * weeks + rest + 1).isoformat()
        return (day + timedelta(count)).isoformat()
    except (OverflowError, ValueError):
        raise _out_of_range("days") from None


@tool(
    gives="the[ working{working?}] days from {from} to {to}",
    example='%print (%days_between "2026-01-31" "2026-02-07")  # prints: 7',
    after="add_days",
)
def days_between(from_: str, to: str, working: bool = False) -> int:
    """How many days later the second date is."""
    first, last = _date(from_), _date(to)
    if working:
        return _working_days(last, included=last > first) - _working_days(first, included=last > first)
    return (last - first).days


@tool(
    gives="the date {months} months after {date}",
    example='%print (%add_months "2026-01-31" 1)  # prints: 2026-02-28',
)
def add_months(date: str, months: Number) -> str:
    """The date this many months later, or earlier if it is negative. A day that the month lacks becomes its last."""
    day = _date(date)
    year, month = divmod(day.year * 12 + day.month - 1 + values.to_whole(months), 12)
    if not 1 <= year <= 9999:
        raise _out_of_range("months")
    first = day.replace(year, month + 1, 1)
    length = 31 if month == 11 else (first.replace(year, month + 2) - first).days
    return first.replace(year, month + 1, min(day.day, length)).isoformat()


@tool(
    gives="the date in {text}[, read in the order {order}]",
    example='%print (%date "Due by 3rd March 2026.")  # prints: 2026-03-03',
)
def date_(text: Value, order: str = "") -> str:
    """The date in a text, year first. One that could be two, as 03/04/2026 could, needs order="dmy" or "mdy"."""
    if order and (order := order.lower()) not in dates.ORDERS:
        raise Problem(f'%date does not know order="{shorten(order)}".', 'Use "dmy" (day first), "mdy" or "ymd".')
    if not (written := _cell(text)):
        return ""
    if found := dates.moment(written, order):
        return str(found)
    return str(_finder()(written, order))


@cache
def _finder() -> Callable[[str, str], dates.Moment]:
    from ss.stdlib.dates.finding import date_in

    return date_in


@tool(gives="the year of {date}", example='%print (%year "31 Jan 2026")  # prints: 2026')
def year(date: Value) -> Value:
    """The year of a date, as a number."""
    return (text := _cell(date)) and _date(text).year


@tool(gives="the month of {date}", example='%print (%month "31 Jan 2026")  # prints: 1')
def month(date: Value) -> Value:
    """The month of a date, as a number from 1 to 12."""
    return (text := _cell(date)) and _date(text).month


@tool(
    gives="the day of the week of {date}[, as a number{number?}]",
    example='%print (%weekday "31 Jan 2026")  # prints: Saturday',
)
def weekday(date: Value, number: bool = False) -> Value:
    """The name of a date's day of the week, or with number=true, 1 for Monday to 7 for Sunday."""
    if not (text := _cell(date)):
        return ""
    return _date(text).isoweekday() if number else dates.WEEKDAYS[_date(text).weekday()]


def _cell(value: Value) -> str:
    if isinstance(value, (list, dict)):
        hint = "To do it to a whole column, use `update each`, and give it one field of each row."
        raise Problem(f"One date is needed here, but this is {values.describe(value)}.", hint)
    return "" if value is None else values.to_text(value).strip()


def _date(text: str) -> date:
    try:
        return date.fromisoformat(text[:10] if text[10:11] in " T" else re.split("[T ]", text.strip())[0])
    except ValueError:
        if found := dates.moment(text):
            return found.day
    if not text.strip():
        raise Problem("A date is needed here, but this is empty.", "Skip such rows first, with `where` or `if`.")
    hint = (
        'Write it as "2026-01-31" or "31 Jan 2026". (%date $text) finds the date in a sentence. '
        "To get one from the model, add `as date` to the infer."
    )
    raise Problem(f'"{shorten(text)}" is not a date.', hint)


def _working_days(day: date, included: bool) -> int:
    """How many of Monday to Friday there have been before this day, since the calendar's first, which is a Monday."""
    weeks, rest = divmod(day.toordinal() - 1 + included, 7)
    return 5 * weeks + min(rest, 5)


def _out_of_range(unit: str) -> Problem:
    return Problem("That date is outside the years 1 to 9999.", f"Check the number of {unit}.")
