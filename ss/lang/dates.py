"""Dates as people write them. dateutil parses the days, and nothing here guesses at one that could be two.

A date is a text. Its standard form is 2026-01-31, with 09:30:00 and +01:00 after it if it has a time and a zone.
"""

import re
from datetime import date, datetime, time, timedelta, timezone
from functools import cache, lru_cache
from typing import Any, NamedTuple

from ss.lang.diagnostics import Problem

ORDERS = ("dmy", "mdy", "ymd")
MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November",
    "December",
)  # fmt: skip
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_SHORT_MONTHS = frozenset(name[:3].lower() for name in MONTHS)
_LONGEST = 60
_FIRST_YEAR = 1950  # that two digits can stand for, as in Excel
_ZONES = {
    "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7,
    "MDT": -6, "PST": -8, "PDT": -7, "AEST": 10, "AEDT": 11, "JST": 9, "NZST": 12, "NZDT": 13,
    "UTC": 0, "GMT": 0, "Z": 0,
}  # fmt: skip

_STANDARD = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:\d\d)?)?", re.ASCII)
DAY = (
    r"(?P<digits>\d{4}(?P<a>[-/.])\d\d?(?P=a)\d\d?|\d\d?(?P<b>[-/])\d\d?(?P=b)(?:\d\d){1,2}"
    r"|\d\d?\.\d\d?\.\d{4}|\d\d\.\d\d\.\d\d)"
    r"|(?:\d\d?(?:st|nd|rd|th)?(?: of)?[-/. ]*[a-z]{3,9}|[a-z]{3,9}[-/. ]*\d\d?(?:st|nd|rd|th)?(?!\d))"
    r"[-/., ]*'?(?:\d\d){1,2}"
    r"|\d{4}[-/ ][a-z]{3,9}[-/ ]\d\d?"
)
CLOCK = r"\d\d?(?::\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]\.?m\.?)?|(?:\.\d\d)? ?[ap]\.?m\.?)"
_TIME = rf"{CLOCK} ?(?:[a-z]{{1,4}})?(?:[-+]\d\d?(?::?\d\d)?)?"
_PARTS = re.compile(r"(\d\d?)(?:[:.](\d\d)(?::(\d\d)(?:\.(\d+))?)?)? ?(?:([AP])\.?M\.?(?![A-Z]))?(.*)")
_WRITTEN = re.compile(
    rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{{0,6}}[.,]* )?(?P<day>{DAY})(?:(?:T|,? (?:at )?)(?P<time>{_TIME}))?",
    re.ASCII | re.IGNORECASE,
)


class Moment(NamedTuple):
    day: date
    time: "time | None" = None

    def __str__(self) -> str:
        return self.day.isoformat() if self.time is None else f"{self.day} {self.time.isoformat()}"

    @property
    def seconds(self) -> float:
        """Its place in time, for sorting. A time with no zone counts as UTC."""
        whole = datetime.combine(self.day, self.time or time())
        offset = whole.utcoffset()
        return (
            whole - datetime.min if offset is None else whole.replace(tzinfo=None) - datetime.min - offset
        ).total_seconds()


def readings(text: str) -> dict[str, Moment]:
    """What a text means in each order of day, month and year that fits it. Empty if it is no date."""
    return _readings(text) if 5 < len(text) <= _LONGEST else {}


def moment(text: str, order: str = "") -> Moment | None:
    """The date that a text is, or None. Raises Problem if it could be two, and no `order` says which."""
    found = readings(text)
    if len(found) == 3 and found["dmy"] is found["mdy"] is found["ymd"]:
        return found["dmy"]
    if order or len(different := dict.fromkeys(found.values())) < 2:
        return found.get(order) if order else next(iter(found.values()), None)
    hint = (
        f'Write the year first, say the order, as in (%date $text "{next(iter(found))}"), or give %read_table dates=.'
    )
    raise Problem(f'"{text.strip()}" could be {" or ".join(map(str, different))}.', hint)


def comparable(left: Moment, right: Moment) -> tuple[Any, Any]:
    """Two dates as `<` should see them. One with no time is its whole day, and one with no zone is in the other's."""
    if left.time is None or right.time is None:
        return left.day, right.day
    if (left.time.tzinfo is None) != (right.time.tzinfo is None):
        return (left.day, left.time.replace(tzinfo=None)), (right.day, right.time.replace(tzinfo=None))
    return left.seconds, right.seconds


