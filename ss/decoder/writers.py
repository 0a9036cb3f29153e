"""Getting code from a model: from a server as a chat, and from the embedded model as a text to go on with."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from pydantic import BaseModel, ValidationError

from ss.decoder.small_model.layouts import OVER, Shown, Taught, Tries
from ss.decoder.translate import prompt
from ss.lang.values import unfenced
from ss.models.base import ChatRequest, Model, Reply, Unusable
from ss.models.embedded.model import EmbeddedModel
from ss.prompts import read_prompt

_SCHEMA = {
    "type": "object",
    "properties": {"code": {"type": "string"}},
    "required": ["code"],
    "additionalProperties": False,
}
_IN_WORDING = re.compile(r'\b(infer|unclear|no_tool)\("[^"]*$')  # a doubt between words is none between meanings
_ONCE = "Preparing the model for triggers, once."
_PREPARING = "Preparing the model for plain English. This is done once, and can take some minutes on a slow computer."


class Fork(NamedTuple):
    """Another way in which the code could have started."""

    odds: float
    start: str
    ends: bool  # the code would have stopped there


@dataclass(frozen=True, slots=True)
class Draft:
    code: str
    odds: float = 1  # of all that the model wrote after the start that it was given
    forks: tuple[Fork, ...] = ()  # the likeliest first


class Writer(Protocol):
    jobs: int
    tries: int
    room: prompt.Room

    async def write(self, question: str, tries: Tries, start: str) -> Draft:
        """Ask the model for code that begins with `start`: one of an earlier draft's forks, or nothing."""

    async def as_trigger(self, source: str, tries: Tries) -> Draft | None:
        """Ask whether a line is a trigger. None if `write` would have said so."""


def writer_for(model: Model, told: str, jobs: int | None, on_reply: Callable[[Reply], None]) -> Writer:
    return _Continuing(model, told) if isinstance(model, EmbeddedModel) else _Chatting(model, told, jobs, on_reply)


class _Answer(BaseModel):
    code: str


class _Chatting:
    tries = 3
    room = prompt.ROOMY

    def __init__(self, model: Model, told: str, jobs: int | None, on_reply: Callable[[Reply], None]) -> None:
        self.jobs = jobs or model.jobs
        self._model = model
        about, cases = prompt.triggers()
        triggers = (f"{line}\n{code}" for line, code in cases if code.startswith("trigger") and "\n" not in code)
        shown = [read_prompt("decoder-examples.txt"), about, *triggers, read_prompt("decoder-json.txt")]
        self._system = "\n\n".join([told, *shown])
        self._on_reply = on_reply

    async def as_trigger(self, source: str, tries: Tries) -> None:
        return None

    async def write(self, question: str, tries: Tries, start: str) -> Draft:
        messages = [{"role": "system", "content": self._system}, {"role": "user", "content": question}]
        for code, reason in tries:
            messages.append({"role": "assistant", "content": _Answer(code=code).model_dump_json()})
            messages.append({"role": "user", "content": f"{prompt.correction(reason)}\n{question}"})
        for left in reversed(range(self.tries)):
            try:
                reply = await self._model.complete(ChatRequest(messages, _SCHEMA, temperature=0))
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

    def __init__(self, model: EmbeddedModel, told: str) -> None:
        self._model = model
        self._layout = Taught() if model.has_adapter else Shown(prompt.examples())
        self._fixed = self._layout.fixed(told)

    async def as_trigger(self, source: str, tries: Tries) -> Draft | None:
        """The adapter knows no triggers, so this has a short prompt of its own."""
        told, shown = prompt.triggers()
        layout, most = Shown(shown), 30 + len(source) // 2
        asked = layout.asked(f"> {' '.join(source.splitlines())}", tries)
        if not (written := await self._model.go_on(layout.fixed(told), [asked], OVER, most, _ONCE, adapted=False)):
            return None
        return Draft(written[0].strip(), math.exp(sum(step[0][1] for step in written[1])))

    async def write(self, question: str, tries: Tries, start: str) -> Draft:
        asked = self._layout.asked(question, tries)
        most = 30 + len(question.rpartition("\n")[2]) // 2
        written = await self._model.go_on(self._fixed, [asked, start], OVER, most, _PREPARING)
        if written is None:  # it ran on and on, and half a reading is none
            return Draft("...", 0)
        text, steps = written
        forks, so_far, odds = [], start, 1.0
        for (chosen, best), *others in steps:
            if not _IN_WORDING.search(so_far):
                if (start + text).startswith(so_far):  # not after a token that is half a character
                    forks += [Fork(odds * math.exp(chance), so_far + token, not token) for token, chance in others]
                odds *= math.exp(best)
            so_far += chosen
        return Draft(start + text, odds, tuple(sorted(forks, reverse=True)))
