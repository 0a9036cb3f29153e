"""Chooses between the plain and the rich version of a mail's text, by what each says that the other does not."""

import re
import unicodedata

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # scripts with no spaces, in which each letter counts as a word
_WORD = re.compile(rf"[{_UNSPACED}]|\d+|[^\W\d_{_UNSPACED}]+")
_ASIDES = re.compile(r"(?i)\b(?:https?://|mailto:|tel:|cid:)\S+|\[Picture: [^]\n]*\]")  # which only one version has
_STUB_WORDS = 50
_OTHER = "[The mail's plain version, which differs]"


def fullest(plain: str, rich: str, may_be_stub: bool = True) -> str:
    """The plain one if it says all. Else the rich one, and both if the plain one has figures or much of its own."""
    in_plain, in_rich = _words(plain), _words(rich)
    only_plain, only_rich = in_plain - in_rich, in_rich - in_plain
    is_one_word_changed = len(only_plain) == len(only_rich) == 1 and not _has_figures(only_rich)
    if plain.strip() and (not only_rich or is_one_word_changed):
        return plain
    is_stub = may_be_stub and len(only_plain) < _STUB_WORDS and not _has_figures(only_plain)
    return rich if is_stub or not only_plain else f"{rich}\n\n{_OTHER}\n{plain}"


def _words(text: str) -> set[str]:
    return {*_WORD.findall(unicodedata.normalize("NFKC", _ASIDES.sub(" ", text)).casefold())}


def _has_figures(found: set[str]) -> bool:
    return any(map(str.isdigit, found))
