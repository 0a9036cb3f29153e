"""What can be said of a value before the program runs: its kind, its fields and its items."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Literal

from ss.lang import opcodes as op
from ss.lang.amounts import is_blank, some_of
from ss.lang.effects import Kind
from ss.lang.values import Value, as_amount, fields_like, to_text

_SAMPLED_ITEMS = 20
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class Cells:
    """What a column of the user's own table holds today."""

    def __init__(self, cells: list[Value]) -> None:
        self.all = cells

    @cached_property
    def has_blanks(self) -> bool:
        return any(map(is_blank, self.all))

    @cached_property
    def kind(self) -> str:
        """What most of the filled cells are: "number", "date", "yes/no" or "text"."""
        kinds = Counter(map(_cell_kind, some_of(self.all)))
        return kinds.most_common(1)[0][0] if kinds else "text"

    @cached_property
    def spellings(self) -> dict[str, str]:
        """The first spelling of each different value, by its small letters."""
        found: dict[str, str] = {}
        for text in (to_text(cell).strip() for cell in self.all if not is_blank(cell)):
            found.setdefault(text.casefold(), text)
        return found

    @property
    def is_unique(self) -> bool:
        return len(self.spellings) == len(self.all) - sum(map(is_blank, self.all))

    @property
    def repeats(self) -> bool:
        """Whether the values are categories, and not one for each row."""
        return len(self.spellings) * 1.5 <= len(self.all)


def _cell_kind(cell: Value) -> str:
    if isinstance(cell, bool):
        return "yes/no"
    if isinstance(cell, str) and _DATE.match(cell):
        return "date"
    return "text" if as_amount(cell) is None else "number"


@dataclass(frozen=True, slots=True)
class Known:
    kind: Kind | Literal["date"] = "any"
    fields: tuple[tuple[str, "Known"], ...] = ()  # all of a record's, or none if any may be there
    item: "Known | None" = None  # None: the list is empty so far
    text: str = ""  # a text that is written out in the program
    cells: Cells | None = field(default=None, compare=False)  # of a table's column, if its rows can be had today

    @property
    def is_table(self) -> bool:
        return self.kind == "list" and self.row.kind == "record"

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

    def sample(self, variant: int = 1) -> Value:
        """A small value of this kind, to try a pure tool on. Digits serve where any kind may be."""
        if self.kind == "list":
            return [self.row.sample(variant)]
        if self.kind == "record":
            return {name: each.sample(variant) for name, each in self.fields}
        samples: dict[str, Value] = {"number": variant, "yes/no": True, "date": f"2026-0{variant}-28"}
        return samples.get(self.kind, self.text or ("a" * variant if self.kind == "text" else str(variant)))


ANY = Known()
TABLE = Known("list", item=Known("record"))  # whose columns are not known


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


def of_table(rows: list[dict[str, Value]]) -> Known:
    """A table of the user's, with what each column holds."""
    columns = of_value([*rows]).vague().row.fields
    filled = ((name, replace(known, cells=Cells([row.get(name) for row in rows]))) for name, known in columns)
    return Known("list", item=Known("record", tuple(filled)))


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
    if one is other:
        return one
    if one.kind != other.kind:
        return ANY
    ours, theirs = dict(one.fields), dict(other.fields)
    fields = {name: either(ours.get(name, each), each) for name, each in (ours | theirs).items() if ours and theirs}
    item = either(one.item, other.item) if one.item and other.item else one.item or other.item
    return Known(one.kind, tuple(fields.items()), item, one.text if one.text == other.text else "")
