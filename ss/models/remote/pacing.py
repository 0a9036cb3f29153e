"""How many calls one server gets at a time, and how long each may take.

Nothing is held back until the server shows that it must be, so a parallel server runs at full speed from the start.
"""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

import anyio

_SLOWEST_GROWTH = 32  # answers for each new slot
_TOGETHER = 0.1  # calls sent within this part of a timeout, with no answer between, may arrive in either order


@dataclass(eq=False, slots=True)
class _Call:
    timeout: float
    wave: int  # how many answers had come when it was sent
    sent: float
    turn: float  # when the last call that may have been ahead of it in the server's queue ended
    scope: anyio.CancelScope
    timer: asyncio.TimerHandle | None = None


def _now() -> float:
    return asyncio.get_running_loop().time()


class Pacer:
    """Admits calls to one server, and times them without counting their wait in its queue."""

    def __init__(self) -> None:
        self.answers = 0
        self._in_flight: set[_Call] = set()
        self._overdue: set[_Call] = set()
        self._call_ended: anyio.Event | None = None
        self._pause_ends = 0.0
        self._last_answer = -math.inf
        self._longest_silence = 0.0
        self._limit = math.inf  # of calls in flight
        self._full_at = 0  # calls that the server held when it last turned one away
        self._answers_when_full = 0
        self._answers_per_slot = 1  # how many answers raise the limit by one, once it is past that

    @property
    def working(self) -> bool:
        """Whether the server holds any of our calls."""
        return bool(self._in_flight)

    @asynccontextmanager
    async def slot(self, seconds: float) -> AsyncIterator[_Call]:
        """Wait until a call may start, then run the block as that call. Raises TimeoutError past its `seconds`."""
        await self._admit()
        now = _now()
        call = _Call(seconds, self.answers, now, now, anyio.CancelScope())
        self._in_flight.add(call)
        self._check_timeout(call)
        try:
            with call.scope:
                yield call
        finally:
            self._end(call)
        if call.scope.cancelled_caught:
            raise TimeoutError

    def answered(self, call: _Call) -> None:
        """Note that the server did this call's work."""
        now = _now()
        self.answers += 1
        self._longest_silence = max(self._longest_silence, now - max(call.sent, self._last_answer))
        self._last_answer = now
        if now - call.sent > call.timeout:
            # It was queued. What the server gets through in one timeout is enough to keep all its slots busy.
            self._limit = math.ceil((self.answers - call.wave) * call.timeout / (now - call.sent))
        else:
            near_its_limit = self._full_at <= self._limit <= 2 * self._full_at
            self._limit += 1 / self._answers_per_slot if near_its_limit else 1

    def turned_away(self) -> None:
        """Lower the limit to the calls that the server still holds. If that keeps happening, raise it more slowly."""
        held = len(self._in_flight)
        if self.answers > self._answers_when_full:  # a burst of refusals counts once
            self._answers_per_slot = min(2 * self._answers_per_slot, _SLOWEST_GROWTH) if held >= self._full_at else 1
        if not held:  # so it is a rate limit or an outage, and says nothing about the server's size
            self._answers_per_slot = 1
        self._full_at, self._answers_when_full = max(1, held), self.answers
        self._limit = min(self._limit, self._full_at)

    def slow_down(self, seconds: float) -> None:
        """Hold back every call for this long, then start again with one."""
        self._pause_ends = max(self._pause_ends, _now() + seconds)
        self._limit = 1

    async def _admit(self) -> None:
        while True:
            if (pause := self._pause_ends - _now()) > 0:
                await anyio.sleep(pause)
            elif self._overdue or len(self._in_flight) + 1 > self._limit:
                self._call_ended = self._call_ended or anyio.Event()
                await self._call_ended.wait()
            else:
                return

    def _check_timeout(self, call: _Call) -> None:
        """Cancel a call whose time is up, or look again when it may be."""
        now = _now()
        ends = call.turn + call.timeout
        if ends <= now:
            # It hangs, or the server's queue is unfair. With no new calls to overtake it, that soon shows.
            self._overdue.add(call)
            ends = self._last_answer + min(call.timeout, 2 * self._longest_silence)
        if ends <= now:
            call.scope.cancel()
        else:
            call.timer = asyncio.get_running_loop().call_later(ends - now, self._check_timeout, call)

    def _end(self, call: _Call) -> None:
        if call.timer:
            call.timer.cancel()
        self._in_flight.remove(call)
        self._overdue.discard(call)
        if not call.scope.cancel_called:  # else a hung server would get one timeout for each call in turn
            now = _now()
            for other in self._in_flight:
                if call.sent <= other.sent + _TOGETHER * other.timeout and call.wave <= other.wave:
                    other.turn = now
        if self._call_ended:
            self._call_ended.set()
            self._call_ended = None
