"""Shares out llama.cpp's slots. Calls in different slots are worked on in one batch.

A slot remembers its last prompt, and reads only what differs in the next. So a call waits for a slot that has read the
start of its prompt, such as a loop's instruction, and that slot is copied to any that no waiting call has a use for.
"""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import count
from os.path import commonprefix

import anyio

_WORTH_WAITING = 200  # characters of a prompt


@dataclass(slots=True)
class Slot:
    number: int
    text: str = ""  # stands for its last prompt
    fixed: list[int] | None = None  # the fixed prompt that it starts with
    busy: bool = False
    used: int = 0

    def shares(self, text: str) -> int:
        return len(commonprefix([self.text, text]))  # noqa: RUF071 (these are no paths)


class Slots:
    def __init__(self, copy: Callable[[Slot, list[Slot]], Awaitable[None]]) -> None:
        self.all = [Slot(0)]
        self.waiting: list[str] = []
        self._copy = copy
        self._gate = anyio.Lock()  # whoever holds it is the next to start
        self._freed = anyio.Event()
        self._clock = count(1)

    def renew(self, number: int) -> None:
        self.all = [*map(Slot, range(number))]

    async def drain(self) -> None:
        await self._until(lambda: not any(slot.busy for slot in self.all))

    async def _until(self, ready: Callable[[], bool]) -> None:
        while not ready():
            self._freed = anyio.Event()
            await self._freed.wait()

    @asynccontextmanager
    async def alone(self) -> AsyncIterator[None]:
        """No other call runs inside the block."""
        async with self._gate:
            await self.drain()
            yield

    @asynccontextmanager
    async def one(self, text: str, prepare: Callable[[], Awaitable[None]]) -> AsyncIterator[Slot]:
        """The best slot for this prompt. `prepare` runs first, while no other call can start."""
        self.waiting.append(text)
        try:
            await anyio.lowlevel.checkpoint()  # the scout's other calls join the queue
            async with self._gate:
                await prepare()
                slot = await self._best(text)
        finally:
            self.waiting.remove(text)
        slot.text, slot.busy, slot.used = text, True, next(self._clock)
        try:
            yield slot
        finally:
            slot.busy = False
            self._freed.set()

    async def _best(self, text: str) -> Slot:
        most = max(slot.shares(text) for slot in self.all)
        fit = [slot for slot in self.all if slot.shares(text) >= most - _WORTH_WAITING]
        await self._until(lambda: not all(slot.busy for slot in fit))
        best = min((slot for slot in fit if not slot.busy), key=lambda slot: (self._wanted(slot), slot.used))
        spare = [slot for slot in self.all if not (slot.busy or slot is best or self._wanted(slot))]
        if spare := spare[: max(self._wanted(best) - 1, 0)]:
            for slot in spare:
                slot.text, slot.fixed = "", None  # until the copy is whole
            await self._copy(best, spare)
        return best

    def _wanted(self, slot: Slot) -> int:
        """How many waiting calls share a long prefix with this slot's last prompt."""
        return sum(slot.shares(text) > _WORTH_WAITING for text in self.waiting)
