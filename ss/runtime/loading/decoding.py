"""Decode the loose lines of a file, in order: from its lock where that holds, and otherwise by the model."""

import re
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from ss.decoder.known import Known, of_value
from ss.decoder.line import LooseLine
from ss.decoder.pieces import stems
from ss.decoder.proofs.versions import NEWEST
from ss.decoder.refusals import Choice, Reading, Unclear, Unknown
from ss.decoder.schemas import columns_said
from ss.decoder.scope import Scope
from ss.decoder.translate.expressions import STEP
from ss.decoder.trial import Trial
from ss.host.console import Console
from ss.lang import opcodes as op
from ss.lang.compiler.arguments import canonical
from ss.lang.compiler.blocks import depth_of
from ss.lang.compiler.program import Module
from ss.lang.diagnostics import Diagnostic, Problem, Span, harmless
from ss.lang.effects import Signature, UseTool
from ss.lang.hints import Hint
from ss.lang.syntax import printer
from ss.lang.syntax.statements import Statement
from ss.lang.values import Value, to_json
from ss.runtime.loading.entries import DecodeMode, Entry
from ss.runtime.loading.lock import lock_path, read_lock, write_lock
from ss.runtime.loading.locked_readings import SavedReadings, context_of, to_save, unnamed

if TYPE_CHECKING:
    from ss.decoder.reader import Reader


