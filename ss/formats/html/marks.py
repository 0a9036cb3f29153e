"""How plain text shows what formatting means. Web pages and Word files are marked alike."""

import re
from collections.abc import Iterable

MEANINGFUL = ("sup", "sub", "s", "del", "strike")
_SHIFTED = {
    "sup": ("^", str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")),
    "sub": ("_", str.maketrans("0123456789+-−–", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋")),
}
_CLEAR_WHEN_RAISED = re.compile(r"\W*|\[.*\]|st|nd|rd|th|er|ème")  # ®, a footnote's [1], 1st


def spelled_out(tag: str, text: str) -> str:
    """Put a superscript, subscript or strike-through into plain text.

    Without their tags, 10³ would read as 103, and a struck-out price as the price.
    """
    if not (words := text.strip()):
        return text
    if tag not in _SHIFTED:
        return text.replace(words, f"~~{words}~~")
    sign, digits = _SHIFTED[tag]
    if re.fullmatch("[-−–+0-9]+", words):
        return text.translate(digits)
    if tag == "sup" and _CLEAR_WHEN_RAISED.fullmatch(words):
        return text
    return text.replace(words, sign + (words if len(words) == 1 else f"({words})"))


def one_line(lines: Iterable[str]) -> str:
    """A table cell's lines as one. A space alone would make 1 and 250 look like one number."""
    kept = [words for line in lines if (words := line.strip())]
    return " ".join([line if line[-1] in ".,;:!?" else line + ";" for line in kept[:-1]] + kept[-1:])


def inner_table(rows: Iterable[list[str]]) -> str:
    """A table that stands in another's cell, on one line."""
    lines = [" ¦ ".join(row) for row in rows if any(row)]
    return f"[{'; '.join(lines)}]" if lines else ""


def picture(description: str) -> str:
    words = " ".join(description.replace("]", ")").split())
    return f"[Picture: {words}]" if words else "[Picture]"
