"""What the scout can say of a value that it does not have: its kind, and the parts that it is sure to hold."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias, assert_never

from ss.lang import opcodes as op
from ss.lang.effects import Signature
from ss.lang.values import Value, currency_of

# known: the value itself is at hand    words: text that is not blank    unset: the register may have no value
Kind: TypeAlias = Literal["known", "words", "date", "text", "number", "yes/no", "list", "record", "any", "unset"]

TEXTS = ("words", "date", "text")
_DEEPEST, _WIDEST = 4, 500  # past these, a record's fields are forgotten


@dataclass(frozen=True, slots=True)
class Sketch:
    """An abstract value."""

    kind: Kind
    value: Value = None  # if it is known
    item: "Sketch | None" = None  # of a list, if its items are alike
    least: int = 0  # how many items a list is sure to have
    fields: Mapping[str, "Sketch"] = field(default_factory=dict)  # those that a record is sure to have
    names: frozenset[str] | None = None  # all that a record may have, if they can be told
    currency: str = ""  # the one that a number may be in, or ANY_CURRENCY


ANY_CURRENCY = "?"
ANY, UNSET = Sketch("any"), Sketch("unset")
WORDS, TEXT, NUMBER, YES_NO = Sketch("words"), Sketch("text"), Sketch("number"), Sketch("yes/no")
LIST, RECORD = Sketch("list"), Sketch("record")
AMOUNT = Sketch("number", currency=ANY_CURRENCY)
_GIVEN = {"text": TEXT, "number": AMOUNT, "yes/no": YES_NO, "list": LIST, "record": RECORD}
_ANNOTATED: dict[object, Sketch] = {int: NUMBER, list[str]: Sketch("list", item=TEXT)}  # more than a kind says


def known(value: Value) -> Sketch:
    return Sketch("known", value)


def record_of(fields: Mapping[str, Sketch]) -> Sketch:
    """A record with just these fields."""
    return Sketch("record", fields=fields, names=frozenset(fields))


def either_currency(one: str, other: str) -> str:
    return ANY_CURRENCY if one and other and one != other else one or other


def widened(sketch: Sketch) -> Sketch:
    """The same sketch, with a kind in place of a known value."""
    if sketch.kind != "known":
        return sketch
    match value := sketch.value:
        case None:
            return ANY
        case bool():
            return YES_NO
        case int() | float():
            return Sketch("number", currency=currency.code) if (currency := currency_of(value)) else NUMBER
        case str():
            return WORDS if value and not value.isspace() else TEXT
        case list():
            return Sketch("list", least=len(value))
        case dict():
            return RECORD if len(value) > _WIDEST else record_of({k: known(v) for k, v in value.items()})
        case _:
            assert_never(value)


def either(one: Sketch, other: Sketch, depth: int = _DEEPEST) -> Sketch:
    """The join of two sketches: what is true of both."""
    if one is other or (one.kind == other.kind == "known" and one.value is other.value):
        return one
    one, other = widened(one), widened(other)
    if one.kind != other.kind:
        return UNSET if UNSET in (one, other) else TEXT if one.kind in TEXTS and other.kind in TEXTS else ANY
    shared = (name for name in one.fields if depth and name in other.fields)
    return Sketch(
        one.kind,
        item=one.item and other.item and either(one.item, other.item, depth),
        least=min(one.least, other.least),
        fields={name: either(one.fields[name], other.fields[name], depth - 1) for name in shared},
        names=None if one.names is None or other.names is None else one.names | other.names,
        currency=either_currency(one.currency, other.currency),
    )


def grown(sketch: Sketch, depth: int = _DEEPEST) -> Sketch:
    """What stays true of a value, whatever is appended to the lists in it."""
    sketch = widened(sketch)
    fields = {name: grown(each, depth - 1) for name, each in sketch.fields.items() if depth}
    return replace(sketch, item=None, fields=fields)


def of_answer(shape: op.Shape | None, confidence: bool = False) -> Sketch:
    """What an infer gives. Every answer is checked against its shape before the VM gets it."""
    if confidence:
        return record_of({"answer": of_answer(shape), "confidence": NUMBER})
    match shape:
        case None:
            return WORDS
        case op.PlainShape():
            return Sketch(shape.shape)
        case op.NumberShape():
            return NUMBER
        case op.ChoiceShape():
            kinds = {widened(known(each)).kind for each in shape.options}
            return Sketch(kinds.pop()) if len(kinds) == 1 else ANY
        case op.ListShape():
            return Sketch("list", item=of_answer(shape.of) if shape.of else None)
        case op.RecordShape():
            return record_of({name: of_answer(each) for name, each in shape.fields})
        case op.OptionalShape() | op.HeldChoiceShape():
            return ANY
        case _:
            assert_never(shape)


def of_result(tool: Signature) -> Sketch:
    """What a tool gives. Only a standard tool's declared kind is trusted."""
    if tool.pure and (exactly := _ANNOTATED.get(tool.pure.function.__annotations__.get("return"))):
        return exactly
    return _GIVEN.get(tool.returns or "", ANY) if tool.is_standard else ANY
