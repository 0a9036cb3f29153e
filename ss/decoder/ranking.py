"""Choosing with the embedded model, whose odds for each next token can be read.

The answers form a tree of tokens. The model is consulted only where the tree forks, likeliest branch first, so a
choice among thousands of answers costs a few short steps.
"""

import heapq
import math
from collections import defaultdict

from ss.decoder.questions import TOPICS, Question, lesson, pose
from ss.models.embedded import EmbeddedModel
from ss.prompts import DECODER_PROMPT

_TOP = 100
_WORTH_FOLLOWING = 0.2  # of the best answer's odds
_MOST_STEPS = 80
_STRAY_WEIGHT = 0.05  # how much the model's wish to write something impossible counts against all that is possible


class Ranking:
    jobs = 1
    shortlist = 3

    def __init__(self, model: EmbeddedModel) -> None:
        self.model = model
        self.prefixes: dict[str, list[int]] = {}

    async def prepare(self) -> None:
        for topic in TOPICS:
            instruction, examples = lesson(topic)
            chat = [{"role": "system", "content": DECODER_PROMPT}, {"role": "user", "content": instruction}]
            shown = "".join(f"{asked}\nCode: {answer}\n" for asked, answer in examples)
            self.prefixes[topic] = await self.model.tokenize(await self.model.chat_prefix(chat) + shown)
        await self.model.prepare(list(self.prefixes.values()))

    async def choose(self, question: Question) -> dict[str, float]:
        if not self.prefixes:
            await self.prepare()
        asked = await self.model.tokenize(pose(question.line, question.tools).replace("<|", "< |") + "\nCode:")
        await self.model.tokenize(" " + " ".join(dict.fromkeys(f"{each}\n" for each in question.options)))  # in one go
        answers = [(await self.model.tokenize(f" {each}\n"), each) for each in question.options]
        odds: dict[str, float] = {}
        frontier = [(-1.0, 0, answers)]
        for _ in range(_MOST_STEPS):
            if not frontier or -frontier[0][0] < _WORTH_FOLLOWING * max(odds.values(), default=0):
                break
            chance, depth, group = heapq.heappop(frontier)
            if len(group) == 1:
                odds[group[0][1]] = -chance
                continue
            while len({tokens[depth] for tokens, _ in group}) == 1:
                depth += 1
            forks = defaultdict(list)
            for answer in group:
                forks[answer[0][depth]].append(answer)
            likely = await self.model.next_tokens(self.prefixes[question.topic], asked + group[0][0][:depth], _TOP)
            floor = min(likely.values()) - 1
            shares = {token: math.exp(likely.get(token, floor)) for token in forks}
            possible = sum(shares.values())
            total = possible + _STRAY_WEIGHT * max(0, 1 - possible)
            for token, branch in forks.items():
                heapq.heappush(frontier, (chance * shares[token] / total, depth + 1, branch))
        return odds | {group[0][1]: -chance for chance, _, group in frontier if len(group) == 1}
