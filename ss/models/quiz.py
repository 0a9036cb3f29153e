"""`one of` and `yes/no` on the embedded model, which picks far better in a worked quiz than in a chat about JSON."""

import json
import math
from typing import Protocol

from ss.models.base import YES_NO, Choice, Reply
from ss.prompts import read_prompt

_TOP = 200
_NO_QUESTION = "N/A"
_DISCOUNT = 0.75  # how much of an option's appeal with no question at all, such as that of "other", is taken off
_PREPARING = "Preparing the model for choices, once."


class TokenOdds(Protocol):
    """What a quiz needs of a model."""

    async def tokenize_all(self, texts: list[str]) -> list[list[int]]: ...

    async def next_tokens(self, prefix: list[int], rest: list[int], top: int, notice: str) -> dict[int, float]: ...


class Quiz:
    def __init__(self, model: TokenOdds) -> None:
        self._model = model
        self._leanings: dict[tuple[int, ...], dict[int, float]] = {}

    async def answer(self, choice: Choice) -> Reply | None:
        """None if the model has none of the options in mind."""
        quiz = read_prompt("quiz-yes-no.txt" if choice.options == YES_NO else "quiz-one-of.txt")
        worked, _, form = quiz.rpartition("\n\n")
        listed = ", ".join(choice.options)
        posed = ("\n\n" + form.format(question=each, options=listed) for each in (choice.question, _NO_QUESTION))
        texts = [worked, *posed, *(f" {option}\n" for option in choice.options)]
        prefix, asked, blank, *spelled = await self._model.tokenize_all(texts)
        left = dict(zip(map(tuple, spelled), choice.options, strict=True))
        said: list[int] = []
        confidence = 1.0
        while len(left) > 1:
            if any(len(tokens) == len(said) for tokens in left):  # one option is another's first line
                return None
            forks = {tokens[len(said)] for tokens in left}
            if len(forks) > 1:
                leaning = await self._leaning(prefix, blank + said)
                odds = await self._model.next_tokens(prefix, asked + said, _TOP, _PREPARING)
                if not (in_mind := sorted(forks & odds.keys())):
                    return None
                floor = min(leaning.values())
                weights = {token: math.exp(odds[token] - _DISCOUNT * leaning.get(token, floor)) for token in in_mind}
                forks = {best := max(in_mind, key=weights.__getitem__)}
                confidence *= weights[best] / sum(weights.values())
            left = {tokens: option for tokens, option in left.items() if tokens[len(said)] in forks}
            said += forks
        tokens, option = left.popitem()
        text = json.dumps({"answer": option}, ensure_ascii=False)
        return Reply(text, len(prefix) + len(asked), len(tokens), confidence=confidence)

    async def _leaning(self, prefix: list[int], blank: list[int]) -> dict[int, float]:
        if (key := tuple(blank)) not in self._leanings:
            self._leanings[key] = await self._model.next_tokens(prefix, blank, _TOP, _PREPARING)
        return self._leanings[key]
