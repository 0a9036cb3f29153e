"""A model behind an OpenAI-compatible server: one call, with its retries."""

import random
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import anyio

from ss.host.config import ModelConfig
from ss.lang.diagnostics import Fatal, Problem
from ss.models.base import ChatRequest, Reply, Unusable
from ss.models.remote.connection import Connection
from ss.models.remote.counting import Counts, Messages
from ss.models.remote.dialect import MISPLACED, Dialect, Refusals, has_system
from ss.models.remote.faults import Fault, hide
from ss.models.remote.pacing import Pacer
from ss.models.replies import answered_in_reasoning, cut_short, read_reply
from ss.models.tokens import count, is_context_size, tokens_read

FIRST_WAIT = 0.5
LONGEST_WAIT = 120
_MARKS = 100  # tokens that a chat template may add to a message

Json = dict[str, Any]


class RemoteModel:
    jobs = 8

    def __init__(self, settings: ModelConfig, notify: Callable[[str], None], pacer: Pacer) -> None:
        self.name = settings.model
        self._settings = settings
        self._url = settings.base_url or ""
        self._notify = notify
        self._pacer = pacer
        self._connection = Connection(self._url, settings.api_key)
        self._dialect = Dialect(settings, notify)
        self._counts = Counts()

    async def complete(self, request: ChatRequest) -> Reply:
        self._connection.open()
        paid: list[Json] = []  # every reply, also those that were only probes or were asked for again
        try:
            sent, result = await self._send_whole(request, paid)
            reply = read_reply(self.name, request, result, partial(hide, key=self._settings.api_key))
        except Unusable as unusable:
            unusable.reply = _costing(unusable.reply, paid)
            raise
        if sent != request.messages:  # the schema or the system message went in the text
            reply = replace(reply, sent=replace(request, messages=sent, schema=None))
        return _costing(reply, paid)

    async def _send_whole(self, request: ChatRequest, paid: list[Json]) -> tuple[Messages, Json]:
        """The messages that were sent, and a reply for which the server read all of them. Raises Unusable."""
        while True:
            body, result = await self._send(request, paid)
            sent, read = body["messages"], tokens_read(result)
            if not await self._counts.show_a_loss(sent, result, partial(self._probe, body, paid)):
                return sent, result
            # A count that the later messages cannot explain is from a cut, which no rewording mends.
            most = sum(len(each["content"].encode()) + _MARKS for each in sent[1:])
            if not has_system(sent) or is_context_size(read) or read > most:
                raise cut_short(self.name, request, read, Reply(""))
            self._dialect.system_is_dropped()

    async def _probe(self, body: Json, paid: list[Json], messages: Messages) -> int:
        """The server's count for a body that it took, with these messages instead. 0 if it refuses them."""
        kept = {name: body[name] for name in ("response_format",) if name in body}  # a schema may count too
        try:
            _, result = await self._send(ChatRequest(messages, max_tokens=16), paid, kept | {"messages": messages})
        except Fatal:
            raise
        except Problem:
            return 0
        return tokens_read(result)

    async def _send(self, request: ChatRequest, paid: list[Json], fixed: Json | None = None) -> tuple[Json, Json]:
        """Send a request, adapting and retrying it as needed. Returns the body that was accepted, and its reply.

        The `fixed` fields of the body are never adapted.
        """
        failures = 0
        refusals: Refusals = {}
        while True:
            answers = self._pacer.answers
            body, result = await self._attempt(request, refusals, fixed or {})
            if not isinstance(result, Fault):
                paid.append(result)
                if fixed or "response_format" not in body or not answered_in_reasoning(result):
                    self._dialect.learn(request, refusals)
                    return body, result
                result = MISPLACED
            if self._dialect.adapt(body, result, refusals) and not (fixed and refusals):
                continue
            if not result.transient or (result.retry_after or 0) > LONGEST_WAIT:
                raise result.error(self.name, self._url)
            if result.busy:
                self._pacer.turned_away()
            if result.busy and (self._pacer.working or self._pacer.answers > answers):
                failures = 0  # other calls are getting through, so this one's turn will come
                if result.retry_after or not self._pacer.working:
                    await self._back_off(result, failures)
            elif failures < self._settings.retries:
                await self._back_off(result, failures)
                failures += 1
            else:
                raise result.error(self.name, self._url)
            if request.on_retry:
                request.on_retry(hide(result.reason, self._settings.api_key))

    async def _attempt(self, request: ChatRequest, refusals: Refusals, fixed: Json) -> tuple[Json, Json | Fault]:
        try:
            async with self._pacer.slot(self._settings.timeout) as call:
                body = self._dialect.body(request, refusals) | fixed  # only now, to use what was learnt meanwhile
                result = await self._connection.send(body)
                if not isinstance(result, Fault):
                    self._pacer.answered(call)
        except TimeoutError:
            result = Fault(0, f"it was silent for {self._settings.timeout:g} seconds")
        return body, result

    async def _back_off(self, fault: Fault, failures: int) -> None:
        # Rate limits are mostly counted by the minute, so their waits must add up to about that.
        first = FIRST_WAIT * (8 if fault.status == 429 and failures else 1)
        wait = (
            min(first * 2**failures, 30) * random.uniform(0.75, 1) if fault.retry_after is None else fault.retry_after
        )
        if wait >= 3:
            self._notify(f"Trying {self.name} again in {wait:.0f} seconds: {fault.reason}")
        if fault.status == 429:
            self._pacer.slow_down(wait)
        else:
            await anyio.sleep(wait)

    async def aclose(self) -> None:
        await self._connection.aclose()


def _costing(reply: Reply, paid: list[Json]) -> Reply:
    asked, given = (
        sum(count(each.get("usage"), key) for each in paid) for key in ("prompt_tokens", "completion_tokens")
    )
    return replace(reply, prompt_tokens=asked, completion_tokens=given)