class FileDecoder:
    def __init__(self, path: Path, entries: list[Entry], mode: DecodeMode, console: Console, barred: str = "") -> None:
        """`barred` says why the model may not be asked, if the reason is not `mode`."""
        self.path = path
        self.entries = entries
        self.loose = [entry for entry in entries if entry.loose]
        self.mode = "never" if barred else mode
        self._barred = barred or "--decode never does not let the model read it."
        self.console = console
        self.lock = read_lock(path)
        self.tools: Mapping[str, Signature] = {}
        self._saved = SavedReadings(self.lock.reading if self.mode != "always" else [], lock_path(path).name)
        self._doubts: dict[int, str] = {}  # why a line's saved reading was not taken, by the line's number
        pairs = pairwise(entries if any(entry.statement.indent for entry in entries) else [])
        self._indents = {id(entry): below.statement.indent > entry.statement.indent for entry, below in pairs}
        self._last = {id(entry) for entry, below in pairwise(entries) if below.opcodes == (op.Keyword(op="END"),)}
        self._started = time.monotonic()
        self._program = [_with_comments(entry.statement) if entry.span.line else "" for entry in entries]
        self._chosen: dict[tuple[Reading, ...], Reading | None] = {}  # the user's answers

    def bar(self, why: str) -> None:
        """From now on, take readings only from the lock, and save none."""
        self.mode, self._barred = "never", why

    async def decode(
        self,
        outside: Mapping[str, Signature],
        reader: Callable[[], Awaitable["Reader"]],
        use: Callable[[UseTool], Value],
    ) -> None:
        """A reading can bring a skill that changes an earlier line's, so go round until none changes.

        It stops early at a new import, which the loader must follow before the rest can be read. `use` reads a table.
        """
        imports, peek = self._imports(), _Data(use, outside)
        for _ in range(len(self.loose) + 2):
            before = [entry.opcodes for entry in self.loose]
            for entry, line in self._lines(outside, None):
                if entry.loose:
                    self._unlock(entry, line)
            unlocked = all(entry.via == "lock" for entry in self.loose)
            if before == [entry.opcodes for entry in self.loose] and not unlocked and self.mode != "never":
                await self._ask(outside, await reader(), peek)
            if self._imports() - imports:
                return
            if before == [entry.opcodes for entry in self.loose]:
                break
        self._report_doubts()
        if self.mode == "always":
            for entry, line in self._lines(outside, peek, exact_too=True):
                if entry.opcodes and not entry.loose:
                    await self._compare(entry, line, await reader())

    def _imports(self) -> set[str]:
        return {opcode.name for entry in self.loose for opcode in entry.opcodes if isinstance(opcode, op.Import)}

    def _lines(
        self, outside: Mapping[str, Signature], peek: "_Data | None", exact_too: bool = False
    ) -> Iterator[tuple[Entry, LooseLine]]:
        """Each loose line with what is known just before it. It is lazy, so readings made meanwhile count."""
        lines = [line for entry in self.entries for line in entry.lines()]
        self.tools = {**outside, **Module("", lines).skills()}
        known, trial = (peek.known, peek.trial) if peek else (None, None)
        top = Scope(self.tools, known)
        for line in lines:
            top.advance(line)
        # A reading that is made again keeps the names of its own steps.
        made = {op.register_set(line.opcode) for line in lines if line.via == "model"}
        later = {name: each for name, each in top.registers.items() if not (name in made and STEP.fullmatch(name))}
        scope, previous = Scope(self.tools, known, later, trial=trial), None
        for place, entry in enumerate(self.entries):
            if entry.loose or exact_too:
                after_if = previous if previous and _is_one_line_if(previous) else None
                yield (
                    entry,
                    (
                        loose := LooseLine(
                            entry.span.source,
                            scope.copy(),
                            None,
                            after_if is not None,
                            program=self._program,
                            place=place,
                        )
                    ),
                )
                if after_if and loose.goes_on_with(entry.reading):
                    if not after_if.goes_on:
                        scope.reopen_if()
                    after_if.opcodes, after_if.goes_on = after_if.reading[:-1], True
            if not exact_too and self.loose and entry is self.loose[-1]:
                scope.trial = None  # no later line needs the rows
            for line in entry.lines():
                scope.advance(line)
            if any(isinstance(opcode, op.Def) for opcode in entry.opcodes):
                self.tools = scope.tools = {**self.tools, **Module("", entry.lines()).skills()}
            if not entry.opcodes:
                scope.unread, scope.last = f"{scope.unread} {entry.span.source}", None
                scope.stale, scope.trial = frozenset(scope.registers), None
            previous = entry

    def _unlock(self, entry: Entry, line: LooseLine) -> bool:
        """Take the line's saved reading if it still holds."""
        entry.opcodes, entry.goes_on = entry.reading, False
        if entry.via == "lock":
            entry.opcodes, entry.via = (), "model"
        saved, opcodes, doubt = self._saved.find(line)
        self._doubts.pop(entry.span.line, None)
        if saved:
            entry.opcodes, entry.via, entry.problem, entry.waits = opcodes, "lock", None, False
            is_placed = saved.confirmed or saved.known is not None  # a reading that the user has just given is not
            entry.confirmed, entry.known = saved.confirmed, saved.known if is_placed else context_of(line, opcodes)
            entry.checks, entry.objection = saved.checks, doubt
        elif doubt:
            self._doubts[entry.span.line] = doubt
        return saved is not None

    def _report_doubts(self) -> None:
        for entry in self.loose:
            doubt = self._doubts.get(entry.span.line)
            if self.mode == "never" and entry.via != "lock":
                exact = "Write it in exact form"
                hint = Hint(
                    f"{exact}, or save its reading with: strusky lock {self.path}", f"{exact}, or press Correct."
                )
                title = doubt or "This line is loose, and has no saved reading."
                entry.problem, entry.unasked = Diagnostic(f"{title} {self._barred}", hint, entry.span), True
            elif doubt:
                self.console.warn(Diagnostic(doubt, "It is read afresh.", entry.span, severity="warning"))

    async def _ask(self, outside: Mapping[str, Signature], reader: "Reader", peek: "_Data") -> None:
        imports, wanted = self._imports(), [entry for entry in self.loose if entry.via != "lock"]
        new = [id(entry) for entry in wanted if not (entry.opcodes or entry.problem or entry.waits)]
        guesses = [line for entry, line in self._lines(outside, peek) if id(entry) in new] if reader.jobs > 1 else []
        async with reader.reading_ahead(guesses):
            for entry, line in self._lines(outside, peek):
                if not self._unlock(entry, line):
                    if id(entry) in new:
                        waited = time.monotonic() - self._started
                        self.console.decoding(entry.span, new.index(id(entry)) + 1, len(new), waited)
                    placed = line.opening(self._depth(entry), self._indents.get(id(entry)), id(entry) in self._last)
                    await self._read(entry, placed, reader)
                if any(isinstance(each, op.Import) and each.name not in imports for each in entry.opcodes):
                    return

    def _depth(self, entry: Entry) -> int | None:
        """How many blocks this line must open, if every other line is settled and more of them follow."""
        others = [each for each in self.entries if each is not entry]
        if entry is self.entries[-1] or not all(each.opcodes and each.via != "model" for each in others):
            return None
        return -sum(depth_of(each.opcodes) for each in others)

    async def _read(self, entry: Entry, line: LooseLine, reader: "Reader") -> None:
        entry.opcodes, entry.problem, entry.suggestions, entry.choices = (), None, [], []
        entry.via, entry.confirmed, entry.checks, entry.objection = "model", False, NEWEST, ""
        entry.waits = _builds_on_unread(line)
        try:
            entry.opcodes = () if entry.waits else await self._reading(entry, line, reader)
        except Unclear as unclear:
            entry.waits = bool(line.scope.unread) and _may_follow_from(unclear, line)
            if not entry.waits:
                entry.problem, entry.suggestions = unclear.diagnostic.at(entry.span), unclear.readings
                entry.choices = unclear.choices if isinstance(unclear, Choice) else []
        except Problem as problem:
            problem.locate(entry.span)
            raise
        if line.scope.stale.intersection(unnamed(line, entry.opcodes)) - _in_blocks(line):  # that would be a guess
            entry.opcodes, entry.waits = (), True
        entry.known = context_of(line, entry.opcodes)

    async def _reading(self, entry: Entry, line: LooseLine, reader: "Reader") -> Reading:
        """The model's reading, or the one that the user picks."""
        try:
            return await reader.read(line)
        except Choice as choice:
            if (offered := tuple(choice.choices)) not in self._chosen:
                question = harmless(f"{entry.span}: {entry.span.source}\n{choice.diagnostic.title}")
                picked = await self.console.choose(question, [*map(harmless, choice.meanings)])
                self._chosen[offered] = None if picked is None else offered[picked]
            if chosen := self._chosen[offered]:
                return chosen
            raise

    async def _compare(self, entry: Entry, line: LooseLine, reader: "Reader") -> None:
        self.console.working(entry.span)
        await self._read(trial := Entry(entry.statement), line, reader)
        if trial.opcodes == canonical(entry.opcodes, self.tools):
            entry.via = "model"
        else:
            read = "reads this exact line as: " + "; ".join(map(printer.line, trial.opcodes))
            title = f"The model {read if trial.opcodes else 'could not read this exact line.'}"
            hint = "Nothing to do: the grammar's reading is kept."
            self.console.warn(Diagnostic(title, hint, entry.span, "decoder-differs", "warning"))

    def save(self) -> None:
        """Keep the readings of the lines that the file has now. Nothing is written if nothing has changed."""
        made = (to_save(entry, self.tools) for entry in self.loose if entry.opcodes)
        rows = {(saved.line, *saved.exact, *(saved.known or ())): saved for saved in made}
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


