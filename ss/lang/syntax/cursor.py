"""A position in one statement's tokens, and the steps that the recursive-descent parsers are built from."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from ss.lang import limits, values
from ss.lang.diagnostics import Problem
from ss.lang.syntax.lexer import Token, TokenKind, tokenize

ARGUMENT_NAME = r"[^\W\d][\w-]*"
_NAMED = re.compile(rf"({ARGUMENT_NAME})[^\S\n]*=(?!=)")


class NotExact(Exception):
    """The line is not in the exact grammar, so it is loose."""


def too_deep() -> Problem:
    title = f"This line has more than {limits.EXPRESSION_NESTING} brackets or operators inside one another."
    return Problem(title, "Work it out over several lines, keeping each part in a register.")


class Cursor:
    def __init__(self, source: str, depth: int = 0) -> None:
        self.source = source
        self.tokens = [token for token in tokenize(source) if token.kind not in ("newline", "comment")]
        self.at = 0
        self.depth = depth

    @property
    def done(self) -> bool:
        return self.at >= len(self.tokens)

    def peek(self, ahead: int = 0) -> Token:
        if self.at + ahead < len(self.tokens):
            return self.tokens[self.at + ahead]
        return Token("newline", "\n", len(self.source), len(self.source), True)

    def sees(self, kind: TokenKind, ahead: int = 0) -> bool:
        """Whether the next token, or the one `ahead` of it, is of this kind."""
        return self.peek(ahead).kind == kind

    def next(self, kind: TokenKind | None = None) -> Token:
        if self.done or (kind and not self.sees(kind)):
            raise NotExact
        self.at += 1
        return self.tokens[self.at - 1]

    def at_words(self, *words: str) -> bool:
        """Whether these keywords and signs come next, in any letter case."""
        return all(
            (token := self.peek(ahead)).kind in ("word", "sign") and token.text.lower() == word
            for ahead, word in enumerate(words)
        )

    def take(self, *words: str) -> bool:
        """Step over these keywords and signs if they come next."""
        if found := self.at_words(*words):
            self.at += len(words)
        return found

    def expect(self, *words: str) -> None:
        if not self.take(*words):
            raise NotExact

    def number(self) -> values.Number:
        sign = "-" if not self.peek(1).spaced and self.take("-") else ""
        if (number := values.as_number(sign + self.next("number").text)) is None:
            raise Problem("This number is too large: the limit is 300 digits.", "Put it in quotes to keep it as text.")
        return number

    def unspaced(self) -> tuple[str, int]:
        """The source up to the next space, arrow or unmatched `)`, and how many tokens that is."""
        count = depth = 0
        while self.at + count < len(self.tokens):
            token = self.peek(count)
            sign = token.text if token.kind == "sign" else ""
            depth += (sign == "(") - (sign == ")")
            if (count and token.spaced) or depth < 0 or sign == "->":
                break
            count += 1
        return (self.source[self.peek().start : self.peek(count - 1).end] if count else ""), count

    def argument_name(self) -> str | None:
        """Step over `name=` if it comes next."""
        if not self.sees("word") or not (named := _NAMED.match(self.source, self.peek().start)):
            return None
        while self.peek().start < named.end():
            self.at += 1
        return named[1]

    @contextmanager
    def deeper(self) -> Iterator[None]:
        """Count one level of nesting for the block, and raise Problem past the limit."""
        self.depth += 1
        if self.depth > 2 * limits.EXPRESSION_NESTING:  # a bracket costs two; parse() checks the true depth
            raise too_deep()
        yield
        self.depth -= 1
