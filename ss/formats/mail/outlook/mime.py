"""Writes an Outlook item as an ordinary mail."""

import base64
import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.parser import HeaderParser
from email.utils import format_datetime
from urllib.parse import quote

from ss.formats.mail import words
from ss.formats.mail.names import OPAQUE, type_for
from ss.formats.mail.outlook import rtf
from ss.formats.mail.outlook.item import Item, Tag

_CHARSETS = {  # the code pages that are not called "cp" and their number
    **{28590 + part: f"iso-8859-{part}" for part in range(1, 16)},
    **dict.fromkeys((50220, 50221, 50222), "iso-2022-jp"),
    **{0: "", 1200: "utf-16-le", 10000: "macintosh", 20127: "", 20866: "koi8-r", 21866: "koi8-u"},
    **{38598: "iso-8859-8", 51932: "euc-jp", 51949: "euc-kr", 54936: "gb18030", 65000: "utf-7", 65001: "utf-8"},
}
_WINDOWS = {  # the code page of a computer that sends its mail in this one
    **{28592: 1250, 28595: 1251, 20866: 1251, 21866: 1251, 28597: 1253, 28599: 1254, 28598: 1255, 38598: 1255},
    **{50220: 932, 50221: 932, 50222: 932, 51932: 932, 28605: 1252, 65001: 0, 65000: 0},
}
_RECIPIENTS = {"To": (1, Tag.TO_NAMES), "Cc": (2, Tag.CC_NAMES)}
_NO_MAIL = re.compile(r"(?i)IPM\.(?:Schedule\.|Microsoft Schedule\.)?(Appointment|Meeting|Mtg|Contact|DistList|Task)")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]+")


def mail_bytes(item: Item, charset: str) -> bytes:
    page = item.number(Tag.CODE_PAGE) or _WINDOWS.get(sent_in := item.number(Tag.HTML_CODE_PAGE), sent_in)
    writer = _Writer(item, _charset(page) or charset)
    headers = "".join(f"{name}: {_CONTROL.sub(' ', value)}\r\n" for name, value in writer.headers().items() if value)
    return f"{headers}MIME-Version: 1.0\r\n".encode(errors="replace") + writer.contents()


def _charset(code_page: int) -> str:
    return _CHARSETS.get(code_page, f"cp{code_page}")


