"""Finds the assignments that only add to what their target holds, and so need not copy it."""

from ss import opcodes as op


def added_to(target: op.Register, value: op.Expr) -> tuple[str | op.Expr | op.Mention, ...]:
    """What `$t = "$t ..."` or `$l = $l + ...` puts after the target's own value. Empty for any other assignment."""
    if start_of(value) != target:
        return ()
    if isinstance(value, op.Template):
        return value.parts[1:]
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
    if isinstance(first, op.Mention):
        return op.Register(name=first.name, path=tuple(op.Constant(value=s) for s in first.trail))
    return first if isinstance(first, op.Register) and first is not value else None
