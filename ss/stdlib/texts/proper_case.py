"""Names in proper case."""

import re
from functools import lru_cache

_WORD = re.compile(r"((?:[^\W_]|[\u0300-\u036f])+(?:['’][^\W_]+)*)")
_INNER_CAPITAL = re.compile(r"[A-Z][a-z]{1,2}[A-Z][a-z]{2,}")  # MacLeod and DeVito, which no rule can tell
_PREFIX = re.compile(r"(?:[odl]['’](?!clock$)|mc)(?=\w{3})")
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th|s|am|pm)")
_ONLY_PLAIN = re.compile(r"(?:(?!Mc|I[iv]|Vii)[A-Z][a-z]*+[ .-]*+)++")  # where Python's own rule is right
_NUMERALS = frozenset(("ii", "iii", "iv", "vii", "viii"))


def proper(text: str) -> str:
    if _ONLY_PLAIN.fullmatch(titled := text.title()) and (text.isupper() or text.islower() or text == titled):
        return titled
    return " ".join(map(_piece, text.split(" ")))


@lru_cache(16384)
def _piece(text: str) -> str:
    return _word(text) if text.isalpha() else _WORD.sub(lambda found: _word(found[0]), text)


def _word(word: str) -> str:
    small = word.lower()
    if _ORDINAL.fullmatch(small):
        return small
    if small in _NUMERALS:
        return word.upper()
    if any(map(str.isdigit, word)) or _INNER_CAPITAL.fullmatch(word):  # a code, such as 12B or SW1A
        return word
    if prefix := _PREFIX.match(small):
        return prefix[0].capitalize() + small[prefix.end() :].capitalize()
    return word.capitalize()
