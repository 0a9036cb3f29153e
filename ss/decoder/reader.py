"""Read one loose line: first what kind of statement it is, then which of that kind's possible readings it has."""

from collections.abc import Iterable, Iterator
from itertools import islice

from ss import opcodes as op
from ss.compiler.blocks import LOOPS, OPENERS
from ss.decoder import formulas, headers
from ss.decoder.calls import call_readings, heading, infer_readings
from ss.decoder.candidates import LooseLine, Reading
from ss.decoder.grounding import forbids, objection
from ss.decoder.pieces import says_infer
from ss.decoder.questions import Chooser, Question
from ss.decoder.refusals import Unclear
from ss.decoder.scope import Scope
from ss.decoder.shortlist import everyday_tools, likely_tools
from ss.effects import Signature
from ss.syntax.parser import parse

MOST_PIECES = 100
MOST_READINGS = 30_000
SURE = 0.6  # the odds below which the decoder asks rather than guesses
_OUT_OF_PLACE = 0.1  # an `else` outside any `if` is possible, but seldom meant

_KEYWORDS = {"else": "else:", "end": "end", "try": "try:", "break": "break", "continue": "continue", "halt": "halt"}
_HEADERS = ("if", "while", "for", "def", "else", "try", "except")
_TOPICS = {"infer": "infer", "set": "set", "return": "set", "if": "condition", "while": "condition", "for": "loop"}
_NO_ORDER = ("comment", "forbid", "think", "?")
_NEEDS = {
    "else": ("IF",),
    "except": ("TRY",),
    "return": ("DEF",),
    "break": LOOPS,
    "continue": LOOPS,
    "end": (*OPENERS,),
}
_JOINTS = (",", ";", ":", "and", "then", "&", "&&")


class Reader:
    def __init__(self, chooser: Chooser) -> None:
        self.chooser = chooser
        self._answers: dict[Question, dict[str, float]] = {}

    async def _ask(self, question: Question) -> dict[str, float]:
        if question not in self._answers:
            self._answers[question] = await self.chooser.choose(question)
        return self._answers[question]

    async def read(self, source: str, scope: Scope) -> tuple[op.Opcode, ...]:
        """Raises Unclear."""
        line = LooseLine(source, scope)
        if len(line.pieces) > MOST_PIECES:
            raise Unclear("long", line)
        if unknown := [name for _, name in line.tools if name not in scope.tools]:
            raise Unclear("tool", line, about=unknown[0])
        if forbids(source):
            raise Unclear("forbid", line)
        tools = likely_tools(line, self.chooser.shortlist)
        kind = await self._kind(line, tools)
        opcodes = await (self._two(line, tools) if kind == "two" else self._one(line, kind, tools))
        if reason := objection(source, opcodes, scope.tools):
            raise Unclear("ungrounded", line, kind, about=reason)
        return opcodes

    async def _kind(self, line: LooseLine, tools: list[Signature]) -> str:
        callable_ = [tool.name for tool in (tools if line.tools else [*tools, *everyday_tools(line.scope)])]
        kinds = ["set", "return", "if", "while", "for", "def", "except", "import", "input", "output", *_KEYWORDS]
        if says_infer(line.pieces):
            kinds = ["infer"]
        elif line.tools:
            kinds = ["if", "while", "for", "return", *(f"%{name}" for name in callable_)]
        else:
            kinds += [*(f"%{name}" for name in callable_), "think"]
        if line.pieces[-1].text == ":":
            kinds = [kind for kind in kinds if kind in _HEADERS]
        elif line.stated_target:
            kinds = [kind for kind in kinds if kind[0] == "%" or kind in ("set", "infer", "think")]
        splits = _splits(line)
        options = (*dict.fromkeys(kinds), *(["two"] if splits else []), "comment", "forbid", "?")
        shown = ", ".join(
            f"%{tool.name}" for tool in tools if not line.tools and tool not in everyday_tools(line.scope)
        )
        answer = await self._ask(Question("kind", line.shown, options, shown))
        odds: dict[str, float] = {}
        for kind, chance in answer.items():
            if kind in _NEEDS and not set(_NEEDS[kind]) & set(line.scope.blocks):
                chance *= _OUT_OF_PLACE
            if kind not in (*_NO_ORDER, "two") and chance > 0.01 and not any(islice(readings(line, kind, tools), 1)):
                kind, chance = ("two", chance) if splits else (kind, chance * _OUT_OF_PLACE)
            odds[kind] = odds.get(kind, 0) + chance
        if not odds:
            raise Unclear("unanswered", line)
        ranked = sorted(odds, key=odds.__getitem__, reverse=True)
        if ranked[0] in _NO_ORDER:
            raise Unclear(ranked[0], line, *ranked[1:2])
        if odds[ranked[0]] < KIND_SURE * sum(odds.values()):
            raise Unclear("unsure", line, ranked[0], near=[_sample(line, kind, tools) for kind in ranked[:2]])
        return ranked[0]

    async def _one(self, line: LooseLine, kind: str, tools: list[Signature]) -> tuple[op.Opcode, ...]:
        found = list(islice(readings(line, kind, tools), MOST_READINGS + 1))
        if len(found) > MOST_READINGS:
            raise Unclear("long", line, kind)
        options = dict(reversed(found))
        if not any(options.values()):
            raise Unclear("incomplete", line, kind)
        if kind in _KEYWORDS:
            return _opcodes(found[0].exact)
        topic = "call" if kind[0] == "%" else _TOPICS.get(kind, "declare")
        shown = [line.scope.tools[kind[1:]]] if kind[0] == "%" else _helpers(line, kind, tools)
        question = Question(topic, line.shown, (*sorted(options), "?"), ", ".join(map(heading, shown)))
        odds: dict[tuple[str, ...], float] = {}
        for answer, chance in (await self._ask(question)).items():
            odds[options.get(answer, ())] = odds.get(options.get(answer, ()), 0) + chance
        ranked = sorted(odds, key=odds.__getitem__, reverse=True)
        near = [_opcodes(exact) for exact in ranked[:3] if exact and odds[exact] > 0.05]
        if not ranked:
            raise Unclear("unanswered", line, kind)
        if not ranked[0]:
            raise Unclear("incomplete", line, kind)
        if odds[ranked[0]] < SURE:
            raise Unclear("unsure", line, kind, near=near)
        return _opcodes(ranked[0])

    async def _two(self, line: LooseLine, tools: list[Signature]) -> tuple[op.Opcode, ...]:
        """Try each joint. A half that is no order of its own is refused, which rules that joint out."""
        refusals = []
        for left, right in _splits(line):
            scope = line.scope.copy()
            try:
                first = await self._half(left, scope)
                for opcode in first:
                    scope.advance(opcode, {})
                second = await self._half(right, scope)
            except Unclear as unclear:
                refusals.append(unclear)
                continue
            if first[-1].op in OPENERS and second[-1].op not in (*OPENERS, "END"):  # `if ... then ...` is a whole block
                return (*first, *second, op.Keyword(op="END"))
            if all(opcode.op in ("ASSIGN", "CALL", "INFER") for opcode in first):
                return first + second
        if len(tools) == 1 and len(line.tools) < 2:
            return await self._one(line, f"%{tools[0].name}", tools)
        raise refusals[0] if len(refusals) == 1 else Unclear("several", line)

    async def _half(self, source: str, scope: Scope) -> tuple[op.Opcode, ...]:
        return (exact,) if (exact := parse(source)) else await self.read(source, scope)


