"""Parses a report's Markdown. HTML, images and links that are not to the web or to mail stay as they were typed."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit
from markdown_it.token import Token

from ss.lang.diagnostics import Problem, shorten

_DEEPEST = 40  # a list takes two levels
_LINE_END = re.compile(r"\r\n?|[\v\f\x85]")
_UNKEPT = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("http://", "https://", "mailto:"))


# With `reference` on, a line such as "[1]: https://example.com" would vanish.
MARKDOWN = _Markdown("commonmark", {"html": False, "breaks": True, "maxNesting": _DEEPEST + 2})
MARKDOWN.enable(["table", "strikethrough"]).disable("reference")


def cleaned(text: str) -> str:
    """Text with plain line ends, and � for each control character, which a Word file cannot hold."""
    return _UNKEPT.sub("\ufffd", _LINE_END.sub("\n", text))


def tokens_of(text: str) -> list[Token]:
    """Raises Problem where Markdown's rules would drop some of the text."""
    tokens = MARKDOWN.parse(text := cleaned(text))
    lines = text.split("\n")
    for at, token in enumerate(tokens):
        if token.level > _DEEPEST:
            raise Problem("Its lists or quotations are nested too deeply.", f"Keep to {_DEEPEST // 2 - 1} levels.")
        if token.type == "tr_open" and token.map and tokens[at + 1].type == "td_open":
            _check_row(lines[token.map[0]], tokens, at)
        for child in token.children or ():
            if child.type == "image":
                child.type, child.content, child.children = "text", f"![{child.content}]({child.attrs['src']})", None
    return tokens


def _check_row(line: str, tokens: list[Token], start: int) -> None:
    end = next(at for at in range(start, len(tokens)) if tokens[at].type == "tr_close")
    columns = (end - start) // 3  # a cell opens, has its text, and closes
    if any(cell.strip() for cell in escapedSplit(line.lstrip("> \t").removeprefix("|"))[columns:]):
        hint = "Write \\| for a | inside a cell, or give the rows themselves as a part of the report."
        raise Problem(f"This row of its table has more cells than the header: {shorten(line)}", hint)


def plain_text(inline: Token) -> str:
    return "".join(" " if child.type.endswith("break") else child.content for child in inline.children or ())
