"""Checks a draft and those that the model nearly wrote in its place, and gives a reading or a question."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from ss.decoder import refusals
from ss.decoder.line import LooseLine
from ss.decoder.pieces import stems
from ss.decoder.refusals import Objection, Reading, Slip, Unclear, Unknown, Vague, exact_text
from ss.decoder.small_model.drafts import Draft, Fork, Write
from ss.decoder.small_model.ranking import ASKEW, weight
from ss.lang import opcodes as op

LONG_SHOT = 0.03  # a start with lower odds is not followed up
SURE = 0.2  # a reading with lower odds becomes a question
LEAD = 1.5  # and so does one that leads a reading that acts differently by less than this factor
DISPROVED = 0.8  # the share of a failed draft's odds that goes to the others. The rest stays as doubt about the line
VAGUE = 0.3  # the weight of "unclear": a reading that passes every check shows that little is missing
_THING = re.compile(r"(?i)\b(?:the|my|our) (\w+)(?= (?:off|from|to|by|and|into|of|in|with)\b|\W*$)")


@dataclass(slots=True)
class Budget:
    """The drafts that one line may still take. A refusal so costs about twice a reading, since a fork is short."""

    left: int = 3

    def spend(self) -> bool:
        self.left -= 1
        return self.left >= 0


@dataclass(slots=True)
class Verdicts:
    """The odds of each reading that passed the checks, however it was spelled, and of each way to refuse."""

    line: LooseLine
    readings: dict[Reading, float] = field(default_factory=dict)
    refusals: list[tuple[float, Unclear]] = field(default_factory=list)
    objection: Objection | None = None  # to the first draft
    code: str = ""  # of that draft
    accepted: str = ""  # the code of the first that passed

    def add(self, reading: Reading, odds: float) -> None:
        same = next((each for each in self.readings if self._unnamed(each) == self._unnamed(reading)), reading)
        self.readings[same] = self.readings.get(same, 0) + odds

    def _unnamed(self, reading: Reading) -> Reading:
        """A reading apart from how its new names are spelled."""
        new = (name for name in map(op.register_set, reading) if name and name not in self.line.scope.registers)
        for at, name in enumerate(dict.fromkeys(new)):
            reading = op.renamed(reading, name, f"new{at}")
            reading = tuple(
                o.but(name=f"new{at}") if isinstance(o, op.ForEach) and o.name == name else o for o in reading
            )
        return reading

    @property
    def against(self) -> float:
        return sum(odds for odds, _ in self.refusals)

    @property
    def best(self) -> float:
        return max([self.against, *self.readings.values()])

    def __bool__(self) -> bool:
        return bool(self.readings or self.refusals)

    def decide(self, sure: float, first: Objection | None) -> Reading:
        """`first` is the objection to the very first draft, which names the tool or argument that is missing."""
        ranked = sorted(self.readings, key=lambda each: -self.readings[each])
        near = [each for each in ranked if self.readings[each] * LEAD > self.best]
        if self.against == self.best and self.refusals:
            likeliest = max(self.refusals, key=lambda each: each[0])[1]
            raise (
                self._question(ranked[:1])
                if ranked and isinstance(likeliest, Vague)
                else (first and first.refusal) or likeliest
            )
        if near[1:] or self.against * LEAD > self.best or self.best < sure:
            raise self._question(near)
        return near[0]

    def _question(self, readings: list[Reading]) -> Unclear:
        """Only a reading that leaves nothing out and destroys nothing is offered."""
        for _, refusal in self.refusals:
            if isinstance(refusal, Unknown):
                return refusal
        lost = [_lost_thing(self.line, each) for each in readings]
        if readings and all(lost):
            return refusals.unknown_word(lost[0], self.line)
        whole = (each for each, word in zip(readings, lost, strict=True) if not word)
        return refusals.unsure(self.line, [each for each in whole if not _destroys(self.line, each)])


def _lost_thing(line: LooseLine, reading: Reading) -> str:
    """A thing that the line speaks of, such as "the voucher", and of which a reading that calculates shows nothing."""
    tools = (line.scope.tools[node.tool] for node in op.walk(reading) if isinstance(node, op.Calling))
    shown = stems(" ".join([exact_text(reading), *(tool.about for tool in tools), "result answer rest table row list"]))
    calculates = any(isinstance(node, op.Binary) and node.operator in "+-*/" for node in op.walk(reading))
    return next((word for word in _THING.findall(line.unquoted) if calculates and not stems(word) <= shown), "")


def _destroys(line: LooseLine, reading: Reading) -> bool:
    """Whether it puts something that is no table in a table's place."""
    values = ((op.register_set(each), each.value if isinstance(each, op.Assign) else each) for each in reading)
    return any(name in line.scope.tables and not line.scope.known(value).is_table for name, value in values)


async def weigh(
    line: LooseLine, write: Write, accept: Callable[[str], Reading], budget: Budget, first_wins: bool = False
) -> Verdicts:
    """Check a draft, and then what the model would have written instead wherever it wavered, likeliest first.

    `accept` gives the reading for some code, or raises Objection or Unclear. With `first_wins`, the first that it
    accepts ends the search.
    """
    budget.spend()
    draft = await write("")
    verdicts, forks, before, left = Verdicts(line, code=draft.code), list[Fork](), 1.0, 1.0
    vague = VAGUE**2 if line.tools else VAGUE  # the checks know what a named tool needs
    while True:
        forks = sorted([*forks, *(each._replace(odds=before * each.odds) for each in draft.forks)])
        try:
            reading = accept(draft.code)
            verdicts.accepted = verdicts.accepted or draft.code
            verdicts.add(reading, before * draft.odds * weight(line, reading))
        except Objection as objection:
            verdicts.objection = verdicts.objection or (objection if draft.code == verdicts.code else None)
            left -= before * draft.odds * (1 if isinstance(objection, Slip) else DISPROVED)
            forks = [each for each in forks if not objection.blames or objection.blames not in each.start]
        except Unclear as refusal:
            verdicts.refusals.append((before * draft.odds * (vague if isinstance(refusal, Vague) else 1), refusal))
        least = LONG_SHOT**2 if first_wins else max(verdicts.best / LEAD, LONG_SHOT)
        if (first_wins and verdicts) or not forks or forks[-1].odds < least or not (forks[-1].ends or budget.spend()):
            break
        before, start, ends = forks.pop()
        draft = Draft(start) if ends else await write(start)
    verdicts.readings = {reading: odds / max(left, LONG_SHOT) for reading, odds in verdicts.readings.items()}
    if all(map(line.looks_unlike, verdicts.readings)):  # indentation chooses among readings, and refuses none
        verdicts.readings = {reading: odds / ASKEW for reading, odds in verdicts.readings.items()}
    return verdicts
