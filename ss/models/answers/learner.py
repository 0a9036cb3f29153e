"""Answers an infer with the help of the sentence model: from the user's examples, or from its labels' names."""

import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias, cast

import anyio
import numpy as np

from ss.lang.diagnostics import Fatal, counted, listed, shorten
from ss.lang.effects import AskModel, Examples
from ss.lang.opcodes import ChoiceShape
from ss.lang.values import Value, tidy, to_text
from ss.models.answers.classifier import Calibration, Classifier, Floats
from ss.models.answers.infer import options_of
from ss.models.answers.vectors import Vectors
from ss.models.base import YES_NO
from ss.models.embedded.weights import SENTENCE_MODEL
from ss.prompts import read_prompt

Ask: TypeAlias = Callable[[AskModel], Awaitable[Value]]

_LEARNING_MODELS = (SENTENCE_MODEL, "sentence-transformers/all-MiniLM-L12-v2")  # two are better by half a point
_SHOWN = 12  # examples, to a language model
_LONGEST_SHOWN = 1_000  # characters of each
_FEWEST, _FEWEST_EACH = 6, 2  # examples to learn from: in all, and on average for each label that has any
_GOOD_ENOUGH, _MOST_OPTIONS = 0.85, 12  # the language model is tried only below this accuracy, and for so few labels
_TRIED, _CLEAR_LEAD = 40, 2  # on how many examples, and how many more of them it must get right
# With no examples, the weights of a label's likeness to the text and of the language model's own odds. They were chosen
# on other labels than those that are scored.
_LIKENESS, _OWN_ODDS, _DOUBT = 14, 0.1, 0.1


class Asking(NamedTuple):
    """How the configured model is reached."""

    answer: Ask  # for the infer's own answer
    trial: Ask  # for an example, whose answer is known
    is_embedded: bool


@dataclass(slots=True)
class _Way:
    """How one infer's rows are answered."""

    classifier: Classifier | None = None
    least: float = 0  # the confidence under which a row goes to the language model
    model_odds: Calibration | None = None  # set if that answers alone, with no examples shown


