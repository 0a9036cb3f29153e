"""Texts that remember which of their signs came from data, so that a report does not take those for Markdown.

In a text's `markup`, each such sign is replaced by one of Unicode's noncharacters, which mean nothing to Markdown.
"""

import re
from collections.abc import Callable, Container
from contextlib import suppress
from typing import Any

from ss.lang.diagnostics import Problem
from ss.lang.spelling import MarkedText, marked_text
from ss.lang.values import Value

_SIGNS = "\\`*_~[]<>&|#-+=.) \t\n"
_STAND_INS = "".join(chr(0xFDD0 + at) for at in range(len(_SIGNS)))
_HIDDEN, _SHOWN = str.maketrans(_SIGNS, _STAND_INS), str.maketrans(_STAND_INS, _SIGNS)
_MEANINGFUL = re.compile(
    r"[\\`*_~\[\]<>&|#]+|(?<![^\r\n])(?:[ \t]+|[-+=](?![^-=\s])|\d{1,9}[.)](?!\S))|(?<![ \t])[ \t]+\Z"
)


def hidden(signs: str) -> str:
    return signs.translate(_HIDDEN)


def shown(markup: str) -> str:
    return markup.translate(_SHOWN)


def markup_of(text: str) -> str:
    return text.markup if isinstance(text, MarkedText) else text


def as_data(value: Value) -> Value:
    """The same text, or list of texts, with none of its signs as Markdown."""
    if isinstance(value, list):
        return [_text_as_data(each) if type(each) is str else each for each in value]
    return _text_as_data(value) if type(value) is str else value


def fields_as_data(value: Value) -> Value:
    return {name: as_data(each) for name, each in value.items()} if isinstance(value, dict) else as_data(value)


def _text_as_data(text: str) -> str:
    return _marked(text, _MEANINGFUL.sub(lambda found: hidden(found[0]), text))


def _marked(text: str, markup: str) -> str:
    return text if markup == text else marked_text(text, markup)


def joined(data: Container[int], cells: Container[int], text: str, *pieces: str) -> str:
    """The text that these pieces make. `data` has the positions of data, and `cells` those that stand in a table."""
    markups = (markup_of(_text_as_data(piece) if at in data else piece) for at, piece in enumerate(pieces))
    whole = "".join(re.sub(r"\r?\n", hidden("\n"), each) if at in cells else each for at, each in enumerate(markups))
    return _marked(text, whole)


def carried(tool: Callable[..., Value]) -> Callable[..., Value]:
    """A pure tool that makes a text, such as %join. It is run on its arguments' markup too, for that of its result."""

    def carrying(**given: Any) -> Value:
        text, markups = tool(**given), {name: _markups(value) for name, value in given.items()}
        if isinstance(text, str) and markups != given:
            with suppress(Problem):
                if isinstance(markup := tool(**markups), str) and shown(markup) == text:
                    return _marked(text, markup)
        return text

    return carrying


def _markups(value: Value) -> Value:
    if isinstance(value, dict):
        return {name: markup_of(each) if isinstance(each, str) else each for name, each in value.items()}
    if isinstance(value, list):
        return [markup_of(each) if isinstance(each, str) else each for each in value]
    return markup_of(value) if isinstance(value, str) else value
