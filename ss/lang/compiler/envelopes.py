"""Finds `for each` over a tool's whole result, where the list is one of its fields."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

from ss.lang import opcodes as op
from ss.lang.compiler.json_schema import fields
from ss.lang.compiler.program import Line
from ss.lang.compiler.schemas import kind_of, result_schema
from ss.lang.diagnostics import Diagnostic
from ss.lang.effects import Signature


def envelopes(lines: list[Line], tools: Mapping[str, Signature]) -> Iterator[Diagnostic]:
    """Report each such loop: as an error where it is sure to fail, and otherwise as a warning."""
    times_set = Counter(op.register_set(line.opcode) for line in lines)
    times_set.update(each.name for line in lines if isinstance(line.opcode, op.Def) for each in line.opcode.parameters)
    origins: dict[str, Signature | None] = {}

    def origin(node: object) -> Signature | None:
        if isinstance(node, op.Register):
            return None if node.path else origins.get(node.name)
        tool = tools.get(node.tool) if isinstance(node, op.Calling) else None
        return tool if tool and tool.listed else None

    for line in lines:
        opcode = line.opcode
        if isinstance(opcode, op.ForEach) and (tool := origin(opcode.items)):
            name = opcode.items.name if isinstance(opcode.items, op.Register) else None
            if found := _judge(tool, name):
                sure = name is None or (times_set[name] == 1 and _set_by_call(name, lines))
                yield (found if sure else replace(found, severity="warning")).at(line.span)
        if isinstance(opcode, op.Def):
            origins |= dict.fromkeys(each.name for each in opcode.parameters)
        if sets := op.register_set(opcode):
            origins[sets] = origin(opcode.value if isinstance(opcode, op.Assign) else opcode)


def _set_by_call(name: str, lines: list[Line]) -> bool:
    return any(isinstance(line.opcode, op.Call) and op.register_set(line.opcode) == name for line in lines)


def _judge(tool: Signature, register: str | None) -> Diagnostic | None:
    name = f"${register or 'result'}"
    first = "" if register else "Keep the result first, by ending the call with `-> $result`. "
    if (schema := result_schema(tool.listed)) is None:
        title = f"%{tool.name} does not say what it gives. Servers often put their list inside a record."
        hint = f"{first}Look with `%print {name}`. If it is a record, loop over its list, such as {name}.items, "
        return Diagnostic(title, hint + f"{name}.results or {name}.data.", None, "maybe-envelope", "warning")
    if tool.returns != "record":
        return None
    lists = [key for key, each in fields(schema).items() if kind_of(each, tool.listed["outputSchema"]) == "list"]
    if lists:
        spelled = (f"{name}.{key}" if key.isidentifier() else f'{name}["{key}"]' for key in lists)
        hint = f"{first}Loop over the list inside it: {' or '.join(spelled)}"
    else:
        hint = first + (f"Use one of its fields: {', '.join(fields(schema))}." if fields(schema) else "Use a field.")
    return Diagnostic(f"%{tool.name} gives a record, and `for each` needs a list.", hint, None, "loop-over-record")
