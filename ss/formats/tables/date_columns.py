"""A column of dates: the order of day, month and year that fits it, and the odd cells that stay as they are."""

import datetime
import re
from collections import Counter
from functools import lru_cache
from itertools import islice

from ss.lang import dates, money
from ss.lang.spelling import spelt_text

_SAMPLE = 200
_OUTVOTED = 3  # this many dates that fit only one order make a lone one in another order an odd cell
# The usual forms are read here, as dateutil takes twenty times as long.
_CLOCK = re.compile(r"([01]?\d|2[0-3])(:[0-5]\d)(:[0-5]\d)?(?:([AaPp])[Mm])?", re.ASCII)
_DAY = re.compile(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)|(\d\d?)([-/.])(\d\d?)\6(\d{4})", re.ASCII)
_SHORT = re.compile(r"\d\d([-/.])\d\d\1\d\d")
_LIKE_A_CODE = re.compile(r"\s*\d\d([-.])\d\d\1\d\d\s*")  # a bank's sort code, or a version
_DIGIT, _YEAR = re.compile(r"\d"), re.compile(r"\d{4}")


def readings(cells: list[str], order: str) -> tuple[dict[str, dict[str, str]], bool]:
    """What its texts become in each order that fits the column, and whether it can be nothing but dates."""
    texts = dict.fromkeys(cells)
    if not any(meanings(text, order) for text in islice(filter(_DIGIT.search, texts), _SAMPLE)):
        return {}, False
    found: dict[str, dict[str, str]] = {each: {} for each in ([order] if order else dates.ORDERS)}
    same: dict[str, str] = {}  # in every order
    odd, dated = list[str](), list[str]()
    for text in texts:
        if not (meant := meanings(text, order)) or (order and order not in meant):
            if text.strip():
                odd.append(text)
            else:
                same[text] = ""
            continue
        dated.append(text)
        if len(meant) == 3 and (one := meant["dmy"]) == meant["mdy"] == meant["ymd"]:
            if one != text:
                same[text] = spelt_text(one, text)
        else:
            for each, value in meant.items():
                if each in found:
                    found[each][text] = value
    if not dated or (odd and not _are_few(odd, dated, cells, order)):
        return {}, False
    fitting = {
        each: same | {text: spelt_text(value, text) for text, value in found[each].items()} if found[each] else same
        for each in _fitting(found)
    }
    return fitting, not odd and len(fitting) > 1 and all(map(_YEAR.search, dated))


def meanings(text: str, order: str = "") -> dict[str, str]:
    """A text in the standard form, by each order that fits it."""
    if not 5 < len(text := money.in_usual_signs(text).strip()) <= 60:
        return {}
    if ":" not in text:
        return _days(text, order)
    day, _, time = text.rpartition("T" if text[10:11] == "T" else " ")
    if len(time) == 2:  # AM or PM
        day, _, hour = day.rpartition(" ")
        time = hour + time
    if (clock := _clock(time)) is None:
        return _parsed(text)
    return {each: value + clock for each, value in _days(day, order).items()} or _parsed(text)


@lru_cache(4096)
def _clock(text: str) -> str | None:
    """A time as it follows a day in the standard form, which leaves out midnight."""
    if not (found := _CLOCK.fullmatch(text)) or (found[4] and int(found[1]) > 12):
        return None
    hours, minutes, seconds, half = found.groups()
    hour = int(hours) % 12 + 12 * (half in "Pp") if half else int(hours)
    return f" {hour:02}{minutes}{seconds or ':00'}".removesuffix(" 00:00:00")


@lru_cache(4096)
def _days(text: str, order: str) -> dict[str, str]:
    if not (found := _DAY.fullmatch(text)):
        short = _SHORT.fullmatch(text) if order == "ymd" else None
        return _parsed(text.replace(short[1], "-") if short else text)
    year, _, month, day, first, mark, second, last = found.groups()
    if year or mark == ".":
        only = _standard(year, month, day) if year else _standard(last, second, first)
        return dict.fromkeys(dates.ORDERS, only) if only else {}
    both = {"dmy": _standard(last, second, first), "mdy": _standard(last, first, second)}
    return {each: value for each, value in both.items() if value}


def _standard(year: str, month: str, day: str) -> str:
    try:
        return datetime.date(int(year), int(month), int(day)).isoformat()
    except ValueError:
        return ""


def _parsed(text: str) -> dict[str, str]:
    return {order: str(moment).removesuffix(" 00:00:00") for order, moment in dates.readings(text).items()}


def _are_few(odd: list[str], dated: list[str], cells: list[str], order: str) -> bool:
    """Whether these are a few odd cells among dates, and not codes or notes of which some look like dates."""
    if not order and any(map(_DIGIT.search, odd)) and all(map(_LIKE_A_CODE.fullmatch, dated)):
        return False
    return len(odd) <= sum(map(Counter(cells).__getitem__, dated))


def _fitting(found: dict[str, dict[str, str]]) -> list[str]:
    """The orders that fit every date. If the dates disagree, none does, unless a lone one is outvoted."""
    every = set[str]().union(*found.values())
    if whole := [order for order, fits in found.items() if len(fits) == len(every)]:
        return whole
    best, second = sorted(found, key=lambda order: -len(found[order]))[:2]
    outvoted = len(every) - len(found[best]) == 1 and len(found[best].keys() - found[second].keys()) >= _OUTVOTED
    return [best] if outvoted else []
