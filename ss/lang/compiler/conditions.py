"""Finds the conditions that read as a choice in English, but can only go one way."""

from collections.abc import Iterator, Mapping

from ss.lang import opcodes as op
from ss.lang import values
from ss.lang.compiler.program import Line
from ss.lang.diagnostics import Diagnostic
from ss.lang.effects import Signature


def tested(condition: op.Expr) -> list[op.Expr]:
    """The parts of a condition that are taken as true or false."""
    if isinstance(condition, op.Not):
        return tested(condition.value)
    if isinstance(condition, op.Binary) and condition.operator in ("and", "or"):
        return tested(condition.left) + tested(condition.right)
    return [condition]


def condition_problems(lines: list[Line], tools: Mapping[str, Signature]) -> Iterator[Diagnostic]:
    def is_reply(node: object) -> bool:
        return isinstance(node, op.Calling) and node.tool == "ask" and "ask" in tools and tools["ask"].is_standard

    replies, others = set[str](), set[str]()  # the registers that %ask sets, and those that anything else does
    for opcode in (line.opcode for line in lines):
        if isinstance(opcode, op.Def):
            others.update(each.name for each in opcode.parameters)
        elif name := op.register_set(opcode):
            (replies if is_reply(opcode.value if isinstance(opcode, op.Assign) else opcode) else others).add(name)
    replies -= others
    for line in lines:
        if not isinstance(line.opcode, op.Conditional):
            continue
        for part in tested(line.opcode.condition):
            if is_reply(part) or (isinstance(part, op.Register) and part.name in replies):
                title = 'This tests a reply to %ask, which is text, and any text counts as true, even "no".'
                hint = 'Compare it, as in: if $reply == "yes". To see whether anything was typed: if $reply != ""'
                yield Diagnostic(title, hint, line.span, "uncompared-reply")
        for node in op.walk(line.opcode):
            if isinstance(node, op.Binary) and node.operator in ("and", "or") and (alone := _lone_value(node)):
                title = f"{alone} stands alone beside `{node.operator}`, so it is not compared with anything."
                hint = 'Write each comparison in full: $kind == "a" or $kind == "b". Or use a list: $kind in ["a", "b"]'
                yield Diagnostic(title, hint, line.span, "lone-value")


def _lone_value(node: op.Binary) -> str:
    """The constant that is compared with nothing: the "b" of `$x == "a" or "b"`, or of `"b" or "a" in $x`."""
    seeking = ("in", "not in")
    sides = (node.right, node.left, ("==", "!=", "like", "not like", *seeking)), (node.left, node.right, seeking)
    for lone, test, operators in sides:
        compares = any(isinstance(part, op.Binary) and part.operator in operators for part in tested(test))
        if compares and isinstance(lone, op.Constant) and not isinstance(lone.value, bool | None):
            return values.to_json(lone.value)
    return ""
