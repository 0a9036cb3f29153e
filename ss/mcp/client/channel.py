"""One handshake with a server, and the SDK client that lives from it until it is closed."""

import asyncio
import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import anyio
from mcp import Client, MCPError
from mcp.types import Implementation

from ss.host.version import VERSION
from ss.mcp.client.clocks import Clocks
from ss.mcp.client.listing import list_tools
from ss.mcp.client.process import Process
from ss.mcp.client.remote import Exchange, Remote, watching

for _name in ("mcp", "client"):  # the SDK logs a traceback for every stray line that a server prints
    logging.getLogger(_name).addHandler(logging.NullHandler())


class Channel:
    """The SDK's client must be entered and left in one task, so each channel has a task that owns it."""

    def __init__(self, link: Process | Remote, clocks: Clocks, start_timeout: float) -> None:
        self.client: Client | None = None
        self.tools: list[dict[str, Any]] = []
        self.error: BaseException | None = None  # what kept it from opening, or ended it
        self.exchange = Exchange()
        self.settled = asyncio.Event()  # it is open, or never will be
        self.retired = False
        self._link, self._clocks, self._start_timeout = link, clocks, start_timeout
        self._calls = 0
        self._scope = anyio.CancelScope()
        self._closing = asyncio.Event()
        self.owner = asyncio.create_task(self._own())

    @contextmanager
    def in_use(self) -> Iterator[None]:
        self._calls += 1
        try:
            yield
        finally:
            self._calls -= 1
            if self.retired:
                self.retire()

    def retire(self) -> None:
        """Take no more calls, and close after those in flight: they may yet be answered."""
        self.retired = True
        if not self._calls:
            self.close()

    def close(self) -> None:
        if not self._closing.is_set():
            self._closing.set()
            self._scope.deadline = anyio.current_time() + (10 if self.client else 0)

    def abort(self) -> None:
        self._scope.cancel()

    async def _own(self) -> None:
        try:
            with self._scope, watching(self.exchange), self._clocks.limit(self._start_timeout) as starting:
                try:
                    await self._serve("auto", starting)
                except Exception as error:
                    # A server on an early SDK dies of the question that asks for its protocol version.
                    if self.client or isinstance(self._link, Remote) or not isinstance(first_error(error), MCPError):
                        raise
                    await self._serve("legacy", starting)
        except Exception as error:
            self.error = first_error(error)
        finally:
            self.settled.set()

    async def _serve(self, mode: str, starting: anyio.CancelScope) -> None:
        # With no callbacks the client offers no sampling: that is the infer promise.
        client = Client(self._link.connect(), mode=mode, client_info=Implementation(name="strusky", version=VERSION))
        async with client:
            self.tools = await list_tools(client, self._link.launch, self._link.alias)
            self.client = client
            self._clocks.allow(starting, math.inf)
            self.settled.set()
            await self._closing.wait()


def first_error(error: BaseException) -> BaseException:
    """The error inside the groups that the SDK's tasks wrap it in."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
