"""What can be said of a value before the program runs: its kind, its fields and its items."""

import re
from dataclasses import dataclass
from functools import reduce
from typing import Literal

from ss.lang import opcodes as op
from ss.lang.effects import Kind
from ss.lang.values import Value, as_amount, fields_like

_SAMPLED_ITEMS = 20
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True, slots=True)
class Known:
    kind: Kind | Literal["date"] = "any"
    fields: tuple[tuple[str, "Known"], ...] = ()  # all of a record's, or none if any may be there
    item: "Known | None" = None  # None: the list is empty so far
    text: str = ""  # a text that is written out in the program

    @property
    def row(self) -> "Known":
        """The record that a field's name refers to: this one, or each item of this list."""
        return self.item or ANY if self.kind == "list" else self

    def field(self, name: object) -> "Known":
        return dict(self.fields).get(self.spelling(name), ANY)

    def spelling(self, name: object) -> str:
        """The one field that a name means, whatever its case, spaces or underscores, or else the name itself."""
        fitting = fields_like(dict(self.fields), str(name))
        return fitting[0] if len(fitting) == 1 else str(name)

    def has(self, name: object) -> bool:
        return self.spelling(name) in dict(self.fields)

    def vague(self) -> "Known":
        """What a sample shows of the real thing. Its texts are not the program's, and may turn out to be numbers."""
        fields = tuple((name, each.vague()) for name, each in self.fields)
        return ANY if self.kind == "text" else Known(self.kind, fields, self.item.vague() if self.item else None)

    def sample(self) -> Value:
        """A small value of this kind, to try a pure tool on."""
        if self.kind == "list":
            return [self.row.sample()]
        if self.kind == "record":
            return {name: each.sample() for name, each in self.fields}
        samples: dict[str, Value] = {"number": 1, "yes/no": True, "date": "2026-01-31", "text": self.text or "a"}
        return samples.get(self.kind)


ANY = Known()


def of_kind(kind: Kind | None) -> Known:
    return Known("list", item=ANY) if kind == "list" else Known("text" if kind in ("path", "url") else kind or "any")


def of_value(value: Value) -> Known:
    if isinstance(value, list):
        return list_of([*map(of_value, value[:_SAMPLED_ITEMS])])
    if isinstance(value, dict):
        return Known("record", tuple((name, of_value(each)) for name, each in value.items()))
    if isinstance(value, str):  # text that spells a number or an amount serves as either
        return Known("date" if _DATE.fullmatch(value) else "text", text=value) if as_amount(value) is None else ANY
    return ANY if value is None else Known("yes/no" if isinstance(value, bool) else "number")


def of_shape(shape: op.Shape | None) -> Known:
    match shape:
        case op.RecordShape():
            return Known("record", tuple((name, of_shape(each)) for name, each in shape.fields))
        case op.ListShape():
            return Known("list", item=of_shape(shape.of) if shape.of else ANY)
        case op.PlainShape() | op.NumberShape():
            return Known(shape.shape)
        case op.ChoiceShape():
            return list_of([*map(of_value, shape.options)]).row
    return ANY if shape else Known("text")


def list_of(items: list[Known]) -> Known:
    return Known("list", item=reduce(either, items) if items else None)


def either(one: Known, other: Known) -> Known:
    """What holds of a value that may be the one or the other."""
    if one.kind != other.kind:
        return ANY
    ours, theirs = dict(one.fields), dict(other.fields)
    fields = {name: either(ours.get(name, each), each) for name, each in (ours | theirs).items() if ours and theirs}
    item = either(one.item, other.item) if one.item and other.item else one.item or other.item
    return Known(one.kind, tuple(fields.items()), item, one.text if one.text == other.text else "")
