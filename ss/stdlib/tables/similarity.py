"""Which names are the same but for case, accents, spelling and abbreviations.

rapidfuzz finds the few that are worth a look. Those are compared word by word, since a score for the whole would take
"North Street Garage" for "South Street Garage". A word that could be another name, as Mario could for Maria, is
believed only if a second field agrees.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import repeat, starmap
from typing import NamedTuple

from rapidfuzz.distance import OSA, Prefix

SURE, WORTH_A_LOOK, NEAR_TIE = 0.85, 0.7, 0.07
# What each difference takes off a likeness of 1.
_FORM, _SLIP, _SHORTENED, _INITIAL, _EXTRA_WORD, _UNLIKE, _OTHER_WORD = 0.02, 0.04, 0.03, 0.06, 0.17, 0.2, 0.5
_FEW, _SHORTLIST, _LEAST_RATIO, _BEHIND = 8, 5, 55, 12
_CELLS_AT_ONCE = 20_000_000
BETWEEN_FIELDS = "\x1f"  # in a text that is made of several fields

_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "&": " and ", "+": " and ", "'": "", "’": ""}
)
_FORMS = {
    "limited": "ltd", "incorporated": "inc", "corporation": "corp", "company": "co",
    **{form: form for form in ("ltd", "inc", "corp", "llc", "llp", "plc", "pty", "gmbh", "sarl", "the", "and", "of")},
    **{form: form for form in ("mr", "mrs", "ms", "miss", "dr")},
}  # fmt: skip
_LATE_FORMS = _FORMS | {form: form for form in ("co", "ag", "bv", "nv", "sa", "srl", "spa", "ab", "oy", "kg")}
# Words that name nobody, so that a slip in one, or its short form, cannot be another name.
_ORDINARY = frozenset(
    "accountants agency architects associates association avenue bakery bank brothers builders building business "  # noqa: SIM905
    "catering centre cleaning clinic college communications construction consultants consulting contractors council "
    "department design development distribution electric electrical electronics engineering enterprises equipment "
    "estates finance financial florists foods foundation furniture garage general global group hardware holdings "
    "hospital hotel industrial industries institute insurance international investments joinery laboratories "
    "logistics machines maintenance management manufacturing market marketing media medical motors national office "
    "partners pharmaceuticals pharmacy plumbing printing products properties publishing restaurant retail road school "
    "security services shipping software solicitors solutions stationery storage stores street studio supplies "
    "systems technologies technology traders trading transport travel university wholesale".split()
)
# Common names that are another name but for what looks like a slip.
_TWINS = frozenset(
    "adrian adrien brain brian carina carolina caroline catalina catarina catrina christiana christina corina "  # noqa: SIM905
    "cristiana cristina johnson johnston johnstone juliana katarina katrina marcela marcia mariana marina marisa "
    "marissa martina natalia nichols nicholas robertson roberson simpson simson stevenson thompson thomson".split()
)
_NUMBER = re.compile(r"\d+|i{2,3}|i?v|vi{1,3}|ix")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_DOTTED = re.compile(r"(?<=\b\w)\.(?=\w\b)")  # L.L.C.


class _Name(NamedTuple):
    words: tuple[str, ...]  # in their own order, without the forms
    forms: tuple[str, ...]  # such as ltd
    numbers: tuple[str, ...]
    key: str  # the words by alphabet


def _name(text: str) -> _Name:
    text = _DOTTED.sub("", text.casefold()).translate(_LETTERS)
    if not text.isascii():
        text = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    every = _WORD.findall(text)
    forms = [(_LATE_FORMS if at else _FORMS).get(word, "") for at, word in enumerate(every)]  # AB Plumbing has none
    words = tuple([word for word, form in zip(every, forms, strict=True) if not form] or every)
    numbers = tuple(filter(_NUMBER.fullmatch, words))
    return _Name(words, tuple(sorted(filter(None, forms))), numbers, " ".join(sorted(words)))


def best_fits(
    ours: dict[int, str], theirs: dict[int, str], once: bool, confirmed: bool = False
) -> dict[int, tuple[list[int], bool]]:
    """For each of our rows, the rows of theirs that fit best, and whether they fit well enough to be believed.

    `confirmed` says that all these rows agree in another field.
    """
    lefts, rights = _by_name(ours), _by_name(theirs)
    fits = {name: (rights[name], True) for name in lefts if name in rights}
    unconfirmed = []
    waiting = [name for name in lefts if name not in fits]
    free = [name for name in rights if not (once and name in fits)]
    for name, shortlist in zip(waiting, _shortlists(waiting, free), strict=True):
        scored = sorted(((*likeness(name, other), other) for other in shortlist), reverse=True)
        if scored and (best := scored[0][0]) >= WORTH_A_LOOK:
            near = [at for each, _, other in scored if each >= best - NEAR_TIE for at in rights[other]]
            fits[name] = near, best >= SURE
            if not confirmed and best >= SURE and any(starmap(_could_be_another, scored[0][1])):
                unconfirmed += lefts[name]
    found = {at: fit for name, fit in fits.items() for at in lefts[name]}
    for at in unconfirmed:
        near = found[at][0]
        found[at] = near, _share_a_field(ours[at], theirs[near[0]])
    return found


def _share_a_field(one: str, other: str) -> bool:
    if BETWEEN_FIELDS not in one:
        return False
    ours, theirs = ({_name(field).key for field in text.split(BETWEEN_FIELDS)} for text in (one, other))
    return any(ours & theirs)


def _could_be_another(one: str, other: str) -> bool:
    """Whether two words that are alike could be two names, and not one name with a slip or in a short form."""
    short, long = (one, other) if len(one) <= len(other) else (other, one)
    if short == long or len(short) == 1 or not set(short[1:]) & set("aeiouy"):  # an initial, or Svcs
        return False
    if short in _ORDINARY or long in _ORDINARY:  # but a marker is no market
        return len(long) < 7 and len(short) == len(long) and sorted(short) != sorted(long)
    if OSA.distance(short, long) > 1 or (short in _TWINS and long in _TWINS):
        return True
    at = Prefix.similarity(short, long)
    is_last = at >= len(long) - 1 - (len(short) == len(long))
    if len(short) == len(long):  # another letter, or two swapped: Carol and Carlo, Amy and May
        return sorted(short) != sorted(long) or len(long) < 4 or (is_last and bool(set(long[-2:]) & set("ao")))
    if at and long[at] == long[at - 1]:  # a doubled letter: Ana and Anna
        return len(long) < 5
    # One letter more: Bryan, Marina, Daniela and Andrew, beside Ryan, Maria, Daniel and Andre.
    return at == 0 or len(long) < 7 or (is_last and (long[-1] in "aeios" or short[-1] in "ae"))


def _by_name(texts: dict[int, str]) -> dict[_Name, list[int]]:
    found = defaultdict(list)
    for at, text in texts.items():
        if (name := _name(text)).words:
            found[name].append(at)
    return found


def _initials(name: _Name) -> str:
    """An acronym has the same as what it stands for."""
    return "".join(sorted(name.key if len(name.words) == 1 else (word[0] for word in name.words)))


def _shortlists(ours: list[_Name], theirs: list[_Name]) -> Iterator[list[_Name]]:
    if len(theirs) <= _FEW:
        yield from repeat(theirs, len(ours))
        return
    import numpy
    from rapidfuzz import fuzz, process

    by_initials, by_word = defaultdict(list), defaultdict(list)
    for name in theirs:
        by_initials[_initials(name)].append(name)
        by_word[name.words[0]].append(name)
    keys, step = [name.key for name in theirs], max(1, _CELLS_AT_ONCE // len(theirs))
    for start in range(0, len(ours), step):
        some = ours[start : start + step]
        ratios = process.cdist([name.key for name in some], keys, scorer=fuzz.ratio, dtype=numpy.uint8)
        rows, rounds = numpy.arange(len(some)), []
        for _ in range(_SHORTLIST):
            best = ratios.argmax(1)
            rounds.append(zip(ratios[rows, best].tolist(), best.tolist(), strict=True))
            ratios[rows, best] = 0
        for name, found in zip(some, zip(*rounds, strict=True), strict=True):
            top = found[0][0]
            shortlist = [theirs[at] for ratio, at in found if ratio >= max(top - _BEHIND, _LEAST_RATIO)]
            if top < 100 * SURE or min(map(len, name.words)) == 1:  # a short form shares few letters with the whole
                for others in (by_initials[_initials(name)], by_word[name.words[0]]):
                    shortlist += others if len(others) <= _FEW * _FEW else []
            yield [*dict.fromkeys(shortlist)]


def likeness(one: _Name, other: _Name) -> tuple[float, list[tuple[str, str]]]:
    """From 1, for the same words, downwards; and the pairs of words that were taken for each other."""
    if one.numbers and other.numbers and one.numbers != other.numbers:  # Flat 1, 12 High St is not Flat 12, 1 High St
        return 0, []
    base = 1 - _FORM * (one.forms != other.forms)
    if base < 1 and ("mr" in one.forms) != ("mr" in other.forms) and {"mrs", "ms", "miss"} & {*one.forms, *other.forms}:
        base -= _UNLIKE
    ours = [word for word in one.words if word not in other.words]
    theirs = [word for word in other.words if word not in one.words]
    if len(ours) > len(theirs):
        ours, theirs, one, other = theirs, ours, other, one
    if not ours:
        return base - (_EXTRA_WORD + _SLIP * len(theirs) - _SLIP if theirs else 0), []
    if len(ours) < len(theirs):
        if ours == ["".join(word[0] for word in theirs)]:
            return base - (2 * _INITIAL if len(theirs) > 2 or one.words[1:] else _EXTRA_WORD), []
        if (spacing := _difference("".join(ours), "".join(theirs), alone=True)) <= _SLIP:  # Green Leaf, Greenleaf
            return base - spacing, [("".join(ours), "".join(theirs))]
        base -= _EXTRA_WORD + _SLIP * (len(theirs) - len(ours) - 1)
    pairs = []
    for word in ours:
        cost, partner = min([(_difference(word, each, len(one.words) == 1), each) for each in theirs])
        theirs.remove(partner)
        pairs.append((word, partner))
        if (base := base - cost) < WORTH_A_LOOK - NEAR_TIE:
            break
    return base, pairs


def _difference(one: str, other: str, alone: bool) -> float:
    """`alone` says that no other word of the name confirms this match."""
    short, long = (one, other) if len(one) <= len(other) else (other, one)
    if short == long:
        return 0
    if not (short.isalpha() and long.isalpha()):  # order 1001 is not order 1002
        return _OTHER_WORD
    slips = OSA.distance(short, long)
    if len(short) > 2 and slips <= 1 + (len(long) > 7):
        another = len(long) <= 4 and len(short) == len(long) and sorted(short) != sorted(long)  # Mark, Mary
        return _UNLIKE if another else _SLIP * slips
    if short[0] == long[0] and slips == len(long) - len(short) and _is_shortened(short, long):
        return _UNLIKE if alone else _INITIAL if len(short) == 1 else _SHORTENED
    return _UNLIKE if 3 * slips <= len(long) else _OTHER_WORD


def _is_shortened(short: str, long: str) -> bool:
    """Cut off (Trad), without its middle (Dept), or without its vowels (Svcs)."""
    without_middle = len(short) > 3 and long.startswith(short[:-1]) and short[-1] == long[-1]
    return long.startswith(short) or without_middle or not set(short[1:]) & set("aeiou")
