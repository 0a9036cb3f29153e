"""The exact grammar of what follows `infer ... as`."""

import re
from collections.abc import Callable

from ss.lang import opcodes as op
from ss.lang.diagnostics import Problem
from ss.lang.syntax.cursor import Cursor, NotExact
from ss.lang.syntax.lexer import QUOTED

_ESCAPES = {"n": "\n", "t": "\t"}


def parse_shape(cursor: Cursor, register: Callable[[], op.Register]) -> op.Shape:
    with cursor.deeper():
        if cursor.take("text") or cursor.take("string"):
            return op.PlainShape(shape="text")
        if cursor.take("yes", "/", "no"):
            return op.PlainShape(shape="yes/no")
        if cursor.take("date"):
            return op.PlainShape(shape="date")
        if cursor.take("number"):
            return op.NumberShape(between=_bounds(cursor) if cursor.take("from") else None)
        if cursor.take("one", "of"):
            if cursor.sees("register"):
                return op.HeldChoiceShape(source=register())
            return op.ChoiceShape(options=_options(cursor))
        if cursor.take("optional"):
            return op.OptionalShape(of=parse_shape(cursor, register))
        if cursor.take("list"):
            return op.ListShape(of=parse_shape(cursor, register) if cursor.take("of") else None)
        cursor.expect("{")
        return _record(cursor, register)


def _bounds(cursor: Cursor) -> tuple[float, float]:
    low = cursor.number()
    cursor.expect("to")
    if low > (high := cursor.number()):
        raise Problem(f"No number lies from {low} to {high}.", f"Put the smaller one first: from {high} to {low}")
    return low, high


def _options(cursor: Cursor) -> tuple[str | float, ...]:
    options: list[str | float] = []
    while True:
        options.append(_label(cursor) if cursor.peek().kind in QUOTED else cursor.number())
        after = cursor.peek(2)
        next_field = cursor.sees("word", ahead=1) or (after.kind, after.text) == ("sign", ":")
        if next_field or cursor.peek(1)[:2] == ("sign", "}") or not cursor.take(","):
            return tuple(options)


def _record(cursor: Cursor, register: Callable[[], op.Register]) -> op.RecordShape:
    fields: dict[str, op.Shape] = {}
    while not (fields and cursor.take("}")):
        name = _label(cursor) if cursor.peek().kind in QUOTED else cursor.next("word").text
        if name in fields:
            raise Problem(f"The field `{name}` is in this shape twice.", "Give each field a name of its own.")
        cursor.expect(":")
        fields[name] = parse_shape(cursor, register)
        if not cursor.take(",") and not cursor.at_words("}"):
            raise NotExact
    return op.RecordShape(fields=tuple(fields.items()))


def _label(cursor: Cursor) -> str:
    token = cursor.next()
    if token.kind == "literal":
        return token.text
    if re.search(r"\$(?:\{|[^\W\d])", re.sub(r"\\.", "", token.text)):
        hint = "Write it out, or write \\$ for a $. For choices from a list, write: as one of $labels"
        raise Problem("A choice or a field's name cannot hold a register.", hint)
    return re.sub(r'\\([nt\\"$])', lambda escape: _ESCAPES.get(escape[1], escape[1]), token.text)
