"""Timeouts for a server, which are paused while a person signs in."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import anyio


class Clocks:
    def __init__(self) -> None:
        self._seconds: dict[anyio.CancelScope, float] = {}
        self._stopped = False

    @contextmanager
    def limit(self, seconds: float) -> Iterator[anyio.CancelScope]:
        """Cancel the block, and raise TimeoutError, once it has taken this long."""
        with anyio.CancelScope() as scope:
            self.allow(scope, seconds)
            try:
                yield scope
            finally:
                del self._seconds[scope]
        if scope.cancelled_caught:
            raise TimeoutError

    def allow(self, scope: anyio.CancelScope, seconds: float) -> None:
        """Give a limit this long from now."""
        self._seconds[scope] = seconds
        scope.deadline = math.inf if self._stopped else anyio.current_time() + seconds

    @contextmanager
    def stopped(self) -> Iterator[None]:
        """No limit runs out during the block, and each starts afresh after it."""
        self._set(stopped=True)
        try:
            yield
        finally:
            self._set(stopped=False)

    def _set(self, stopped: bool) -> None:
        self._stopped = stopped
        for scope, seconds in self._seconds.items():
            self.allow(scope, seconds)
