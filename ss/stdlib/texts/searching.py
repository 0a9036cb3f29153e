"""A regular expression's matches, in bounded time and memory."""

import math
import re
from itertools import islice

import regex

from ss.lang import limits
from ss.lang.diagnostics import Problem, shorten
from ss.lang.values import Value

SECONDS = 2.0  # for one search, and as much again for each million characters
_LONGEST, _MOST_REPEATS = 10_000, 100_000
_UNWATCHED_STEPS = 10_000_000
_COUNT = re.compile(r"(\)?)\s*\{\s*(\d+)")


class Search:
    def __init__(self, pattern: str) -> None:
        self._pattern, self._compiled = pattern, _compiled(pattern)
        # Watching the clock costs more than a short search. With no group, each choice multiplies the steps by at most
        # the text's length, so a text up to this long needs no watching.
        is_flat = "(" not in pattern and not re.search(r"\{(?![\d,]+\})", pattern)
        choices = len(re.findall(r"[*+?{|]|\\[XR]", pattern))
        self._short = (_UNWATCHED_STEPS / (len(pattern) + 1)) ** (1 / (choices + 1)) if is_flat else 0

    def matches(self, text: str) -> list[Value]:
        if len(text) < self._short:
            return [*filter(None, self._compiled.findall(text))]
        seconds = SECONDS * (1 + len(text) // 1_000_000)
        try:
            found = (each[0] for each in self._compiled.finditer(text, timeout=seconds))
            return [*islice(filter(None, found), limits.LIST_LENGTH + 1)]  # any more would be refused
        except (TimeoutError, MemoryError):
            title = f'The search for "{shorten(self._pattern)}" could not finish in {seconds:g} seconds.'
            hint = "Simplify the pattern. A repeat inside a repeat, as in (a+)+, is the usual cause."
            raise Problem(title, hint) from None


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
