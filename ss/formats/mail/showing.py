"""An outgoing mail as a person is shown it, before it is sent. Parts of it may not be known yet."""

from ss.lang import values
from ss.lang.values import Value


def as_row(mail: Value) -> dict[str, Value]:
    """Its fields as texts, with the names of its attachments, and its own text last."""
    from ss.formats.mail.draft import fields_of

    fields = fields_of(mail) if isinstance(mail, dict) else {"to": mail}
    order = sorted(fields, key=lambda name: (name == "text", name != "to"))
    return {name: _text(fields[name]) for name in order if fields[name] or name == "to"}


def in_lines(row: dict[str, Value]) -> list[str]:
    """A row from `as_row`, laid out as a mail."""
    heads = [f"{name.replace('_', ' ').capitalize()}: {' '.join(str(each).split())}" for name, each in row.items()]
    if "text" not in row:
        return heads
    return [*heads[:-1], *(f"| {line}".rstrip() for line in str(row["text"]).splitlines())]


def _text(value: Value) -> str:
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    if isinstance(value, dict) and "data" in value:
        return str(value.get("name") or value.get("uri") or "a picture")
    return "" if value is None else values.to_text(value)
