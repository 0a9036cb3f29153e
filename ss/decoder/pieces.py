"""A loose line cut into pieces: words, and the registers, texts, numbers, paths and tools that no reading may drop."""

import re
from typing import Literal, NamedTuple, cast

from ss.lang import opcodes as op
from ss.lang.syntax import printer
from ss.lang.syntax.expressions import quoted, template
from ss.lang.syntax.lexer import QUOTED, tokenize
from ss.lang.values import as_number, to_text

PieceKind = Literal["quoted", "path", "register", "tool", "code", "number", "word", "sign"]

_IN_PATH = r"[\w$@{}*+~-]"
_PIECE = re.compile(
    rf"""(?P<path>(?:[a-z]+://|(?<![\w)\]])(?:~|\.{{0,2}})/(?=[^\W\d]|\$\w+[./]|(?<=\./)\w))[^\s,;"”()]*[^\s,;:"”().!?]
               |(?!\$\w+[.\[]|[\d.]+\W)(?:[A-Z]:\\)?{_IN_PATH}++(?:[/\\.]{_IN_PATH}++)+(?<=[^\W_])(?![/\\(])
               |\w[\w/-]+/(?=\s|$)|(?<=\w[ ])\.\.?(?=\s)|(?<==)\.\.?(?!\S))
    |(?P<register>\$(?:{op.NAME}(?:\.{op.NAME}\b(?!\()|\[[^\]\n]+\])*|\{{{op.NAME}\}}))
    |(?P<tool>(?<![\w)\]])%[^\W\d]\w*(?:[-.]\w+)*)
    |(?P<code>\d+(?:[-/.]\d+){{2,}}|\d+:\d\d|0\d+\b|\d+,\d{{1,2}}\b(?![,\])]))
    |(?P<number>(?:(?<![\w)\]])-)?(?:\d{{1,3}}(?:,\d{{3}})+|\d+)(?:\.\d+)?(?!\w))
    |(?P<word>\w+(?:['’](?!s\b)[^\W\d]\w*)*)
    |(?P<sign>->|=>|[-+*/=!<>:]=|['’]s\b|&&|\S)""",
    re.VERBOSE,
)
_SURELY_A_PATH = re.compile(r"\.[^\W\d]|^[~./]|://|/$")
_WORD = re.compile(r"[A-Z]+(?![^\W\d_A-Z])|[^\W\d_][^\W\d_A-Z]*|\d+")
_STEP = re.compile(r"^(?:step ?)?\d+[.):]\s", re.IGNORECASE)
_PLURAL = re.compile(r"(?<=[^\W\d]{2})(?:(?<=[sx])es|(?<=[cs]h)es|ies|y|(?<!s)s)$")


class Piece(NamedTuple):
    kind: PieceKind
    text: str  # as it is typed
    exact: str  # as an exact line spells it

    @property
    def required(self) -> bool:
        return self.kind not in ("word", "sign")


def cut(source: str) -> list[Piece]:
    tokens = {token.start: token for token in tokenize(source) if token.kind in (*QUOTED, "comment")}
    pieces: list[Piece] = []
    at = 0
    while match := _PIECE.search(source, at):
        start, at, text, kind = match.start(), match.end(), match[0], cast(PieceKind, match.lastgroup)
        if token := tokens.get(start):
            at = token.end
            if token.kind != "comment":
                pieces.append(Piece("quoted", source[start:at], printer.value(quoted(token))))
        elif kind == "path" and not _SURELY_A_PATH.search(text):  # yes/no, $total/2
            first = re.match(r"\$?\w+|.", text)
            assert first
            at = start + first.end()
            pieces += cut(first[0])
        elif kind in ("path", "code"):
            pieces.append(Piece(kind, text, printer.value(template(text.replace("\\", "\\\\")))))
        elif kind == "number" and (number := as_number(text.replace(",", ""))) is not None:
            pieces.append(Piece(kind, text, to_text(number)))
        else:
            text = f"${text[2:-1]}" if text.startswith("${") else text
            pieces.append(Piece(kind, text, text))
    return pieces


def unnumbered(source: str) -> str:
    """A line without its own number, which is no value."""
    return _STEP.sub("", source)


def size(number: float) -> float:
    """A number as a line and a reading are compared by: without its sign or a rounding error."""
    return round(abs(number), 9)


def words_of(text: str) -> list[str]:
    """`errorCount`, `error_count` and `Error count` have the same words."""
    return [word.casefold() for word in _WORD.findall(text)]


def key(name: str) -> str:
    """What is left of a name when it is spoken."""
    return "".join(words_of(name))


def stems(text: str) -> set[str]:
    """A text's words, with singular and plural alike."""
    return {_PLURAL.sub("", word) for word in words_of(text)}


def bare(text: str) -> str:
    """Text without what differs between a line and its exact form: case, escapes, braces and kinds of space."""
    return " ".join(re.sub(r"[\\{}]", "", text).lower().split())


def within(part: str, whole: str) -> bool:
    """Whether `part` stands in `whole` without cutting a word in two."""
    before, after = (r"(?<!\w)" if re.match(r"\w", part) else ""), (r"(?!\w)" if re.search(r"\w$", part) else "")
    return re.search(before + re.escape(part) + after, whole) is not None
