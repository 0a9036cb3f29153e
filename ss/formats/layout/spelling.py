"""Writes neighbouring words as text: where a space goes, and the order of right-to-left scripts."""

import re
import unicodedata
from itertools import groupby, pairwise

from ss.formats.layout.words import SPACE, UNSPACED, Word

_RIGHT_TO_LEFT = "\u0590-\u065f\u066d-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_BACKWARDS = re.compile(f"[{_RIGHT_TO_LEFT}]")
_SHAPED = re.compile("[\u2f00-\u2fd5\ufb00-\ufdff\ufe70-\ufefc]")  # ligatures, Arabic's joined forms, Kangxi radicals


def is_right_to_left(text: str) -> bool:
    """Whether most of the letters are of a script that runs from right to left."""
    return not text.isascii() and 2 * len(_BACKWARDS.findall(text)) > sum(map(str.isalpha, text))


def spell(words: list[Word]) -> str:
    """The text of neighbouring words, given from left to right."""
    letters = list(words[0].letters)
    spread = _spread(words)
    for n, (a, b) in enumerate(pairwise(words), 1):
        letters += [" ", *b.letters] if n not in spread and _apart(a, b) else b.letters
    text = "".join(letters)
    if text.isascii():
        return text
    text = _logical(letters) if _BACKWARDS.search(text) else text
    return unicodedata.normalize("NFC", _SHAPED.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text))


def touching(a: Word, b: Word) -> bool:
    """Whether two neighbours are parts of one word, as when each letter is drawn by itself."""
    return -0.2 < (b.left - a.right) / b.size < 0.05 and not _apart(a, b)


def _spread(words: list[Word]) -> set[int]:
    """The index of each piece that continues a letter-spaced word, as in a heading."""

    def gap(n: int) -> float:
        a, b = words[n - 1 : n + 1]
        letters = len(a.letters) + len(b.letters) < 5 and (a.text + b.text).isalpha() and not b.spaced
        return (b.left - a.right) / b.size if letters else 1

    runs = [list(run) for narrow, run in groupby(range(1, len(words)), lambda n: 0.08 < gap(n) < 0.4) if narrow]
    return {n for run in runs for n in run if _single(words, run) and (len(run) > 3 or gap(n) < 0.21)}


def _single(words: list[Word], run: list[int]) -> bool:
    """Whether a run is of lone letters, but for a kerned pair, and not of short words."""
    return len(run) > 1 and 4 * sum(len(words[n].letters) > 1 for n in run) <= len(run)


def _apart(a: Word, b: Word) -> bool:
    gap, end, start = (b.left - a.right) / max(a.size, b.size), a.letters[-1][-1], b.letters[0][0]
    if UNSPACED.match(end) and UNSPACED.match(start):
        return gap > (SPACE if b.spaced else 0.7)
    if end.isdecimal() and start.isdecimal():
        strangers = b.source - a.source not in (0, 1) and (len(b.letters) > 1 or (len(a.letters) > 1 and gap > 0.03))
        return strangers or b.spaced or abs(gap) > 0.09 or abs(a.y - b.y) > 0.1 * a.size
    return gap > (0.03 if b.spaced else SPACE) or (gap < -0.5 and min(len(a.letters), len(b.letters)) > 1)


def _logical(letters: list[str]) -> str:
    """Turn glyphs from the order in which they stand into the order in which they are read."""
    kinds = "".join(
        "R" if _BACKWARDS.match(c) else "L" if c[0].isalpha() else "9" if c[0].isdigit() else c[0] for c in letters
    )
    number = r"[$€£₪]?9+(?:[-.,:/٫٬]9+)*%?"
    forwards = re.compile(rf"(?:{number})?L(?:[^R]*L)?(?:[-. ]?{number})?|{number}|.", re.DOTALL)

    def reverse(start: int, end: int) -> str:
        runs = ["".join(letters[run.start() : run.end()]) for run in forwards.finditer(kinds, start, end)]
        text = "".join(reversed(runs))
        for pair in ("()", "[]"):  # producers disagree on whether a mirrored bracket is named by its look or its use
            if 0 <= text.find(pair[1]) < text.find(pair[0]):
                text = text.translate(str.maketrans(pair, pair[::-1]))
        return text

    if is_right_to_left("".join(letters)) or kinds[0] == kinds[-1] == "R":
        return reverse(0, len(letters))
    for run in reversed(list(re.finditer(r"R(?:[^L]*R)?", kinds))):
        letters = [*letters[: run.start()], reverse(*run.span()), *letters[run.end() :]]
    return "".join(letters)
