"""The model that runs on this computer: chat answers, and token-level calls for the quiz and the decoder."""

import re
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any

import anyio

from ss.host.config import ModelConfig
from ss.lang.diagnostics import Fatal, Problem
from ss.models.base import ChatRequest, Reply
from ss.models.confidence import ASKING_FOR_ODDS
from ss.models.embedded.engine import SLOTS, Engine
from ss.models.embedded.quiz import NextTokens, Quiz
from ss.models.embedded.slots import Slot
from ss.models.replies import read_reply

MAX_TOKENS = 1024  # a small model can ramble until its context is full, which takes a quarter of an hour
TEMPERATURE = 0.3  # for free text; an answer with a shape is a decision, and takes the likeliest tokens

Step = list[tuple[str, float]]  # the likeliest tokens at one place, with their log-probabilities; the first was taken

_CHOICES = 3
_LONGEST_OPTION = 200  # tokens
_WANTED = ("content", "stop_type", "completion_probabilities")
_STAGE = 640  # tokens of a fixed prompt between two notes of progress
_WORD_START = re.compile(r"(?<=\S)(?= \S)")
_PROBE = 'It\'s of the 12 "cafés",  a.txt ($x) ->\n\n %do 3.5 '


class EmbeddedModel:
    jobs = SLOTS

    def __init__(self, settings: ModelConfig, notify: Callable[[str], None], engine: Engine) -> None:
        self.name = settings.model
        self._settings = settings
        self._notify = notify
        self._engine = engine
        self.has_adapter = engine.adapter is not None
        self._tokens: dict[str, list[int]] = {}
        self._by_words: bool | None = None
        self._preparing = anyio.Lock()
        self._quiz = Quiz(self)

    async def complete(self, request: ChatRequest) -> Reply:
        choices = (request.temperature, self._settings.temperature, 0 if request.schema else TEMPERATURE)
        body: dict[str, Any] = {
            "messages": request.messages,
            "max_tokens": request.max_tokens or self._settings.max_tokens or MAX_TOKENS,
            "temperature": next(each for each in choices if each is not None),
        }
        decides = request.wants_odds or not body["temperature"]
        if request.choice and decides and (reply := await self._quiz.answer(request.choice)):
            return reply
        if request.wants_odds:
            body |= ASKING_FOR_ODDS
        body["chat_template_kwargs"] = {"enable_thinking": False}  # minutes of it would come before each answer
        if request.schema is not None:
            body["response_format"] = {"type": "json_schema", "json_schema": {"schema": request.schema}}
        texts = [message["content"] for message in request.messages]
        async with self._slot("\0".join(texts), 100 * len(texts) + body["max_tokens"]) as slot:  # 100 for the template
            slot.fixed, body["id_slot"] = None, slot.number
            return read_reply(self.name, request, await self._engine.post("/v1/chat/completions", body))

    def _slot(self, text: str, more: int) -> AbstractAsyncContextManager[Slot]:
        """A slot with room for this text and `more` tokens."""

        async def prepare() -> None:
            most = len(text.encode(errors="replace"))  # no token is shorter than a byte
            if not self._engine.has_room(most + more) and self._engine.has_room(most // 5 + more):
                await self._engine.make_room(0)  # first, or it might be loaded twice
                most = len((await self._tokenize([text]))[0])
            await self._engine.make_room(most + more)
            await self._engine.use_adapter(False)

        return self._engine.slots.one(text, prepare)

    @asynccontextmanager
    async def after(self, fixed: str, asked: str, notice: str) -> AsyncIterator[NextTokens]:
        """Inside the block, the odds of what follows `fixed` and further tokens, such as those of `asked`.

        The state after `fixed` is kept on disk. `notice` explains the wait if it has to be made.
        """
        # Only a few letters stand for the fixed part, since any slot can have that at once.
        async with self._slot(f"{hash(fixed)}{asked}", len(fixed) // 2 + _LONGEST_OPTION) as slot:
            prefix = await self.tokenize(fixed)

            async def next_tokens(rest: list[int], top: int) -> dict[int, float]:
                await self._switch(slot, prefix, notice)
                result = await self._evaluate(slot, prefix + rest, top)
                return {each["id"]: each["logprob"] for each in result["completion_probabilities"][0]["top_logprobs"]}

            yield next_tokens

    async def tokenize(self, text: str) -> list[int]:
        return (await self.tokenize_all([text]))[0]

    async def tokenize_all(self, texts: list[str]) -> list[list[int]]:
        """Special tokens are parsed and no BOS is added. Asking llama.cpp is slow, so words are remembered."""
        if self._by_words is None:
            whole, *words = await self._tokenize([_PROBE, *_WORD_START.split(_PROBE)])
            self._by_words = whole == [token for word in words for token in word]
        cut = [_WORD_START.split(text) if self._by_words else [text] for text in texts]
        if new := list({piece for pieces in cut for piece in pieces} - self._tokens.keys()):
            self._tokens.update(zip(new, await self._tokenize(new), strict=True))
        return [[token for piece in pieces for token in self._tokens[piece]] for pieces in cut]

    async def _tokenize(self, texts: list[str]) -> list[list[int]]:
        content = [item for text in texts for item in (-1, text)]  # numbers pass through, so -1 marks each start
        found: list[list[int]] = []
        for token in (await self._engine.post("/tokenize", {"content": content, "parse_special": True}))["tokens"]:
            if token == -1:
                found.append([])
            else:
                found[-1].append(token)
        return found

    async def go_on(
        self, fixed: str, rest: list[str], stops: list[str], most: int, notice: str, adapted: bool = True
    ) -> tuple[str, list[Step]] | None:
        """The likeliest text after fixed + rest, and how it was chosen. None if it does not stop within `most` tokens.

        The state after `fixed` is kept on disk, as for `after`. If `adapted`, the decoder's adapter reads the rest.
        """
        async with self._engine.slots.alone():
            await self._engine.make_room(len(fixed) // 4)  # a guess, which saves loading the model twice
            if fixed not in self._tokens:
                [self._tokens[fixed]] = await self._tokenize([fixed])
            prefix, asked = self._tokens[fixed], [token for text in await self._tokenize(rest) for token in text]
            await self._engine.make_room(len(prefix) + len(asked) + most)
            await self._switch(slot := self._engine.slots.all[0], prefix, notice)
            body = {"prompt": prefix + asked, "n_predict": most, "stop": stops, "n_probs": _CHOICES, "temperature": 0}
            body |= {"id_slot": slot.number, "stream": True, "response_fields": _WANTED}
            await self._engine.use_adapter(adapted)
            slot.text, slot.fixed = "", None  # if the call fails, llama.cpp may forget the fixed part
            # Only a stream gives the odds of the token that stops the text.
            events = await self._engine.post("/completion", body)
            slot.fixed = prefix
        if events[-1].get("stop_type") == "limit":
            return None
        steps = (each["top_logprobs"] for event in events[:-1] for each in event.get("completion_probabilities", []))
        text = "".join(event.get("content", "") for event in events)
        return text, [[(each["token"], each["logprob"]) for each in step] for step in steps]

    async def _evaluate(self, slot: Slot, tokens: list[int], top: int) -> Any:
        # The reported odds ignore the bias. Without it the pick may be half a character, and then none are reported.
        plain = (await self.tokenize("a"))[-1]
        body = {"prompt": tokens, "n_predict": 1, "n_probs": top, "temperature": 0, "logit_bias": [[plain, 1000]]}
        body |= {"id_slot": slot.number, "response_fields": ["completion_probabilities"]}
        return await self._engine.post("/completion", body)

    async def _switch(self, slot: Slot, prefix: list[int], notice: str) -> None:
        """Make the slot start with this fixed prompt."""
        if slot.fixed == prefix:
            return
        await self._engine.start()
        slot.fixed, key = None, self._engine.prefixes.key(prefix)
        async with self._preparing:  # the other slots then find it on disk
            if prefix and not await self._restore(slot, key):
                self._notify(notice)
                await self._engine.use_adapter(False)
                for end in range(_STAGE, len(prefix), _STAGE):
                    await self._evaluate(slot, prefix[:end], 0)
                    self._notify(f"  {100 * end // len(prefix)}% done")
                await self._evaluate(slot, prefix, 0)
                await self._save(slot, key)
        slot.fixed = prefix

    async def _restore(self, slot: Slot, key: str) -> bool:
        if (name := await anyio.to_thread.run_sync(self._engine.prefixes.find, key)) is None:
            return False
        try:
            await self._engine.post(f"/slots/{slot.number}?action=restore", {"filename": name})
        except Fatal:
            raise
        except Problem:
            self._engine.prefixes.discard(key)
            return False
        return True

    async def _save(self, slot: Slot, key: str) -> None:
        store = self._engine.prefixes
        draft = store.draft()
        try:
            await self._engine.post(f"/slots/{slot.number}?action=save", {"filename": draft.name})
            await anyio.to_thread.run_sync(store.keep, key, draft)
        except Fatal:
            raise
        except (Problem, OSError):
            self._notify(f"Cannot save in {store.folder}, so every run will start slowly. Is the disk full?")
        finally:
            draft.unlink(missing_ok=True)

    async def aclose(self) -> None:
        await self._engine.aclose()
