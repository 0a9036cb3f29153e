"""A column of dates as people write them: one order of day and month for all its cells, and the periods they are in."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date, datetime
from typing import Any

from ss.lang import dates, values
from ss.lang.amounts import in_row, is_blank, some_of
from ss.lang.dates import Moment
from ss.lang.diagnostics import Problem

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_MONTH = {name[:letters]: at + 1 for at, name in enumerate(_MONTHS) for letters in (3, 4, None)}
_WEEKDAY = {name[:letters]: at + 1 for at, name in enumerate(_WEEKDAYS) for letters in (3, 4, 5, None)}
_MONTH_OF_YEAR = re.compile(r"([12]\d{3})-(0[1-9]|1[0-2])|([a-z]{3,9}|\d\d?(?=/\d{4}))[-/., ]+([12]\d{3}|\d\d)")
_QUARTER = re.compile(r"q([1-4])(?:[-/ ](\d{4}))?|(\d{4})[-/ ]q([1-4])")
_STANDARD_LINES = re.compile(r"(?:\d{4}-\d\d-\d\d\n)++|(?:\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\n)++", re.ASCII)
_PERIODS: dict[str, Callable[[date], str]] = {
    "day": date.isoformat,
    "week": lambda day: "{:04}-W{:02}".format(*day.isocalendar()),
    "month": lambda day: f"{day.year:04}-{day.month:02}",
    "quarter": lambda day: f"{day.year:04}-Q{(day.month + 2) // 3}",
    "year": lambda day: f"{day.year:04}",
}


def are_dates(cells: list[Any]) -> bool:
    """Whether at least half of a column's filled cells are dates."""
    some = some_of(cells)
    return 2 * sum(isinstance(cell, str) and bool(dates.readings(cell)) for cell in some) >= len(some) > 0


def are_standard(texts: list[str]) -> bool:
    """Whether all are real dates in one standard form with no zone, so that their letters are in order of time."""
    if _STANDARD_LINES.fullmatch("\n".join(texts) + "\n"):
        with suppress(ValueError):
            return all(map(datetime.fromisoformat, texts))
    return False


def orders_of(readings: Iterable[dict[str, Moment]]) -> list[str]:
    """The orders of day, month and year that fit all these dates."""
    fits = set(map(tuple, readings))
    return [order for order in dates.ORDERS if all(order in each for each in fits)]


def moments_of(cells: list[Any], of: str = "", months: bool = False) -> dict[Any, Moment]:
    """What each filled cell means. With `months`, a month such as 2026-01 stands for its first day."""
    if not all(issubclass(kind, str | None) for kind in set(map(type, cells))):
        raise _no_date(cells, next(at for at, cell in enumerate(cells) if not isinstance(cell, str | None)), of)
    found, orders, settler = {}, set(dates.ORDERS), ""
    for text in dict.fromkeys(cells):
        if is_blank(text):
            continue
        if not (readings := dates.readings(text)):
            if not (first := months and _month_of_year(text)):
                raise _no_date(cells, cells.index(text), of)
            readings = dict.fromkeys(dates.ORDERS, Moment(first))
        if not orders <= readings.keys():
            if not (orders := orders & readings.keys()):
                title = f'"{text}" has its day and month in another order than "{settler}", in row '
                problem = Problem(f"{title}{cells.index(settler) + 1:,}.", "Write all the column's dates in one way.")
                raise in_row(cells.index(text), problem, of)
            settler = text
        found[text] = readings
    order, *others = sorted(orders)
    for text, readings in found.items() if others else ():
        if any(readings[other] != readings[order] for other in others):
            try:
                dates.moment(text)
            except Problem as problem:
                raise in_row(cells.index(text), problem, of) from None
    return {text: readings[order] for text, readings in found.items()}


def _no_date(cells: list[Any], at: int, of: str) -> Problem:
    hint = 'Correct it, or leave such rows out first with `where`. A date looks like "2026-01-31" or "31 Jan 2026".'
    return in_row(at, Problem(f"A date is needed here, but this is {values.describe(cells[at])}.", hint), of)


def periods_of(cells: list[Any], period: str, of: str) -> list[str]:
    """The name of each cell's period, or "" for a blank. Their order by alphabet is the calendar's."""
    if period not in _PERIODS:
        raise Problem(f'There is no period="{period}".', 'Use "day", "week", "month", "quarter" or "year".')
    if all(issubclass(kind, str) for kind in set(map(type, cells))) and are_standard([*filter(None, set(cells))]):
        cells = [cell[:10] for cell in cells]
    moments = moments_of(cells, of, months=period not in ("day", "week"))
    names = {text: _PERIODS[period](moment.day) for text, moment in moments.items()}
    return [names.get(cell, "") for cell in cells]


def _month_of_year(text: str) -> date | None:
    if not (found := _MONTH_OF_YEAR.fullmatch(text.strip().lower())):
        return None
    year, month = found[1] or found[4], found[2] or found[3]
    number = int(month) if month.isdigit() else _MONTH.get(month, 0)
    if len(year) == 2 and "-" not in text:  # Excel writes Jan-26, but Jan 26 may be a day
        return None
    return date(int(year) if year[2:] else 1950 + (int(year) - 1950) % 100, number, 1) if 1 <= number <= 12 else None


def _quarter(text: str) -> tuple[str, str] | None:
    found = _QUARTER.fullmatch(text)
    return (found[2] or found[3] or "", found[1] or found[4]) if found else None


def calendar_places(texts: list[str], names: bool = False) -> list[Any] | None:
    """The places in time of texts that are all months of years, or all quarters. `names` adds May and Monday."""
    for place in (_month_of_year, _quarter, *((_MONTH.get, _WEEKDAY.get) if names else ())):
        if all(place(text.strip().lower()) for text in texts):
            return [place(text.strip().lower()) for text in texts]
    return None
