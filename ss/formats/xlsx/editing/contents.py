"""What a cell stores for a value. The cell keeps its number format, unless that would show the value wrongly."""

import datetime
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ss.formats.xlsx import number_formats
from ss.formats.xlsx.cells import Stored, column_of, serial_of
from ss.formats.xlsx.number_formats import Format
from ss.lang import dates, values
from ss.lang.values import Value

_DAYS_TO_1904 = 1462
_DURATION = re.compile(r"(\d{1,6}):([0-5]\d)(?::([0-5]\d))?", re.ASCII)
_OF_TIME = ("date", "time", "duration")


class Content(NamedTuple):
    given: Value
    usual: Stored  # what a new workbook would store

    def stored(self, shown_as: Format, from_1904: bool) -> Stored:
        """The value for a cell in this format, and the format to give the cell instead, if any."""
        given, (value, pattern) = self.given, self.usual
        if value is None or isinstance(value, bool):
            return value, ""
        if shown_as.pattern == "@":
            return values.to_text(given), ""
        if isinstance(value, str):
            number = _number_shown_as(value, shown_as, from_1904)
            return value if number is None else number, ""
        own = _format_of(pattern)
        if isinstance(given, str) and dates.readings(given):
            if from_1904 and (value := value - _DAYS_TO_1904) < 0:
                return str(given), ""
            return values.tidy(value), "" if shown_as.kind == "date" else pattern
        currency, shown = own.currency, shown_as.currency
        if shown_as.kind in _OF_TIME or (currency and shown and currency.code != shown.code):
            return value, pattern
        is_dressed = bool(own.currency) or bool(getattr(given, "pattern", ""))
        return value, pattern if is_dressed and shown_as == Format() else ""


def contents_of(column: int, given: list[Value]) -> Iterator[Content]:
    return map(Content, given, column_of(column + 1, ["", *given]).cells[1:])


_format_of = lru_cache(256)(number_formats.format_of)


def _number_shown_as(text: str, shown_as: Format, from_1904: bool) -> values.Number | None:
    """The number that a cell in this format shows as this date, time or code."""
    if shown_as.kind == "code" and (digits := text.replace("-", "")).isdecimal() and len(digits) <= 15:
        return int(digits) if number_formats.number_cell(str(int(digits)), shown_as, False) == text else None
    if shown_as.kind in ("time", "duration") and (found := _DURATION.fullmatch(text)):
        return (int(found[1]) * 3600 + int(found[2]) * 60 + int(found[3] or 0)) / 86_400
    if shown_as.kind == "date" and (moment := dates.moment(text)) and not (moment.time and moment.time.tzinfo):
        days = serial_of(datetime.datetime.combine(moment.day, moment.time or datetime.time()))
        first = _DAYS_TO_1904 if from_1904 else 61  # spreadsheets disagree on the days before March 1900
        return values.tidy(days - _DAYS_TO_1904 * from_1904) if days >= first else None
    return None
