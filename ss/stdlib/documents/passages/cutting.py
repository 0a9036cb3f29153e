"""Cuts a page's text into passages."""

import re
from collections.abc import Iterator

LONGEST = 500  # characters: about the 126 tokens that the embedding model sees at once
_SHORTEST = 100  # a shorter paragraph says too little alone, and stays with the next
_AHEAD = 20  # what follows a full stop tells whether it ends a sentence
_STOP = r"""(?:[.!?…]["'”’)\]]{0,3}(?=\s)|[。！？])"""
# It ends a sentence or a long line, so a heading stays with what is under it.
_PARAGRAPH = re.compile(rf"{_STOP}(?= *\n(?![a-z]))|(?<=[^\n]{{80}})(?=\n\n)|(?=\n#{{1,6}} )")
_LESSER_BREAKS = [re.compile(each) for each in (r"\n\n", rf"{_STOP}(?!\s+[a-z])", r"\n", r"\s")]
_START = re.compile(r"\S")


def passages(text: str) -> Iterator[str]:
    end = 0
    while first := _START.search(text, end):
        end = _end(text, first.start())
        yield text[first.start() : end].rstrip()


def _end(text: str, start: int) -> int:
    least, most = start + _SHORTEST, start + LONGEST

    def breaks(kind: re.Pattern[str]) -> list[int]:
        return [found.end() for found in kind.finditer(text, least, most + _AHEAD) if found.end() <= most]

    if paragraphs := breaks(_PARAGRAPH):
        return paragraphs[0]
    if most >= len(text):
        return len(text)
    return next((found[-1] for found in map(breaks, _LESSER_BREAKS) if found), most)
