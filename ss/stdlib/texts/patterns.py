"""A value as text, by one of Excel's patterns."""

from datetime import date, time
from functools import lru_cache

from ss.lang import dates, prose, values
from ss.lang.diagnostics import Problem
from ss.lang.values import Value
from ss.stdlib.numbers.declarations import number
from ss.stdlib.texts.date_patterns import DateSection, is_for_dates
from ss.stdlib.texts.number_patterns import NumberSection
from ss.stdlib.texts.pattern_tokens import Token, not_understood, sections

_MIDNIGHT = time()


class Pattern:
    """Raises Problem if the pattern is not understood."""

    def __init__(self, pattern: str) -> None:
        found = sections(pattern)
        self._pattern = pattern
        self._for_text = found.pop() if len(found) == 4 or Token("@", "@") in found[-1] else None
        if self._for_text and any(token.code not in ("", "@", ".", ",") for token in self._for_text):
            raise not_understood(pattern, "its section for text can hold only @ and quoted words")
        self._for_dates = DateSection(found[0], pattern) if found and is_for_dates(found[0]) else None
        if self._for_dates and found[1:]:
            raise not_understood(pattern, "a pattern for dates has one section")
        if len(found) == 1 and all(token.code in ("", ".", ",", "%") for token in found[0]):
            raise not_understood(pattern, "it has no place for the value, such as 0")
        self._for_numbers = [] if self._for_dates else [NumberSection(each, pattern) for each in found]
        self._signs = prose.signs_in(" ".join("".join(t.text if not t.code else " " for t in s) for s in found))

    def written(self, value: Value) -> str:
        if isinstance(value, (float, int)) and not isinstance(value, bool):
            if self._for_numbers and not (self._signs and values.currency_of(value)):
                return self._number(value)
        elif value is None or (isinstance(value, str) and not value.strip()):
            return ""
        if self._for_text is not None and not self._fits(value):
            return "".join(prose.in_text(value) if code == "@" else text for code, text in self._for_text)
        if self._for_dates:
            return self._date(value, self._for_dates)
        amount = _number_in(value)
        for sign in self._signs:
            prose.check_sign(amount, sign)
        return self._number(amount)

    def _fits(self, value: Value) -> bool:
        if self._for_dates:
            return isinstance(value, str) and bool(dates.readings(value) or dates.time_of_day(value))
        return bool(self._for_numbers) and (values.as_number(value) is not None or bool(values.as_money(value)))

    def _number(self, amount: int | float) -> str:
        count = len(self._for_numbers)
        at = 1 if amount < 0 and count > 1 else 2 if amount == 0 and count > 2 else 0
        return self._for_numbers[at].written(amount, signed=not at)

    def _date(self, value: Value, section: DateSection) -> str:
        if isinstance(value, str):
            if found := dates.moment(value):
                return section.written(found.day, found.time or _MIDNIGHT)
            if not section.needs_day and (clock := dates.time_of_day(value)):
                return section.written(date.min, clock)
        title = f'The pattern "{self._pattern}" needs a date, but this is {values.describe(value)}.'
        raise Problem(title, 'A date looks like "2026-01-31" or "31 Jan 2026". (%date $text) finds one in a sentence.')


def _number_in(value: Value) -> int | float:
    found = values.as_amount(value)
    return number(value) if found is None else found


compiled = lru_cache(256)(Pattern)
