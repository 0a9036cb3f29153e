"""Finds the months, quarters or weeks that a chart's rows leave out, so that it can show them as gaps."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from itertools import accumulate, pairwise
from math import gcd
from typing import NamedTuple

_MONTHS = ("%Y-%m", "%Y-%m-01", "%b %Y", "%B %Y", "%b-%y", "%b-%Y", "%m/%Y", "%Y/%m", "%m.%Y", "%b", "%B")


class Periods(NamedTuple):
    numbers: list[int]  # each row's, where the next period has the next number
    label: Callable[[int], str]


def periods_of(labels: list[str]) -> Periods | None:
    """None unless the labels are all months, all quarters or all weeks."""
    for pattern in _MONTHS:
        with suppress(ValueError):
            return _months([datetime.strptime(each.replace("Sept ", "Sep "), pattern) for each in labels], pattern)
    if all(re.fullmatch(r"[0-9]{4}-Q[1-4]", each) for each in labels):
        return Periods([int(each[:4]) * 4 + int(each[-1]) - 1 for each in labels], lambda n: f"{n // 4}-Q{n % 4 + 1}")
    with suppress(ValueError):
        weeks = [datetime.strptime(f"{each}-1", "%G-W%V-%u").toordinal() // 7 for each in labels]
        return Periods(weeks, lambda week: f"{date.fromordinal(week * 7 + 1):%G-W%V}")
    return None


def _months(days: list[datetime], pattern: str) -> Periods:
    numbers = [each.year * 12 + each.month - 1 for each in days]
    if "y" not in pattern.lower():  # names alone may go on into the next year, but not for more than a year
        onward = [*accumulate(((after - before) % 12 for before, after in pairwise(numbers)), initial=numbers[0])]
        numbers = onward if onward[-1] - onward[0] < 12 else numbers
    step = gcd(12, *(each - numbers[0] for each in numbers)) if pattern.endswith("-01") else 1
    step = step if step > 2 else 1  # dates that are whole quarters or years apart leave no month out
    start = numbers[0] % step

    def label(number: int) -> str:
        year, month = divmod(number * step + start, 12)
        return date(year, month + 1, 1).strftime(pattern)

    return Periods([each // step for each in numbers], label)