class _Writer:
    def __init__(self, mail: Item, charset: str) -> None:
        self._mail, self._charset = mail, charset

    def _text(self, item: Item, *tags: Tag) -> str:
        """The first of these properties that has any text."""
        for stored in map(item.properties.get, tags):
            text = words.decoded(stored.rstrip(b"\0"), self._charset) if isinstance(stored, bytes) else stored
            if isinstance(text, str) and text.strip():
                return text
        return ""

    def headers(self) -> dict[str, str]:
        """Those with which it arrived come first: they have the sender's time, and addresses in place of accounts."""
        mail = self._mail
        author = self._person(mail, Tag.AUTHOR_NAME, Tag.AUTHOR_SMTP_ADDRESS, Tag.AUTHOR_ADDRESS)
        sender = self._person(mail, Tag.SENDER_NAME, Tag.SENDER_SMTP_ADDRESS, Tag.SENDER_ADDRESS)
        found = {"From": sender if not author or sender.startswith(author) else author, "Date": self._date()}
        for name, (kind, names) in _RECIPIENTS.items():
            listed = (each for each in mail.recipients if each.number(Tag.RECIPIENT_TYPE) & 0xF == kind)
            people = [self._person(each, Tag.NAME, Tag.SMTP_ADDRESS, Tag.ADDRESS) for each in listed]
            found[name] = ", ".join(filter(None, people or map(_quoted, self._text(mail, names).split(";"))))
        arrived = HeaderParser().parsestr(re.sub(r"\AMicrosoft Mail.*\n", "", self._text(mail, Tag.HEADERS)))
        found |= {name: ", ".join(map(str, given)) for name in found if (given := arrived.get_all(name))}
        return found | {"Subject": self._text(mail, Tag.SUBJECT)}

    def _person(self, item: Item, called: Tag, *addresses: Tag) -> str:
        name = self._text(item, called).strip("' ")
        address = next((text for tag in addresses if "@" in (text := self._text(item, tag))), "")
        return address if name in ("", address) else f"{_quoted(name)} <{address}>" if address else _quoted(name)

    def _date(self) -> str:
        if ticks := self._mail.number(Tag.SENT) or self._mail.number(Tag.RECEIVED):
            with suppress(OverflowError):
                return format_datetime(datetime(1601, 1, 1, tzinfo=UTC) + timedelta(seconds=ticks // 10_000_000))
        return self._text(self._mail, Tag.SENT)

    def contents(self) -> bytes:
        kind = self._text(self._mail, Tag.KIND)
        if ".smime" in kind.lower() and self._mail.attachments:  # its one attachment is the signed or sealed mail
            sealed = self._mail.attachments[0].data(Tag.DATA) or b""
            if re.match(rb"[\w-]+:", sealed):
                return sealed
            return _part("application/pkcs7-mime", sealed)
        parts = [_multipart("alternative", [*self._bodies()]), *map(self._attachment, self._mail.attachments)]
        if other := _NO_MAIL.match(kind):
            parts.append(
                _note(f"[The times, places and other fields of this Outlook item ({other[1]}) were not read.]")
            )
        return _multipart("mixed", parts)

    def _bodies(self) -> Iterator[bytes]:
        mail = self._mail
        if (stored := mail.data(Tag.BODY)) is not None:
            yield _part(f'text/plain; charset="{self._charset}"', stored.rstrip(b"\0"))
        else:
            yield _note(self._text(mail, Tag.BODY))
        if stored := mail.data(Tag.HTML):
            yield _part(f'text/html; charset="{_charset(mail.number(Tag.HTML_CODE_PAGE))}"', stored.rstrip(b"\0"))
        elif markup := self._text(mail, Tag.HTML):
            yield _part("text/html; charset=utf-8", markup.encode())
        elif stored := mail.data(Tag.RTF):
            kind, text = rtf.body_of(stored)
            yield _part(f"text/{kind}; charset=utf-8", text.encode())

    def _attachment(self, file: Item) -> bytes:
        name = self._text(file, Tag.FILE_NAME, Tag.SHORT_FILE_NAME, Tag.NAME)
        if file.mail:
            title = self._text(file.mail, Tag.SUBJECT) or name.removesuffix(".msg") or "attachment"
            head = f"Content-Type: message/rfc822\r\n{_named(re.sub(r'[/:]', ' ', title) + '.eml')}\r\n"
            return head.encode() + mail_bytes(file.mail, self._charset)
        if (data := file.data(Tag.DATA)) is None:
            called = f"The attachment {' '.join(name.split())}" if name else "An attachment"
            return _note(f"[{called} was not read: it is only a link, or an object of another program.]")
        given = self._text(file, Tag.MIME_TYPE)
        is_usable = re.fullmatch(r"(?!multipart/)[\w.+-]+/[\w.+-]+", given, re.ASCII | re.IGNORECASE)
        return _part(given if is_usable else type_for(name) or OPAQUE, data, _named(name))


def _quoted(name: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", name.strip()) + '"' if name.strip() else ""


def _named(name: str) -> str:
    return f"Content-Disposition: attachment; filename*=utf-8''{quote(name, safe='')}\r\n"


def _note(text: str) -> bytes:
    return _part("text/plain; charset=utf-8", text.encode())


def _part(kind: str, data: bytes, headers: str = "") -> bytes:
    head = f"Content-Type: {kind}\r\n{headers}Content-Transfer-Encoding: base64\r\n\r\n"
    return head.encode() + base64.encodebytes(data).replace(b"\n", b"\r\n")


def _multipart(kind: str, parts: list[bytes]) -> bytes:
    mark = hashlib.sha256(b"".join(parts)).hexdigest().encode()  # which no part can hold, and is the same each time
    body = b"".join(b"--%s\r\n%s\r\n" % (mark, part) for part in parts)
    return b"Content-Type: multipart/%s; boundary=%s\r\n\r\n%s--%s--\r\n" % (kind.encode(), mark, body, mark)
