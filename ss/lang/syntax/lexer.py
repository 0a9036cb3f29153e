"""Source text becomes tokens. Any text has tokens, since a loose line can hold anything."""

import re
from typing import Literal, NamedTuple, cast

from ss.lang.opcodes import NAME

TokenKind = Literal[
    "newline", "comment", "triple", "text", "literal", "unclosed", "register", "tool", "number", "word", "sign"
]


class Token(NamedTuple):
    kind: TokenKind
    text: str  # a quoted text without its quotes, a name without its $ or %
    start: int
    end: int
    spaced: bool  # white space, or the start of the line, comes before it


# The quotes of a key, as in "${row["Unit price"]}", do not end the text around them.
BRACED = r"""\$\{[^\W\d](?:[^{}"\n]|(?<=\[)"(?:[^"\\\n]|\\.)*+"(?=\])|(?<=\\)")*+\}"""
_ATOM = rf"\\[^\n]|{BRACED}"
_NESTED = r"“[^“”\n]*+”"
_BOUNDARY = r"(?=[\s,:;.)\]}]|\Z)"

# The first rule that matches wins. Each holds one group: the token's text.
_RULES: tuple[tuple[TokenKind, str], ...] = (
    ("newline", r"(\n)"),
    ("comment", r"(?<![^\s\"”\])])(#[^\n]*)"),
    ("register", rf"\$({NAME})"),
    ("tool", r"%([^\W\d]\w*(?:[-.]\w+)*)"),
    ("number", r"((?:0|[1-9][0-9]*+)(?:\.[0-9]++)?+(?:[eE][-+]?[0-9]{1,3})?)(?!\w)"),
    ("word", r"(\w+)"),
    ("triple", rf'"""((?:{_ATOM}|"(?!""(?!"))|[^"])*+)"""'),
    ("triple", rf'“[“”]{{2}}((?:{_ATOM}|(?![“”"]{{3}})[\s\S])*+)[“”"]{{3}}'),
    ("unclosed", r'("""|“[“”]{2})'),
    ("text", rf'(?<![0-9])"((?:{_ATOM}|[^"\n])*+)"'),
    ("text", rf"[“”]((?:{_ATOM}|{_NESTED}|[^“”\n])*+)”"),
    ("text", rf'(?<![0-9])[“"]((?:{_ATOM}|[^“”"\n])*+)[”"]'),
    ("text", r"„([^„“”\n]*+)[“”]"),
    ("text", r"«[^\S\n]?([^«»\n]*?)[^\S\n]?»"),
    ("text", rf'(?<!\w)"((?:{_ATOM}|[^"])*+)"{_BOUNDARY}'),
    ("text", rf"(?<!\w)“((?:{_ATOM}|{_NESTED}|[^“”])*+)”{_BOUNDARY}"),
    ("unclosed", r'(?<!\w)(["“])'),
    ("literal", r"(?<!\w)'([^'\n]*+)'(?!\w)"),
    ("literal", r"(?<!\w)‘((?:[^‘’\n]|’(?=\w))*+)’"),
    ("sign", r"(->|[=!<>]=|\S)"),
)
# A quote after a backslash opens nothing. Otherwise each one in a text left open would scan to the end of the file.
_GUARDS = dict.fromkeys(("triple", "text", "unclosed"), r"(?<!\\)")
_TOKEN = re.compile(r"[^\S\n]*+(?:" + "|".join(_GUARDS.get(kind, "") + pattern for kind, pattern in _RULES) + ")")
_BLANK = re.compile(r"[^\S\n]*+")
_PLAIN = {"→": "->", "–": "-", "−": "-", "≥": ">=", "≤": "<=", "≠": "!=", "×": "*"}

QUOTED = ("triple", "text", "literal")


def tokenize(source: str) -> list[Token]:
    tokens, at = [], 0
    while match := _TOKEN.match(source, at):
        group = cast(int, match.lastindex)
        kind, text = _RULES[group - 1][0], match[group]
        start = cast(re.Match[str], _BLANK.match(source, at)).end()
        spaced = start == 0 or source[start - 1].isspace()
        tokens.append(Token(kind, _PLAIN.get(text, text) if kind == "sign" else text, start, match.end(), spaced))
        at = match.end()
    return tokens
