"""The SDK's HTTP server on a thread, which can be restarted and can lose calls."""

import json
import socket
import threading
import time

import anyio
import uvicorn
from mcp.server.mcpserver import Context, MCPServer
from mcp.types import ToolAnnotations
from starlette.responses import Response


class Site:
    """`faults` says what becomes of the next calls. `ran` lists the calls that reached a tool."""

    def __init__(self, legacy=False):
        self.legacy, self.faults, self.ran = legacy, [], []
        self.handshakes, self.sessions, self.expired = 0, set(), set()
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.origin = f"http://127.0.0.1:{self.port}"
        self.url = f"{self.origin}/mcp"

    def settings(self):
        return {}

    def start(self):
        server = MCPServer("site", log_level="CRITICAL", **self.settings())

        async def note(n: int) -> int:
            self.ran.append(n)
            await anyio.sleep(0.3 if n == 99 else 0)
            return n

        def whoami(context: Context) -> str:
            return context.request_context.request.headers.get("authorization", "nobody")

        server.add_tool(note, "send")
        server.add_tool(note, "look", annotations=ToolAnnotations(read_only_hint=True))
        server.add_tool(note, "put", annotations=ToolAnnotations(idempotent_hint=True))
        server.add_tool(whoami)
        self.tools, self.note = server, note
        self.app = server.streamable_http_app()
        if self.listener.fileno() < 0:
            self.listener = socket.create_server(("127.0.0.1", self.port))
        self.server = uvicorn.Server(uvicorn.Config(self.serve, interface="asgi3", log_config=None))
        self.thread = threading.Thread(target=self.server.run, args=([self.listener],), daemon=True)
        self.thread.start()
        while not self.server.started:
            time.sleep(0.005)
        return self

    def stop(self):
        self.server.should_exit = self.server.force_exit = True
        self.thread.join()

    def expire(self):
        self.expired |= self.sessions

    async def serve(self, scope, receive, send):
        if scope["type"] != "http" or scope["path"] != "/mcp":
            return await self.app(scope, receive, send)
        if scope["method"] == "GET":
            return await Response(status_code=405)(scope, receive, send)
        waiting = [await receive()]
        while waiting[-1].get("more_body"):
            waiting.append(await receive())
        method = json.loads(b"".join(each.get("body", b"") for each in waiting) or "{}").get("method")
        self.handshakes += method == ("initialize" if self.legacy else "server/discover")
        session = dict(scope["headers"]).get(b"mcp-session-id")
        self.sessions |= {session} - {None}
        fault = self.faults.pop(0) if method == "tools/call" and self.faults else None
        if session in self.expired or (self.legacy and method == "server/discover"):
            fault = (404 if session else 400, "")
        if isinstance(fault, tuple):
            return await Response(fault[1], fault[0])(scope, receive, send)

        async def again():
            return waiting.pop(0) if waiting else await receive()

        async def lossy(message):
            if fault is None or (fault == "drop midway" and message["type"] == "http.response.start"):
                await send(message)

        await self.app(scope, again, lossy)
        if fault:
            if fault == "drop and change":
                self.tools.remove_tool("put")
                self.tools.add_tool(self.note, "put")
            next(
                each for each in self.server.server_state.connections if each.client == scope["client"]
            ).transport.close()
            await anyio.sleep(0.01)
