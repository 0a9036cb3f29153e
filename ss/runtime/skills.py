"""Calling a file's skills from outside. Each call is a small program that starts from what the top level left."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ss.lang import opcodes as op
from ss.lang import values
from ss.lang.compiler.blocks import depths
from ss.lang.compiler.link import HALTED
from ss.lang.compiler.program import DecodedProgram, Line, Module
from ss.lang.diagnostics import Problem, Span
from ss.lang.values import Value
from ss.runtime.runner import Runner
from ss.runtime.session import Session
from ss.runtime.starting import new_run
from ss.stdlib.files.versions import Versions

_RESULT = "(result)"  # no program can spell a register with brackets, so these never clash with its own


class Skills:
    """A program whose skills can be called one by one, after `start`."""

    def __init__(self, session: Session, program: DecodedProgram) -> None:
        self.session = session
        self.program = program
        self._top_levels: list[dict[str, Value]] = []
        self._spans = {line.opcode.name: line.span for line in program.main.lines if isinstance(line.opcode, op.Def)}

    async def start(self, inputs: Mapping[str, Value]) -> None:
        """Run the top level, once."""
        await self.session.allow_running(self.program)
        runner = new_run(self.session, self.program, inputs, journaled=False)
        await runner.run()
        if halt := _halt(runner):
            hint = "Remove this `halt`, or start the server with inputs that do not lead to it."
            raise Problem("The program stopped at `halt` while starting, so nothing is served.", hint, halt)
        self._top_levels = runner.top_levels()

    async def call(self, name: str, arguments: dict[str, Value]) -> Value:
        try:
            return await self._call(name, arguments)
        except Problem as problem:
            problem.locate(self._spans[name])
            raise

    async def _call(self, name: str, arguments: dict[str, Value]) -> Value:
        # Arguments travel in registers, so nothing in them is ever read as code.
        named = tuple((each, op.internal_register(f"({each} given)")) for each in arguments)
        given = {register.name: arguments[each] for each, register in named}
        call = op.Call(tool=name, named=named, target=op.internal_register(_RESULT))
        program = _definitions_only(self.program)
        program.main.lines.append(Line(self._spans[name], call))
        self.session.versions = Versions()  # what one call has read does not bind the next
        runner = Runner(self.session, self.session.performer, program, {})
        runner.preset([*self._top_levels[:-1], self._top_levels[-1] | given])
        await runner.run()
        if halt := _halt(runner):
            hint = "To end a skill with an answer, write `return` in place of `halt`."
            raise Problem(f"%{name} stopped at `halt`, so it has no result.", hint, halt)
        result = runner.top_levels()[-1][_RESULT]
        values.check_size(result)
        return result


def _halt(runner: Runner) -> Span | None:
    """The span of the `halt` that ended this run, if one did."""
    place: Any = runner.machine.state.modules[-1].get(HALTED)
    return Span(*place) if place else None


def _definitions_only(program: DecodedProgram) -> DecodedProgram:
    """A copy with each file's skills and imports, and none of its top-level statements."""
    copies: dict[int, Module] = {}
    for module in program.modules:
        lines, keeping = [], False
        for line, depth in zip(module.lines, depths(module.lines), strict=True):
            if depth == 0 and line.opcode.op != "END":
                keeping = isinstance(line.opcode, (op.Def, op.Import))
            if keeping:
                lines.append(line)
        imports = {alias: copies[id(imported)] for alias, imported in module.imports.items()}
        copies[id(module)] = replace(module, lines=lines, imports=imports)
    return replace(program, modules=tuple(copies.values()))
