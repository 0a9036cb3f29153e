"""Getting code from a model: from a server as a chat, and from the embedded model as a text to go on with."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from pydantic import BaseModel, ValidationError

from ss.decoder import prompt
from ss.models.base import Model, Reply, Request, Unusable
from ss.models.embedded import EmbeddedModel
from ss.prompts import read_prompt
from ss.values import unfenced

Tries = Sequence[tuple[str, str]]  # earlier code, and why it was turned down

_SCHEMA = {
    "type": "object",
    "properties": {"code": {"type": "string"}},
    "required": ["code"],
    "additionalProperties": False,
}
_PREPARING = "Preparing the model for plain English. This is done once, and takes a few minutes on a slow computer."


@dataclass(frozen=True, slots=True)
class Draft:
    code: str
    odds: float = 1  # of all that the model wrote here
    forks: tuple[tuple[float, str], ...] = ()  # other starts, likeliest first, with their odds against this one's


class Writer(Protocol):
    jobs: int
    tries: int
    room: prompt.Room

    async def write(self, question: str, tries: Tries, start: str) -> Draft:
        """`start` is one of an earlier draft's forks, or empty."""


def writer_for(model: Model, fixed: str, jobs: int | None, on_reply: Callable[[Reply], None]) -> Writer:
    return _Continuing(model, fixed) if isinstance(model, EmbeddedModel) else _Chatting(model, fixed, jobs, on_reply)


class _Answer(BaseModel):
    code: str


class _Chatting:
    tries = 3
    room = prompt.ROOMY

    def __init__(self, model: Model, fixed: str, jobs: int | None, on_reply: Callable[[Reply], None]) -> None:
        self.jobs = jobs or model.jobs
        self._model = model
        self._system = f"{fixed}\n\n{read_prompt('decoder-json.txt')}"
        self._on_reply = on_reply

    async def write(self, question: str, tries: Tries, start: str) -> Draft:
        messages = [{"role": "system", "content": self._system}, {"role": "user", "content": question}]
        for code, reason in tries:
            messages.append({"role": "assistant", "content": _Answer(code=code).model_dump_json()})
            messages.append({"role": "user", "content": f"{prompt.correction(reason)}\n{question}"})
        for left in reversed(range(self.tries)):
            try:
                reply = await self._model.complete(Request(messages, _SCHEMA, temperature=0))
                break
            except Unusable as unusable:
                self._on_reply(unusable.reply)
                if not left:
                    raise
        self._on_reply(reply)
        try:
            return Draft(unfenced(_Answer.model_validate_json(unfenced(reply.text)).code))
        except ValidationError:  # a server with no schemas may give the code alone
            return Draft(unfenced(reply.text).strip("`"))


class _Continuing:
    jobs = 1
    tries = 2
    room = prompt.TIGHT

    def __init__(self, model: EmbeddedModel, fixed: str) -> None:
        self._model = model
        self._fixed = f"{fixed}\n\n"

    async def write(self, question: str, tries: Tries, start: str) -> Draft:
        if "\n\n" in start:
            return Draft(start.partition("\n\n")[0])
        asked = "\n".join([question, *(f"{code}\n{prompt.correction(reason)}" for code, reason in tries), start])
        most = 40 + len(question.rpartition("\n")[2]) // 2
        written = await self._model.go_on(self._fixed, asked, ("\n\n", "\n#"), most, _PREPARING)
        if written is None:  # it ran on and on, and half a reading is none
            return Draft("...", 0)
        text, steps = written
        forks, so_far = [], start
        for (chosen, best), *others in steps:
            if (start + text).startswith(so_far):  # not after a token that is half a character
                forks += [(math.exp(odds - best), so_far + token) for token, odds in others if token]
            so_far += chosen
        odds = math.exp(sum(step[0][1] for step in steps))
        return Draft(start + text, odds, tuple(sorted(forks, reverse=True)))
