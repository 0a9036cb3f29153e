"""A model quotes the words that each step carries out. A step that it has dropped shows as words that none quotes."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from ss.decoder.line import LooseLine
from ss.decoder.pieces import words_of
from ss.lang.diagnostics import shorten

_QUOTE = re.compile(r"(?m)^[ \t]*# >(.*)$")
_JOINER = 3  # letters: one word as short as "and" may stand between two quotes


def uncovered(line: LooseLine, code: str) -> Iterator[str]:
    """The parts of the line that no step carries out. Code with no quotes proves nothing."""
    _, *steps = _QUOTE.split(code)
    if not steps:
        return
    words = words_of(line.source)
    is_covered = [False] * len(words)
    for quote, step in zip(steps[::2], steps[1::2], strict=True):
        if not step.strip():
            continue
        left = ["" if done else word for word, done in zip(words, is_covered, strict=True)]
        for start, _, length in SequenceMatcher(None, left, words_of(quote), autojunk=False).get_matching_blocks():
            is_covered[start : start + length] = [True] * length
    gaps = " ".join("|" if done else word for word, done in zip(words, is_covered, strict=True)).split("|")
    yield from (shorten(gap.strip()) for gap in gaps if len(gap.strip()) > _JOINER)
