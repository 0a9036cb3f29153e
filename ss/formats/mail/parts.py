"""Sorts a mail's parts into its text and its attachments."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from w3lib.encoding import html_body_declared_encoding

from ss.formats.mail import message, outlook, packing, words
from ss.formats.mail.message import Part
from ss.formats.mail.names import OPAQUE, Names
from ss.formats.mail.versions import fullest
from ss.host import disk
from ss.lang.diagnostics import Problem

_TEXT = ("text/plain", "text/html", "text/rfc822-headers", "message/delivery-status")
_MAILS = ("message/rfc822", "message/global")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_BODY_ENDINGS = ("", ".txt", ".text", ".htm", ".html")  # of a name that a body may have


@dataclass(frozen=True)
class Attachment:
    name: str
    mime_type: str
    data: bytes
    charset: str
    fault: str = ""  # why it could not be unpacked


class Mail:
    """A decoded mail. `path` is only for messages, and `charset` is for text that names none."""

    def __init__(self, path: Path, data: bytes, charset: str = "", depth: int = 0) -> None:
        if depth > message.NESTING:
            raise message.too_deep(path)
        self._path, self._charset, self._depth, self._names = path, charset, depth, Names()
        top = message.parse(path, outlook.as_eml(path, data, charset) if outlook.is_outlooks(data) else data)
        self.headers = {name: words.people(top.get_all(name, [])) for name in ("from", "to", "cc")}
        self.headers |= {"subject": words.header(top.get("subject", "")), "date": words.date(top.get("date", ""))}
        self.attachments: list[Attachment] = []
        self._named_bodies = _named_bodies(top)
        self._wrapped: list[str] = []  # the text of each winmail.dat, which often repeats the body
        self.text = self._text(top)
        for text in self._wrapped:
            self.text = fullest(self.text, text, may_be_stub=False)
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
        (data, fault), charset = packing.contents(part), words.parameter(part, "charset")
        charset, name = self._charset if words.is_unnamed(charset) else charset, _name(part)
        if fault:
            if not (part.depth or name) and part.kind in _TEXT:  # it is all that the mail has
                raise message.damaged(self._path, fault)
            self._attach(Attachment(name, OPAQUE, data, charset, fault))
            return f"[The attachment {self.attachments[-1].name} is kept as it was sent, since {fault}.]"
        if data.startswith(outlook.TNEF):
            with suppress(Problem):  # then it stays an attachment, and reading that says what is wrong
                self._wrapped.append(self._opened(data).text)
                return ""
        if part in self._named_bodies:
            if words.parameter(part, "filename", "content-disposition"):  # shown as the body, and a file too
                self._attach(Attachment(name, part.kind, data, charset))
        elif name or is_attached or part.kind not in (*_TEXT, *_MAILS):
            self._attach(Attachment(name, part.kind, data, charset))
            return ""
        return f"[Forwarded mail]\n{self._opened(data)}" if part.kind in _MAILS else self._body(part, data, charset)

    def _attach(self, file: Attachment) -> None:
        kind = file.mime_type if re.fullmatch(r"[\w.+-]+/[\w.+-]+", file.mime_type, re.ASCII) else OPAQUE
        self.attachments.append(replace(file, name=self._names.add(file.name, kind), mime_type=kind))

    def _opened(self, data: bytes) -> "Mail":
        """A mail inside this one, whose attachments join those of this."""
        inner = Mail(self._path, data, self._charset, self._depth + 1)
        for each in inner.attachments:
            self._attach(each)
        return inner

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


def _name(part: Part) -> str:
    return words.parameter(part, "filename", "content-disposition") or words.parameter(part, "name")


def _named_bodies(top: Part) -> list[Part]:
    """The parts that are the body despite a name: a version of the text, or the first if no text is unnamed."""
    leaves = [part for part in top.walk() if isinstance(part, Part) and not part.is_multipart()]
    shown = [part for part in leaves if part.kind in _TEXT[:2] and part.get_content_disposition() != "attachment"]
    groups = (part for part in top.walk() if isinstance(part, Part) and part.kind == "multipart/alternative")
    found = {child for group in groups for child in group.children}
    if shown[:1] == leaves[:1] and all(map(_name, shown)):
        found.update(part for part in shown[:1] if Path(_name(part)).suffix.lower() in _BODY_ENDINGS)
    return [part for part in shown if part in found and _name(part)]


def _best(versions: list[tuple[str, str]]) -> str:
    plain = next((text for kind, text in versions if kind == "text/plain"), "")
    return fullest(plain, next((text for _, text in reversed(versions) if text != plain), ""))
