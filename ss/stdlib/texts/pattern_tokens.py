"""Cuts one of Excel's patterns into its sections, and each section into codes and literal text."""

import re
from typing import NamedTuple

from ss.lang import prose
from ss.lang.diagnostics import Problem, shorten

_LONGEST = 255  # as in Excel
_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<sign>[^]-]*)(?:-[^]]*)?\]|'
    r"(?P<unseen>[_*].|\[(?:black|blue|cyan|green|magenta|red|white|yellow|color ?\d+)\])"
    r"|(?P<code>general|am/pm|a/p|y+|m+|d+|h+|s+|[0#?.,%@;])|(?P<plain>[^\w\"\\\[\]*]|[1-9]|(?<=d)T(?=h))",
    re.IGNORECASE,
)
_CURRENCY = re.compile(r"[A-Z]{1,2}\$|[^\W\d_]{2,3}(?![^\W\d_])")


class Token(NamedTuple):
    code: str  # in small letters, and empty for literal text
    text: str


def not_understood(pattern: str, why: str) -> Problem:
    hint = 'Write it as in Excel: "#,##0.00", "£#,##0", "0%" or "d mmm yyyy". Words in it need their own double quotes.'
    return Problem(f'The pattern "{shorten(pattern)}" is not understood: {why}.', hint)


def sections(pattern: str) -> list[list[Token]]:
    if not 0 < len(pattern) <= _LONGEST:
        raise not_understood(pattern, f"it must have 1 to {_LONGEST} characters")
    found: list[list[Token]] = [[]]
    at = 0
    while at < len(pattern):
        if (token := _CURRENCY.match(pattern, at)) and prose.currency_named(token[0]):
            found[-1].append(Token("", token[0]))
        elif not (token := _TOKEN.match(pattern, at)):
            raise not_understood(pattern, f'"{shorten(pattern[at:])}" means nothing here')
        elif token["code"] == ";":
            found.append([])
        elif token["code"]:
            found[-1].append(Token(token[0].lower(), token[0]))
        elif not token["unseen"]:  # colours and padding only lay out a cell
            found[-1].append(Token("", token[token.lastgroup or 0]))
        at = token.end()
    if len(found) > 4:
        raise not_understood(pattern, "it has more than four sections")
    return found
