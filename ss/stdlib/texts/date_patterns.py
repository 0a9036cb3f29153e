"""An Excel pattern for dates and times, such as d mmm yyyy. Names are in English on every computer."""

from collections.abc import Callable
from datetime import date, time

from ss.lang.dates import MONTHS, WEEKDAYS
from ss.stdlib.texts.pattern_tokens import Token, not_understood

_OF_DAY: dict[str, Callable[[date], str]] = {
    "d": lambda day: str(day.day),
    "dd": lambda day: f"{day.day:02}",
    "ddd": lambda day: WEEKDAYS[day.weekday()][:3],
    "dddd": lambda day: WEEKDAYS[day.weekday()],
    "m": lambda day: str(day.month),
    "mm": lambda day: f"{day.month:02}",
    "mmm": lambda day: MONTHS[day.month - 1][:3],
    "mmmm": lambda day: MONTHS[day.month - 1],
    "mmmmm": lambda day: MONTHS[day.month - 1][0],
    **dict.fromkeys(("y", "yy"), lambda day: f"{day.year % 100:02}"),
    **dict.fromkeys(("yyy", "yyyy"), lambda day: f"{day.year:04}"),
}
_OF_TIME: dict[str, Callable[[time], str]] = {
    "h": lambda clock: str(clock.hour),
    "hh": lambda clock: f"{clock.hour:02}",
    "h of 12": lambda clock: str(clock.hour % 12 or 12),
    "hh of 12": lambda clock: f"{clock.hour % 12 or 12:02}",
    "m of time": lambda clock: str(clock.minute),
    "mm of time": lambda clock: f"{clock.minute:02}",
    "s": lambda clock: str(clock.second),
    "ss": lambda clock: f"{clock.second:02}",
    "am/pm": lambda clock: "AM" if clock.hour < 12 else "PM",
    "a/p": lambda clock: "A" if clock.hour < 12 else "P",
}


def is_for_dates(tokens: list[Token]) -> bool:
    return any(token.code.startswith(("y", "m", "d", "h", "s", "a")) for token in tokens)


class DateSection:
    def __init__(self, tokens: list[Token], pattern: str) -> None:
        codes = ["", *(token.code for token in tokens if token.code not in ("", ".", ",")), ""]
        has_halves = "am/pm" in codes or "a/p" in codes
        self._parts: list[Token] = []
        at = 0
        for code, text in tokens:
            if code in ("", ".", ","):
                self._parts.append(Token("", text))
                continue
            at += 1
            if code in ("m", "mm") and (codes[at - 1].startswith("h") or codes[at + 1].startswith("s")):
                code += " of time"
            elif code.startswith("h") and has_halves:
                code += " of 12"
            if code not in _OF_DAY and code not in _OF_TIME:
                raise not_understood(pattern, f'"{text}" is no part of a date or a time')
            self._parts.append(Token(code, text))
        self.needs_day = any(part.code in _OF_DAY for part in self._parts)

    def written(self, day: date, clock: time) -> str:
        return "".join(
            [
                text if not code else _OF_DAY[code](day) if code in _OF_DAY else _OF_TIME[code](clock)
                for code, text in self._parts
            ]
        )
