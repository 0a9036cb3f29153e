"""Parses a mail into its parts, and refuses one that is damaged, encrypted or no mail."""

import codecs
import re
from email import errors
from email.message import Message
from email.parser import BytesParser
from email.policy import Compat32
from itertools import count
from pathlib import Path
from typing import Any

from ss.host import disk
from ss.lang.diagnostics import Problem

NESTING, PARTS = 30, 2_000
_HEADER = re.compile(rb"([!-9;-~]+)[ \t]*:")
_MAIL_HEADERS = ("from", "to", "subject", "date", "message-id", "mime-version", "received")
_NEXT_MAIL = re.compile(rb"\n\r?\nFrom \S+ +\w{3} \w{3} [ \d]\d \d\d:.{0,40}\n[\w-]+:")
_DAMAGE = {
    errors.NoBoundaryInMultipartDefect: "it does not say where its parts begin",
    errors.StartBoundaryNotFoundDefect: "its parts are missing",
    errors.CloseBoundaryNotFoundDefect: "it is cut short",
}


class _Lenient(Compat32):
    """Gives each header as one line of text, and parses none, so that an odd one raises nothing."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        line = re.sub(r"[\r\n\0]", "", value).strip()
        try:
            return disk.as_text(Path(), line.encode("ascii", "surrogateescape"))
        except Problem:
            return line.encode("ascii", "surrogateescape").decode(errors="replace")


class Part(Message):
    """A part that keeps an attached mail as its bytes: the parser would take it apart, and they could not be saved."""

    depth = 0
    numbers: "count[int] | None" = None

    @property
    def kind(self) -> str:
        return super().get_content_type()

    def get_content_type(self) -> str:
        return "application/octet-stream" if self.kind.startswith("message/") else self.kind

    def attach(self, payload: Any) -> None:
        payload.numbers = self.numbers = self.numbers or count(1)
        payload.depth = self.depth + 1
        if payload.depth > NESTING or next(payload.numbers) > PARTS:
            raise OverflowError
        super().attach(payload)

    @property
    def children(self) -> list["Part"]:
        return [each for each in self.get_payload() if isinstance(each, Part)] if self.is_multipart() else []


def damaged(path: Path, reason: str) -> Problem:
    hint = "Save it again from your mail program as an .eml file, or ask for it to be sent again."
    return Problem(f"{path} is damaged, or is not really a mail: {reason}.", hint)


def too_deep(path: Path) -> Problem:
    title = f"{path} is past the limit of {PARTS:,} parts in a mail, or of {NESTING} inside one another."
    return Problem(title, "Open it in your mail program, and save the parts that you need.")


def parse(path: Path, data: bytes) -> Part:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = disk.as_text(path, data).encode()
    data = data.removeprefix(codecs.BOM_UTF8).lstrip()
    if data.startswith(b"From ") and not _HEADER.match(data):  # a mailbox's first line
        if _NEXT_MAIL.search(data):
            raise Problem(f"{path} is a mailbox with several mails.", "Save each mail as an .eml file of its own.")
        data = data.partition(b"\n")[2]
    try:
        mail = BytesParser(Part, policy=_Lenient()).parsebytes(_mended(data))
    except OverflowError:
        raise too_deep(path) from None
    except (TypeError, ValueError):
        raise damaged(path, "the header that names its parts cannot be read") from None
    assert isinstance(mail, Part)
    if not any(name in mail for name in _MAIL_HEADERS):
        raise damaged(path, "it does not start with headers such as From and Subject")
    if not re.search(rb"\n\r?\n|\r\r", data) and not (mail.get_payload() and data.endswith(b"\n")):  # in its headers
        raise damaged(path, "it is cut short")
    for part in mail.walk():
        for defect in part.defects:
            if reason := _DAMAGE.get(type(defect)):
                raise damaged(path, reason)
            if isinstance(defect, errors.MissingHeaderBodySeparatorDefect) and _holds_headers(part):
                raise damaged(path, "the headers of a part are broken")
    return mail


def _holds_headers(part: Message) -> bool:
    return bool(re.search(r"(?im)^content-(type|transfer-encoding):", str(part.get_payload()).partition("\n\n")[0]))


def _mended(data: bytes) -> bytes:
    """Repair the lines among the headers that are none. The parser would take all that follows one for the body."""
    end = re.search(rb"\n\r?\n", data)
    if not end or not _HEADER.match(data):
        return data
    lines = data[: end.start()].split(b"\n")
    last = max(n for n, line in enumerate(lines) if _HEADER.match(line))
    for n, line in enumerate(lines):
        if header := _HEADER.match(line):
            lines[n] = header[1] + b":" + line[header.end() :]
        elif not line.startswith((b" ", b"\t")):
            goes_on = lines[n - 1].rstrip().endswith((b";", b","))
            if n > last and not goes_on:  # the body, with no empty line before it
                break
            lines[n] = (b" " if goes_on or lines[n - 1].lower().startswith(b"subject:") else b"X-Odd: ") + line
    return b"\n".join(lines) + data[end.start() :]
