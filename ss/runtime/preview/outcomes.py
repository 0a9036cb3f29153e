"""What came of each statement in a preview, in words."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeGuard

from ss.formats.tables.display import readable
from ss.lang import opcodes as op
from ss.lang.compiler.blocks import ARMS, depth_of
from ss.lang.compiler.checks import changed_by
from ss.lang.diagnostics import Diagnostic, counted, shorten
from ss.lang.effects import Signature
from ss.lang.notices import Doubt
from ss.lang.values import Value
from ss.runtime.inspection.explain import Explained, explain
from ss.runtime.loading.loader import Loaded
from ss.runtime.preview.doubts import doubts, misfits
from ss.runtime.preview.pending import UNKNOWN
from ss.runtime.preview.probes import FEW, Record
from ss.runtime.preview.running import Extent, Findings, run_preview, stopping
from ss.runtime.preview.tables import Table, names, rows_of
from ss.runtime.session import Session
from ss.runtime.spending import amount


@dataclass(slots=True)
class Outcome:
    """One statement, and what came of it."""

    explained: Explained
    record: Record
    said: list[str] = field(default_factory=list)
    value: Value = None
    table: Table | None = None
    count: int | None = None  # of a table's rows, or a list's items
    doubts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    hangs_on: int | None = None  # the line whose answer it needs
    problem: Diagnostic | None = None


@dataclass(slots=True)
class Preview:
    outcomes: list[Outcome]
    closing: list[str]  # about the whole run
    problems: list[Diagnostic]  # a run would stop at these
    findings: Findings


def preview(session: Session, loaded: Loaded, given: Mapping[str, Value], extent: Extent) -> Preview:
    found = run_preview(session, loaded, given, extent)
    program, failure = loaded.program, stopping(found.failure)
    tools, unfit = program.main.tools(program.builtins), misfits(program, found.evaluable)
    problems = [*loaded.problems, *filter(None, [failure])]
    outcomes = []
    for row in explain(loaded):
        span = row.entry.span
        outcomes.append(outcome := Outcome(row, found.records.get(span) or Record()))
        outcome.problem = next((each for each in problems if each.span == span), None)
        if row.entry.opcodes and not (found.ends_at and span.line >= found.ends_at):
            _Wording(outcome, found, tools, extent).fill()
            outcome.doubts += filter(None, [unfit.get(span)])
    return Preview(outcomes, [*_closing(found)], problems, found)


def brief(value: Value) -> str:
    """A value in a few words."""
    if isinstance(value, list) and value and (rows := rows_of(value)):
        return counted(len(rows), "row")
    if isinstance(value, dict) and value.get("type") == "image":
        return "a picture"
    if isinstance(value, dict):
        fields = "; ".join(f"{name}: {brief(each)}" for name, each in [*value.items()][:8])
        return shorten(fields, 160) or "an empty record"
    if isinstance(value, list):
        return ", ".join([*map(brief, value[:FEW]), *"…" * (len(value) > FEW)]) or "nothing"
    text = shorten(" ".join(readable(value)[:400].split()), 80)
    return f'"{text}"' if isinstance(value, str) and value != UNKNOWN else text or "nothing"


def _is_telling(value: Value) -> bool:
    parts = [*value.values()] if isinstance(value, dict) else value if isinstance(value, list) else [value]
    return not parts or any(each != UNKNOWN for each in parts)


class _Wording:
    def __init__(self, outcome: Outcome, found: Findings, tools: Mapping[str, Signature], extent: Extent) -> None:
        self.outcome, self.found, self.tools, self.extent = outcome, found, tools, extent
        self.record, self.opcodes, self.span = (
            outcome.record,
            outcome.explained.entry.opcodes,
            outcome.explained.entry.span,
        )
        self.cause = found.evaluable.hangs.get(self.span)
        self.bound = "up to " * (self.span in found.evaluable.at_most)

    def fill(self) -> None:
        outcome, record, first = self.outcome, self.record, self.opcodes[0]
        if first.op in ("END", "IMPORT", "TRIGGER", "TRY"):
            return
        if not (record.runs or record.entered or self.cause):
            outcome.said += (
                [] if self.found.failure else ["It is never called." if first.op == "DEF" else "It is not reached."]
            )
            return
        self._find_value()
        outcome.said += [*self._of_block(), *self._of_value(), *self._of_files(), *self._of_calls()]
        if record.is_sampled and outcome.said:
            outcome.said.append(f"That is from the first {self.extent.rows:,} rows.")
        outcome.hangs_on = self.cause.span.line if self.cause else None
        overwrites = any(self.tools[each.tool].access.overwrites for each in self.opcodes if self._is_call(each))
        outcome.doubts += doubts(record, outcome.table, self.opcodes, overwrites and not self.cause)
        outcome.notes += (text for text in record.notices.values() if not isinstance(text, Doubt))

    def _is_call(self, opcode: op.Opcode) -> TypeGuard[op.Call]:
        return isinstance(opcode, op.Call) and opcode.tool in self.tools

    @property
    def _appends(self) -> bool:
        last = self.opcodes[-1]
        return isinstance(last, op.Call) and not last.target and changed_by(last, self.tools) is not None

    def _find_value(self) -> None:
        outcome, record = self.outcome, self.record
        values = [*record.values.values()]
        if record.mails:
            outcome.value, outcome.count = [*record.mails], len(record.mails)
            outcome.table = Table(record.mails, None, False)
            return
        outcome.value = value = values if self._appends and values else next(iter(values), None)
        if isinstance(value, dict) and value and all(rows_of(each) is not None for each in value.values()):
            value = next(iter(value.values()))  # as a workbook's sheets are
        if not isinstance(value, list):
            return
        outcome.count = len(value) if record.rows_read is None or len(self.opcodes) > 1 else record.rows_read
        outcome.count = record.runs if self._appends else outcome.count
        before = rows_of(record.before) if record.before is not value else None
        if (rows := rows_of(value)) is not None and (rows or before or record.rows_read is not None):
            updates = any(isinstance(each, op.ForEach) and each.updates for each in self.opcodes)
            is_same = not isinstance(outcome.value, dict) and not self._appends
            outcome.table = Table(rows, (before or None) if is_same else None, updates)

    def _of_block(self) -> Iterator[str]:
        record, first = self.record, self.opcodes[0]
        if self.cause or first.op not in ("IF", "DEF", "WHILE", "FOR_EACH", *ARMS) or self.outcome.table:
            return
        if first.op in ("WHILE", "FOR_EACH"):
            is_said = first.op == "FOR_EACH" and record.items and rows_of(record.items) is None
            items = f": {brief([*record.items, *[None] * (record.entered > FEW)])}" if is_said else ""
            yield f"{counted(record.entered, 'turn')}{items}."
        elif first.op == "IF":
            yield (
                f"True {record.entered:,} of {record.runs:,} times." if record.runs > 1 else f"{bool(record.entered)}."
            )
        else:
            yield f"{'Called' if first.op == 'DEF' else 'Taken'} {counted(record.entered, 'time')}."

    def _of_value(self) -> Iterator[str]:
        outcome, record = self.outcome, self.record
        if self.cause and self.cause.span != self.span:
            place = f"line {self.cause.span.line}" if self.cause.span.file == self.span.file else str(self.cause.span)
            yield f"It depends on {self.cause.what}, at {place}."
        elif self.cause and not (record.calls or record.infers or self.span in self.found.evaluable.uncounted):
            yield f"It depends on {self.cause.what}."
        values = [each for each in record.values.values() if _is_telling(each)]
        if not values or record.mails or (record.files and not isinstance(outcome.value, (list, dict))):
            return
        verb = "Shows" if record.shows else "Gives"
        if self._appends:
            yield f"Adds {counted(record.runs, 'row')}." if outcome.table else f"Adds {record.runs:,}: {brief(values)}."
        elif outcome.table and outcome.count is not None and not isinstance(outcome.value, dict):
            said = outcome.table.in_words(outcome.count)
            yield from ["The first time:"] * (record.runs > 1) + ["Shows a table:"] * record.shows + said
        elif record.runs > 1:
            latest = f", …, {brief(record.last)}" if record.last is not None and record.runs > FEW else ""
            first = "; ".join(map(brief, values)) if any(isinstance(e, (list, dict)) for e in values) else brief(values)
            yield f"{verb} {first}{latest or ', …' * (record.runs > FEW)}, in {self.bound}{record.runs:,} turns."
        elif isinstance(value := values[0], list):
            yield f"{verb} a list of {len(value):,}: {brief(value)}." if value else f"{verb} an empty list."
        else:
            yield f"{verb} {brief(value)}." if not record.files else f"{brief(value)}."
        if record.tested and not outcome.table and depth_of(self.opcodes) == 0:
            yield f"Its test keeps {record.kept:,} of {record.tested:,}."

    def _of_files(self) -> Iterator[str]:
        if files := [*self.record.files]:
            is_named = not any(UNKNOWN in each for each in files)
            count = len(files) if is_named else self.record.files.total()
            many = f"{self.bound}{count:,} files, such as " if count > 1 else ""
            yield f"A run {'may' if self.bound and not many else 'would'} write {many}{names(files[:FEW])}."

    def _of_calls(self) -> Iterator[str]:
        record = self.record
        if self.span in self.found.evaluable.uncounted:
            yield "How many calls a run would make here is not known yet."
            return
        if record.mails:
            yield f"A run would send {self.bound}{counted(len(record.mails), 'mail')}."
        if record.infers:
            learns = any(each.examples and each.accuracy for each in record.asked)  # some rows need no model
            times = ("up to " if learns else self.bound) + counted(record.infers, "time")
            yield f"A run would ask the model {times}{_costing(record.cost)}."
        asks = any(self.tools[each.tool].access.asks_person for each in self.opcodes if self._is_call(each))
        if record.calls and asks:
            yield "A run would ask you here."
        elif record.calls:
            yield f"A run would make {self.bound}{counted(record.calls, 'call')}, which the preview does not."


def _costing(money: float) -> str:
    return f" at a cost of about {amount(float(f'{money:.2g}'))}" if money else ""


def _closing(found: Findings) -> Iterator[str]:
    records, evaluable = found.records.values(), found.evaluable
    files = {path for each in records for path in each.files}
    unnamed = sum(times - 1 for each in records for path, times in each.files.items() if UNKNOWN in path)
    infers, calls = sum(each.infers for each in records), sum(each.calls for each in records)
    parts = [f"ask the model {counted(infers, 'time')}{_costing(sum(each.cost for each in records))}"] * bool(infers)
    parts += [f"make {counted(calls, 'other call')}"] * bool(calls)
    parts += [f"write {counted(len(files) + unnamed, 'file')}"] * bool(files)
    parts += [f"send {counted(mails, 'mail')}"] if (mails := sum(len(each.mails) for each in records)) else []
    if parts and not (found.failure or found.ends_at):
        acts = (span for span, each in found.records.items() if each.infers or each.calls or each.files or each.mails)
        bound = "At most, a" if evaluable.at_most.intersection(acts) and not evaluable.uncounted else "A"
        sampled = ", for the sampled rows alone" if any(each.is_sampled for each in records) else ""
        more = ", and make more calls that cannot be counted yet" if evaluable.uncounted else ""
        yield f"{bound} run would {names(parts)}{sampled}{more}."
