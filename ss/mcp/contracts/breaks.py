"""Whether a change to a tool's contract breaks one particular call."""

from collections.abc import Iterator

from ss.lang import opcodes as op
from ss.lang.compiler.arguments import bind, gathered
from ss.lang.compiler.schemas import OTHERS
from ss.lang.diagnostics import Problem
from ss.lang.effects import Param, Signature
from ss.mcp.contracts.schema import Contract, Parameter, as_json, type_of

_WRITTEN_TYPES: dict[type, str] = {op.Template: "string", op.ListOf: "array", op.RecordOf: "object"}


def breaks(call: op.Calling, old: Contract, new: Contract | None) -> Iterator[str]:
    """Each way in which a call that suited the old contract does not suit the new."""
    if new is None:
        yield "the server no longer has this tool"
        return
    try:
        if OTHERS in old.parameters:
            call = call.but(named=gathered(call, list(old.parameters)))
        given = bind(call, _signature(old))
    except Problem:  # it was not written for the old contract, so the ordinary checks decide
        return
    free = [
        name for name in sorted(new.parameters, key=lambda n: n not in new.required) if name not in dict(call.named)
    ]
    landing = dict(zip(list(given)[: len(call.args)], free, strict=False))
    for name, value in given.items():
        if name not in new.parameters:
            yield f"`{name}` is gone"
        elif landing.get(name, name) != name:
            yield f"the value meant for `{name}` would now go to `{landing[name]}`"
        elif value == op.Constant(value=None) and name not in new.required:
            continue  # an optional null is never sent
        elif _narrowed(value, old.parameters[name], new.parameters[name]):
            yield f"`{name}` no longer takes {'this value' if isinstance(value, op.Constant) else 'all that it did'}"
    for name in sorted(new.required - old.required):
        if given.get(name) in (None, op.Constant(value=None)):
            yield f"`{name}` is now required"


def _signature(tool: Contract) -> Signature:
    return Signature(tool.name, tuple(Param(name, required=name in tool.required) for name in tool.parameters))


def _narrowed(value: op.Expr, old: Parameter, new: Parameter) -> bool:
    """Whether the new parameter may refuse a value of this argument that the old one took."""
    if isinstance(value, op.Constant):
        if new.accepts(value.value):
            return False
        if old.accepts(value.value):
            return True
        # It is converted on its way, as "3" is to 3: compare it as text.
        spelled = as_json(value.value).strip('"')
        if any(option.strip('"') == spelled for option in new.enum or ()):
            return False
    written = _WRITTEN_TYPES.get(type(value))
    kinds = [written] if written and old.takes(written) else list(old.types)
    if not kinds:
        return new != Parameter() and new != old
    lost_type = any(old.takes_every(kind) and not new.takes_every(kind) for kind in kinds)
    options = [option for option in old.options or [] if written is None or type_of(option) == written]
    return lost_type or not all(map(new.accepts, options))
