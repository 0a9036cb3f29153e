"""Parses a report's Markdown. HTML, images and links that are not to the web or to mail stay as they were typed."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit
from markdown_it.token import Token

from ss.formats.reports.links import link_target
from ss.lang import markup
from ss.lang.diagnostics import Problem, shorten

_DEEPEST = 40  # a list takes two levels
_LINE_END = re.compile(r"\r\n?|[\v\f\x85]")
_UNKEPT = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")

# What Markdown would take for its own, and nobody means so.
_NO_MARKUP = re.compile(
    r"""(?<=[A-Za-z0-9)%])\*(?=[0-9(£$€]) | (?<=[A-Za-z0-9])\*(?=[A-Za-z]) | (?<=\d)\*\*(?=\d)  # 2*3*4
    | ^[ ]{0,3}(?: >(?=[ ]?(?:=|[-£$€]?\d(?!\d*\.\s)))  # > 30 days
        | \+(?=[ ]+[£$€]?\d) | 0\d+[.)](?=\s) | \d{4,9}[.)](?=\s) )  # + 5, 007. and 2026.
    | (?<![^\s(])(?:[A-Za-z]:|\\)\\(?=[^\s\\])(?:[^\s*`|]*\\)?_*  # C:\_old and \\server
    """,
    re.MULTILINE | re.VERBOSE,
)


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return link_target(url) is not None

    def normalizeLink(self, url: str) -> str:
        address = super().normalizeLink(markup.shown(url))
        return link_target(address) or address


# With `reference` on, a line such as "[1]: https://example.com" would vanish.
MARKDOWN = _Markdown("commonmark", {"html": False, "breaks": True, "maxNesting": _DEEPEST + 2})
MARKDOWN.enable(["table", "strikethrough"]).disable(["reference", "entity"])


def cleaned(text: str) -> str:
    """Text with plain line ends, and � for each control character, which a Word file cannot hold."""
    return _UNKEPT.sub("\ufffd", _LINE_END.sub("\n", text))


def tokens_of(text: str) -> list[Token]:
    """Raises Problem where Markdown's rules would drop some of the text."""
    text = _NO_MARKUP.sub(_hidden_unless_closing, cleaned(markup.markup_of(text)))
    tokens = MARKDOWN.parse(text)
    lines = text.split("\n")
    for at, token in enumerate(tokens):
        if token.level > _DEEPEST:
            raise Problem("Its lists or quotations are nested too deeply.", f"Keep to {_DEEPEST // 2 - 1} levels.")
        if token.type == "tr_open" and token.map and tokens[at + 1].type == "td_open":
            _check_row(lines[token.map[0]], tokens, at)
        for child in token.children or ():
            if child.type == "image":
                child.type, child.content, child.children = "text", f"![{child.content}]({child.attrs['src']})", None
        for each in (token, *(token.children or ())):
            each.content = markup.shown(each.content)
            each.attrs = {name: markup.shown(it) if isinstance(it, str) else it for name, it in each.attrs.items()}
    _number_items(tokens)
    return tokens


def _hidden_unless_closing(found: re.Match[str]) -> str:
    """The star in *un*usual ends its italics."""
    before = found.string[max(0, found.start() - 40) : found.start()]
    return found[0] if found[0][0] == "*" and re.search(r"(?<!\S)\*+\w+\Z", before) else markup.hidden(found[0])


def _number_items(tokens: list[Token]) -> None:
    """Each item keeps the number that it was given, and `starts` says that it does not follow the one before.

    Only a list of nothing but 1s is counted, as Markdown would count any.
    """
    opened: list[tuple[Token, list[Token]]] = []
    for token in tokens:
        if token.type == "ordered_list_open":
            opened.append((token, []))
        elif token.type == "list_item_open" and token.info:
            opened[-1][1].append(token)
        elif token.type == "ordered_list_close":
            whole, items = opened.pop()
            numbers = [int(item.info) for item in items]
            numbers = [*range(1, len(items) + 1)] if set(numbers) == {1} else numbers
            whole.meta = {"mark": whole.markup}
            for at, (item, number) in enumerate(zip(items, numbers, strict=True)):
                item.meta = {"number": number, "starts": not at or number != numbers[at - 1] + 1}
                item.attrs = {"value": number} if at and item.meta["starts"] else {}


def _check_row(line: str, tokens: list[Token], start: int) -> None:
    end = next(at for at in range(start, len(tokens)) if tokens[at].type == "tr_close")
    columns = (end - start) // 3  # a cell opens, has its text, and closes
    if any(cell.strip() for cell in escapedSplit(line.lstrip("> \t").removeprefix("|"))[columns:]):
        hint = "Write \\| for a | inside a cell, or give the rows themselves as a part of the report."
        raise Problem(f"This row of its table has more cells than the header: {shorten(markup.shown(line))}", hint)


def plain_text(inline: Token) -> str:
    return "".join(" " if child.type.endswith("break") else child.content for child in inline.children or ())
