"""Undoes the transfer encoding of a mail's part, as leniently as RFC 2045 asks."""

import binascii
import re

from w3lib.encoding import resolve_encoding

from ss.formats.mail.message import Part
from ss.lang.diagnostics import shorten

_UNDONE_BY_PARSER = ("quoted-printable", "x-uuencode", "uuencode", "x-uue", "uue")
_AS_IT_IS = re.compile(r"|[78]-?bits?|binary|none|plain|text(/\w+)?")
_STRAY = re.compile(rb"[^A-Za-z0-9+/=]+")
_ONLY_BASE64 = re.compile(rb"(?:[A-Za-z0-9+/=]*+[ \t]*+(?:\r?\n|\Z))*+")


def contents(part: Part) -> tuple[bytes, str]:
    """A part's bytes and "". If it cannot be unpacked, the bytes that were sent, and the reason."""
    encoding = re.split(r"[\s;(]", part.get("content-transfer-encoding", "").lower())[0].strip('"')
    del part["content-transfer-encoding"]
    if encoding in _UNDONE_BY_PARSER:
        part["content-transfer-encoding"] = encoding
    data = found if isinstance(found := part.get_payload(decode=True), bytes) else b""
    if encoding == "base64":
        try:
            return _base64(data, part), ""
        except ValueError:
            return data, "its base64 is broken or cut short"
    if (
        encoding in _UNDONE_BY_PARSER
        or _AS_IT_IS.fullmatch(encoding)
        or resolve_encoding(encoding) in ("utf-8", "cp1252")
    ):
        return data, ""  # some programs name the charset here
    return data, f'it is packed as "{shorten(encoding)}", which is not known'


def _base64(data: bytes, part: Part) -> bytes:
    """Stray characters are passed over. After the padding may come more base64, or the footer of a mailing list."""
    footer = b""
    if (end := re.search(rb"=[= \t]*\r?\n", data)) and not _ONLY_BASE64.fullmatch(data, end.end()):
        data, footer = data[: end.end()], data[end.end() :]
    pieces = _STRAY.sub(b"", data).split(b"=")
    if len(pieces[-1]) % 4 and not part.depth:  # inside a mail, the boundary after it shows that it is whole
        raise ValueError
    is_body = part.kind == "text/plain" and not part.get_filename() and footer.strip(b". \t\r\n\0")
    return b"".join(binascii.a2b_base64(piece + b"==") for piece in pieces if piece) + (
        b"\n" + footer if is_body else b""
    )
