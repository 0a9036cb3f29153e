"""Every error that can be found without running anything, all at once."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from ss.lang import opcodes as op
from ss.lang.compiler.arguments import bind
from ss.lang.compiler.blocks import LOOPS, Block, Body, flatten, nest
from ss.lang.compiler.commands import arguments_of
from ss.lang.compiler.conditions import condition_problems
from ss.lang.compiler.envelopes import envelopes
from ss.lang.compiler.program import MEMORY, MEMORY_TOOLS, Line, Module
from ss.lang.compiler.schemas import fit_arguments
from ss.lang.compiler.triggers import trigger_problems
from ss.lang.diagnostics import Diagnostic, Problem, nearest
from ss.lang.effects import Signature
from ss.lang.hints import Hint
from ss.lang.values import Value, to_text

_MOST_GUESSES = 50  # finding the nearest spelling costs time for each known name

_LISTS = "lists the tools that this server has."


def check(module: Module, builtins: Mapping[str, Signature], unread: str, unloaded: set[str]) -> list[Diagnostic]:
    """Find a module's errors: bad blocks, duplicate names, unknown registers and tools, and bad arguments.

    `unread` is the text of the lines that could not be decoded, and `unloaded` names the imports that failed. What
    those may have defined is not reported missing.
    """
    tree, problems = nest(module.lines)
    if MEMORY in unloaded:
        unloaded = unloaded | module.taken_over()
    checker = _Checker(module.tools(builtins), set(re.findall(r"(?<![%\w])\w+", unread)) | unloaded)
    checker.problems += [] if unread else [problem.coded("bad-block") for problem in problems]
    checker.problems += (problem.coded("duplicate-name") for problem in _duplicates(module.lines))
    checker.problems += [] if unread else trigger_problems(module.lines)
    checker.top_level = registers_set(tree)
    checker.body(tree, set(), set())
    checker.problems += (each for each in envelopes(module.lines, checker.tools) if each.severity == "error")
    checker.problems += condition_problems(module.lines, checker.tools)
    return checker.problems


def registers_set(body: Body) -> set[str]:
    """The names of the registers that a body sets, outside its skills."""
    return {name for line in flatten(body) if (name := op.register_set(line.opcode))}


def _duplicates(lines: list[Line]) -> Iterator[Diagnostic]:
    first: dict[tuple[str, str], Line] = {}
    for line in lines:
        opcode = line.opcode
        if not isinstance(opcode, (op.Def, op.Import, op.Input)):
            continue
        if (earlier := first.setdefault((opcode.op, opcode.name), line)) is not line:
            title = f"There is already a `{opcode.op.lower()}` called {opcode.name}, on line {earlier.span.line}."
            yield Diagnostic(title, "Rename or remove one of them.", line.span)
        if isinstance(opcode, op.Def) and len({each.name for each in opcode.parameters}) < len(opcode.parameters):
            yield Diagnostic("Two parameters here have the same name.", "Give each a name of its own.", line.span)


class _Checker:
    """Resolves each line's registers and tools. Names in `excused` are never reported missing."""

    def __init__(self, tools: Mapping[str, Signature], excused: set[str]) -> None:
        self.tools = tools
        self.excused = excused
        self.top_level: set[str] = set()
        self.in_skill = False
        self.problems: list[Diagnostic] = []

    def body(self, body: Body, known: set[str], next_turn: set[str]) -> None:
        """Check a body's lines in order.

        `known` holds the registers that may be set by now. `next_turn` holds those set later in this loop: only a line
        that can be skipped may read them.
        """
        for item in body:
            if isinstance(item, Block):
                self.block(item, known, next_turn)
                continue
            if next_turn and any(
                isinstance(n, op.Binary) and n.operator in ("and", "or") for n in op.walk(item.opcode)
            ):
                known |= next_turn
                next_turn.clear()
            self.line(item, known)

    def block(self, block: Block, known: set[str], next_turn: set[str]) -> None:
        known |= next_turn
        next_turn.clear()
        if isinstance(loop := block.header.opcode, op.ForEach) and loop.updates:
            self.problems += (each.coded("bad-update") for each in cannot_update(block, self.tools))
        was_in_skill = self.in_skill
        if isinstance(skill := block.header.opcode, op.Def):
            known, self.in_skill = {each.name for each in skill.parameters}, True
        for arm in block.arms:
            self.line(arm.header, known)
            self.body(arm.body, known, registers_set(arm.body) if block.kind in LOOPS else set())
        self.in_skill = was_in_skill

    def line(self, line: Line, known: set[str]) -> None:
        for node in op.walk(line.opcode):
            if isinstance(node, op.Calling):
                self.call(node, line)
        # A skill or an output may name what the program sets later.
        later = self.top_level if self.in_skill or isinstance(line.opcode, op.Output) else set()
        for name in dict.fromkeys(op.registers_read(line.opcode)):
            if name not in known and name not in later and name not in self.excused:
                self.unknown_register(name, chain(known, later), line)
        if sets := op.register_set(line.opcode):
            known.add(sets)

    def unknown_register(self, name: str, known: Iterable[str], line: Line) -> None:
        meant = nearest(name, known) if len(self.problems) < _MOST_GUESSES else None
        hint = f"Did you mean ${meant}?" if meant else f"Give it a value on an earlier line: ${name} = ..."
        if not meant and any(isinstance(node, op.Template) for node in op.walk(line.opcode)):
            hint += f" For a dollar sign inside quotes, write \\${name}."
        self.problems.append(
            Diagnostic(f"${name} has no value here: no earlier line sets it.", hint, line.span, "unknown-register")
        )

    def call(self, call: op.Calling, line: Line) -> None:
        if (tool := self.tools.get(call.tool)) is None:
            if call.tool.split(".")[0] not in self.excused:
                self.problems.append(
                    unknown_tool(call.tool, self.tools, len(self.problems) < _MOST_GUESSES)
                    .at(line.span)
                    .coded("unknown-tool")
                )
            return
        try:
            bound = bind(call, tool)
            if tool.access.runs_command:
                arguments_of(bound["command"])
            if tool.server:
                fit_arguments(tool, {name: _literal(each) for name, each in bound.items() if _is_literal(each)})
        except Problem as problem:
            self.problems.append(problem.diagnostic.at(line.span).coded("bad-arguments"))
            return
        if is_append(tool) and not isinstance(bound["list"], op.Register):
            title = "%append changes a register, so its first argument must be one."
            self.problems.append(
                Diagnostic(title, "Put the list first: %append $list $item", line.span, "bad-arguments")
            )


