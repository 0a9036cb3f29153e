"""Running lines as they are typed. Each is a small program of its own, which starts from what the others left."""

import os
from pathlib import Path

from ss.lang import opcodes as op
from ss.lang.compiler.blocks import depth_of, depths
from ss.lang.compiler.program import DecodedProgram, Line, Module
from ss.lang.diagnostics import Diagnostic, Refused, Span
from ss.lang.syntax import printer
from ss.lang.syntax.statements import Statement, split
from ss.lang.values import Value
from ss.runtime.loading.entries import Entry
from ss.runtime.loading.loader import Loaded
from ss.runtime.readings import acts_outside, confirm_new, show_new
from ss.runtime.session import Session
from ss.runtime.starting import new_run

PATH = Path("<repl>")


class Repl:
    """What the repl keeps between lines: registers, skills, imports and any unfinished block."""

    def __init__(self, session: Session, ask: bool) -> None:
        self.session = session
        self.ask = ask
        self.registers: dict[str, Value] = {}
        self._imported: dict[str, dict[str, Value]] = {}  # the registers of each file whose top level has run
        self._kept: dict[tuple[str, str], list[Line]] = {}  # skills and imports
        self._block: list[Line] = []  # read, and waiting for its `end`
        self._text = ""  # a statement whose quote or bracket is still open
        self._count = 0

    @property
    def waiting(self) -> bool:
        """Whether a block, quote or bracket is still open."""
        return bool(self._block or self._text)

    def abandon(self) -> None:
        """Discard the unfinished block or statement."""
        self._block, self._text = [], ""

    async def enter(self, typed: str) -> None:
        """Take one typed line, and run what it completes. A line that is not understood leaves its block open."""
        self._count += 1
        self._text = (self._text or "\n" * (self._count - 1)) + typed + "\n"
        statements = split(self._text, str(PATH))
        if any(statement.problem for statement in statements):
            return
        text, self._text = self._text, ""
        if not statements:
            return
        for entry in (await self._load(self._block, text)).sources[-1].entries[-len(statements) :]:
            if entry.problem:
                raise Refused([entry.problem])
            for line in entry.lines():
                self.session.console.note(f"read as: {printer.line(line.opcode)}")
                self._block.append(line)
        if depth_of(line.opcode for line in self._block) <= 0:
            lines, self._block = self._block, []
            await self._run(lines)

    async def finish(self) -> None:
        """At the end of input, raise Refused if a block, quote or bracket is still open."""
        if self.waiting:
            problems = [statement.problem for statement in split(self._text, str(PATH)) if statement.problem]
            raise Refused(problems or (await self._load(self._block)).problems)

    async def _load(self, lines: list[Line], text: str = "") -> Loaded:
        nowhere = Span(str(PATH), 0)
        known = [
            Line(nowhere, op.Assign(target=op.Register(name=name), value=_outline(value)))
            for name, value in self.registers.items()
        ]
        kept = [line for group in (self._kept | dict.fromkeys(_definitions(lines), ())).values() for line in group]
        earlier = [Entry(Statement(each.span, each.span.line), (each.opcode,)) for each in [*known, *kept, *lines]]
        return await self.session.load(PATH, text, earlier)

    async def _run(self, lines: list[Line]) -> None:
        for line in (line for line in lines if isinstance(line.opcode, op.Trigger)):
            hint = "Put it in a program's file, and run: strusky watch FILE"
            raise Refused([Diagnostic("A trigger starts a saved program, so it does nothing here.", hint, line.span)])
        program = (loaded := await self._load(lines)).runnable()
        show_new(self.session, loaded.sources[:-1], program)
        await confirm_new(self.session, loaded.sources[:-1], program if self.ask else None)
        # The lines that stand for registers were only for the checks and the decoder.
        program.main.lines = [line for line in program.main.lines if line.span.line]
        files = [os.path.realpath(module.file) for module in program.modules[:-1]]
        for file, module in zip(files, program.modules, strict=False):
            if file in self._imported:
                _keep_definitions(module)
        await self._confirm(lines, program)
        await self.session.allow_running(program)
        runner = new_run(self.session, program, {}, journaled=False)
        runner.preset([*(self._imported.get(file, {}) for file in files), self.registers])
        try:
            await runner.run()
            self._imported |= {file: {} for file in files}
            self._kept |= _definitions(lines)
        finally:
            *others, self.registers = runner.top_levels()
            self._imported |= {file: left for file, left in zip(files, others, strict=True) if file in self._imported}

    async def _confirm(self, lines: list[Line], program: DecodedProgram) -> None:
        if self.ask and any(line.via != "exact" for line in lines) and acts_outside(program):
            answer = await self.session.console.ask("Is that what you meant? Run it? [y/N]")
            if answer is not None and answer.strip().lower() not in ("y", "yes"):
                raise Refused([Diagnostic("It was not run.", "Reword it, or write it in exact form.", lines[0].span)])


def _definitions(lines: list[Line]) -> dict[tuple[str, str], list[Line]]:
    """The lines of each top-level `def` and `import`, by opcode and name."""
    found: dict[tuple[str, str], list[Line]] = {}
    group: list[Line] = []
    for line, depth in zip(lines, depths(lines), strict=True):
        if depth == 0 and line.opcode.op != "END":
            group = []
            if isinstance(line.opcode, (op.Def, op.Import)):
                found[line.opcode.op, line.opcode.name] = group
        group.append(line)
    return found


def _keep_definitions(module: Module) -> None:
    module.lines = [line for group in _definitions(module.lines).values() for line in group]


def _outline(value: Value, depth: int = 2) -> op.Expr:
    """Enough of a value for the decoder to see its kind and its fields."""
    if isinstance(value, list):
        return op.ListOf(items=tuple(_outline(item, depth - 1) for item in value[: 1 if depth else 0]))
    if isinstance(value, dict):
        keys = list(value)[: 50 if depth else 0]
        return op.RecordOf(fields=tuple((op.Constant(value=key), _outline(value[key], depth - 1)) for key in keys))
    return op.Constant(value=value[:100] if isinstance(value, str) else value)
