"""Sorts a mail's parts into its text and its attachments."""

import re
from dataclasses import dataclass
from pathlib import Path

from w3lib.encoding import html_body_declared_encoding

from ss.formats.mail import message, words
from ss.formats.mail.message import Part
from ss.formats.mail.names import Names
from ss.host import disk
from ss.lang.diagnostics import Problem

_TEXT = ("text/plain", "text/html", "text/rfc822-headers", "message/delivery-status")
_MAILS = ("message/rfc822", "message/global")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_STAND_IN = 300  # plain text that is shorter than this may only point to the HTML


@dataclass(frozen=True)
class Attachment:
    name: str
    mime_type: str
    data: bytes
    charset: str


class Mail:
    """A decoded mail. `path` is only for messages, and `charset` is for text that names none."""

    def __init__(self, path: Path, data: bytes, charset: str = "", depth: int = 0) -> None:
        if depth > message.NESTING:
            raise message.too_deep(path)
        self._path, self._charset, self._depth, self._names = path, charset, depth, Names()
        top = message.parse(path, data)
        self.headers = {name: words.people(top.get_all(name, [])) for name in ("from", "to", "cc")}
        self.headers |= {"subject": words.header(top.get("subject", "")), "date": words.date(top.get("date", ""))}
        self.attachments: list[Attachment] = []
        self.text = self._text(top)
        if self.text.lstrip().startswith("-----BEGIN PGP MESSAGE-----"):
            raise self._encrypted()

    def __str__(self) -> str:
        headers = "\n".join(f"{name.title()}: {value}" for name, value in self.headers.items() if value)
        return f"{headers}\n\n{self.text}".strip("\n")

    def _text(self, part: Part) -> str:
        """What a part adds to the text. Its attachments are noted on the way."""
        is_attached = part.get_content_disposition() == "attachment"
        if part.kind in _ENCRYPTED and not (is_attached and part.depth):  # S/MIME calls the whole mail an attachment
            raise self._encrypted()
        if part.is_multipart():
            texts = [(child.kind, text) for child in part.children if (text := self._text(child)).strip()]
            return _best(texts) if part.kind == "multipart/alternative" else "\n\n".join(text for _, text in texts)
        data, charset = message.contents(self._path, part), words.parameter(part, "charset")
        charset = self._charset if words.is_unnamed(charset) else charset
        name = words.parameter(part, "filename", "content-disposition") or words.parameter(part, "name")
        if name or is_attached or part.kind not in (*_TEXT, *_MAILS):
            self._attach(name, part.kind, data, charset)
            return ""
        return self._forwarded(data) if part.kind in _MAILS else self._body(part, data, charset)

    def _attach(self, name: str, kind: str, data: bytes, charset: str) -> None:
        kind = kind if re.fullmatch(r"[\w.+-]+/[\w.+-]+", kind, re.ASCII) else "application/octet-stream"
        self.attachments.append(Attachment(self._names.add(name, kind), kind, data, charset))

    def _forwarded(self, data: bytes) -> str:
        inner = Mail(self._path, data, self._charset, self._depth + 1)
        for each in inner.attachments:
            self._attach(each.name, each.mime_type, each.data, each.charset)
        return f"[Forwarded mail]\n{inner}"

    def _body(self, part: Part, data: bytes, charset: str) -> str:
        is_html = part.kind == "text/html"
        if not (charset := charset or (is_html and html_body_declared_encoding(data)) or ""):
            fix = 'The mail names no encoding. Give it to %read with one, as in encoding="{}". Then check the letters.'
            disk.as_text(f"the text of {self._path}", data.replace(b"\0", b" "), fix)
        text, note = words.body(data, charset)
        if is_html:
            from ss.formats.mail.markup import visible_text

            text = visible_text(self._path, text)
        elif words.parameter(part, "format").lower() == "flowed":
            text = words.unflowed(text, words.parameter(part, "delsp").lower() == "yes")
        return f"{note}\n{text}".strip("\n").rstrip()

    def _encrypted(self) -> Problem:
        hint = "Open it in your mail program, and save its text or an unencrypted copy."
        return Problem(f"{self._path} is encrypted, or sealed with a signature, so its text cannot be read.", hint)


def _best(versions: list[tuple[str, str]]) -> str:
    """Of the versions of one text, the plain one, unless it only says to look at the HTML."""
    richest = versions[-1][1] if versions else ""
    plain = next((text for kind, text in versions if kind == "text/plain"), richest)
    points_on = len(plain) < min(_STAND_IN, len(richest)) and re.search(r"(?i)\b(html|browser)\b", plain)
    return richest if points_on else plain
