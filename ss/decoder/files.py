"""Decode the loose lines of a file: from its lock where that holds, and otherwise by the model."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import anyio

from ss import opcodes as op
from ss.compiler.arguments import bind, canonical
from ss.compiler.program import Module
from ss.console import Console
from ss.decoder.entries import DecodeMode, Entry
from ss.decoder.grounding import objection
from ss.decoder.lock import Saved, lock_path, read_lock, write_lock
from ss.decoder.scope import Known, Scope
from ss.diagnostics import Diagnostic, Problem, Span
from ss.effects import Param, Signature
from ss.syntax import printer
from ss.syntax.parser import parse

if TYPE_CHECKING:
    from ss.decoder.reader import Reader


class FileDecoder:
    def __init__(self, path: Path, entries: list[Entry], mode: DecodeMode, console: Console) -> None:
        self.path = path
        self.entries = entries
        self.loose = [entry for entry in entries if entry.loose]
        self.mode = mode
        self.console = console
        self.lock = read_lock(path)
        self.tools: Mapping[str, Signature] = {}

    @cached_property
    def _saved(self) -> dict[str, list[Saved]]:
        by_line: dict[str, list[Saved]] = {}
        for saved in self.lock.reading if self.mode != "always" else []:
            by_line.setdefault(saved.line, []).append(saved)
        return by_line

    async def decode(self, outside: Mapping[str, Signature], reader: Callable[[], "Reader"]) -> None:
        """One line's reading can bring a register or skill that changes another's, so go round until none changes.

        It stops early at a new import, which the loader must follow before the rest can be read.
        """
        imports = self._imports()
        for _ in range(len(self.loose) + 2):
            before = [entry.opcodes for entry in self.loose]
            self.tools = {**outside, **Module("", [line for entry in self.entries for line in entry.lines()]).skills()}
            doubts = [self._unlock(entry) for entry in self.loose]
            if before == [entry.opcodes for entry in self.loose] and self.mode != "never":
                await self._ask([entry for entry in self.loose if entry.via != "lock"], reader)
            if self._imports() - imports:
                return
            if before == [entry.opcodes for entry in self.loose]:
                break
        for entry, doubt in zip(self.loose, doubts, strict=True):
            if self.mode == "never" and entry.via != "lock":
                hint = f"Write it in exact form, or save its reading with: strusky lock {self.path}"
                title = doubt or "This line is loose, and has no saved reading."
                entry.problem = Diagnostic(f"{title} --decode never does not let the model read it.", hint, entry.span)
            elif doubt:
                self.console.warn(Diagnostic(doubt, "It is read afresh.", entry.span, severity="warning"))
        if self.mode == "always":
            await self._ask([entry for entry in self.entries if entry.opcodes and not entry.loose], reader)

    def _imports(self) -> set[str]:
        return {opcode.name for entry in self.loose for opcode in entry.opcodes if isinstance(opcode, op.Import)}

    def _unlock(self, entry: Entry) -> str | None:
        """Take the line's saved reading if it still holds, or say why it does not."""
        doubt = None
        if entry.via == "lock":
            entry.opcodes, entry.via = (), "model"
        for saved in self._saved.get(entry.span.source, []):
            try:
                opcodes = tuple(opcode for line in saved.exact if (opcode := parse(line)))
            except Problem:
                opcodes = ()
            if len(opcodes) < len(saved.exact):
                doubt = f"Its reading in {lock_path(self.path).name} is refused: it is not in exact form."
            elif reason := objection(entry.span.source, opcodes, self.tools):
                doubt = f"Its reading in {lock_path(self.path).name} is refused: {reason}."
            elif saved.tools != self._signatures(opcodes):
                doubt = "A tool that this line uses has changed since it was read."
            else:
                entry.opcodes, entry.via, entry.problem, entry.confirmed = opcodes, "lock", None, saved.confirmed
                return None
        return doubt

    def _signatures(self, opcodes: tuple[op.Opcode, ...]) -> list[str]:
        used = {self._as_used(node) for node in op.walk(opcodes) if isinstance(node, op.Calling)}
        return sorted({str(tool) for tool in used if tool.reach in ("skill", "external")})

    def _as_used(self, call: op.Calling) -> Signature:
        """Of a server's tool, only the parameters that the call fills: harmless drift must not cost a reading."""
        tool = self.tools[call.tool]
        if tool.server:
            with suppress(Problem):  # the checks report a call that does not fit
                return replace(tool, params=tuple(map(Param, bind(call, tool))))
        return tool

    def _scopes(self, wanted: list[Entry]) -> Iterator[tuple[Entry, Scope]]:
        """Each wanted entry with what is known just before it. It is lazy, so readings made meanwhile count."""
        top = Scope(self.tools)
        for opcode in (opcode for entry in self.entries for opcode in entry.opcodes):
            top.advance(opcode, {})
        scope, ids = Scope(self.tools), set(map(id, wanted))
        for entry in self.entries:
            if id(entry) in ids:
                yield entry, scope.copy()
            for opcode in entry.opcodes:
                scope.advance(opcode, top.registers)
            if entry.loose and not entry.opcodes:  # it may set any register that it names
                names = re.findall(rf"\$({op.NAME})", entry.span.source)
                scope.registers |= {name: Known() for name in names if not scope.spelling(name)}

    async def _ask(self, wanted: list[Entry], get_reader: Callable[[], "Reader"]) -> None:
        if not wanted:
            return
        reader, imports, failures = get_reader(), self._imports(), list[Problem]()
        pending = enumerate(self._scopes(wanted), 1)

        async def work() -> None:
            for turn, (entry, scope) in pending:
                self.console.working(entry.span, turn, len(wanted))
                try:
                    await self._read(entry, scope, reader)
                except Problem as problem:
                    problem.locate(entry.span)
                    failures.append(problem)
                if failures or self._brings_import(entry, imports):
                    return

        async with anyio.create_task_group() as workers:
            for _ in range(reader.chooser.jobs):
                workers.start_soon(work)
        if failures:
            raise failures[0]

    def _brings_import(self, entry: Entry, known: set[str]) -> bool:
        return entry.loose and any(isinstance(each, op.Import) and each.name not in known for each in entry.opcodes)

    async def _read(self, entry: Entry, scope: Scope, reader: "Reader") -> None:
        from ss.decoder.refusals import Unclear

        opcodes, unclear = tuple[op.Opcode, ...](), None
        try:
            opcodes = canonical(await reader.read(entry.span.source, scope), self.tools)
        except Unclear as refusal:
            unclear = refusal
        if entry.loose:
            entry.opcodes, entry.via, entry.confirmed = opcodes, "model", False
            entry.problem = unclear.diagnostic.at(entry.span) if unclear else None
            entry.suggestions = unclear.readings if unclear else []
        elif opcodes == canonical(entry.opcodes, self.tools):
            entry.via = "model"
        else:
            read = "reads this exact line as: " + "; ".join(map(printer.line, opcodes))
            title = f"The model {read if opcodes else 'could not read this exact line.'}"
            hint = "Nothing to do: the grammar's reading is kept."
            self.console.warn(Diagnostic(title, hint, entry.span, "decoder-differs", "warning"))

    def save(self) -> None:
        """Keep the readings of the lines that the file has now. Nothing is written if nothing has changed."""
        rows = {}
        for entry in (entry for entry in self.loose if entry.opcodes):
            exact, tools = [*map(printer.line, entry.opcodes)], self._signatures(entry.opcodes)
            saved = Saved(line=entry.span.source, exact=exact, tools=tools, confirmed=entry.confirmed)
            rows[saved.line, *exact] = saved
        lock = self.lock.model_copy(update={"reading": [rows[key] for key in sorted(rows)]})
        if lock.reading == self.lock.reading or self.mode == "never":
            return
        try:
            # Read again: contracts may have been pinned since this file was loaded.
            write_lock(self.path, read_lock(self.path).model_copy(update={"reading": lock.reading}))
            self.lock = lock
        except OSError as error:
            title = f"Cannot save the readings of the loose lines: {(error.strerror or '').lower()}."
            hint = (
                "They will be read again next time. To avoid that, keep the program in a folder that you can write to."
            )
            self.console.warn(Diagnostic(title, hint, Span(str(lock_path(self.path)), 0), severity="warning"))
