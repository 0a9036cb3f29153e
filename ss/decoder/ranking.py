"""Choosing with the embedded model, whose odds for each next token can be read.

The answers form a tree of tokens. The model is consulted only where the tree forks, likeliest branch first, so a
choice among thousands of answers costs a few short steps.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable

from ss.decoder.examples import Example, examples, pose
from ss.decoder.questions import Question
from ss.models.embedded import EmbeddedModel
from ss.prompts import DECODER_PROMPT

Answers = list[tuple[list[int], str]]

_TOP = 100
_NEGLIGIBLE = 0.03
_WORTH_FOLLOWING = 0.25  # of the best answer's odds
_MOST_STEPS = 80
_STRAY_WEIGHT = 0.05  # how much the model's wish to write something impossible counts against all that is possible
_PREPARING = "Preparing the model for loose lines, once. This takes about half a minute."


def _shown(shown: Iterable[Example]) -> str:
    return "".join(f"\n{pose(each.line, each.tools)}\n{each.code}" for each in shown)


class Ranking:
    jobs = 1
    shortlist = 2
    looks: tuple[int, ...] = (1, 2)

    def __init__(self, model: EmbeddedModel) -> None:
        self.model = model

    async def choose(self, question: Question) -> dict[str, float]:
        # A file of commented code: this model follows examples better there than in a chat.
        prefix = await self.model.tokenize(f'"""{DECODER_PROMPT}"""{_shown(examples()[0])}')
        posed = pose(question.line.replace("<|", "< |"), question.tools)
        asked = await self.model.tokenize(f"{_shown(question.examples)}\n{posed}\n")
        spelled = await self.model.tokenize_all([f"{option}\n" for option in question.options])
        answers = list(zip(spelled, question.options, strict=True))
        meanings = dict(zip(question.options, question.meanings, strict=True))

        def settled(group: Answers) -> bool:
            return all(meanings[option] == meanings[group[0][1]] for _, option in group)

        def heaviest(group: Answers) -> str:
            return max((option for _, option in group), key=lambda option: (weights[option], -len(option)))

        weights = dict(zip(question.options, question.weights, strict=True))
        odds: dict[str, float] = {}
        best = 0.0
        frontier: list[tuple[float, float, int, Answers]] = [(-1, 1, 0, answers)]
        for _ in range(_MOST_STEPS):
            if not frontier or -frontier[0][0] <= _WORTH_FOLLOWING * best:
                break
            promise, chance, depth, group = heapq.heappop(frontier)
            if settled(group):
                odds[heaviest(group)], best = chance, max(best, -promise)
                continue
            while len({tokens[depth] for tokens, _ in group}) == 1:
                depth += 1
            forks = defaultdict(list)
            for answer in group:
                forks[answer[0][depth]].append(answer)
            likely = await self.model.next_tokens(prefix, asked + group[0][0][:depth], _TOP, _PREPARING)
            floor = min(likely.values()) - 1
            shares = {token: math.exp(likely.get(token, floor)) for token in forks}
            possible = sum(shares.values())
            total = possible + _STRAY_WEIGHT * max(0, 1 - possible)
            for token, branch in forks.items():
                share = chance * shares[token] / total
                promise = share * weights[heaviest(branch)] * (share >= _NEGLIGIBLE)
                heapq.heappush(frontier, (-promise, share, depth + 1, branch))
        # A branch that was not followed still counts against the best.
        return odds | {heaviest(group): chance for _, chance, _, group in frontier}
