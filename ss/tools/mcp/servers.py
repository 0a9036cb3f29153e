"""The servers of one session. Each starts once, when it is first wanted."""

import asyncio
import os
from pathlib import Path
from typing import Any

from ss.compiler.schemas import fit_arguments
from ss.config import McpConfig
from ss.diagnostics import Fatal, Problem
from ss.effects import UseTool
from ss.tools.mcp.connection import Connection
from ss.tools.mcp.sources import is_file, resolve
from ss.values import Value


class Servers:
    def __init__(self, config: McpConfig, folder: Path) -> None:
        self.config, self.folder = config, folder
        self._open: dict[tuple[str, str], Connection] = {}

    def _connection(self, source: str, alias: str, base: Path, retry: bool = False) -> Connection:
        # Nothing here awaits, so tasks that come together get the same connection.
        key = (os.path.realpath(base / source), alias) if is_file(source) else (source, "")
        if key not in self._open or (retry and self._open[key].failed):
            self._open[key] = Connection(resolve(source, alias, base), alias, self.config, self.folder)
        return self._open[key]

    async def list_tools(self, source: str, alias: str, base: Path) -> list[dict[str, Any]]:
        """A server that failed to start is tried afresh, as when its import is typed into the repl again."""
        return await self._connection(source, alias, base, retry=True).tools()

    async def call(self, call: UseTool) -> Value:
        server = call.tool.server
        assert server
        arguments = fit_arguments(call.tool, call.arguments)
        try:
            connection = self._connection(server.source, server.alias, Path(server.base))
        except Problem as problem:  # no row could get past it
            raise Fatal(problem.diagnostic.title, problem.diagnostic.hint) from None
        return await connection.call(call.tool, arguments)

    async def aclose(self) -> None:
        await asyncio.gather(*(connection.aclose() for connection in self._open.values()))
