r"""Keeps LaTeX whole in a model's JSON, where `\frac` with one backslash would read as a form feed and "rac"."""

import re

# Commands that JSON would read as a line break or a tab, and whose remainder is no word.
_SURE = re.compile(
    r"n(abla|eq|ot(in|ag)?|ew(line|page|command)|[lg]eq(slant)?|gtr|(sub|sup)set(eq)?|onumber|olimits|oindent|atural"
    r"|[ew]arrow|([lL]eft|[rR]ight|[lL]eftright)arrow|cong|prec|succ|[vV][dD]ash|ormalsize|icefrac)"
    r"|t(imes|heta|au|anh|ilde|frac|binom|iny|riangle\w*|herefore|hinspace|hick(sim|approx)|woheadrightarrow|ext(bf|it|rm"
    r"|tt|sf|sc|sl|up|md|normal|style|color|width|degree|mu|backslash|su(per|b)script)|ableofcontents)"
    r"|r(ho|ight\w*|angle|ceil|floor|brace|brack|[vV]ert|m|ef|ule|times|estriction|aisebox|enewcommand|ank|oot)"
)
# These could as well be a new line that starts with "e.g.", or a tab before "an".
_DOUBTFUL = re.compile("n(u|e|i|eg|orm|mid|less|sim|exists|parallel)|t(o|op|an|ext|ag|r|t|itle|hanks)")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|[a-zA-Z]+|.)", re.DOTALL)
_WINDOWS_PATH = re.compile(r"(?<![\w\\])[A-Z]:\\[\w .-]{1,100}\\\w")
# A doubtful command, as @, between a few characters from each side.
_AS_PROSE = re.compile(r"@(\.\w|-[a-z]{2})")
_AS_MATHS = re.compile(
    r'@([{^(}]|\$(?!\d)|_[{\\])|(?<![\w\\])[a-zA-Z]@"|(\S |["$(=+*/^_])@|(?<![\w\\])[a-zA-Z]@ (?![-+*]?=)'
)


def keep_latex(text: str) -> str:
    """Double each backslash in this JSON's strings that belongs to LaTeX. Real escapes stay as they are."""
    return _STRING.sub(lambda found: _mended(found[0]), text) if "\\" in text else text


def _mended(string: str) -> str:
    words = _ESCAPE.findall(string)
    if _WINDOWS_PATH.search(string) and not all(map(_is_json, words)):
        return string  # C:\data\new cannot be told from a line break, so it fails and the model is asked again
    has_latex = any(map(_is_latex, words))
    escapes_well = not has_latex and bool(re.search(r"\\\\[a-zA-Z]{2}", string))

    def mend(found: re.Match[str]) -> str:
        latex = _is_latex(found[1])
        if not latex and not escapes_well and _DOUBTFUL.fullmatch(found[1]):
            latex = _reads_as_maths(found, has_latex)
        return "\\" + found[0] if latex else found[0]

    return _ESCAPE.sub(mend, string)


def _is_json(word: str) -> bool:
    return word[0] in '"\\/bfnrt' or bool(re.fullmatch("u[0-9a-fA-F]{4}", word))


def _is_latex(word: str) -> bool:
    if not _is_json(word):
        return word not in ("'", "\n")  # a slip in the JSON, and no command
    return bool(re.match("[bf][a-z]", word) or _SURE.fullmatch(word))  # no answer has a backspace or form feed there


def _reads_as_maths(found: re.Match[str], has_latex: bool) -> bool:
    before = found.string[max(0, found.start() - 3) : found.start()]
    after = found.string[found.end() : found.end() + 4]
    around = f"{before.replace('@', '.')}@{after.replace('@', '.')}"
    if _AS_PROSE.search(around) or (found[1] in ("ne", "ni") and after.startswith((".", ")", ":", '"', " ="))):
        return False
    return has_latex or (found[1] != "ni" and bool(_AS_MATHS.search(around)))
