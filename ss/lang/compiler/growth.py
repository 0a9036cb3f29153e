"""Finds the assignments that only add to what their target holds, and so need not copy it."""

from ss.lang import opcodes as op
from ss.lang.syntax import printer


def added_to(target: op.Register, value: op.Expr) -> tuple[str | op.Expr | op.Mention, ...]:
    """What `$t = "$t ..."` or `$l = $l + ...` puts after the target's own value. Empty for any other assignment."""
    if not (start := start_of(value)) or printer.value(start) != printer.value(target):
        return ()
    if isinstance(value, op.Template):
        first = value.parts[0]  # in "$r[0]", a record is not looked into
        has_position = isinstance(first, op.Mention) and any(isinstance(step, int) for step in first.trail)
        return () if has_position else value.parts[1:]
    tails = []
    while isinstance(value, op.Binary):
        tails.append(value.right)
        value = value.left
    return tuple(reversed(tails))


def start_of(value: op.Expr) -> op.Register | None:
    """The register that a text or a sum starts with."""
    first: object = value.parts[0] if isinstance(value, op.Template) and value.parts else value
    while isinstance(first, op.Binary) and first.operator == "+":
        first = first.left
    if isinstance(first, op.CallExpr) and first.tool == "get" and first is not value:  # (%get $groups $key []) + ...
        given = dict(first.named)
        is_plain = given.get("default", op.ListOf()) == op.ListOf()
        whole = given["value"]
        return whole.but(path=(*whole.path, given["key"])) if is_plain and isinstance(whole, op.Register) else None
    if isinstance(first, op.Mention):
        return op.Register(name=first.name, path=tuple(op.Constant(value=s) for s in first.trail))
    return first if isinstance(first, op.Register) and first is not value else None
