"""Names what came along when settings were copied from a chat, a web page or a terminal, and cannot be seen."""

import re

_RETYPE = "Delete the line and type it again by hand."
# For each kind: the characters, their name, and the fix.
_STRAYS = (
    ("\x1b", "a terminal colour code", "Delete the codes, such as [32m, or copy the settings again as plain text."),
    ("[\xa0\u2007\u202f]", "a no-break space", f"It looks like a plain space. {_RETYPE}"),
    ("[\u1680\u2000-\u200a\u2028\u2029\u205f\u3000]", "a special space", f"It looks like a plain space. {_RETYPE}"),
    ("[\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]", "an invisible (zero-width) character", _RETYPE),
    ("[“”„‘’«»＂]", "a curly quote", 'Put straight quotes around a text, as in name = "value".'),
    ("[\u2010-\u2015\u2212]", "a typographic dash", "Type a plain - in its place."),
)


def stray_in(text: str) -> tuple[str, str] | None:
    """The name of a character in the text that does not belong in settings, and the fix."""
    for pattern, name, fix in () if text.isascii() and text.isprintable() else _STRAYS:
        if found := re.search(pattern, text):
            return f"{name}, U+{ord(found[0]):04X}", fix
    return None


def cause_of(lines: list[str], line: int, column: int) -> tuple[str, str, int] | None:
    """The title, hint and line for TOML that fails at this place because of how it was pasted. Both count from 1."""
    text = lines[line - 1]
    # Past the end of the line a text was left open, perhaps by a curly quote.
    if stray := stray_in(text[column - 1 : column] or "".join(re.findall("[“”‘’]", text))):
        return f"This line has {stray[0]}, which TOML does not allow here.", stray[1], line
    for number, each in enumerate(lines[line - 1 :], line):
        if each.lstrip().startswith(("```", "~~~")):
            hint = "Delete the lines of the fence, and any words outside it, so that only the settings are left."
            return "This line is a Markdown fence (```), as a chat puts around settings.", hint, number
    return None
