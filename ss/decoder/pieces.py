"""A loose line cut into pieces: words, and the registers, texts, numbers, paths and tools that no reading may drop."""

import re
from typing import Literal, NamedTuple, cast

from ss import opcodes as op
from ss.syntax import printer
from ss.syntax.expressions import quoted, template
from ss.syntax.lexer import QUOTED, tokenize
from ss.values import as_number, to_text

PieceKind = Literal["quoted", "path", "register", "tool", "code", "number", "word", "sign"]

# Words that only join other words. On its own, none is a value or a name.
JOINING = frozenset(
    """a an the this that these those it its them my our your me us i to into in on onto at of for from with as by about
    and or then is are be was not please each every all if than""".split()  # noqa: SIM905
)
_COUNTING = "zero one two three four five six seven eight nine ten eleven twelve"
NUMERALS = {word: number for number, word in enumerate(_COUNTING.split())} | {
    **{"fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "hundred": 100, "thousand": 1000},
    **{"half": 2, "halve": 2, "double": 2, "twice": 2, "triple": 3},
}
POSITIONS = {"first": 0, "second": 1, "third": 2, "last": -1}

_IN_PATH = r"[\w$@{}*+~-]"
_PIECE = re.compile(
    rf"""(?P<path>(?:[a-z]+://|(?<![\w)])(?:~|\.{{0,2}})/(?=[^\W\d]|\$\w+[./]|(?<=\./)\w))[^\s,;"”()]*[^\s,;:"”().!?]
               |(?!\$\w+[.\[]|[\d.]+\W)(?:[A-Z]:\\)?{_IN_PATH}++(?:[/\\.]{_IN_PATH}++)+(?<=[^\W_])(?![/\\])
               |\w[\w/-]+/(?=\s|$)|(?<=\w[ ])\.\.?(?=\s)|(?<==)\.\.?(?!\S))
    |(?P<register>\$(?:{op.NAME}(?:\.{op.NAME}\b(?!\()|\[[^\]\n]+\])*|\{{{op.NAME}\}}))
    |(?P<tool>%[^\W\d]\w*(?:[-.]\w+)*)
    |(?P<code>\d+(?:[-/.]\d+){{2,}}|\d+:\d\d|0\d+\b|\d+,\d{{1,2}}\b(?![,\])])
               |\d[\d.,]*[ ](?i:dozen|hundred|thousand|[mb]illion)\b)
    |(?P<number>(?:(?<![\w)])-)?(?:\d{{1,3}}(?:,\d{{3}})+|\d+)(?:\.\d+)?(?!\w))
    |(?P<word>\w+(?:[-'’](?!s\b)[^\W\d]\w*)*)
    |(?P<sign>->|=>|[-+*/=!<>:]=|['’]s\b|&&|\S)""",
    re.VERBOSE,
)
_SURELY_A_PATH = re.compile(r"\.[^\W\d]|^[~./]|://|/$")
_SHOWN_WORDS = 3


class Piece(NamedTuple):
    kind: PieceKind
    text: str  # as the model sees it
    exact: str  # as an exact line spells it
    start: int
    end: int

    @property
    def joining(self) -> bool:
        return self.kind == "sign" or (self.kind == "word" and self.text.lower() in JOINING)

    @property
    def required(self) -> bool:
        return self.kind not in ("word", "sign") or self.text == "%"


def cut(source: str) -> list[Piece]:
    tokens = {token.start: token for token in tokenize(source) if token.kind in (*QUOTED, "comment")}
    pieces: list[Piece] = []
    at = 0
    while match := _PIECE.search(source, at):
        start, at, text, kind = match.start(), match.end(), match[0], cast(PieceKind, match.lastgroup)
        if token := tokens.get(start):
            at = token.end
            if token.kind != "comment":
                exact = printer.value(quoted(token))
                pieces.append(Piece("quoted", _abridged(token.text, exact, pieces), exact, start, at))
        elif kind == "path" and not _SURELY_A_PATH.search(text):  # yes/no, $total/2
            first = re.match(r"\$?\w+|.", text)
            assert first
            at = start + first.end()
            pieces += (piece._replace(start=start, end=at) for piece in cut(first[0]))
        elif kind in ("path", "code"):
            pieces.append(Piece(kind, text, as_text(text), start, at))
        elif kind == "number" and (number := as_number(text.replace(",", ""))) is not None:
            pieces.append(Piece(kind, text, to_text(number), start, at))
        else:
            text = {"→": "->"}.get(text, f"${text[2:-1]}" if text.startswith("${") else text)
            pieces.append(Piece(kind, text, text, start, at))
    return pieces


def as_text(words: str) -> str:
    """Unquoted words as an exact text. Registers in them are filled in; backslashes stay."""
    return printer.value(template(words.replace("\\", "\\\\")))


def _abridged(body: str, exact: str, earlier: list[Piece]) -> str:
    """A long text costs time and distracts, so the model sees its start. Different texts still look different."""
    words = re.sub(r'["\\<>|]', "", body).split()
    shown = " ".join(words[:_SHOWN_WORDS])[:40] + ("..." if len(words) > _SHOWN_WORDS else "")
    shown = shown if re.search(r"\w", body) else exact[1:-1][:10].replace('"', "")
    while any(piece.text == f'"{shown}"' and piece.exact != exact for piece in earlier):
        shown += "."
    return f'"{shown}"'


def says_infer(pieces: list[Piece]) -> bool:
    return any(piece.kind in ("word", "tool") and piece.text.lower().lstrip("%") == "infer" for piece in pieces)
