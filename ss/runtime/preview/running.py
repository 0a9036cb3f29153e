"""Runs a preview. It reads files, and only notes what would be shown, written or sent."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from ss.formats.mail.showing import as_row, mail_of
from ss.host import disk
from ss.lang import limits, notices
from ss.lang.compiler.blocks import depth_of
from ss.lang.compiler.link import link
from ss.lang.compiler.program import DecodedProgram, Line
from ss.lang.diagnostics import OUT_OF_MEMORY, Diagnostic, Fatal, Problem, Span, StruskyError
from ss.lang.effects import AskModel, Effect, UseTool
from ss.lang.values import Value, to_text
from ss.runtime.inputs import Missing, declared, settle_one
from ss.runtime.loading.loader import Loaded
from ss.runtime.preview.pending import UNKNOWN, WRITE, Evaluable, evaluable
from ss.runtime.preview.probes import FEW, Record, Records, with_probes
from ss.runtime.session import Session
from ss.runtime.spending import estimate
from ss.stdlib.files.overlay import FilesAside
from ss.stdlib.files.transfer import Transfer
from ss.vm.machine import Machine

_SMALL = 1_000  # items: more are not really written, even aside, unless the program reads a file afterwards


class Unfinished(Fatal):
    """The preview can go no further, though a run could."""


class OutOfTime(Unfinished):
    """A longer preview could go further."""


@dataclass(frozen=True, slots=True)
class Extent:
    """How far a preview goes."""

    rows: int | None = None  # of each large table that it reads
    seconds: float = limits.PREVIEW_SECONDS
    check: Callable[[], None] = lambda: None  # raises if it is no longer wanted


QUICK = Extent(limits.PREVIEW_ROWS, 10)


@dataclass(slots=True)
class Findings:
    evaluable: Evaluable
    records: Records
    ends_at: int  # the first line that is left out for an error in it or in its block, or 0
    failure: Problem | None = None

    @property
    def ran_out_of_time(self) -> bool:
        return isinstance(self.failure, OutOfTime)


def run_preview(session: Session, loaded: Loaded, given: Mapping[str, Value], extent: Extent) -> Findings:
    """`session` must keep its files aside. Of a program with errors, the lines above the first are run."""
    program, ends_at = _sound_part(loaded)
    return replace(run_program(session, program, given, extent), ends_at=ends_at)


def run_program(session: Session, program: DecodedProgram, given: Mapping[str, Value], extent: Extent) -> Findings:
    assert isinstance(session.files, FilesAside)
    session.allow_inputs(given)
    inputs, missing, failure = dict[str, Value](), set[str](), None
    for wanted, span in declared(program):
        try:
            inputs |= settle_one(wanted, given, session.files, session.config, session.withheld)
        except Problem as problem:
            missing.add(wanted.name)
            problem.locate(span)
            failure = failure or (None if isinstance(problem, Missing) else problem)
    found = evaluable(program, missing)
    probed, records = with_probes(found.program)
    run = _Run(session, Machine(link(probed), inputs, session.settings.max_steps), records, extent)
    return Findings(found, records, 0, run.failure() or failure)


def _sound_part(loaded: Loaded) -> tuple[DecodedProgram, int]:
    program = loaded.program
    spans = [*(each.span for each in loaded.problems), *(e.span for e in loaded.sources[-1].entries if e.waits)]
    if not spans:
        return program, 0
    first = min(span.line if span and span.file == program.main.file else 1 for span in spans) or 1
    lines, depth, whole = list[Line](), 0, 0
    for line in (each for each in program.main.lines if each.span.line < first):
        lines.append(line)
        depth += depth_of([line.opcode])
        whole = whole if depth else len(lines)
    main = replace(program.main, lines=lines[:whole])
    imported = program.modules[:-1] if whole else ()
    return DecodedProgram((*imported, main), program.builtins), lines[whole].span.line if lines[whole:] else first


class _Run:
    def __init__(self, session: Session, machine: Machine, records: Records, extent: Extent) -> None:
        self.session, self.machine, self.records, self.extent = session, machine, records, extent
        self.unwritten: list[UseTool] = []
        self.unknown_files: dict[str, Span] = {}
        self.unsampled: set[Span] | None = None  # the lines that had run when the first sample was taken

    def failure(self) -> Problem | None:
        """Run to the end, and give what stopped it."""
        machine, ends = self.machine, time.monotonic() + self.extent.seconds
        try:
            with notices.passed_to(self._notice):
                while not machine.finished:
                    self.extent.check()
                    if time.monotonic() > ends:
                        raise OutOfTime(f"The preview stops here, after {self.extent.seconds:g} seconds.")
                    if effect := machine.run():
                        try:
                            machine.give(self._answer(effect))
                        except Problem as problem:
                            machine.fail(problem)
        except MemoryError:
            return Fatal(*OUT_OF_MEMORY, machine.span)
        except StruskyError as error:
            failure = error if isinstance(error, Problem) else Problem(error.diagnostics[0].title)
            failure.locate(machine.span)
            return failure
        finally:
            for span, record in self.records.items() if self.unsampled is not None else ():
                record.is_sampled = span not in (self.unsampled or ()) and record.rows_read is None
        return None

    def _notice(self, subject: str, text: str) -> None:
        self.records.latest.notices.setdefault(subject, text)

    def _answer(self, effect: Effect) -> Value:
        record = self.records[self.machine.span]
        if isinstance(effect, AskModel):
            record.infers += 1
            record.cost += estimate(self.session.config, effect)
            record.asked += [effect] if record.infers <= FEW else []
            return UNKNOWN
        access = effect.tool.access
        if access.shown:
            record.shows = True
            record.give(next(iter(effect.arguments.values()), ""))
        elif effect.tool.name == WRITE.name:
            self._note_write(record, path := to_text(effect.arguments["path"]), effect.arguments["data"])
            self.unknown_files[path] = self.machine.span
        elif access.sends:
            self._note_mail(record, mail_of(effect.arguments))
        elif not access.previewed:
            record.calls += 1
        elif access.changes:
            self._write(record, effect)
            return effect.path if effect.tool.returns else None
        else:
            return self._read(record, effect)
        return None

    def _note_mail(self, record: Record, mail: dict[str, Value]) -> None:
        """One that is wholly known is checked as a run would check it."""
        from ss.stdlib.mail.sending import sendable

        row = as_row(mail)
        for path in sendable(mail).paths if UNKNOWN not in to_text(row) else ():
            if not any(path in each.files for each in self.records.values()):
                disk.read_bytes(self.session.files.source(path), limits.MAIL_BYTES)
        record.mails.append(row)

    def _note_write(self, record: Record, path: str, data: Value, sheet: str = "") -> None:
        record.files[path] += 1
        record.places[sheet or path] += 1
        record.give(data)

    def _write(self, record: Record, call: UseTool) -> None:
        """A line's first small write is made aside, which shows whether it would be refused."""
        access, path = call.tool.access, call.path or ""
        data = call.arguments.get(access.content)
        if access.source:
            path = Transfer(self.session.files, to_text(call.arguments[access.source]), path, access.takes_source).to
        self._note_write(record, path, data, call.place if call.part else "")
        parts = [*data.values()] if isinstance(data, dict) else [data]
        is_small = all(len(each) <= _SMALL for each in parts if isinstance(each, list))
        if is_small and record.files.total() == 1 and not self.unwritten:
            self.session.performer.peek(call)
        else:
            self.unwritten.append(call)

    def _read(self, record: Record, call: UseTool) -> Value:
        if call.tool.access.reads != "files":
            return self.session.performer.peek(call)
        for path, span in self.unknown_files.items():
            if path == call.path or path.startswith(f"{call.path}/"):
                raise Unfinished(f"The preview stops here: what line {span.line} writes to {path} is not known yet.")
        while self.unwritten:
            self.session.performer.peek(self.unwritten.pop(0))
        if (value := self.session.glance(call, strictly=True)) is None:
            raise Unfinished(f"The preview stops here: {call.path} can be read only once.")
        if isinstance(value, list) and not call.tool.access.names_only:
            record.rows_read = len(value) if record.rows_read is None else record.rows_read
            if self.extent.rows and len(value) > limits.PREVIEW_WHOLE:
                if self.unsampled is None:
                    self.unsampled = {span for span, each in self.records.items() if each.runs}
                return value[: self.extent.rows]
        return value


def stopping(problem: Problem | None) -> Diagnostic | None:
    """A failure as it is shown. That the preview could go no further is only a warning."""
    if isinstance(problem, Unfinished):
        return replace(problem.diagnostic, severity="warning")
    return problem.diagnostic if problem else None
