"""A server that is reached by streamable HTTP."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx2
from mcp.client.streamable_http import streamable_http_client

from ss import limits
from ss.diagnostics import Fatal
from ss.tools.mcp.sources import Launch
from ss.tools.mcp.wire import Mended

_ADVICE = {
    413: "The values are more than this server takes at once. Send them in smaller pieces.",
    429: "The server is getting too many calls. Wait a while, or run with --jobs 1.",
}


class Remote:
    def __init__(self, launch: Launch, alias: str, timeout: float) -> None:
        self.launch, self.alias, self.timeout = launch, alias, timeout
        self.status = 0  # of the latest request; the SDK's errors leave it out

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Any]:
        async def note(response: httpx2.Response) -> None:
            if response.request.method == "POST":
                self.status = response.status_code

        timeout = httpx2.Timeout(self.timeout + 5, connect=30)  # so that the call's own timeout comes first
        async with (
            httpx2.AsyncClient(headers=self.launch.headers, timeout=timeout, event_hooks={"response": [note]}) as http,
            streamable_http_client(
                self.launch.url,
                http_client=http,
                max_sse_event_size=4 * limits.TEXT_LENGTH,
                keep_open_on_network_error=True,
            ) as (reader, writer),
        ):
            yield Mended(reader), writer

    def advice(self) -> str:
        """A hint for the latest HTTP status, or an empty text if there is none."""
        broken = "The trouble is at the server's end. Try again later, or tell whoever runs it."
        return broken if self.status >= 500 else _ADVICE.get(self.status, "")

    def fatal(self, error: BaseException) -> Fatal | None:
        """A Fatal if every later call would fail too (a refused key, an unreachable server), and otherwise None."""
        if self.status in (401, 403):
            hint = 'Check the key in its "headers" in mcp_servers.json, as in "Authorization": "Bearer ${TOKEN}".'
            return Fatal(f"The server {self.alias} refused to let Strusky in (HTTP {self.status}).", hint)
        cause: BaseException | None = error
        while cause:
            if isinstance(cause, (httpx2.ConnectError, httpx2.ConnectTimeout)):
                reason = self.launch.hide(str(cause)).rstrip(".") or "no answer"
                return Fatal(f"Cannot reach the server {self.alias}: {reason}.", "Check its address, and that it runs.")
            cause = cause.__cause__ or cause.__context__
        return None
