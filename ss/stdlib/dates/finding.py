"""The one date in a text, which may be a whole sentence."""

import re

from ss.lang import dates
from ss.lang.diagnostics import Problem, shorten

_START = rf"(?<![a-z0-9])(?=\d|{'|'.join(name[:3] for name in dates.MONTHS)})(?<!\d[-/.:])"
_DAY = re.compile(rf"{_START}(?P<day>{dates.DAY})(?![-/.:]?\d)", re.ASCII | re.IGNORECASE)
_LOOSE_YEAR = re.compile(r"[ ,]\d\d")  # in "on 5 March 12 came", 12 is no year
_CLOCK = re.compile(rf"(?:T|,? (?:at )?){dates.CLOCK}", re.ASCII | re.IGNORECASE)
_ZONE = re.compile(r" ?(?:[A-Z]{1,4}(?:[-+]\d\d?(?::?\d\d)?)?|[-+]\d\d:?\d\d)\b")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)")


def date_in(text: str, order: str) -> dates.Moment:
    text = " ".join(text.split())
    if compact := _COMPACT.fullmatch(text):
        text = "-".join(compact.groups())
    found: dict[dates.Moment, str] = {}
    for written in _written_dates(text):
        if not (moment := dates.moment(written, order)):
            raise Problem(f'"{written}" is not a date in the order "{order}".', "Check the date, or order=.")
        found.setdefault(moment, written)
        if len(found) > 1:
            one, other = found.values()
            raise Problem(f'This text has two dates: "{one}" and "{other}".', "Cut out the part that you mean first.")
    if not found:
        hint = 'A date needs its day, month and year, as in "2026-01-31" or "31 Jan 2026".'
        raise Problem(f'There is no date in "{shorten(text)}".', hint)
    return next(iter(found))


def _written_dates(text: str) -> list[str]:
    found, end = [], 0
    while day := _DAY.search(text, end):
        end = day.start() + 1
        if _LOOSE_YEAR.fullmatch(day[0][-3:]) and not day[0][:4].isdigit() and day[0] != text:
            continue
        ends = [day.end("day")]
        if (clock := _CLOCK.match(text, ends[0])) and not (clock[0][-1] in "mM" and text[clock.end() :][:1].isalpha()):
            ends += [each.end() for each in (clock, _ZONE.match(text, clock.end())) if each]
        for at in reversed(ends):
            if dates.readings(written := text[day.start() : at]):
                found.append(written)
                end = at
                break
    return found
