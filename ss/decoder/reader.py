"""Read one loose line: list its possible readings, have the model choose, and refuse unless it is sure."""

from collections import defaultdict
from collections.abc import Iterable

from ss import opcodes as op
from ss.compiler.arguments import canonical
from ss.compiler.blocks import ARMS, OPENERS
from ss.decoder.calls import heading
from ss.decoder.candidates import LooseLine
from ss.decoder.examples import Example, dropped, form_of, most_like
from ss.decoder.grounding import forbids, objection
from ss.decoder.options import Option, TooMany, options
from ss.decoder.questions import Chooser, Question
from ss.decoder.refusals import Unclear
from ss.decoder.scope import Scope
from ss.decoder.shortlist import everyday_tools, likely_tools
from ss.syntax.parser import parse

Odds = dict[Option, float]

MOST_PIECES = 100
DROPPING = 0.3  # the weight of a reading, for each unfamiliar word that it has no use for
SURE_AT_ONCE = 8  # the lead over the next reading that saves another look
SURE = 2  # the lead below which the decoder asks rather than guesses
PLAIN = 0.5  # and the odds that the model itself must give, before any weighing
LONG_SHOT = 0.2


class Reader:
    def __init__(self, chooser: Chooser) -> None:
        self.chooser = chooser
        self._answers: dict[Question, dict[str, float]] = {}

    async def read(self, source: str, scope: Scope) -> tuple[op.Opcode, ...]:
        """Raises Unclear."""
        line = LooseLine(source, scope)
        if len(line.pieces) > MOST_PIECES:
            raise Unclear("long", line)
        if unknown := [name for _, name in line.tools if name not in scope.tools]:
            raise Unclear("tool", line, about=unknown[0])
        if forbids(source):
            raise Unclear("forbid", line)
        chosen = await self._choose(line)
        opcodes = _opcodes(chosen.exact)
        if chosen.rest:
            opcodes = await self._continue(line, opcodes, chosen.rest)
        if reason := objection(source, opcodes, scope.tools):
            raise Unclear("ungrounded", line, chosen.kind, about=reason)
        return opcodes

    async def _choose(self, line: LooseLine) -> Option:
        odds = await self._odds(line)
        if not odds:
            raise Unclear("unanswered", line)
        (best, chance), *_ = ranked = sorted(odds.items(), key=lambda each: -each[1])[:3]
        if not best.exact:
            other = next((option.kind for option, _ in ranked if option.exact), "")
            raise Unclear(best.kind, line, other) if best.kind[0] != "%" else Unclear("incomplete", line, best.kind)
        if not _sure(odds, SURE):
            near = [_opcodes(option.exact) for option, share in ranked if share > chance / 5 and not option.rest]
            raise Unclear("unsure", line, best.kind, near=near)
        return best

    async def _odds(self, line: LooseLine) -> Odds:
        tools = likely_tools(line, self.chooser.shortlist)
        try:
            possible = options(line, tools)
        except TooMany:
            raise Unclear("long", line) from None
        told = "; ".join(heading(tool) for tool in tools if tool not in everyday_tools(line.scope))
        forms = {form_of(code, told) for code in possible}
        registers = {name.lower() for name in line.scope.registers}
        likest = most_like(line.shown, told, registers, forms, sum(self.chooser.looks))
        shown: tuple[Example, ...] = ()
        odds: Odds = defaultdict(float)
        meanings = tuple((each.exact, each.rest) if each.exact else each.kind for each in possible.values())
        drops = {
            code: dropped(line.shown, code + each.rest, form_of(code.removesuffix("..."), told))
            for code, each in possible.items()
            if each.kind not in ("comment", "think")
        }
        weights = tuple(each.weight * DROPPING ** drops[code] if each.exact else 0 for code, each in possible.items())
        one_reading = len({each.exact for each in possible.values()} - {()}) < 2 and len(self.chooser.looks) > 1
        for look, count in enumerate((0, *self.chooser.looks) if one_reading else self.chooser.looks, 1):
            shown += tuple(reversed(likest[len(shown) : len(shown) + count]))  # the likest stands nearest the line
            question = Question(line.shown, told, tuple(possible), meanings, weights, shown)
            if question not in self._answers:
                self._answers[question] = await self.chooser.choose(question)
            latest = _weighed(self._answers[question], possible, line, drops)
            odds = {each: (odds.get(each, 0) * (look - 1) + latest.get(each, 0)) / look for each in odds | latest}
            if _sure(odds, SURE_AT_ONCE) and max(self._answers[question].values()) >= PLAIN:
                break
        return odds

    async def _continue(self, line: LooseLine, first: tuple[op.Opcode, ...], rest: str) -> tuple[op.Opcode, ...]:
        scope = line.scope.copy()
        for opcode in first:
            scope.advance(opcode, {})
        second = (exact,) if (exact := parse(rest)) else await self.read(rest, scope)
        if second[0].op in (*OPENERS, *ARMS, "END") or first[-1].op in ARMS:
            raise Unclear("several", line)
        return (*first, *second, op.Keyword(op="END")) if first[-1].op in OPENERS else first + second


def _sure(odds: Odds, lead: float) -> bool:
    """Whether the best reading leads the next by this factor, and is no long shot for a model that wanted another."""
    best, second, *_ = sorted([*odds.values(), 0, 0], reverse=True)
    return best >= max(LONG_SHOT, lead * second)


def _weighed(answer: dict[str, float], possible: dict[str, Option], line: LooseLine, drops: dict[str, int]) -> Odds:
    """Spellings of one reading share their odds, and odd readings give some of theirs to the others."""
    odds: Odds = defaultdict(float)
    same: dict[object, Option] = {}
    # A refusal drops every word, so it is weighed as the reading in view that drops the fewest.
    fewest = min((drops[code] for code, chance in answer.items() if code in drops and chance > 0.02), default=0)
    weights = {code: possible[code].weight * DROPPING ** max(0, drops.get(code, 0) - fewest) for code in answer}
    scale = sum(answer.values()) / (sum(chance * weights[code] for code, chance in answer.items()) or 1)
    for code, chance in answer.items():
        option = possible[code]
        meaning = (canonical(_opcodes(option.exact), line.scope.tools), option.rest) if option.exact else option.kind
        odds[same.setdefault(meaning, option)] += chance * weights[code] * scale
    return odds


def _opcodes(exact: Iterable[str]) -> tuple[op.Opcode, ...]:
    parsed = tuple(map(parse, exact))
    return tuple(opcode for opcode in parsed if opcode) if all(parsed) else ()
