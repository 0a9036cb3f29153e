"""The record that holds a picture, sound or file, as %chart, a mail or a server gives it."""

import base64

from ss.lang.diagnostics import Problem
from ss.lang.values import Value


def attached(data: Value) -> str | None:
    """The base64 of a picture, sound or file, as a server or a mail gives them."""
    match data:
        case {"type": "image" | "audio" | "file", "mime_type": str(), "data": str(encoded)}:
            return encoded
        case {"type": "resource", "uri": str(), "data": str(encoded)}:
            return encoded
    return None


def decoded(encoded: str) -> bytes:
    try:
        return base64.b64decode("".join(encoded.split()), validate=True)
    except ValueError:
        raise Problem("The data of this record is not base64.", "To keep it, write a .json file.") from None
