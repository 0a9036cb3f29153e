"""How each write's path is put together, so that the scout can know a part of one that it cannot work out whole."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

from ss.lang import opcodes as op
from ss.lang.compiler import instructions as ins
from ss.vm.flow import JUMPS, register_set


class Name(NamedTuple):
    """A piece that the VM makes into one name, so it is known only if it is such a name already."""

    part: op.Register | op.Mention


Piece: TypeAlias = str | op.Expr | op.Mention | Name

_FURTHEST_BACK = 50


def written_paths(routines: Iterable[list[ins.Instruction]]) -> dict[ins.Use, list[list[Piece]]]:
    """The pieces of each path that a call changes."""
    return {use: [*map(_pieces, paths)] for code in routines for use, paths in _paths(code)}


def _paths(code: list[ins.Instruction]) -> Iterator[tuple[ins.Use, list[op.Expr]]]:
    """A path that is a register stands for what it was just set to, where no jump comes in between."""
    landings = {each.to for each in code if isinstance(each, JUMPS)} | {
        each.handler.to for each in code if each.handler
    }
    start = 0
    for at, use in enumerate(code):
        start = at if at in landings or isinstance(use, ins.Enter) else start
        if isinstance(use, ins.Use) and (changed := use.tool.access.changed):
            before = code[max(start, at - _FURTHEST_BACK) : at]
            yield use, [_source(use.arguments[name], before) for name in changed if name in use.arguments]


def _source(path: op.Expr, before: list[ins.Instruction]) -> op.Expr:
    if not isinstance(path, op.Register) or path.path:
        return path
    changed = set[str | None]()
    for each in reversed(before):
        changed.add(each.target.name if isinstance(each, ins.Append) else register_set(each))
        if path.name in changed:
            if not isinstance(each, ins.Set) or each.target.path:
                break
            read = {node.name for node in op.walk(each.value) if isinstance(node, (op.Register, op.Mention))}
            return path if read & changed else each.value
    return path


def _pieces(path: op.Expr) -> list[Piece]:
    if isinstance(path, ins.PathTemplate):
        return [
            Name(each) if at in path.names and not isinstance(each, str) else each for at, each in enumerate(path.parts)
        ]
    return [*path.parts] if isinstance(path, op.Template) else [path]
