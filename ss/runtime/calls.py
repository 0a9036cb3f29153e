"""The slow calls of a run: at most `jobs` in flight, the VM's own first, and each kept until the VM takes it."""

from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import anyio

from ss.lang.values import Value
from ss.runtime.journal.entries import EffectRequest
from ss.runtime.recorder import Stopped

if TYPE_CHECKING:
    from anyio.abc import TaskGroup


@dataclass(slots=True)
class PendingCall:
    """A call that has started, and its result or error once it is done."""

    request: EffectRequest
    scope: "anyio.CancelScope"
    done: bool = False
    value: Value = None
    error: Exception | None = None

    @property
    def was_sent(self) -> bool:
        """False if a spending limit or Ctrl-C stopped it first."""
        return not isinstance(self.error, Stopped)

    def result(self) -> Value:
        if self.error:
            raise self.error
        return self.value


class CallPool:
    """Runs slow calls concurrently. `queue` holds the calls to prefetch."""

    def __init__(self, tasks: "TaskGroup", jobs: int, perform: Callable[[EffectRequest], Awaitable[Value]]) -> None:
        self.jobs = jobs
        self.started: dict[str, PendingCall] = {}
        self.queue: deque[EffectRequest] = deque()
        self._tasks = tasks
        self._perform = perform
        self.flying = 0
        self._finished = anyio.Event()
        self._wanted = ""  # the key of the VM's latest call
        self._dropped = 0

    @property
    def unused(self) -> int:
        """How many calls were started early, and never reached by the VM."""
        return self._dropped + sum(call.was_sent for key, call in self.started.items() if key != self._wanted)

    async def take(self, request: EffectRequest, look_ahead: Callable[[], None] | None) -> Value:
        """Wait for the result of the VM's own call. Meanwhile, free slots prefetch what `look_ahead` finds."""
        self._wanted = request.key
        if self.queue and self.queue[0].key == request.key:
            self.queue.popleft()
        elif request.key not in self.started:  # the scout did not predict it, so the queue may be wrong
            self.queue.clear()
        while not ((call := self.started.get(request.key)) and call.done):
            if call is None and self.flying < self.jobs:
                self._start(request)
            self._fill()
            if look_ahead and self.flying < self.jobs:
                look_ahead()
                self._fill()
            await self._wait()
        del self.started[request.key]
        return call.result()

    async def drain(self) -> None:
        """Let the calls in flight finish, as they are paid for."""
        while self.flying:
            await self._wait()

    def drop(self, key: str) -> None:
        """Cancel a started call, and discard its result."""
        call = self.started.pop(key)
        call.scope.cancel()
        self._dropped += call.was_sent

    async def _wait(self) -> None:
        await self._finished.wait()
        self._finished = anyio.Event()

    def _fill(self) -> None:
        while self.queue and self.flying < self.jobs:
            if (request := self.queue.popleft()).key not in self.started:
                self._start(request)

    def _start(self, request: EffectRequest) -> None:
        self.flying += 1
        self.started[request.key] = call = PendingCall(request, anyio.CancelScope())
        self._tasks.start_soon(self._run, call)

    async def _run(self, call: PendingCall) -> None:
        with call.scope:
            try:
                call.value = await self._perform(call.request)
            except Exception as error:  # it is raised when the VM reaches this call's line
                call.error = error
                self.queue.clear()
        call.done = True
        self.flying -= 1
        self._finished.set()
