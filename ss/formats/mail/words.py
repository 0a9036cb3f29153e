"""A mail's headers and bodies as text."""

import re
from contextlib import suppress
from datetime import datetime
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import parsedate_to_datetime
from pathlib import Path

from w3lib.encoding import resolve_encoding

from ss.host import disk
from ss.lang.diagnostics import Problem

_WORD = r"=\?[^?\s]{1,40}\?[bBqQ]\?[^?]{0,2000}\?="
_ENCODED = re.compile(rf"{_WORD}(?:\s*{_WORD}){{0,200}}")  # one letter's bytes may lie in two of the words
_NAME = re.compile(rf'"((?:[^"\\]|\\.){{0,1000}})"(?!@)|{_ENCODED.pattern}')
_LOST = "[Some characters of this mail could not be read, each shown as \ufffd.]"


def is_unnamed(charset: str) -> bool:
    """Mail that says ASCII often is not."""
    return charset.lower() in ("", "us-ascii", "ascii", "unknown-8bit")


def decoded(data: bytes, charset: str) -> str:
    """Bytes as text, with \ufffd for those that do not fit, or whose encoding cannot be told."""
    if is_unnamed(charset):
        with suppress(Problem):
            return disk.as_text(Path(), data)
    with suppress(LookupError, ValueError):
        return data.decode(resolve_encoding(charset.removeprefix("x-")) or charset, "replace").removeprefix("\ufeff")
    return data.decode(errors="replace")


def body(data: bytes, charset: str) -> tuple[str, str]:
    """A body's text with plain line ends, and a note if some of it was lost."""
    text = decoded(data, charset).replace("\r\n", "\n").replace("\r", "\n")
    return text, _LOST if "\ufffd" in text and "\ufffd".encode() not in data else ""


def header(value: str) -> str:
    """A header on one line, with its encoded words decoded."""
    return re.sub(r"[\x00-\x1f\x7f\x85\u2028\u2029]+", " ", _ENCODED.sub(_words, value)).strip()


def _words(run: re.Match[str]) -> str:
    try:
        pieces = decode_header(run[0])
    except HeaderParseError:
        return run[0]
    return "".join(
        decoded(data, (charset or "").partition("*")[0]) if isinstance(data, bytes) else data
        for data, charset in pieces
    )


def people(values: list[str]) -> str:
    """Addresses, with a name in quotes only where it could pass for an address or for two people."""

    def shown(found: re.Match[str]) -> str:
        name = header(found[0] if found[1] is None else re.sub(r"\\(.)", r"\1", found[1]))
        is_whole = found[0] == found.string  # some programs encode the address with the name
        return '"' + re.sub(r'(["\\])', r"\\\1", name) + '"' if re.search('[,;<>@"]', name) and not is_whole else name

    return ", ".join(" ".join(_NAME.sub(shown, value).split()) for value in values if value)


def date(value: str) -> str:
    """The sender's time as 2026-01-31T09:30:00+01:00, or as it was written if it is no date."""
    for read in (parsedate_to_datetime, datetime.fromisoformat):
        with suppress(ValueError, OverflowError, IndexError):
            return read(value).isoformat()
    return header(value)


def parameter(part: Message, name: str, of: str = "content-type") -> str:
    """A header's parameter, or "". Where it is given twice, the form of RFC 2231 is the exact one."""
    try:
        found: list[object] = [value for key, value in part.get_params([], of) if key.lower() == name]
    except (TypeError, ValueError):
        return ""
    for value in found:
        if isinstance(value, tuple):
            text = re.sub(r'(?s)^"(.*)"$', r"\1", value[2])
            return decoded(text.encode("latin-1"), value[0] or "") if max(text, default="") <= "\xff" else text
    return header(str(found[0])) if found else ""


def unflowed(text: str, delete_space: bool) -> str:
    """Join the lines of format=flowed text (RFC 3676): one that ends with a space goes on in the next."""
    paragraphs: list[tuple[int, list[str]]] = []
    flows = False
    for line in text.split("\n"):
        depth, words = len(line) - len(line.lstrip(">")), line.lstrip(">").removeprefix(" ")
        if not flows or depth != paragraphs[-1][0] or words == "-- ":
            paragraphs.append((depth, []))
        flows = words.endswith(" ") and words != "-- "
        paragraphs[-1][1].append(words[:-1] if flows and delete_space else words)
    return "\n".join((">" * depth + " " if depth else "") + "".join(words) for depth, words in paragraphs)
