"""A regular expression's matches, in bounded time and memory."""

import math
import re
from functools import lru_cache
from itertools import islice

import regex

from ss.lang import limits
from ss.lang.diagnostics import Problem, shorten
from ss.lang.values import Value

SECONDS = 2.0  # for one search, and as much again for each million characters
_LONGEST, _MOST_REPEATS = 10_000, 100_000
_COUNT = re.compile(r"(\)?)\s*\{\s*(\d+)")


def matches(text: str, pattern: str) -> list[Value]:
    seconds = SECONDS * (1 + len(text) // 1_000_000)
    try:
        found = (each[0] for each in _compiled(pattern).finditer(text, timeout=seconds))
        return [*islice(filter(None, found), limits.LIST_LENGTH + 1)]  # any more would be refused
    except (TimeoutError, MemoryError):
        title = f'The search for "{shorten(pattern)}" could not finish in {seconds:g} seconds.'
        raise Problem(
            title, "Simplify the pattern. A repeat inside a repeat, as in (a+)+, is the usual cause."
        ) from None


@lru_cache(64)
def _compiled(pattern: str) -> "regex.Pattern[str]":
    if len(pattern) > _LONGEST or _repeats(pattern) > _MOST_REPEATS:
        title = f"This pattern is too large: the limits are {_LONGEST:,} characters and {_MOST_REPEATS:,} repeats."
        raise Problem(title, "Shorten it, or write + in place of a large count.")
    try:
        return regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        hint = r"To look for one of ( ) [ ] . * + ? itself, put \ before it."
        raise Problem(f'"{shorten(pattern)}" is not a regular expression: {error}.', hint) from None


def _repeats(pattern: str) -> int:
    """The most that its counts could multiply to. Compiling spells them out, and has no timeout."""
    counts = [(bool(group), max(1, int(digits[:12]))) for group, digits in _COUNT.findall(pattern)]
    singles = sum(count for is_group, count in counts if not is_group)
    return max(1, singles) * math.prod(count for is_group, count in counts if is_group)
