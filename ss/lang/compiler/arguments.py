"""Match a call's arguments to its tool's parameters."""

from collections.abc import Mapping
from typing import TypeVar

from ss.lang import opcodes as op
from ss.lang.compiler.schemas import OTHERS, Inputs
from ss.lang.diagnostics import Problem, counted, nearest
from ss.lang.effects import Signature

N = TypeVar("N")


def bind(call: op.Calling, tool: Signature) -> dict[str, op.Expr]:
    """Map each parameter's name to its argument, or raise Problem. Positional ones fill required parameters first."""
    usage = f"Write it as: {tool}"
    names = [param.name for param in tool.params]
    named: dict[str, op.Expr] = {}
    gathers = OTHERS in names and Inputs(tool.listed).takes_others
    for name, value in gathered(call, names) if gathers else call.named:
        if name not in names:
            guess = f"Did you mean `{meant}`? " if (meant := nearest(name, names)) else ""
            raise Problem(f"%{call.tool} has no parameter called `{name}`.", guess + usage)
        if name in named:
            raise Problem(f"%{call.tool} is given `{name}` twice.", "Remove one of them.")
        named[name] = value
    free = [name for name in _positions(tool) if name not in named]
    if len(call.args) > len(free):
        most = ("" if all(param.required for param in tool.params) else "at most ") + counted(len(names), "argument")
        raise Problem(f"%{call.tool} takes {most}, but is given {len(call.args) + len(named)}.", usage)
    bound = dict(zip(free, call.args, strict=False)) | named
    if missing := [f"${param.name}" for param in tool.params if param.required and param.name not in bound]:
        raise Problem(f"%{call.tool} is missing {counted(len(missing), 'argument')}: {', '.join(missing)}.", usage)
    return bound


def gathered(call: op.Calling, names: list[str]) -> tuple[tuple[str, op.Expr], ...]:
    """A call's named arguments, with unlisted ones gathered in one record. A likely typo is left to be refused."""
    unused = [name for name in names[len(call.args) :] if name != OTHERS and name not in dict(call.named)]
    others = {name for name, _ in call.named if name not in names and not nearest(name, unused)}
    record = op.RecordOf(fields=tuple((op.Constant(value=name), value) for name, value in call.named if name in others))
    if others and (len(record.fields) > len(others) or OTHERS in dict(call.named) or len(call.args) >= len(names)):
        hint = f'Give each field once, in one record: {OTHERS}={{"{min(others)}": ...}}'
        raise Problem(f"%{call.tool} is given other fields twice.", hint)
    return (*(each for each in call.named if each[0] not in others), *([(OTHERS, record)] if others else []))


def _positions(tool: Signature) -> list[str]:
    return [param.name for param in sorted(tool.params, key=lambda param: not param.required)]


def canonical(node: N, tools: Mapping[str, Signature]) -> N:
    """Normalize every call inside a node: required arguments by position, optional ones by name."""
    if isinstance(node, tuple):
        return tuple(canonical(each, tools) for each in node)  # type: ignore[return-value]
    if not isinstance(node, op.Node) or not any(isinstance(each, op.Calling) for each in op.walk(node)):
        return node
    changes = {name: canonical(child, tools) for name, child in node.__dict__.items()}
    copy = node.but(**changes)
    if isinstance(copy, op.Calling) and (tool := tools.get(copy.tool)):
        try:
            bound = bind(copy, tool)
        except Problem:  # the checks report it
            return copy
        args = tuple(bound[param.name] for param in tool.params if param.required)
        named = tuple((p.name, bound[p.name]) for p in tool.params if not p.required and p.name in bound)
        return copy.but(args=args, named=named)
    return copy
