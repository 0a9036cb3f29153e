"""Which addresses may become links. Word calls a whole file damaged for one link that is not well formed."""

import re
from urllib.parse import quote, urlsplit

from ss.lang.diagnostics import Problem, shorten

_LONGEST = 2_000  # Office's limit is a little above this
_LABEL = r"[^\W_](?:[\w-]{0,61}\w)?"
_HOST = re.compile(rf"{_LABEL}(?:\.{_LABEL})*\.?|\[[0-9a-fA-F:.]+\]")
_MAILBOX = re.compile(r"[\w.!$&'*+=~%-]+@(.+)")
_LONE_PERCENT = re.compile(r"%(?![0-9a-fA-F]{2})")


def link_target(address: str) -> str | None:
    """A web or mail address with its odd characters encoded, or None if it is not well formed."""
    try:
        parts = urlsplit(address.strip())
        _ = parts.port  # which raises, if it is no number up to 65535
    except ValueError:
        return None
    if parts.scheme == "mailto" and not parts.netloc:
        boxes = (_MAILBOX.fullmatch(each) for each in parts.path.split(","))
        is_sound = all(box and _HOST.fullmatch(box[1]) for box in boxes) or bool(parts.query and not parts.path)
    else:
        host = re.sub(r"^[\w.~%:!$&'*+,;=-]*@|:\d*$", "", parts.netloc)
        is_sound = parts.scheme in ("http", "https") and bool(_HOST.fullmatch(host))
    rest = {name: _encoded(getattr(parts, name)) for name in ("path", "query", "fragment")}
    target = parts._replace(**rest).geturl()
    return target if is_sound and len(target) <= _LONGEST else None


def filled_address(typed: str, fillings: list[tuple[int, int, str]]) -> str:
    """A value at the start of an address is an address itself. Any other is one piece of it, and is encoded."""
    address = typed
    for start, end, value in reversed(fillings):
        address = address[:start] + (quote(value.strip(), "@", errors="replace") if start else value) + address[end:]
    if (target := link_target(address)) is None:
        title = f'The link to {shorten(typed)} would lead to "{shorten(address)}", which is no web or mail address.'
        raise Problem(title, "Correct that value. An address is like https://example.com or mailto:ada@example.com.")
    return target


def _encoded(text: str) -> str:
    return quote(_LONE_PERCENT.sub("%25", text), "%/?:@!$&'()*+,;=", errors="replace")
