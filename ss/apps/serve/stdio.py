"""Serving over standard input and output."""

import asyncio
import os
import threading
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any, cast

import anyio
from mcp.server import Server
from mcp.server.stdio import stdio_server

from ss.host.streams import take_standard_streams


class Stdio:
    """The stdio transport. It takes both streams for good: make it before the program runs, to hide them from it."""

    def __init__(self) -> None:
        self._input, self._output = take_standard_streams()

    async def serve(self, server: Server[Any]) -> None:
        """Serve until the client closes its end."""
        lines = cast("anyio.AsyncFile[str]", self._lines())  # the SDK only loops over it
        try:
            with os.fdopen(self._output, "w", encoding="utf-8", newline="\n") as output:
                async with stdio_server(lines, anyio.wrap_file(output)) as (reader, writer):
                    await server.run(reader, writer, server.create_initialization_options())
        except* BrokenPipeError:
            pass  # the client has gone, which is the end of input by another route

    async def _lines(self) -> AsyncIterator[str]:
        # The SDK's own reader cannot be cancelled, so a signal would wait for the client's next line.
        loop, queue = asyncio.get_running_loop(), asyncio.Queue[str | None]()

        def read() -> None:
            with suppress(RuntimeError), open(self._input, encoding="utf-8", errors="replace") as file:  # loop closed
                try:
                    for line in file:
                        loop.call_soon_threadsafe(queue.put_nowait, line)
                finally:
                    loop.call_soon_threadsafe(queue.put_nowait, None)

        threading.Thread(target=read, daemon=True).start()
        while (line := await queue.get()) is not None:
            yield line
