"""Reads lines with a server's model, as a chat. A reading that fails a proof goes back with the reason."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager, suppress

import anyio
from pydantic import BaseModel, ValidationError

from ss.decoder import refusals
from ss.decoder.line import LooseLine
from ss.decoder.proofs.coverage import uncovered
from ss.decoder.reader import Reader, prove, refusal_after, refuse_at_once
from ss.decoder.refusals import FailsOnRows, Objection, Reading, Unclear
from ss.decoder.translate import chat, prompt
from ss.decoder.translate.prompt import Tries
from ss.decoder.translate.reply import opcodes_of
from ss.lang.effects import Signature
from ss.lang.values import unfenced
from ss.models.base import ChatRequest, Model, Reply, Unusable
from ss.models.prose import json_in_prose

TRIES = 3
_SCHEMA = {
    "type": "object",
    "properties": {"code": {"type": "string"}},
    "required": ["code"],
    "additionalProperties": False,
}


class _Answer(BaseModel):
    code: str


class ServerReader(Reader):
    def __init__(
        self,
        model: Model,
        tools: Iterable[Signature],
        jobs: int | None,
        on_reply: Callable[[Reply], None],
        context: int,
    ) -> None:
        self.jobs = jobs or model.jobs
        self._model, self._on_reply = model, on_reply
        self._prompts = chat.Prompts([*tools], context)
        self._codes: dict[tuple[chat.Asked, Tries], str] = {}
        self._ahead: dict[chat.Asked, asyncio.Task[str]] = {}
        self._slots = asyncio.Semaphore(self.jobs)

    @asynccontextmanager
    async def reading_ahead(self, lines: Iterable[LooseLine]) -> AsyncIterator[None]:
        """Ask about these side by side. An answer is used only if the lines before it leave its question as it was."""
        for line in lines:
            with suppress(Unclear):
                refuse_at_once(line)
                asked = self._prompts.asked(line)
                if not (line.scope.unread and line.points_back) and (asked, ()) not in self._codes:
                    self._ahead[asked] = self._ahead.get(asked) or asyncio.create_task(self._write(asked, ()))
        try:
            yield
        finally:
            tasks, self._ahead = [*self._ahead.values()], {}
            for task in tasks:
                task.cancel()
            with anyio.CancelScope(shield=True):
                await asyncio.gather(*tasks, return_exceptions=True)  # the error of an unused answer is ignored

    async def read(self, line: LooseLine) -> Reading:
        refuse_at_once(line)
        tries: Tries = ()
        objections: list[Objection] = []
        while len(tries) < TRIES:
            code = await self._code(self._prompts.asked(line), tries)
            try:
                prove(line, reading := opcodes_of(code, line, {}))
                for words in uncovered(line, code):
                    raise Objection(
                        f'no step carries out "{words}"', refusals.not_understood(line, f"it drops {words}")
                    )
                return reading
            except Objection as objection:
                objections.append(objection)
                tries = (*tries, (code, _told(objection, line)))
        raise refusal_after(line, objections)

    async def _code(self, asked: chat.Asked, tries: Tries) -> str:
        if (asked, tries) not in self._codes:
            early = None if tries else self._ahead.get(asked)
            self._codes[asked, tries] = await (early or self._write(asked, tries))
        return self._codes[asked, tries]

    async def _write(self, asked: chat.Asked, tries: Tries) -> str:
        messages = [{"role": "system", "content": asked.system}, {"role": "user", "content": asked.question}]
        for code, reason in chat.latest(tries, asked):
            messages.append({"role": "assistant", "content": _Answer(code=code).model_dump_json()})
            messages.append({"role": "user", "content": f"{prompt.correction(reason)}\n{asked.question}"})
        for left in reversed(range(TRIES)):
            try:
                async with self._slots:
                    reply = await self._model.complete(ChatRequest(messages, _SCHEMA, temperature=0))
                break
            except Unusable as unusable:
                self._on_reply(unusable.reply)
                if not left:
                    raise
        self._on_reply(reply)
        try:
            return unfenced(_Answer.model_validate_json(json_in_prose(reply.text) or reply.text).code)
        except ValidationError:  # a server with no schemas may give the code alone
            return unfenced(reply.text).strip("`")


def _told(objection: Objection, line: LooseLine) -> str:
    """An objection's reason, without the user's cells."""
    if not isinstance(objection, FailsOnRows):
        return objection.reason
    fields = (name for known in line.scope.registers.values() for name, _ in known.row.fields)
    named = dict.fromkeys(
        name for name in fields if f'"{name}"' in objection.reason and name not in line.scope.from_cells
    )
    return "it stops with an error on the table's rows" + "".join(f", at a cell of {name}" for name in [*named][:1])
