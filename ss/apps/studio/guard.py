"""Admits only the browser that was given the address, since any other page on this computer can reach the port."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "content-security-policy": (
        "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}


def _matches(given: str | None, key: str) -> bool:
    return secrets.compare_digest((given or "").encode(errors="replace"), key.encode())


class Guard:
    """ASGI middleware that checks each request's token, host and origin, and adds security headers."""

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self.app = app
        self.hosts = (f"127.0.0.1:{port}", f"localhost:{port}")
        self.token = token
        self.cookie = f"strusky-{port}"
        # A browser sends a cookie to every port of this computer. So its cookie opens only the page's own files, and
        # the page sends the token in a header.
        self.page_key = secrets.token_urlsafe(24)

    def _has_key(self, request: Request) -> bool:
        cookie = request.cookies.get(self.cookie)
        if _matches(request.headers.get("x-token"), self.token) or _matches(cookie, self.token):
            return True
        return _matches(cookie, self.page_key) and not request.scope["path"].startswith("/api/")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        host, in_address = request.headers.get("host"), _matches(request.query_params.get("token"), self.token)
        ours = host in self.hosts and request.headers.get("origin", f"http://{host}") == f"http://{host}"
        from_page = request.headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        if not ours or not (in_address or (from_page and self._has_key(request))):
            refusal = "Refused. Open the address that `strusky studio` printed, with its ?token=."
            await PlainTextResponse(refusal, 403, _HEADERS)(scope, receive, send)
            return

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if in_address:
                    key = self.page_key if "sec-fetch-site" in request.headers else self.token
                    headers.append("set-cookie", f"{self.cookie}={key}; Path=/; HttpOnly; SameSite=Strict")
            await send(message)

        await self.app(scope, receive, send_guarded)
