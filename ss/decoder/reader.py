"""Read one loose line: the model writes, code checks, a failed check goes back, and doubt becomes a question."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from itertools import chain

import anyio

from ss.compiler.checks import unknown_tool
from ss.decoder import prompt, refusals
from ss.decoder.fitting import check_fit
from ss.decoder.inventions import inventions, unasked_actions
from ss.decoder.line import LooseLine
from ss.decoder.omissions import lost_words, negates, omissions
from ss.decoder.refusals import Objection, Reading, Unclear
from ss.decoder.reply import opcodes_of
from ss.decoder.uses import Uses
from ss.decoder.writers import Draft, Tries, Writer

MOST_PIECES = 100
RIVAL = 0.3  # another start is followed up if its odds are this share of the chosen one's
RIVALS = 2
LEAD = 2  # over a reading that acts differently, below which the decoder asks rather than guesses
LONG_SHOT = 0.05


def check_reading(line: LooseLine, reading: Reading) -> None:
    """Every check on a new reading. Raises Objection or Unclear."""
    check_fit(line, reading)
    uses = Uses(reading, line.scope)
    if negates(line, uses, reading):
        raise refusals.forbidding()
    checks = inventions(line, uses), omissions(line, uses), unasked_actions(line, uses, reading), lost_words(line, uses)
    if reason := next(chain(*checks), None):
        raise Objection(reason)


class Reader:
    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self.jobs = writer.jobs
        self._drafts: dict[tuple[str, Tries, str], Draft] = {}
        self._ahead: dict[str, asyncio.Task[Draft]] = {}

    @asynccontextmanager
    async def reading_ahead(self, lines: Iterable[LooseLine]) -> AsyncIterator[None]:
        """Ask about these side by side. An answer is used only if the lines before it leave its question as it was."""
        slots = asyncio.Semaphore(self.jobs)

        async def ask(question: str) -> Draft:
            async with slots:
                return await self.writer.write(question, (), "")

        for line in lines:
            with suppress(Unclear):
                self._refuse_at_once(line)
                question = prompt.question(line, self.writer.room)
                if not (line.scope.unread and line.points_back) and (question, (), "") not in self._drafts:
                    self._ahead[question] = self._ahead.get(question) or asyncio.create_task(ask(question))
        try:
            yield
        finally:
            tasks, self._ahead = [*self._ahead.values()], {}
            for task in tasks:
                task.cancel()
            with anyio.CancelScope(shield=True):
                await asyncio.gather(*tasks, return_exceptions=True)  # an unused answer's failure is nobody's

    async def _draft(self, line: LooseLine, tries: Tries = (), start: str = "") -> Draft:
        asked = prompt.question(line, self.writer.room), tries, start
        if asked not in self._drafts:
            early = None if tries else self._ahead.get(asked[0])
            self._drafts[asked] = await (early or self.writer.write(*asked))
        return self._drafts[asked]

    def _refuse_at_once(self, line: LooseLine) -> None:
        if len(line.pieces) > MOST_PIECES:
            raise refusals.too_long(MOST_PIECES)
        for name in (name for name in line.tools if name not in line.scope.tools):
            missing = unknown_tool(name, line.scope.tools)
            raise Unclear(missing.title, missing.hint)

    async def read(self, line: LooseLine) -> Reading:
        """Raises Unclear."""
        self._refuse_at_once(line)
        tries: Tries = ()
        objections: list[Objection] = []
        for _ in range(self.writer.tries):
            draft = await self._draft(line, tries)
            try:
                return await self._against_rivals(line, tries, draft, self._checked(line, draft))
            except Objection as objection:
                objections.append(objection)
                tries = (*tries, (draft.code, objection.reason))
        raise objections[0].refusal or refusals.unchecked(objections[0].reason, len(tries))

    def _checked(self, line: LooseLine, draft: Draft) -> Reading:
        reading = opcodes_of(draft.code, line, line.shortened(self.writer.room.text))
        check_reading(line, reading)
        return reading

    async def _against_rivals(self, line: LooseLine, tries: Tries, draft: Draft, reading: Reading) -> Reading:
        """Where the model wavered, see what it would have written instead. Spellings of one reading share their odds."""
        odds: dict[Reading, float] = defaultdict(float, {reading: draft.odds})
        for share, start in draft.forks[:RIVALS]:
            if share >= RIVAL:
                rival = await self._draft(line, tries, start)
                try:
                    odds[self._checked(line, rival)] += rival.odds
                except Objection:
                    continue
                except Unclear:
                    odds[()] += rival.odds
        best, *others = sorted(odds, key=lambda each: -odds[each])
        near = [each for each in others if odds[each] * LEAD > odds[best]]
        if near or not best or odds[best] < LONG_SHOT:
            raise refusals.unsure([*filter(None, [best, *near])] or [reading])
        return best
