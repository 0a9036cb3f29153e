"""The people that an outgoing mail names: a text or a list, checked and cut into names and addresses."""

import re
from typing import NamedTuple

from ss.lang import values
from ss.lang.diagnostics import Problem, shorten
from ss.lang.values import Value

_ADDRESS = re.compile(r"(?:mailto:)?([\w!#$%&'*+/=?^`{|}~-]+(?:\.[\w!#$%&'*+/=?^`{|}~-]+)*)@([\w-]+(?:\.[\w-]+)*)")
_NAMED = re.compile(r"([^<>]*)<\s*([^<>]*?)\s*>")
_PIECE = re.compile(r'(?:"(?:[^"\\]|\\.)*"|[^,;])+[,;]?')
_LONGEST = 30_000


class Person(NamedTuple):
    name: str
    address: str  # in ASCII

    def __str__(self) -> str:
        return f"{self.name} <{self.address}>" if self.name else self.address


def one_line(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).split())


def people(field: str, given: Value) -> list[Person]:
    """Raises Problem unless every part of it is an address, with or without a name."""
    found = []
    for item in given if isinstance(given, list) else [given]:
        if item is not None and (not isinstance(item, str) or len(item) > _LONGEST):
            raise _no_address(field, values.describe(item))
        name = ""  # as much of it as came before a comma, as in: Lee, Jo <jo@example.com>
        for piece in _PIECE.findall(one_line(item or "")):
            if "@" not in piece and (name or piece.strip(" ,;")):
                name += piece
            elif "@" in piece:
                found.append(_person(field, (name + piece).strip(" ,;")))
                name = ""
        if name:
            raise _no_address(field, f'"{shorten(name.strip(" ,;"))}"')
    return found


def _person(field: str, text: str) -> Person:
    name, address = named.groups() if (named := _NAMED.fullmatch(text)) else ("", text)
    if quoted := re.fullmatch(r'"(.*)"', name := name.strip()):
        name = re.sub(r"\\(.)", r"\1", quoted[1])
    elif "@" in name and name != address:  # two addresses that lack a comma: one of them would get nothing
        raise _no_address(field, f'"{shorten(text)}"')
    if (parts := _ADDRESS.fullmatch(address)) and parts[1].isascii():
        try:
            return Person(name, f"{parts[1]}@{parts[2].encode('idna').decode()}")
        except UnicodeError:
            pass
    raise _no_address(field, f'"{shorten(text)}"')


def _no_address(field: str, what: str) -> Problem:
    hint = "Write an address as ann@example.com or Ann Lee <ann@example.com>, with commas between several."
    return Problem(f'The mail\'s "{field}" holds {what}, which is not a mail address.', hint)