def _is_literal(node: op.Expr) -> bool:
    return all(isinstance(each, (op.Constant, op.ListOf, op.RecordOf)) for each in op.walk(node))


def _literal(node: op.Expr) -> Value:
    if isinstance(node, op.ListOf):
        return [*map(_literal, node.items)]
    if isinstance(node, op.RecordOf):
        return {to_text(_literal(key)): _literal(item) for key, item in node.fields}
    assert isinstance(node, op.Constant)
    return node.value


def changed_by(opcode: op.Opcode, tools: Mapping[str, Signature]) -> op.Register | None:
    """The register, or the part of one, that a statement sets, adds to or updates."""
    changed: op.Expr | None = op.target_of(opcode)
    if isinstance(opcode, op.Call) and not changed and opcode.tool in tools and is_append(tools[opcode.tool]):
        changed = opcode.args[0] if opcode.args else dict(opcode.named).get("list")
    elif isinstance(opcode, op.ForEach) and opcode.updates:
        changed = opcode.items
    return changed if isinstance(changed, op.Register) else None


def cannot_update(loop: Block, tools: Mapping[str, Signature]) -> Iterator[Diagnostic]:
    """Why this loop could not write its rows back into its list."""
    header = loop.header.opcode
    assert isinstance(header, op.ForEach)
    if not isinstance(rows := header.items, op.Register) or rows.name == header.name:
        hint = f"Keep the list in a register first, as in $rows = ..., then write: update each ${header.name} in $rows:"
        yield Diagnostic("`update each` needs a register of its own to write its rows into.", hint, loop.header.span)
        return
    for line in flatten(loop.arms[0].body):
        changed, sets = changed_by(line.opcode, tools), op.register_set(line.opcode)
        if sets == rows.name or (changed and _overlap(changed, rows)):
            title = f"${rows.name} cannot be changed here, as the loop on line {loop.header.span.line} is updating it."
            yield Diagnostic(title, f"Change ${header.name} instead, or move this line below the loop.", line.span)
        elif sets == header.name and not changed:
            title = f"This would replace ${sets}, the row that the loop on line {loop.header.span.line} is updating."
            yield Diagnostic(title, "Use another name here.", line.span)


def _overlap(one: op.Register, other: op.Register) -> bool:
    """Whether one may be a part of the other."""
    steps = zip(one.path, other.path, strict=False)
    return one.name == other.name and not any(a != b and a.kind == b.kind == "constant" for a, b in steps)


def is_fail(opcode: op.Opcode, tools: Mapping[str, Signature]) -> bool:
    """Whether the opcode calls the standard %fail, and not a skill of that name."""
    return isinstance(opcode, op.Call) and opcode.tool == "fail" and "fail" in tools and tools["fail"].is_pure


def is_append(tool: Signature) -> bool:
    """Whether this is the standard %append, and not a skill of that name."""
    return tool.name == "append" and tool.is_pure


def unknown_tool(name: str, tools: Mapping[str, Signature], guess: bool = True) -> Diagnostic:
    """The error for a call to a tool that does not exist, with the name that was likely meant."""
    title = f"There is no tool or skill called %{name}."
    if name.lower() == "infer":
        return Diagnostic(title, 'infer is written without a %: $answer = infer "..."')
    if name in MEMORY_TOOLS and any(tool.server and tool.server.alias == MEMORY for tool in tools.values()):
        title = f"A server imported as `memory` takes over %{name}, but this one has no tool called {name}."
        return Diagnostic(title, "Import the server under another name, or call one of its own tools.")
    meant = next((each for each in tools if each.endswith(f".{name}")), None) or (guess and nearest(name, tools))
    prefix = name.partition(".")[0] + "."
    if own := [str(tool) for tool in tools.values() if tool.agent_skill and tool.name.startswith(prefix)]:
        return Diagnostic(title, f"That skill gives: {', '.join(own)}")
    if not meant and any(tool.server and name.split(".")[0] == tool.server.alias for tool in tools.values()):
        return Diagnostic(title, Hint(f"`strusky tools FILE` {_LISTS}", f"Typing % {_LISTS}"))
    return Diagnostic(title, f"Did you mean %{meant}?" if meant else f"Define it with `def {name}`, or import it.")