class Learner:
    def __init__(self, notify: Callable[[str], None]) -> None:
        self._notify = notify
        self._likeness, self._learnt = Vectors((SENTENCE_MODEL,), notify), Vectors(_LEARNING_MODELS, notify)
        self._matrix: tuple[Examples, Floats] | None = None
        self._ways: dict[tuple[object, ...], _Way] = {}
        self._said: set[str] = set()
        self._has_failed = False
        self._learning = anyio.Lock()

    def close(self) -> None:
        self._likeness.close()
        self._learnt.close()

    async def answer(self, effect: AskModel, asking: Asking) -> Value:
        options = options_of(effect.shape) if effect.shape else ()
        if effect.examples is None:
            return await self._by_names_too(effect, options, asking.answer)
        if options[1:] and (asking.is_embedded or effect.accuracy):
            way = await self._way(effect, effect.examples, options, asking)
            if way.model_odds:
                choice, odds = await _weighed(asking.answer, effect)
                return _shaped(effect, options, options.index(choice), way.model_odds(_log_odds(odds)))
            if way.classifier:
                at, confidence = way.classifier.choose(await self._learnt.of(effect.item))
                if confidence >= way.least:
                    return _shaped(effect, options, at, confidence)
        return await asking.answer(await self._with_nearest(effect, effect.examples))

    def _say(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            self._notify(f"Note: {text}")

    async def _way(self, effect: AskModel, examples: Examples, options: tuple[str, ...], asking: Asking) -> _Way:
        key = (examples, options, effect.accuracy, effect.model, effect.about(""))
        async with self._learning:
            if key not in self._ways:
                self._ways = dict([*self._ways.items()][-16:])
                self._ways[key] = await self._learn(effect, examples, options, asking)
        return self._ways[key]

    async def _learn(self, effect: AskModel, examples: Examples, options: tuple[str, ...], asking: Asking) -> _Way:
        """Let the examples decide, by cross-validation, which way answers."""
        used, count = {answer for _, answer in examples.pairs}, len(examples.pairs)
        if count < (needed := max(_FEWEST, _FEWEST_EACH * len(used))) or len(used) < 2:
            want = f"Give at least {needed}, of two answers or more; ten of each is good."
            self._say(f"Too few examples to learn from ({count:,}), so the language model answers every row. {want}")
            return _Way()
        if unused := [f'"{option}"' for option in options if option not in used]:
            self._say(f"No example has the answer {listed(unused)}, so it will seldom be chosen. Add some that do.")
        labels = [options.index(answer) for _, answer in examples.pairs]
        vectors = await self._learnt.kept([text for text, _ in examples.pairs])
        names = await self._learnt.kept(_spoken(options))
        classifier = await anyio.to_thread.run_sync(Classifier, vectors, labels, names)
        own = f"{int(classifier.right.sum()):,} of the {counted(count, 'example')} right when each is left out"
        if effect.accuracy:
            least, share = classifier.least_confidence(effect.accuracy), f"{effect.accuracy * 100:g}%"
            rows = (
                f"the rows that it is sure enough of for {share}"
                if least < math.inf
                else f"no row, as it cannot prove {share}"
            )
            self._say(f"The sentence model gets {own}. It answers {rows}, and the configured model the rest.")
            return _Way(classifier, least)
        if classifier.right.mean() < _GOOD_ENOUGH and len(options) <= _MOST_OPTIONS:
            return await self._better_way(effect, examples, classifier, asking.trial)
        self._say(f"The sentence model answers from the examples. It gets {own}.")
        return _Way(classifier)

    async def _better_way(self, effect: AskModel, examples: Examples, classifier: Classifier, ask: Ask) -> _Way:
        count = len(examples.pairs)
        places = [at * count // min(count, _TRIED) for at in range(min(count, _TRIED))]
        self._notify(f"Trying the language model on {counted(len(places), 'example')}, to see which way is better.")
        tried = [await _weighed(ask, replace(effect, prompt=effect.about(examples.pairs[at][0]))) for at in places]
        right = np.array([choice == examples.pairs[at][1] for at, (choice, _) in zip(places, tried, strict=True)])
        theirs, ours = int(right.sum()), int(classifier.right[places].sum())
        figures = f"Of {len(places)} examples, the language model gets {theirs} right and the sentence model {ours}."
        if theirs < ours + _CLEAR_LEAD:
            self._say(f"{figures} The sentence model answers from the examples.")
            return _Way(classifier)
        self._say(f"{figures} The language model answers.")
        return _Way(model_odds=Calibration(np.array([_log_odds(odds) for _, odds in tried]), right, slope=1))

    async def _with_nearest(self, effect: AskModel, examples: Examples) -> AskModel:
        """The infer, with the examples that are most like its text after its prompt."""
        pairs = examples.pairs
        if len(pairs) > _SHOWN:
            if not self._matrix or self._matrix[0] != examples:
                self._matrix = examples, await self._likeness.kept([text for text, _ in pairs])
            matrix = self._matrix[1]
            pairs = tuple(pairs[at] for at in np.argsort(-(matrix @ await self._likeness.of(effect.item)))[:_SHOWN])
        cases = "\n\n".join(f"Text: {shorten(text, _LONGEST_SHOWN)}\nAnswer: {answer}" for text, answer in pairs)
        shown = read_prompt("infer-examples.txt").format(examples=cases)
        return replace(effect, prompt=f"{effect.prompt}\n\n{shown}") if pairs else effect

    async def _by_names_too(self, effect: AskModel, options: tuple[str, ...], ask: Ask) -> Value:
        """Weigh the language model's choice against how like the text each label's name is."""
        try:
            names = None if self._has_failed else await self._likeness.kept(_spoken(options))
            likeness = None if names is None else _likeness(names, await self._likeness.of(effect.item))
        except Fatal as failure:
            likeness, self._has_failed = None, True
            self._say(f"{failure.diagnostic.title} The language model chooses alone, and less well.")
        if likeness is None:
            return await ask(effect)
        choice, odds = await _weighed(ask, effect)
        own = np.where(np.array(options) == choice, odds, (1 - odds) / (len(options) - 1))
        weights = np.exp(_LIKENESS * likeness) * ((1 - _DOUBT) * own + _DOUBT / len(options)) ** _OWN_ODDS
        return _shaped(effect, options, int(weights.argmax()), float(weights.max() / weights.sum()))


async def _weighed(ask: Ask, effect: AskModel) -> tuple[str, float]:
    """The language model's choice, and its odds."""
    found = await ask(replace(effect, confidence=True))
    assert isinstance(found, dict)
    answer = found["answer"]
    return YES_NO[not answer] if isinstance(answer, bool) else to_text(answer), float(found["confidence"])


def _likeness(names: Floats, vector: Floats) -> Floats:
    """The cosines, once what all the labels have in common is taken away."""
    apart = np.vstack([names, vector]) - names.mean(axis=0)
    apart /= np.maximum(np.linalg.norm(apart, axis=1, keepdims=True), 1e-9)
    return cast(Floats, apart[:-1] @ apart[-1])


def _spoken(options: tuple[str, ...]) -> list[str]:
    return [option.replace("_", " ") for option in options]


def _log_odds(odds: float) -> float:
    return math.log((odds + 1e-3) / (1 - odds + 1e-3))


def _shaped(effect: AskModel, options: tuple[str, ...], at: int, confidence: float) -> Value:
    answer = effect.shape.options[at] if isinstance(effect.shape, ChoiceShape) else options[at] == YES_NO[0]
    return {"answer": answer, "confidence": tidy(round(confidence, 6))} if effect.confidence else answer
