"""Backing off together: when a server says "too many requests", every call to it waits."""

import math
import time

import anyio


class Pacer:
    """Limits concurrent calls to one server.

    After a 429 they pause, go one at a time, and gain a slot with each answer.
    """

    def __init__(self) -> None:
        self.answers = 0
        self._flying = 0
        self._room = math.inf
        self._pause_ends = 0.0
        self._landed: anyio.Event | None = None

    async def enter(self) -> None:
        """Wait until a call may start, and take a slot. `leave` gives it back."""
        while True:
            if (pause := self._pause_ends - time.monotonic()) > 0:
                await anyio.sleep(pause)
            elif self._flying >= self._room:
                self._landed = self._landed or anyio.Event()
                await self._landed.wait()
            else:
                self._flying += 1
                return

    def leave(self) -> None:
        self._flying -= 1
        if self._landed:
            self._landed.set()
            self._landed = None

    def answered(self) -> None:
        self.answers += 1
        self._room += 1

    def slow_down(self, seconds: float) -> None:
        self._pause_ends = max(self._pause_ends, time.monotonic() + seconds)
        self._room = 1
