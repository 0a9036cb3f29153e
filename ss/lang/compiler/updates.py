"""Loops that change their rows: which changes a plain `for each` would lose, and which loose loops keep theirs."""

from collections.abc import Iterator, Mapping

from ss.lang import opcodes as op
from ss.lang.compiler.blocks import LOOPS, Block, Body, flatten
from ss.lang.compiler.checks import cannot_update, changed_by
from ss.lang.compiler.program import Line
from ss.lang.diagnostics import Diagnostic
from ss.lang.effects import Signature
from ss.lang.syntax import printer


def for_each_loops(body: Body) -> Iterator[tuple[op.ForEach, Block]]:
    """Every `for each` and `update each`, inner ones first."""
    for block in (item for item in body if isinstance(item, Block)):
        for arm in block.arms:
            yield from for_each_loops(arm.body)
        if isinstance(header := block.header.opcode, op.ForEach):
            yield header, block


def lost_changes(tree: Body, tools: Mapping[str, Signature]) -> Iterator[Diagnostic]:
    """A warning for each `for each` that changes its row and then drops it."""
    for header, loop in for_each_loops(tree):
        if not header.updates and (line := _lost_change(header, loop, tools)):
            held = isinstance(header.items, op.Register)
            rows = printer.value(header.items) if held else "$rows"
            title = f"This changes ${header.name}, which is a copy, and the change is lost when the turn ends."
            first = "" if held else "put the list in $rows, and "
            hint = f"To keep it, {first}write line {loop.header.span.line} as: update each ${header.name} in {rows}:"
            yield Diagnostic(title, hint, line.span, "lost-change", "warning")


def _lost_change(header: op.ForEach, loop: Block, tools: Mapping[str, Signature]) -> Line | None:
    """A line that changes the loop's row in a way that nothing reads afterwards."""
    read: list[op.Register | op.Mention] = []
    for item in reversed(loop.arms[0].body):
        lines = [*flatten([item])]
        if any(line.opcode.op in LOOPS for line in lines):  # an earlier line of it may run again
            read += (each for line in lines for each in _reads(line, header.name, tools))
        for line in reversed(lines):
            changed = changed_by(line.opcode, tools)
            if changed and changed.name == header.name and not any(_sees(each, changed) for each in reversed(read)):
                return line
            read += _reads(line, header.name, tools)
    return None


def should_update(header: op.ForEach, loop: Block, tools: Mapping[str, Signature]) -> bool:
    """Whether a loop that was said loosely means `update each`: it changes its rows, and they have a list to go to."""
    changes = (changed_by(line.opcode, tools) for line in flatten(loop.arms[0].body))
    sets_field = any(each and each.name == header.name and each.path for each in changes)
    return bool(header.updates or sets_field or _lost_change(header, loop, tools)) and not any(
        cannot_update(loop, tools)
    )


def _reads(line: Line, name: str, tools: Mapping[str, Signature]) -> list[op.Register | op.Mention]:
    changed = changed_by(line.opcode, tools)
    return [each for each in op.readers(line.opcode) if each.name == name and each is not changed]


def _sees(reader: op.Register | op.Mention, changed: op.Register) -> bool:
    steps = reader.path if isinstance(reader, op.Register) else (op.Constant(value=reader.trail[0]),)
    return not any(a != b and a.kind == b.kind == "constant" for a, b in zip(steps, changed.path, strict=False))
