"""Notices that a server left out a part of the prompt, from its count of prompt tokens.

A low count only raises the doubt, since a cache or a thrifty tokenizer gives one too. A probe settles it: the same
prompt with new padding in front, which no cache holds. If the count does not grow, the server does not read the start.
"""

import secrets
from collections.abc import Awaitable, Callable
from typing import Any

import anyio

from ss.models.tokens import fewest_tokens, is_context_size, tokens_read

Messages = list[dict[str, str]]
Probe = Callable[[Messages], Awaitable[int]]  # gives the server's count for these messages, or 0

_PADDING, _LEAST_GROWTH = " filler text" * 20, 16
_SMALLEST_CONTEXT = 200  # a lower count is not from a cut, but from a dropped message, or is made up
_SMALLEST_USUAL_CONTEXT = 2_000
_OLLAMA_CUTS = (2_048, 2_050, 4_096, 4_098)  # newer versions keep half of the context, and two tokens


class Counts:
    """What one model's counts have turned out to mean."""

    def __init__(self) -> None:
        self._made_up = False
        self._cuts: set[int] = set()  # the counts at which it was seen to cut
        # By the messages' roles, the floor of the longest prompt that it read whole in spite of a low count.
        self._cleared: dict[tuple[str, ...], int] = {}
        self._one_probe = anyio.Lock()

    async def show_a_loss(self, messages: Messages, reply: dict[str, Any], probe: Probe) -> bool:
        """Whether the server gave this reply without reading all of the messages."""
        if not (read := tokens_read(reply)):
            return False
        least = fewest_tokens([each["content"] for each in messages], read)
        is_round = read > _SMALLEST_USUAL_CONTEXT and is_context_size(read)
        if not (is_round or _is_low(messages, read, least)):
            return False
        cuts = _OLLAMA_CUTS if reply.get("system_fingerprint") == "fp_ollama" else ()  # a probe could take it minutes
        roles = tuple(each["role"] for each in messages)
        async with self._one_probe:
            if read < least and read in (*cuts, *self._cuts):
                return True
            if self._made_up or (least <= self._cleared.get(roles, 0) and not is_round):
                return False
            if not (again := await probe(_padded(messages, 0))):
                return False  # a server that refuses the longer prompt is not one that cuts prompts
            if again >= max(read + _LEAST_GROWTH, least / 2) and not (again < least and is_context_size(again)):
                self._cleared[roles] = max(self._cleared.get(roles, 0), least if read < least else 0)
                return False
            if again < _SMALLEST_CONTEXT and await probe(_padded(messages, len(messages) - 1)) < read + _LEAST_GROWTH:
                self._made_up = True
                return False
            if is_round and again == read:
                self._cuts.add(read)
            return True


def _is_low(messages: Messages, read: int, least: int) -> bool:
    return read < least and (read >= _SMALLEST_CONTEXT or read >= fewest_tokens([messages[-1]["content"]], read))


def _padded(messages: Messages, at: int) -> Messages:
    padded = {**messages[at], "content": f"{secrets.token_hex(4)}{_PADDING}\n{messages[at]['content']}"}
    return [*messages[:at], padded, *messages[at + 1 :]]
