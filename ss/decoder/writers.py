"""Chooses the writer for a model, and gets code from a server as a chat."""

from collections.abc import Callable

from pydantic import BaseModel, ValidationError

from ss.decoder.drafts import Draft, Tries, Writer
from ss.decoder.small_model.writer import EmbeddedWriter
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


def writer_for(model: Model, told: str, jobs: int | None, on_reply: Callable[[Reply], None]) -> Writer:
    return EmbeddedWriter(model, told) if isinstance(model, EmbeddedModel) else _ChatWriter(model, told, jobs, on_reply)


class _Answer(BaseModel):
    code: str


class _ChatWriter:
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
