"""Serving over HTTP, to this machine only and to those who have the token."""

import asyncio
import logging
import os
import secrets
import socket
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import anyio
import uvicorn
from mcp.server import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import Receive, Scope, Send

from ss.host.console import Console
from ss.lang.diagnostics import Diagnostic, Refused

_HOST, _PATH = "127.0.0.1", "/mcp"


class Http:
    """The HTTP transport. It binds its port at once, so that a busy one is found before the program runs."""

    def __init__(self, port: int, console: Console) -> None:
        self._console = console
        self._chosen = os.environ.get("STRUSKY_TOKEN", "").strip()
        self._token = self._chosen or secrets.token_urlsafe(32)
        if not all("!" <= letter <= "~" for letter in self._token):
            hint = "Use plain letters and digits, or unset it to get a random token."
            raise Refused([Diagnostic("STRUSKY_TOKEN has a space or a character that HTTP cannot carry.", hint)])
        try:
            self._socket = socket.create_server((_HOST, port))
        except OSError as error:
            title = f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}."
            raise Refused([Diagnostic(title, "Choose another with --port, or use --port 0 for a free one.")]) from None
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # else each reply waits 40 ms
        self._port: int = self._socket.getsockname()[1]

    async def serve(self, server: Server[Any]) -> None:
        """Print the server's address, and serve until cancelled."""
        hosts = [f"{name}:{self._port}" for name in (_HOST, "localhost")]
        security = TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=[f"http://{each}" for each in hosts])
        # Plain JSON replies, because clients cap the size of a server-sent event.
        manager = StreamableHTTPSessionManager(
            server, json_response=True, json_cancel_on_disconnect=True, security_settings=security
        )

        async def app(scope: Scope, receive: Receive, send: Send) -> None:
            await (self._refusal(scope) or manager.handle_request)(scope, receive, send)

        web = _Web(uvicorn.Config(app, lifespan="off", ws="none", log_config=None, timeout_graceful_shutdown=0))
        async with manager.run():
            serving = asyncio.create_task(web.serve([self._socket]))
            try:
                if not self._chosen:
                    self._console.note(f"Token: {self._token}")
                print(f"http://{hosts[0]}{_PATH}", flush=True)
                await asyncio.shield(serving)
            finally:
                await web.stop(serving)

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        scheme, _, token = Headers(scope=scope).get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not secrets.compare_digest(token.strip().encode(), self._token.encode()):
            text = "The token is missing or wrong. Send the header: Authorization: Bearer TOKEN"
            return PlainTextResponse(text, 401, {"WWW-Authenticate": "Bearer"})
        return None if scope["path"].rstrip("/") == _PATH else PlainTextResponse(f"The server is at {_PATH}.", 404)


class _Web(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        return nullcontext()  # the command handles them

    async def stop(self, serving: asyncio.Task[None]) -> None:
        logging.getLogger("uvicorn.error").disabled = True  # it would print a traceback for each call that we cut off
        self.should_exit = True
        with anyio.CancelScope(shield=True):
            for connection in list(self.server_state.connections):
                connection.transport.abort()
            await asyncio.wait([serving, *self.server_state.tasks], timeout=5)
