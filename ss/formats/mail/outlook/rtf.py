"""The text of a body in rich text, or the HTML that Outlook has wrapped in it. See [MS-OXRTFEX]."""

import re

from compressed_rtf import decompress
from striprtf.striprtf import rtf_to_text

from ss.lang import limits, values

_PIECE = re.compile(r"\\\*\\htmltag\d* ?|\\[a-z]+-?\d* ?|\\'..|\\.|[{}]|[^\\{}]+", re.DOTALL)
_ONLY_FOR_RTF = re.compile(r"\\htmlrtf(\d*) ?")
_MARKED = {  # what the library would drop or run together
    r"(?<!\\)\\(?:cell|nestcell)(?![a-z]) ?": r"\\tab ",
    r"\{\\(?:pntext|listtext)(?![a-z]) ?": "{",
    r"\\\*\\fldinst(?![a-z])": r"\\*\\unread",  # link addresses are left out, as they are of HTML
}


def body_of(compressed: bytes) -> tuple[str, str]:
    """Whether it is "plain" or "html", and the body."""
    if int.from_bytes(compressed[4:8], "little") > limits.TEXT_LENGTH:
        raise values.too_long()
    source = decompress(compressed).rstrip(b"\0").decode("latin-1")
    source = re.sub("[\x80-\xff]", lambda found: f"\\'{ord(found[0]):02x}", source)
    if re.search(r"\\fromhtml1", source[:1000]):
        return "html", _text(_unwrapped(source))
    for pattern, replacement in _MARKED.items():
        source = re.sub(pattern, replacement, source)
    return "plain", re.sub(r"\t\n", "\n", _text(source))


def _text(source: str) -> str:
    text: str = rtf_to_text(source, errors="replace")  # type: ignore[no-untyped-call]
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # an emoji is written as two halves


def _unwrapped(source: str) -> str:
    """Rich text whose words are the HTML: its tags become text, and what only rich text shows is dropped."""
    kept, is_dropped = [], [False]  # for each group that is open
    for piece in _PIECE.findall(source):
        if piece in ("{", "}"):
            if piece == "{":
                is_dropped.append(is_dropped[-1])
            elif len(is_dropped) > 1:
                is_dropped.pop()
            kept.append(piece)
        elif switch := _ONLY_FOR_RTF.fullmatch(piece):
            is_dropped[-1] = switch[1] != "0"
            kept.append("\\plain ")  # which ends the control word before it
        elif piece.startswith("\\*\\htmltag"):
            is_dropped[-1] = False
        elif not is_dropped[-1] or re.fullmatch(r"\\f\d+ ?", piece):  # a font says how letters are encoded
            kept.append(piece)
    return "".join(kept)
