"""Cuts a page's text into passages."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate

LONGEST = 500  # characters: about the 126 tokens that the embedding model sees at once
_SHORTEST = 100  # a shorter paragraph says too little alone, and stays with the next
_AHEAD = 20  # what follows a full stop tells whether it ends a sentence
_STOP = r"""(?:[.!?…]["'”’)\]]{0,3}(?=\s)|[。！？])"""
# It ends a sentence or a long line, so a heading stays with what is under it.
_PARAGRAPH = re.compile(rf"{_STOP}(?= *\n(?![a-z]))|(?<=[^\n]{{80}})(?=\n\n)|(?=\n#{{1,6}} )")
_LESSER_BREAKS = [re.compile(each) for each in (r"\n\n", rf"{_STOP}(?!\s+[a-z])", r"\n", r"\s")]
_START = re.compile(r"(?m:^ )?\S")  # a line keeps its indent
_PADDING = re.compile(" {2,400}")


def passages(text: str) -> Iterator[str]:
    """The spaces that line up a table's columns stay, but a run of them counts as one towards a passage's length."""
    runs = [run.span() for run in _PADDING.finditer(text)]
    dropped = [0, *accumulate(end - start - 1 for start, end in runs)]
    places = [start - before for (start, _), before in zip(runs, dropped, strict=False)]
    short, end = _PADDING.sub(" ", text), 0
    while first := _START.search(short, end):
        end = _end(short, first.start())
        start, stop = (place + dropped[bisect_left(places, place)] for place in (first.start(), end))
        yield text[start:stop].rstrip()


def _end(text: str, start: int) -> int:
    least, most = start + _SHORTEST, start + LONGEST

    def breaks(kind: re.Pattern[str]) -> list[int]:
        return [found.end() for found in kind.finditer(text, least, most + _AHEAD) if found.end() <= most]

    if paragraphs := breaks(_PARAGRAPH):
        return paragraphs[0]
    if most >= len(text):
        return len(text)
    return next((found[-1] for found in map(breaks, _LESSER_BREAKS) if found), most)