def time_of_day(text: str) -> time | None:
    """The time that a text with no date is, as "9:30 pm" is."""
    try:
        return _time(text.strip()) if re.fullmatch(_TIME, text.strip(), re.ASCII | re.IGNORECASE) else None
    except (ValueError, OverflowError):
        return None


@lru_cache(8192)
def _readings(text: str) -> dict[str, Moment]:
    try:
        if _STANDARD.fullmatch(text := " ".join(text.split())):
            whole = datetime.fromisoformat(text)
            return dict.fromkeys(ORDERS, Moment(whole.date(), whole.timetz() if text[10:] else None))
        if not (found := _WRITTEN.fullmatch(text)):
            return {}
        clock = _time(found["time"]) if found["time"] else None
    except (ValueError, OverflowError):
        return {}
    days = _days(found["day"], bool(found["digits"]))
    if len(days) == len(ORDERS) and days["dmy"] == days["mdy"] == days["ymd"]:
        return dict.fromkeys(ORDERS, Moment(days["dmy"], clock))
    return {order: Moment(day, clock) for order, day in days.items()}


@lru_cache(65536)
def _days(text: str, in_digits: bool) -> dict[str, date]:
    numbers, days = re.findall(r"\d+", text), {}
    if not in_digits or len(numbers[0]) == 4:
        ways = dict.fromkeys(ORDERS, "ymd" if len(numbers[0]) == 4 else "dmy")
    else:  # with dots the day is first. With dashes, and two digits all through, even the year may be
        fits = {"dmy": True, "mdy": "." not in text, "ymd": "-" in text and {*map(len, numbers)} == {2}}
        ways = {order: order for order in ORDERS if fits[order]}
    for order, way in ways.items():
        if not (day := _parsed(text, way)):
            continue
        # dateutil falls back on another order, so see that it kept to this one.
        said = dict(zip(way if in_digits else way.replace("m", ""), map(int, numbers), strict=True))
        if (said["d"], said.get("m", day.month), said["y"] % 100) == (day.day, day.month, day.year % 100):
            days[order] = day
    return days if in_digits or any(word[:3] in _SHORT_MONTHS for word in re.findall("[a-z]+", text.lower())) else {}


@lru_cache(len(ORDERS))
def _parsed(text: str, way: str) -> date | None:
    try:
        whole: datetime = _parser().parse(text, datetime.min, dayfirst=way == "dmy", yearfirst=way == "ymd")
    except (ValueError, OverflowError):
        return None
    return whole.date()


def _time(text: str) -> time:
    """Nearly every time in a log is new, and dateutil takes thirty times as long over one."""
    if len(text) == 8 and text[2] == text[5] == ":":
        return time.fromisoformat(text)
    parts = _PARTS.fullmatch(text.upper())
    assert parts
    hours, minutes, seconds, fraction, half, zone = parts.groups("")
    hour = int(hours)
    if (half == "A" and hour > 12) or (half == "P" and not 0 < hour < 24):
        raise ValueError("no such hour")
    if zone.startswith("-") and ":" in zone and not seconds:
        raise ValueError("a span, as in 9:00-10:00")
    hour = hour % 12 + 12 * (half == "P") if half else hour
    return time(hour, int(minutes or 0), int(seconds or 0), int(fraction[:6].ljust(6, "0")), _zone(zone.strip()))


@lru_cache(256)
def _zone(text: str) -> timezone | None:
    if not text:
        return None
    if text in _ZONES:
        return timezone(timedelta(hours=_ZONES[text]))
    if not (found := re.fullmatch(r"(?:GMT|UTC)?([-+])(\d\d?):?([0-5]\d)?", text)):
        raise ValueError("an unknown time zone")
    return timezone(int(f"{found[1]}1") * timedelta(hours=int(found[2]), minutes=int(found[3] or 0)))


@cache
def _parser() -> Any:
    from dateutil.parser import parser, parserinfo

    class FixedCentury(parserinfo):
        """dateutil's own rule moves with today's date."""

        def convertyear(self, year: int, century_specified: bool = False) -> int:
            return year if century_specified or year >= 100 else _FIRST_YEAR + (year - _FIRST_YEAR) % 100

    return parser(FixedCentury())
