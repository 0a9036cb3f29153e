"""The choices of a `one of` that come from a register."""

from collections.abc import Callable

from ss.lang import limits, values
from ss.lang import opcodes as op
from ss.lang.diagnostics import Problem
from ss.lang.syntax import printer
from ss.lang.values import Value


def settled(shape: op.Shape, value_of: Callable[[op.Register], Value]) -> op.Shape:
    """The shape with every choice written out. It builds no node where there is nothing to write out."""
    match shape:
        case op.HeldChoiceShape(source=source):
            return op.ChoiceShape(options=options_in(value_of(source), printer.value(source)))
        case op.OptionalShape(of=inner) | op.ListShape(of=inner) if inner:
            return shape if (of := settled(inner, value_of)) is inner else shape.but(of=of)
        case op.RecordShape():
            fields = tuple((name, settled(each, value_of)) for name, each in shape.fields)
            return shape if fields == shape.fields else op.RecordShape(fields=fields)
    return shape


def options_in(held: Value, name: str) -> tuple[str | int | float, ...]:
    """A list as it comes from a file: with blank lines, stray spaces and repeats, or as a table of one column."""
    options: dict[str | int | float, None] = {}
    for item in values.to_list(held, name):
        item = next(iter(item.values())) if isinstance(item, dict) and len(item) == 1 else item
        if isinstance(item, (bool, list, dict)):
            hint = f'For one column of a table, first set: $choices = %column {name} "label"'
            raise Problem(f"A choice is a text or a number, but {name} holds {values.describe(item)}.", hint)
        if item is not None and (option := item.strip() if isinstance(item, str) else item) != "":
            options[option] = None
    if not 0 < len(options) <= limits.CHOICES:
        title = f"{name} holds {len(options):,} choices, and `one of` takes from 1 to {limits.CHOICES:,}."
        raise Problem(title, f"Look at it with: %print {name}")
    return tuple(options)