KIND_SURE = 0.5


def _splits(line: LooseLine) -> list[tuple[str, str]]:
    """Where a line could be two statements, those with the strongest joint first. Each half must hold a value."""
    found, pieces = [], line.pieces
    for first, piece in enumerate(pieces):
        if first == 0 or piece.text.lower() not in _JOINTS or pieces[first - 1].text.lower() in _JOINTS:
            continue
        after = next((at for at in range(first, len(pieces)) if pieces[at].text.lower() not in _JOINTS), len(pieces))
        left, right = pieces[:first], pieces[after:]
        if len(left) > 1 and right and (len(right) > 1 or right[0].kind == "word") and line.required:
            halves = line.source[: left[-1].end], line.source[right[0].start :]
            found.append((-(after - first) - (right[0].kind == "tool") - (pieces[after - 1].text != "and"), halves))
    return [halves for _, halves in sorted(found)[:3]]


def _helpers(line: LooseLine, kind: str, tools: list[Signature]) -> list[Signature]:
    """The tools that a header or a `return` may call."""
    if kind not in ("if", "while", "for", "return"):
        return []
    wanted = ("list", "any") if kind == "for" else ("yes/no", "any", "number")
    return [tool for tool in tools if line.tools or (tool.returns in wanted and tool not in everyday_tools(line.scope))]


def readings(line: LooseLine, kind: str, tools: list[Signature]) -> Iterator[Reading]:
    helpers = _helpers(line, kind, tools)
    match kind:
        case "infer":
            return infer_readings(line)
        case "set":
            return formulas.set_readings(line)
        case "return":
            return formulas.return_readings(line, helpers)
        case "if" | "while":
            return formulas.condition_readings(line, helpers)
        case "for":
            sources = [] if line.tools else [line.scope.tools[name] for name in ("list_files", "lines", "range")]
            return headers.for_readings(line, helpers + sources)
        case "def":
            return headers.def_readings(line)
        case "except":
            return headers.error_readings(line)
        case "import":
            return headers.import_readings(line)
        case "input":
            return headers.input_readings(line)
        case "output":
            return headers.output_readings(line)
    if kind in _KEYWORDS:
        return iter([] if line.required else [Reading(kind, (_KEYWORDS[kind],))])
    return call_readings(line, line.scope.tools[kind[1:]]) if kind[0] == "%" else iter(())


def _sample(line: LooseLine, kind: str, tools: list[Signature]) -> tuple[op.Opcode, ...]:
    """A kind's reading, if it has just one."""
    found = {reading.exact for reading in islice(readings(line, kind, tools), 10) if reading.exact}
    return _opcodes(found.pop()) if len(found) == 1 else ()


def _opcodes(exact: Iterable[str]) -> tuple[op.Opcode, ...]:
    parsed = tuple(map(parse, exact))
    return tuple(opcode for opcode in parsed if opcode) if all(parsed) else ()
