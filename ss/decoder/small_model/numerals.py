"""The numbers that a line may stand for. This reads no line: it only bounds what a reading may hold."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from ss.decoder.pieces import Piece, cut, size, unnumbered

_ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_PLACES = "first second third fourth fifth sixth seventh eighth ninth tenth"
_COUNTS = {word: n for n, word in enumerate(_ONES.split())} | {w: 10 * n for n, w in enumerate(_TENS.split(), 2)}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}
_IMPLIED: dict[str, tuple[float, ...]] = {
    **{word: (n, n - 1) for n, word in enumerate(_PLACES.split(), 1)},
    **dict.fromkeys(("half", "halve", "halved"), (2, 0.5)),
    **dict.fromkeys(("double", "doubled", "twice", "square", "squared", "cent", "penny", "pennies"), (2,)),
    **dict.fromkeys(("even", "odd"), (2,)),
    **dict.fromkeys(("triple", "tripled", "treble", "thrice"), (3,)),
    **dict.fromkeys(("quadruple", "quadrupled"), (4,)),
    **dict.fromkeys(("last", "once", "single", "tomorrow", "yesterday"), (1,)),
    "quarter": (4, 0.25),
}
_UNITS: dict[str, tuple[float, ...]] = {  # how many of a smaller unit there are in one
    "minute": (60,), "hour": (60, 3600), "day": (1, 24, 86400), "week": (7,), "fortnight": (14,), "year": (12, 52, 365),
    "kilogram": (1000,), "kilometre": (1000,), "kilometer": (1000,), "litre": (1000,), "metre": (100,), "meter": (100,),
}  # fmt: skip
_HUNDREDTHS = re.compile(r"%|per ?cent|pct")


class Numeral(NamedTuple):
    text: str
    values: frozenset[float]  # each is rounded by `size`
    required: bool  # "one" and "first" are often no numbers at all


@lru_cache(maxsize=256)
def numerals_in(source: str) -> list[Numeral]:
    return [*numerals(cut(unnumbered(source)))]


def numerals(pieces: Sequence[Piece]) -> Iterator[Numeral]:
    words = [piece.exact.lower() if piece.kind in ("word", "number") else piece.text for piece in pieces]
    words = [word for word in words if word != "-"]
    at = 0
    while at < len(words):
        value, end = _number_at(words, at)
        if end > at:
            text, after = " ".join(words[at:end]), " ".join(words[end : end + 2])
            values = [value, *(value * each for each in _UNITS.get(after.split(" ")[0].removesuffix("s"), ()))]
            if _HUNDREDTHS.match(after):
                values += [value / 100, 1 + value / 100, 1 - value / 100, 100 + value, 100 - value]
                yield Numeral(f"{text} percent", frozenset(map(size, [100, *values[1:4]])), False)
            yield Numeral(text, frozenset(map(size, values)), text != "one")
        for word in words[at : max(end, at + 1)]:
            yield Numeral(word, frozenset(map(size, _implied(word))), False)
        at = max(end, at + 1)


def _implied(word: str) -> list[float]:
    inside = [float(each) for each in re.findall(r"\d{1,15}", word) if word[0].isalnum() or word[0] == "$"]
    if re.fullmatch(r"\d+,\d\d?", word):
        inside.append(float(word.replace(",", ".")))
    alone = [each[word] for each in (_COUNTS, _SCALES) if word in each]
    hundredths = [100] if _HUNDREDTHS.match(word) else []
    units = _UNITS.get(word.removesuffix("s").removesuffix("ly"), ())
    return [*inside, *alone, *hundredths, *_IMPLIED.get(word, ()), *units]


def _number_at(words: list[str], start: int) -> tuple[float, int]:
    """The longest number that starts here, and where it ends."""
    total, part, at = 0.0, 0.0, start
    if re.match(r"-?\d", words[at]):
        with suppress(ValueError):
            part, at = float(words[at]), at + 1
    while at < len(words):
        word, ahead = words[at], words[at + 1 : at + 3]
        scaled = at > start and words[at - 1] in (*_SCALES, "and")
        if word in _COUNTS and (at == start or scaled or (words[at - 1] in _TENS.split() and _COUNTS[word] < 10)):
            part += _COUNTS[word]
        elif word in _SCALES:
            part = (part or 1) * _SCALES[word]
            total, part = (total + part, 0) if _SCALES[word] >= 1000 else (total, part)
        elif at > start and word == "and" and ahead == ["a", "half"]:
            return total + part + 0.5, at + 3
        elif at > start and word == "point" and (digits := _digits(words[at + 1 :])):
            return total + part + float(f"0.{digits}"), at + 1 + len(digits)
        elif not (scaled and word == "and" and ahead and ahead[0] in _COUNTS):
            break
        at += 1
    return total + part, at


def _digits(words: list[str]) -> str:
    return f"{_COUNTS[words[0]]}{_digits(words[1:])}" if words and _COUNTS.get(words[0], 10) < 10 else ""
