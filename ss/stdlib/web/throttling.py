"""How long a site that answers 429 asks to be left alone."""

import math
import time
from collections.abc import Iterator
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz

import httpx2

from ss.lang import values


def retry_after(headers: httpx2.Headers, body: bytes) -> float | None:
    """In seconds, or None if it does not say. Of two figures the smaller counts: Discord has sent milliseconds too."""
    figures = []
    for each in _given(headers, body):
        with suppress(TypeError, ValueError):
            figures.append(float(each))  # type: ignore[arg-type]
    return min((max(each, 0) for each in figures if math.isfinite(each)), default=None)


def _given(headers: httpx2.Headers, body: bytes) -> Iterator[object]:
    yield (header := headers.get("retry-after", ""))
    if until := _moment(header):
        yield until - (_moment(headers.get("date", "")) or time.time())  # by the site's clock, as ours may differ
    with suppress(ValueError):
        match values.from_json(body.decode()):
            case {"retry_after": seconds} | {"parameters": {"retry_after": seconds}}:  # Discord and Telegram
                yield seconds


def _moment(text: str) -> float | None:
    with suppress(ValueError, OverflowError):
        return mktime_tz(parts) if (parts := parsedate_tz(text)) else None
    return None
