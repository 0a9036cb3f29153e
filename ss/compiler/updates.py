"""Loops that change their rows: which changes a plain `for each` would lose, and which loose loops keep theirs."""

from collections.abc import Iterator, Mapping

from ss import opcodes as op
from ss.compiler.blocks import LOOPS, Block, Body, flatten
from ss.compiler.checks import cannot_update, changed_by
from ss.compiler.program import Line
from ss.effects import Signature


def for_each_loops(body: Body) -> Iterator[tuple[op.ForEach, Block]]:
    """Every `for each` and `update each`, inner ones first."""
    for block in (item for item in body if isinstance(item, Block)):
        for arm in block.arms:
            yield from for_each_loops(arm.body)
        if isinstance(header := block.header.opcode, op.ForEach):
            yield header, block


def lost_change(header: op.ForEach, loop: Block, tools: Mapping[str, Signature]) -> Line | None:
    """A line that changes the loop's row in a way that nothing reads afterwards."""
    read: list[op.Register | op.Mention] = []
    for item in reversed(loop.arms[0].body):
        lines = [*flatten([item])]
        repeats = any(line.opcode.op in LOOPS for line in lines)  # an earlier line of it may run again
        for line in reversed(lines):
            changed = changed_by(line.opcode, tools)
            later = [*read, *(each for other in lines if repeats for each in _reads(other, header.name, tools))]
            if changed and changed.name == header.name and not any(_sees(each, changed) for each in later):
                return line
            read += _reads(line, header.name, tools)
    return None


def should_update(header: op.ForEach, loop: Block, tools: Mapping[str, Signature]) -> bool:
    """Whether a loop that was said loosely means `update each`: it changes its rows, and they have a list to go to."""
    changes = (changed_by(line.opcode, tools) for line in flatten(loop.arms[0].body))
    sets_field = any(each and each.name == header.name and each.path for each in changes)
    return bool(header.updates or sets_field or lost_change(header, loop, tools)) and not any(
        cannot_update(loop, tools)
    )


def _reads(line: Line, name: str, tools: Mapping[str, Signature]) -> list[op.Register | op.Mention]:
    changed = None if isinstance(line.opcode, op.ForEach) else changed_by(line.opcode, tools)
    return [each for each in op.readers(line.opcode) if each.name == name and each is not changed]


def _sees(reader: op.Register | op.Mention, changed: op.Register) -> bool:
    steps = reader.path if isinstance(reader, op.Register) else (op.Constant(value=reader.trail[0]),)
    return not any(a != b and a.kind == b.kind == "constant" for a, b in zip(steps, changed.path, strict=False))
