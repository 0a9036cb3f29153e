"""An outgoing mail before it is checked: as a call gives it, and as a person is shown it. Parts may be unknown."""

from collections.abc import Mapping

from ss.lang import values
from ss.lang.values import Value


def mail_of(arguments: Mapping[str, Value]) -> dict[str, Value]:
    """One record, from the argument `mail` and the fields that are given beside it. `mail` may be just addresses."""
    from ss.formats.mail.draft import fields_of

    given: dict[str, Value] = {name: each for name, each in arguments.items() if each is not None}
    whole = given.pop("mail", {})
    if not isinstance(whole, dict) and "to" in given:  # then it is what is sent
        return fields_of({"text": whole}) | given if "text" not in given else fields_of(whole)
    return fields_of(whole if isinstance(whole, dict) else {"to": whole}) | given


def as_row(fields: dict[str, Value]) -> dict[str, Value]:
    """Its fields as texts, with the names of its attachments, and its own text last."""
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