def _is_one_line_if(entry: Entry) -> bool:
    kinds = [opcode.op for opcode in entry.reading]
    whole = kinds[:1] in (["IF"], ["ELIF"]) and kinds[-1] == "END" and kinds.count("END") == 1
    return entry.loose and whole and "ELSE" not in kinds


def _with_comments(statement: Statement) -> str:
    above = f"# {statement.above}\n" if statement.above else ""
    return f"{above}{' ' * statement.indent}{statement.span.source}  {statement.comment}".rstrip()


def _builds_on_unread(line: LooseLine) -> bool:
    """Whether a line works on the table in hand, which a line with no reading may have changed or replaced."""
    table, scope = line.scope.in_hand, line.scope
    if line.named or any(piece.required and piece.kind != "number" for piece in line.pieces):
        return False
    if table is None:  # the line that was to open it may be the one
        return bool(re.search(r"(?i)\.(?:csv|tsv|xlsx?)\b", scope.unread)) and not scope.registers
    return table in scope.stale and bool(columns_said(line, table))


def _may_follow_from(refusal: Unclear, line: LooseLine) -> bool:
    """Whether a refusal may be only for lack of what an unread line makes."""
    is_shared = bool({stem for stem in line.stems & stems(line.scope.unread) if len(stem) > 3})
    return (
        line.points_back
        or (isinstance(refusal, Unknown) and is_shared)
        or not (line.named or line.marked or line.tools)
    )


def _in_blocks(line: LooseLine) -> set[str | None]:
    return {op.register_set(block.header.opcode) for block in line.scope.blocks}


class _Data:
    """The user's files, each read once. If one cannot be read yet, the run reports that at its line."""

    def __init__(self, use: Callable[[UseTool], Value], tools: Mapping[str, Signature]) -> None:
        self._use = use
        self._values: dict[tuple[str, str], Value] = {}
        self.trial = Trial(tools, self._read)

    def _read(self, call: UseTool) -> Value:
        if (key := (call.tool.name, to_json(call.arguments))) not in self._values:
            self._values[key] = None
            with suppress(Problem):
                self._values[key] = self._use(call)
        return self._values[key]

    def known(self, call: UseTool) -> Known | None:
        return of_value(rows).vague() if (rows := self._read(call)) else None
