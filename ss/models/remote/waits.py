"""How long a server asks us to wait, whether it says so in a header, a field or a sentence."""

import re
import time
from typing import Any

_NUMBER = r"[0-9]{1,9}(?:\.[0-9]+)?"
_SECONDS = {"ms": 0.001, "milli": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86_400}  # by a unit's first letters
_PART = rf"({_NUMBER}) ?(ms|milli|s|m|h|d)(?:(?:ec|econd|second|in|inute|our|ay)s?)?(?![a-z])"
_IN_WORDS = re.compile(rf"(?:(?:again|retry)\W+(?:in|after)|wait(?: for)?)\W+(?:about )?((?:{_PART},? ?)+)")
_FIELD = re.compile(rf"retry.?(?:delay|after)(?:.?seconds)?\W+(?:seconds\W+)?({_NUMBER})s?(?![\w. ])")


def asked_wait(headers: Any, error: str) -> float | None:
    """The wait in seconds, if one is given. `error` is the whole error, as JSON."""
    from email.utils import mktime_tz, parsedate_tz

    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(_NUMBER, value := headers.get(name, "").strip()):
            return float(value) * unit
    if (date := parsedate_tz(value)) and date[0] < 10_000:
        return max(0.0, mktime_tz(date) - time.time())
    error = error.lower()
    waits = [float(seconds) for seconds in _FIELD.findall(error)]
    for said in _IN_WORDS.finditer(error):
        waits.append(sum(float(count) * _SECONDS[unit] for count, unit in re.findall(_PART, said[1])))
    return max(waits, default=None)  # Gemini rounds its field down, and has the exact wait in its sentence
