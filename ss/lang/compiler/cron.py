"""A schedule as people write it, in the spelling that cronsim takes."""

import re

_MONTHS = "JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER"
_DAYS = "SUNDAY MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY"
# Each field's first and last value, and the names of its values.
_FIELDS = ((0, 59, ""), (0, 23, ""), (1, 31, ""), (1, 12, _MONTHS), (0, 6, _DAYS))
_RANGE = re.compile(r"([0-9]{1,2})-([0-9]{1,2})(?:/([1-9][0-9]?))?")


def standard_cron(cron: str) -> str:
    """Names become numbers, and a range that wraps round, as SAT-SUN and 22-2 do, runs forwards. Mistakes stay."""
    if len(fields := cron.upper().split()) != len(_FIELDS):
        return cron
    return " ".join(_field(text, *field) for text, field in zip(fields, _FIELDS, strict=True))


def _field(text: str, first: int, last: int, names: str) -> str:
    def number(word: re.Match[str]) -> str:
        return next((str(at) for at, name in enumerate(names.split(), first) if name.startswith(word[0])), word[0])

    terms = re.sub(r"\b[A-Z]{3,}\b", number, text).split(",")
    return ",".join(_forwards(term, first, last, names == _DAYS) for term in terms)


def _forwards(term: str, first: int, last: int, is_weekday: bool) -> str:
    if not (found := _RANGE.fullmatch(term)):
        return term
    start, end, step = int(found[1]), int(found[2]), int(found[3] or 1)
    if not first <= end < start <= last + is_weekday or (last == 31 and step > 1):  # months differ in length
        return term
    if step > 1:
        return ",".join(map(str, [*range(start, last + 1), *range(first, end + 1)][::step]))
    if is_weekday and end == 0:  # Sunday is 7 too
        return _span(start, 7)
    return _span(first, end) if start > last else f"{_span(start, last)},{_span(first, end)}"


def _span(start: int, end: int) -> str:
    return str(start) if start == end else f"{start}-{end}"
