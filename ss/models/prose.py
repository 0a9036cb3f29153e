"""Finds the JSON in a reply that has sentences around it, as a server that ignores schemas may give."""

import re

_OPENING = re.compile(r'\{\s*"|\[\s*[{"]|^\[(?=[-\d\s.,]*+\][ \t\r]*$)', re.MULTILINE)  # but not a footnote's [1]
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[][{}]', re.DOTALL)
_DEPTHS = {"{": 1, "[": 1, "}": -1, "]": -1}


def json_in_prose(text: str) -> str | None:
    """The text of its one object or list. None if there are several, or if that one is unfinished or a part of code."""
    if not (opening := _OPENING.search(text)) or text[: opening.start()].rstrip().endswith(("=", "(", "[", ",")):
        return None
    depth = 0
    for mark in _STRING_OR_BRACKET.finditer(text, opening.start()):
        depth += _DEPTHS.get(mark[0], 0)
        if not depth:
            before, after = text[: opening.start()], text[mark.end() :]
            is_inner = before.count("{") > before.count("}")
            return None if is_inner or _OPENING.search(after) else text[opening.start() : mark.end()]
    return None
