"""Reads one loose line: checks the model's drafts, sends a failed check back, and refuses the line if in doubt."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from itertools import chain

import anyio

from ss.decoder import refusals
from ss.decoder.drafts import Draft, Fork, Tries, Writer
from ss.decoder.line import LooseLine
from ss.decoder.proofs.fitting import check_fit
from ss.decoder.proofs.inventions import unasked_details
from ss.decoder.proofs.omissions import lost_words, negates, slips
from ss.decoder.proofs.uses import Uses
from ss.decoder.proofs.versions import failures
from ss.decoder.refusals import Objection, Reading, Slip, Unclear, Vague
from ss.decoder.small_model.ranking import ASKEW, weight
from ss.decoder.translate import prompt
from ss.decoder.translate.reply import opcodes_of
from ss.decoder.translate.triggers import has_trigger, may_be_trigger, says_more, trigger_objections
from ss.lang.compiler.checks import unknown_tool
from ss.lang.diagnostics import Problem

MOST_PIECES = 100
FORKS = 3  # other drafts to follow up for one line
LONG_SHOT = 0.03  # a start with lower odds is not followed up
SURE = 0.2  # a reading with lower odds becomes a question
LEAD = 1.5  # and so does one that leads a reading that acts differently by less than this factor
VAGUE = 0.3  # the weight of "unclear": a reading that passes every check shows that little is missing


def check_reading(line: LooseLine, reading: Reading) -> None:
    """Every check on a new reading. Raises Objection or Unclear."""
    if has_trigger(reading):
        if reason := next(trigger_objections(line, reading), None):
            raise Objection(reason)
        if says_more(line, reading):
            raise refusals.trigger_and_action(reading)
        return check_fit(line, reading)
    uses = Uses(reading, line.scope)
    with suppress(Problem):  # a call that does not fit its tool is for the next check to report
        if reason := next(slips(line, uses), None):
            raise Slip(reason)
    check_fit(line, reading)
    if negates(line, uses):
        raise refusals.forbidding()
    proofs = (reason for _, reason in failures(line, reading))
    if reason := next(chain(proofs, unasked_details(line, uses), lost_words(line, uses)), None):
        raise Objection(reason)


class Reader:
    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self.jobs = writer.jobs
        self._drafts: dict[tuple[str, Tries, str], Draft] = {}
        self._ahead: dict[str, asyncio.Task[Draft]] = {}
        self._slots = asyncio.Semaphore(self.jobs)

    @asynccontextmanager
    async def reading_ahead(self, lines: Iterable[LooseLine]) -> AsyncIterator[None]:
        """Ask about these side by side. An answer is used only if the lines before it leave its question as it was."""
        for line in lines:
            with suppress(Unclear):
                self._refuse_at_once(line)
                question = prompt.question(line, self.writer.room)
                if not (line.scope.unread and line.points_back) and (question, (), "") not in self._drafts:
                    self._ahead[question] = self._ahead.get(question) or asyncio.create_task(self._write(question))
        try:
            yield
        finally:
            tasks, self._ahead = [*self._ahead.values()], {}
            for task in tasks:
                task.cancel()
            with anyio.CancelScope(shield=True):
                await asyncio.gather(*tasks, return_exceptions=True)  # the error of an unused answer is ignored

    async def _write(self, question: str, tries: Tries = (), start: str = "") -> Draft:
        async with self._slots:
            return await self.writer.write(question, tries, start)

    async def _draft(self, line: LooseLine, tries: Tries = (), start: str = "") -> Draft:
        asked = prompt.question(line, self.writer.room), tries, start
        if asked not in self._drafts:
            early = None if tries else self._ahead.get(asked[0])
            self._drafts[asked] = await (early or self._write(*asked))
        return self._drafts[asked]

    def _refuse_at_once(self, line: LooseLine) -> None:
        if len(line.pieces) > MOST_PIECES:
            raise refusals.too_long(MOST_PIECES)
        for name in (name for name in line.tools if name not in line.scope.tools):
            missing = unknown_tool(name, line.scope.tools)
            raise Unclear(missing.title, missing.hint)

    async def read(self, line: LooseLine) -> Reading:
        """The line's opcodes. Raises Unclear if no reading passes the checks with good enough odds."""
        self._refuse_at_once(line)
        if line.scope.blocks or line.tools or line.infers:
            return await self._as_order(line)
        try:
            reading = await self._as_order(line)
        except Unclear as refusal:
            if trigger := await self._as_trigger(line, refusal):
                return trigger
            raise
        return (may_be_trigger(line, reading) and await self._as_trigger(line, refusals.unsure([reading]))) or reading

    async def _as_trigger(self, line: LooseLine, doubt: Unclear) -> Reading | None:
        """The trigger that a line stands for, if any. Raises `doubt` if it seems to be one but has no reading."""
        tries: Tries = ()
        while len(tries) < self.writer.tries:
            draft = await self.writer.as_trigger(line.source, tries)
            if draft and draft.code == "unclear" and draft.odds >= SURE:
                raise refusals.or_trigger(doubt)
            if not (draft and draft.code.startswith("trigger") and draft.odds >= LONG_SHOT):
                break
            code, _, action = draft.code.partition("\n")
            try:
                check_reading(line, reading := opcodes_of(code, line, {}))
            except Objection as objection:
                tries = (*tries, (draft.code, objection.reason))
                continue
            if " " in action:
                raise refusals.trigger_and_action(reading)
            return reading
        if tries:
            raise refusals.or_trigger(doubt)
        return None

    async def _as_order(self, line: LooseLine) -> Reading:
        tries: Tries = ()
        objections: list[Objection] = []
        while len(tries) < self.writer.tries:
            draft = await self._draft(line, tries)
            if verdicts := await self._weigh(line, tries, draft, objections):
                return verdicts.decide(objections, SURE / 2 if line.tools else SURE)
            tries = (*tries, (draft.code, objections[-1].reason))
        raise objections[0].refusal or refusals.unchecked(objections[0].reason)

    async def _weigh(self, line: LooseLine, tries: Tries, draft: Draft, objections: list[Objection]) -> "_Verdicts":
        """Check a draft, and then what the model would have written instead wherever it wavered, likeliest first."""
        verdicts, forks, before, left = _Verdicts(), list[Fork](), 1.0, 1.0
        vague = VAGUE**2 if line.tools else VAGUE  # the checks know what a named tool needs
        for turn in range(1 + FORKS):
            try:
                reading = opcodes_of(draft.code, line, line.shortened(self.writer.room.text))
                check_reading(line, reading)
                verdicts.readings[reading] += before * draft.odds * weight(line, reading)
            except Objection as objection:
                if not turn:
                    objections.append(objection)
                if isinstance(objection, Slip):
                    left -= before * draft.odds
            except Unclear as refusal:
                verdicts.refusals.append((before * draft.odds * (vague if isinstance(refusal, Vague) else 1), refusal))
            forks = sorted([*forks, *(each._replace(odds=before * each.odds) for each in draft.forks)])
            if turn == FORKS or not forks or forks[-1].odds < max(verdicts.best / LEAD, LONG_SHOT):
                break
            before, start, ends = forks.pop()
            draft = Draft(start) if ends else await self._draft(line, tries, start)
        verdicts.readings = {reading: odds / max(left, LONG_SHOT) for reading, odds in verdicts.readings.items()}
        if all(map(line.looks_unlike, verdicts.readings)):  # indentation chooses among readings, and refuses none
            verdicts.readings = {reading: odds / ASKEW for reading, odds in verdicts.readings.items()}
        return verdicts


@dataclass(slots=True)
class _Verdicts:
    """The odds of each reading that passed the checks, however it was spelled, and of each way to refuse."""

    readings: dict[Reading, float] = field(default_factory=lambda: defaultdict(float))
    refusals: list[tuple[float, Unclear]] = field(default_factory=list)

    @property
    def against(self) -> float:
        return sum(odds for odds, _ in self.refusals)

    @property
    def best(self) -> float:
        return max([self.against, *self.readings.values()])

    def __bool__(self) -> bool:
        return bool(self.readings or self.refusals)

    def decide(self, objections: list[Objection], sure: float) -> Reading:
        ranked = sorted(self.readings, key=lambda each: -self.readings[each])
        near = [each for each in ranked if self.readings[each] * LEAD > self.best]
        if self.against == self.best and self.refusals:
            own = objections[0].refusal if objections else None  # it names the tool or argument that is missing
            likeliest = max(self.refusals, key=lambda each: each[0])[1]
            raise refusals.unsure(ranked[:1]) if ranked and isinstance(likeliest, Vague) else own or likeliest
        if near[1:] or self.against * LEAD > self.best or self.best < sure:
            raise refusals.unsure(near)
        return near[0]
