"""Which older encoding a text is in, when it is not UTF-8. chardet ranks them, and this says when to believe it.

Its first choice alone is wrong for every damaged UTF-8 file, and for about one short table in fifteen.
"""

import re

_WESTERN = "cp1252"
_CANDIDATES = (
    *(f"cp{number}" for number in (850, 866, 874, 932, 949, *range(1250, 1258))),
    *("big5", "euc-jp", "gb18030", "iso8859-2", "iso8859-5", "iso8859-7", "koi8-r", "mac-cyrillic", "mac-roman"),
)
_TWINS = {"cp1251": "mac-cyrillic"}  # the rarer has the same small letters, so it always comes a close second
_SCORED = 16_384  # chardet scores no more bytes than these
_LEAD, _EVIDENCE = 2, 60  # any other reading needs this many times the next one's score, and this many bytes past ASCII

# A sign that stands alone, as in £5, 5 € or 20°C. chardet would take £5 for Polish, and is as lost with
# a lone é or the É that starts a name.
_SIGN = re.compile(
    rb"[\x80\x96\x97\xa0\xa3\xa5\xa7\xa9\xb0\xb1\xbc-\xbe\xe9](?<![A-Za-z\x80-\xff].)(?![A-Za-z\x80-\xff])"
    rb"|[\x99\xae\xb0\xb2](?<![\x80-\xff].)(?![a-z\x80-\xff])"
    rb"|\xc9(?<![A-Za-z\x80-\xff].)(?=[a-z]{2})"
)
# What other encodings look like when read as Western. chardet scores these no worse when the rest is English.
_NOT_WESTERN = re.compile(
    r"""[ÛŸŽÐðÞþÝýƒˆ¤¦¨¬¯¸]                 # all but unused in Western text
    | [¡-ª¬-º¼-ÿ]{3}                        # a word of another script
    | [¡-¥±³¶¹¼-¿„†‡‰‘](?<=[A-Za-zÀ-ÿ].)[a-z]  # a sign inside a word
    | [‚ŒŠ¶](?<=[A-Za-z].) | æ(?<=i.)\b | Ã\Z  # not how a word ends
    """,
    re.VERBOSE,
)
_UTF8_WORD = re.compile(r"(?<![^\0-\x7f])(?:[\xa0-\xff\u2010-\u20ac]|[^\0-\x7f\udc80-\udcff]{4,})(?![^\0-\x7f])")


def is_damaged_utf8(data: bytes) -> bool:
    """Whether bytes that are not all UTF-8 hold more of it than chance would give."""
    fitting = data.decode(errors="ignore")
    letters, stray = len(fitting) - len(fitting.encode("ascii", "ignore")), len(data) - len(fitting.encode())
    return letters >= stray or bool(letters and _UTF8_WORD.search(data.decode(errors="surrogateescape")))


def encoding_of(data: bytes) -> str:
    """For a web page that names none. It is UTF-8 if it is mostly that, or cannot be told: misfits are then marked."""
    likely, sure = ("", False) if is_damaged_utf8(data) else guess(data)
    return likely if sure else "utf-8"


def guess(data: bytes) -> tuple[str, bool]:
    """The likeliest encoding, and whether it is sure enough to use without asking."""
    import chardet

    sample = _SIGN.sub(b" ", data)
    if sample.isascii():
        return _WESTERN, True
    if len(sample) > _SCORED:
        sample = b"\n".join(dict.fromkeys(line for line in sample.splitlines() if not line.isascii()))
    start, ranked = sample[:_SCORED], dict[str, tuple[str, float]]()
    for found in chardet.detect_all(sample, ignore_threshold=True, include_encodings=_CANDIDATES, compat_names=False):
        if name := found["encoding"]:  # encodings that give the same letters are one reading
            ranked.setdefault(start.decode(name, "replace"), (name, found["confidence"]))
    (best, score), *others = [*ranked.values()] or [(_WESTERN, 0)]
    next_score = max((each for name, each in others if name != _TWINS.get(best)), default=0)
    western = sample.decode(_WESTERN, "replace")
    if sample.decode(best, "replace") == western and not _NOT_WESTERN.search(western):
        best, sure = _WESTERN, True
    else:
        sure = score > _LEAD * next_score and sum(byte > 127 for byte in start) >= _EVIDENCE
    return best, sure and "\ufffd" not in data.decode(best, "replace")
