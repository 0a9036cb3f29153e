"""The servers of one session. Each starts once, when it is first wanted."""

import asyncio
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ss.host.config import McpConfig
from ss.host.console import Console
from ss.lang.compiler.schemas import fit_arguments
from ss.lang.diagnostics import Diagnostic, Fatal, Problem
from ss.lang.effects import UseTool
from ss.lang.syntax.servers import split_source
from ss.lang.values import Value
from ss.mcp.client.connection import Connection
from ss.mcp.client.sources import entry_of, resolve


class Servers:
    def __init__(self, config: McpConfig, folder: Path, console: Console) -> None:
        self.config, self.folder, self.console = config, folder, console
        self._open: dict[tuple[str, str], Connection] = {}

    def _connection(self, source: str, alias: str, base: Path, retry: bool = False) -> Connection:
        # Nothing here awaits, so tasks that come together get the same connection.
        entry = entry_of(source, alias, base)
        key = (os.path.realpath(entry[0]), entry[1]) if entry else (source, "")
        if key not in self._open or (retry and self._open[key].failed):
            launch = resolve(source, alias, base)
            if names := launch.hide(", ".join(f'"{name}"' for name in launch.unfollowed)):
                where = f'"{alias}" in {source}' if split_source(source)[0] is None else source
                title = f"{where} has settings that Strusky does not follow: {names}."
                hint = "They have no effect here. Remove them, unless another program uses this file."
                self.console.warn(Diagnostic(title, hint, severity="warning"))
            self._open[key] = Connection(launch, alias, self.config, self.folder, self.console)
        return self._open[key]

    async def list_tools(self, source: str, alias: str, base: Path) -> list[dict[str, Any]]:
        """Start a server if need be, and list its tools.

        One that failed to start is tried afresh, as when its import is typed into the repl again.
        """
        connection = self._connection(source, alias, base, retry=True)
        return [tool for tool in await connection.tools() if connection.launch.offers(tool["name"])]

    async def call(self, call: UseTool) -> Value:
        server = call.tool.server
        assert server
        arguments = fit_arguments(call.tool, call.arguments)
        try:
            connection = self._connection(server.source, server.alias, Path(server.base))
        except Problem as problem:  # no row could get past it
            raise Fatal(problem.diagnostic.title, problem.diagnostic.hint) from None
        if not connection.launch.offers(call.tool.listed["name"]):  # since the run began
            raise Fatal(
                f"%{call.tool.name} is switched off in {server.source}.", "Switch it on there, or drop the call."
            )
        return await connection.call(call.tool, arguments)

    async def aclose(self) -> None:
        with self._abort_on_interrupt():
            await asyncio.gather(*(connection.aclose() for connection in self._open.values()))

    @contextmanager
    def _abort_on_interrupt(self) -> Iterator[None]:
        """Make Ctrl-C kill the servers, and defer it to the block's end: raised in the SDK's tasks, it hangs them."""
        if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGINT) is None:
            yield
            return
        loop, task, interrupted = asyncio.get_running_loop(), asyncio.current_task(), False

        def abort(number: int, frame: object) -> None:
            nonlocal interrupted
            interrupted = True
            for connection in self._open.values():
                loop.call_soon_threadsafe(connection.abort)

        before = signal.signal(signal.SIGINT, abort)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, before)
        if interrupted and task and not task.cancelling():
            (before if callable(before) else signal.default_int_handler)(signal.SIGINT, None)
