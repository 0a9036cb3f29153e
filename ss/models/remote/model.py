"""A model behind an OpenAI-compatible server: one call, with its retries."""

import random
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import anyio

from ss.host.config import ModelConfig
from ss.lang.diagnostics import Fatal, Problem
from ss.models.base import ChatRequest, Reply
from ss.models.remote.connection import Connection
from ss.models.remote.dialect import Dialect, Refusals
from ss.models.remote.faults import Fault, hide
from ss.models.remote.pacing import Pacer
from ss.models.replies import cut_short, read_reply
from ss.models.tokens import count, is_context_size, tokens_read

FIRST_WAIT = 0.5
LONGEST_WAIT = 120
_LEAST_PROBED = 2_000  # tokens: no server's context is smaller
_PADDING, _LEAST_GROWTH = " 1 2" * 50, 50  # it is at least 100 tokens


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

    async def complete(self, request: ChatRequest) -> Reply:
        self._connection.open()
        body, result = await self._send(request)
        reply = read_reply(self.name, request, result, partial(hide, key=self._settings.api_key))
        if (read := tokens_read(result)) > _LEAST_PROBED and is_context_size(read):
            reply = await self._check_not_cut(request, reply, read)
        if body["messages"] != request.messages:  # the schema went in the text
            return replace(reply, sent=replace(request, messages=body["messages"], schema=None))
        return reply

    async def _check_not_cut(self, request: ChatRequest, reply: Reply, read: int) -> Reply:
        """Send a longer prompt, and raise if the server counts no more tokens: then it cut the first one too."""
        *earlier, last = request.messages
        longer = [*earlier, {**last, "content": last["content"] + _PADDING}]
        try:
            _, result = await self._send(replace(request, messages=longer, max_tokens=16, wants_odds=False))
        except Fatal:
            raise
        except Problem:  # a server that refuses the longer prompt is not one that cuts prompts
            return reply
        asked = reply.prompt_tokens + count(result.get("usage"), "prompt_tokens")
        given = reply.completion_tokens + count(result.get("usage"), "completion_tokens")
        if 0 < tokens_read(result) < read + _LEAST_GROWTH:
            raise cut_short(self.name, f"{read:,} tokens, which is all that it takes", Reply("", asked, given))
        return replace(reply, prompt_tokens=asked, completion_tokens=given)

    async def _send(self, request: ChatRequest) -> tuple[dict[str, Any], dict[str, Any]]:
        """Send a request, adapting and retrying it as needed. Returns the body that was accepted, and its reply."""
        failures = 0
        refusals: Refusals = {}
        while True:
            answers = self._pacer.answers
            body, result = await self._attempt(request, refusals)
            if not isinstance(result, Fault):
                self._dialect.learn(request, refusals)
                return body, result
            if self._dialect.adapt(body, result, refusals):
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

    async def _attempt(self, request: ChatRequest, refusals: Refusals) -> tuple[dict[str, Any], dict[str, Any] | Fault]:
        try:
            async with self._pacer.slot(self._settings.timeout) as call:
                body = self._dialect.body(request, refusals)  # only now, to use what was learnt during the wait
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
