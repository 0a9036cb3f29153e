"""The body of a POST as a value: JSON, or a form's fields as a record."""

import re
from base64 import b64encode
from contextlib import suppress
from io import BytesIO
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl

from python_multipart import parse_form
from python_multipart.multipart import parse_options_header

from ss.host import disk
from ss.lang import limits, values
from ss.lang.diagnostics import Problem
from ss.lang.values import Value

if TYPE_CHECKING:
    from python_multipart.multipart import Field, File

_Fields = list[tuple[bytes, bytes | Value]]  # a file is a value already
_FIRST_FIELD = re.compile(rb"""[^\s{\["'<=&][^=&]*=""")  # broken JSON is not to be taken for a form
_CHARSET_FIELDS = (b"_charset_", b"charset")  # as browsers and PayPal name a form's encoding


def value_of(body: bytes, content_type: str) -> Value:
    """Raises Problem. JSON is tried first whatever the type, since `curl -d` calls everything a form."""
    kind, options = parse_options_header(content_type)
    try:
        return values.from_json(body.decode("utf-8-sig"))
    except ValueError as error:
        if kind.lower() == b"multipart/form-data":
            fields = _multipart(body, content_type, options.get(b"boundary", b""))
        elif kind.lower() == b"application/x-www-form-urlencoded" and _FIRST_FIELD.match(body):
            pairs = parse_qsl(body.decode("latin-1"), keep_blank_values=True, encoding="latin-1")
            fields = [(name.encode("latin-1"), text.encode("latin-1")) for name, text in pairs]
        else:
            raise Problem(f"The body is neither a form nor JSON in UTF-8: {error}.") from None
    if len(fields) > limits.WEBHOOK_FIELDS:
        raise Problem(f"The form has more than the limit of {limits.WEBHOOK_FIELDS:,} fields.")
    named = (text for name, text in fields if name in _CHARSET_FIELDS and isinstance(text, bytes))
    return _unwrapped(_record(fields, (options.get(b"charset") or next(named, b"")).decode("latin-1")))


def _multipart(body: bytes, content_type: str, boundary: bytes) -> _Fields:
    fields: _Fields = []

    def on_field(field: "Field") -> None:
        fields.append((field.field_name or b"", field.value or b""))

    def on_file(file: "File") -> None:
        file.file_object.seek(0)
        fields.append((file.field_name or b"", _upload(file.file_name or b"", file.file_object.read())))

    if boundary and b"--" + boundary + b"--" in body:
        with suppress(ValueError):
            parse_form({"Content-Type": content_type.encode("latin-1")}, BytesIO(body), on_field, on_file)
            return fields
    raise Problem("The form is cut off or damaged, or its Content-Type does not name its boundary.")


def _upload(name: bytes, data: bytes) -> Value:
    """None if no file was chosen."""
    if not name and not data:
        return None
    about: dict[str, Value] = {"name": name.decode(errors="replace"), "size": len(data)}
    try:
        return about | {"text": disk.as_text("the file", data)}
    except Problem:
        return about | {"text": None, "base64": b64encode(data).decode()}


def _record(fields: _Fields, charset: str) -> dict[str, Value]:
    """A field that comes several times, or is named as in `tags[]`, is a list."""
    found: dict[str, list[Value]] = {}
    for name, each in fields:
        found.setdefault(_text(name, charset), []).append(_text(each, charset) if isinstance(each, bytes) else each)
    return {name: each if each[1:] or name.endswith("[]") else each[0] for name, each in found.items()}


def _text(data: bytes, charset: str) -> str:
    for encoding in ("utf-8", charset):
        with suppress(ValueError, LookupError):
            return data.decode(encoding)
    raise Problem("The form is not in UTF-8. Send it so, or name its encoding in a field called _charset_.")


def _unwrapped(form: dict[str, Value]) -> Value:
    """Slack and GitHub send JSON as a form's only field."""
    if [*form] != ["payload"] or not isinstance(payload := form["payload"], str) or not re.match(r"\s*[{\[]", payload):
        return form
    try:
        return values.from_json(payload)
    except ValueError as error:
        raise Problem(f"The form's payload is not JSON: {error}.") from None
