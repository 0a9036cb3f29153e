"""`one of` and `yes/no` on the embedded model, which picks far better in a worked quiz than in a chat about JSON."""

import json
import math
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from functools import partial
from typing import Protocol, TypeAlias

import anyio

from ss.models.base import YES_NO, Choice, Reply
from ss.prompts import read_prompt

_TOP = 200
_SHORT = 200  # characters
_SURE = 0.6
_MOST_PRIORS = 256
_NO_QUESTION = "N/A"
_DISCOUNT = 0.75  # how much of an option's appeal with no question at all, such as that of "other", is taken off
_PREPARING = "Preparing the model for choices, once."

# Log-probabilities of that many likeliest tokens, after the fixed prompt and these.
NextTokens: TypeAlias = Callable[[list[int], int], Awaitable[dict[int, float]]]


class TokenOdds(Protocol):
    """What a quiz needs of a model."""

    async def tokenize_all(self, texts: list[str]) -> list[list[int]]: ...

    def after(self, fixed: str, asked: str, notice: str) -> AbstractAsyncContextManager[NextTokens]: ...


def _phrasings(form: str, question: str, options: str) -> list[tuple[str, str]]:
    """The prompts for a question, each paired with a blank one for calibration. Each is tried until one is sure.

    Where a short last line follows a long instruction, the options go above that line, so that a loop reads them only
    once. They are chosen a little less well from there, so the second way repeats them at the end.
    """
    instruction, _, item = question.rpartition("\n")
    if len(item) < _SHORT < len(instruction) and "{options}" in form:
        once = form.replace("{options}", "{options}\n{item}")
        forms = [once, once.replace("{item}", "{item}\n" + form.splitlines()[1])]
        asked, blank = ({"question": instruction, "item": each} for each in (item, _NO_QUESTION))
    else:
        forms, asked, blank = [form], {"question": question}, {"question": _NO_QUESTION}
    fills = [partial(f"\n\n{each}".format, options=options) for each in forms]
    return [(fill(**asked), fill(**blank)) for fill in fills]


class Quiz:
    def __init__(self, model: TokenOdds) -> None:
        self._model = model
        self._priors: dict[tuple[int, ...], dict[int, float]] = {}
        self._lock = anyio.Lock()

    async def answer(self, choice: Choice) -> Reply | None:
        """The likeliest option, or None if no option is among the model's likeliest tokens."""
        quiz = read_prompt("quiz-yes-no.txt" if choice.options == YES_NO else "quiz-one-of.txt")
        worked, _, form = quiz.rpartition("\n\n")
        ways = _phrasings(form, choice.question, ", ".join(choice.options))
        async with self._model.after(worked, ways[0][0], _PREPARING) as next_tokens:
            for way in ways:
                reply = await self._choose(choice, [worked, *way], next_tokens)
                if reply and (reply.confidence or 0) >= _SURE:
                    break
        return reply

    async def _choose(self, choice: Choice, texts: list[str], next_tokens: NextTokens) -> Reply | None:
        """Pick an option token by token, asking the model only where the remaining options differ."""
        texts = [*texts, *(f" {option}\n" for option in choice.options)]
        prefix, asked, blank, *spelled = await self._model.tokenize_all(texts)
        left = dict(zip(map(tuple, spelled), choice.options, strict=True))
        said: list[int] = []
        confidence = 1.0
        while len(left) > 1:
            if any(len(tokens) == len(said) for tokens in left):  # one option is another's first line
                return None
            forks = {tokens[len(said)] for tokens in left}
            if len(forks) > 1:
                prior = await self._prior(blank + said, next_tokens)
                odds = await next_tokens(asked + said, _TOP)
                if not (likely := sorted(forks & odds.keys())):
                    return None
                floor = min(prior.values())
                weights = {token: math.exp(odds[token] - _DISCOUNT * prior.get(token, floor)) for token in likely}
                forks = {best := max(likely, key=weights.__getitem__)}
                confidence *= weights[best] / sum(weights.values())
            left = {tokens: option for tokens, option in left.items() if tokens[len(said)] in forks}
            said += forks
        tokens, option = left.popitem()
        text = json.dumps({"answer": option}, ensure_ascii=False)
        return Reply(text, len(prefix) + len(asked), len(tokens), confidence=confidence)

    async def _prior(self, blank: list[int], next_tokens: NextTokens) -> dict[int, float]:
        """The log-probabilities after a blank question, which show the model's bias among the options."""
        async with self._lock:
            if (key := tuple(blank)) not in self._priors:
                if len(self._priors) == _MOST_PRIORS:
                    del self._priors[next(iter(self._priors))]
                self._priors[key] = await next_tokens(blank, _TOP)
        return self._priors[key]
