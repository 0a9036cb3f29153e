"""Two past runs side by side: what they spent, how they scored, and the rows whose answers differ."""

from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import takewhile
from typing import Any, NamedTuple

from ss.host.secrets import with_texts
from ss.lang.diagnostics import Span
from ss.lang.effects import AskModel, UseTool
from ss.lang.masking import mask
from ss.lang.values import Value, to_text
from ss.runtime.cases.recording import Recording, recording_of
from ss.runtime.journal.runs import Run
from ss.runtime.journal.views import run_view

_SCORE = ("right", "total", "accuracy", "low", "high")


class _Row(NamedTuple):
    line: int
    text: str  # what its prompt has that the line's other prompts lack
    answer: Value


def compare(first: Run, second: Run) -> dict[str, Any]:
    """As JSON. The runs' infer lines are paired in their order, and their calls by the row that each is about."""
    recordings = [recording_of(run) for run in (first, second)]
    ours, theirs = (_infers(each) for each in recordings)
    lines = range(max(len(ours), len(theirs)))
    pairs = [pair for at in lines for pair in _paired(*(each[at] if each[at:] else [] for each in (ours, theirs)))]
    rows = [
        {"line": row.line, "text": row.text, "answers": [one and to_text(one.answer), other and to_text(other.answer)]}
        for one, other in pairs
        if (row := one or other) and not (one and other and one.answer == other.answer)
    ]
    runs = [_summary(run, each) for run, each in zip((first, second), recordings, strict=True)]
    return dict(with_texts({"runs": runs, "compared": len(pairs), "differing": rows}, mask))


def _summary(run: Run, recording: Recording) -> dict[str, Any]:
    view = {name: value for name, value in run_view(run).items() if name not in ("path", "folder", "error")}
    models = sorted(name for [name] in run.rows("SELECT DISTINCT model FROM calls WHERE tool = 'infer'") if name)
    shown = (call.effect for call in recording.calls if isinstance(call.effect, UseTool))
    printed = {f"shown {at}": each.arguments.get("value") for at, each in enumerate(shown, 1) if each.tool.access.shown}
    scores = _scores(recording.registers) or _scores(printed)
    seconds = round(run.ended - run.started, 2) if run.ended else None
    return view | {"models": models, "seconds": seconds, "scores": scores}


def _scores(named: dict[str, Value]) -> dict[str, Any]:
    records = ((name, each) for name, each in named.items() if isinstance(each, dict))
    return {name: {part: each[part] for part in _SCORE} for name, each in records if each.keys() >= {*_SCORE}}


def _infers(recording: Recording) -> list[list[_Row]]:
    """The answers of each infer line. A confidence is no part of an answer."""
    lines: dict[Span, list[tuple[AskModel, Value]]] = defaultdict(list)
    for span, effect, outcome in recording.calls:
        if isinstance(effect, AskModel):
            value = outcome.value
            if isinstance(value, dict) and (effect.confidence or outcome.state != "done"):
                value = value.get("answer", value.get("title"))
            lines[span].append((effect, value))
    return [
        [_Row(span.line, text, answer) for text, (_, answer) in zip(_texts([e for e, _ in calls]), calls, strict=True)]
        for span, calls in sorted(lines.items(), key=lambda each: (each[0].file, each[0].line))
    ]


def _texts(effects: list[AskModel]) -> list[str]:
    """What each prompt is about: without the whole words that they all start and end with."""
    if effects[0].pieces[1:] or len({each.prompt for each in effects}) == 1:
        return [each.item for each in effects]
    prompts = [each.prompt.split() for each in effects]
    start = _shared(prompts)
    end = _shared([words[start:][::-1] for words in prompts])
    return [" ".join(words[start : len(words) - end]) for words in prompts]


def _shared(prompts: list[list[str]]) -> int:
    return sum(1 for _ in takewhile(lambda words: len({*words}) == 1, zip(*prompts, strict=False)))


def _paired(ours: list[_Row], theirs: list[_Row]) -> Iterator[tuple[_Row | None, _Row | None]]:
    """By their texts. If no text is on both sides and they are as many, in their order."""
    waiting: dict[str, deque[_Row]] = defaultdict(deque)
    for row in theirs:
        waiting[row.text].append(row)
    if len(ours) == len(theirs) and not any(row.text in waiting for row in ours):
        yield from zip(ours, theirs, strict=True)
        return
    yield from [(row, waiting[row.text].popleft() if waiting[row.text] else None) for row in ours]
    yield from ((None, row) for rest in waiting.values() for row in rest)
