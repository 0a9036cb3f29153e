"""Cut a file into statements. A statement is a line, or several when a text, list or record runs on."""

import re
from dataclasses import dataclass, replace

from ss.lang.diagnostics import Diagnostic, Span, harmless
from ss.lang.syntax.lexer import Token, tokenize

_CLOSERS = {"[": "]", "{": "}"}
_COLOUR = re.compile(r"\[\[?\d{1,3}(?:;\d{1,3})*m")  # a colour code whose escape character is lost, or spelled ^[


@dataclass(frozen=True, slots=True)
class Statement:
    span: Span  # its source has no indentation and no closing comment
    last_line: int
    comment: str = ""  # at the end of its last line
    above: str = ""  # the words of the comment lines straight above it
    problem: Diagnostic | None = None
    indent: int = 0


def plain(source: str) -> str:
    """Drop a byte order mark, and normalize line ends."""
    return source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def split(source: str, file: str) -> list[Statement]:
    """Cut source text into statements, leaving out blank and comment lines. `file` is for their spans."""
    source = plain(source) + "\n"
    tokens = tokenize(source)
    closes = _bracket_pairs(tokens)
    statements: list[Statement] = []
    first, line, open_until, above = 0, 1, 0, list[str]()
    for index, token in enumerate(tokens):
        open_until = max(open_until, closes.get(index, 0))
        if token.kind != "newline" or index < open_until:
            continue
        own = tokens[first:index]
        last_line = line + (source.count("\n", own[0].start, token.start) if own else 0)
        comment = own.pop().text if own and own[-1].kind == "comment" else ""
        if own:
            span = Span(file, line, source[own[0].start : own[-1].end])
            left_open = (t for n, t in enumerate(own, first) if t.kind == "unclosed" or closes.get(n) == 0)
            problem = _pasted(own, span) or next((_unclosed(each, span, source) for each in left_open), None)
            indent = len(source[source.rfind("\n", 0, own[0].start) + 1 : own[0].start].expandtabs(4))
            statements.append(Statement(span, last_line, comment.rstrip(), " ".join(above), problem, indent))
        above = [*above[-50:], comment.lstrip("#").strip()] if comment and not own else []
        first, line = index + 1, last_line + 1
    return statements


def _bracket_pairs(tokens: list[Token]) -> dict[int, int]:
    """For each opening bracket, the place of its partner, or 0 if it has none."""
    pairs: dict[int, int] = {}
    stack: list[int] = []
    for index, token in enumerate(tokens):
        if token.kind != "sign":
            continue
        if token.text in _CLOSERS and not _opens_block(tokens, index):
            pairs[index] = 0
            stack.append(index)
        elif stack and token.text == _CLOSERS[tokens[stack[-1]].text]:
            pairs[stack.pop()] = index
    return pairs


def _opens_block(tokens: list[Token], index: int) -> bool:
    """Whether this `{` opens a block as in C, and not a record. Such a one does not join the lines after it."""
    if tokens[index].text != "{" or tokens[index + 1].kind not in ("newline", "comment") or index == 0:
        return False
    after = [token.text for token in tokens[index + 1 : index + 40] if token.kind not in ("newline", "comment")]
    holds_fields = after[1:2] == [":"] or after[:1] == ["}"]
    return tokens[index - 1].text in (")", "else") or (not holds_fields and tokens[index - 1].text not in "=,:[")


def _pasted(tokens: list[Token], span: Span) -> Diagnostic | None:
    """The problem with a statement that has a terminal's escape character outside its quoted texts."""
    return _coloured(span) if any(token.kind == "sign" and token.text == "\x1b" for token in tokens) else None


def _coloured(span: Span) -> Diagnostic:
    hint = "Delete the codes, or copy the program again from its file and not from a terminal."
    shown = replace(span, source=harmless(span.source))  # or the terminal would obey the codes, and hide them
    return Diagnostic("This line has terminal colour codes in it, such as [32m.", hint, shown)


def _unclosed(token: Token, span: Span, source: str) -> Diagnostic:
    if _COLOUR.match(source, token.start):
        return _coloured(span)
    if token.kind == "sign":
        return Diagnostic(f"This {token.text} is never closed.", f"Add {_CLOSERS[token.text]} where it ends.", span)
    hint = "Add the closing quote where the text ends. To end a text with a backslash, write two."
    return Diagnostic(f"The text that starts with {token.text} is never closed.", hint, span)
