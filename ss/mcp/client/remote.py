"""A server that is reached by streamable HTTP, and what HTTP shows of whether a failed call was run."""

import re
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypeVar

import anyio
import httpx2
from mcp import ConnectionClosedError
from mcp.client.oauth import OAuthError
from mcp.client.streamable_http import MCP_SESSION_ID, streamable_http_client

from ss.host.console import Console
from ss.lang import limits
from ss.lang.diagnostics import Fatal
from ss.mcp.client.clocks import Clocks
from ss.mcp.client.proxies import client_for
from ss.mcp.client.signin import KEY_EXAMPLE, SignIn
from ss.mcp.client.sources import Launch
from ss.mcp.client.wire import RepairedStream

# How a call was lost with its connection: surely before the tool began, or perhaps after.
Loss: TypeAlias = Literal["not run", "cut off"]

CLOSED = (ConnectionClosedError, anyio.ClosedResourceError, anyio.BrokenResourceError)
_UNREACHED = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)
_GATEWAY_LOST_IT = (502, 503, 504)
# After a restart many servers answer 400 with such words, where the protocol asks for 404.
_WANTS_HANDSHAKE = re.compile(
    rb"(?i)(no valid|missing|invalid|unknown|expired) session|session (id )?(not found|expired)"
    rb"|server not initialized|unsupported protocol version"
)
_ADVICE = {
    413: "The values are more than this server takes at once. Send them in smaller pieces.",
    429: "The server is getting too many calls. Wait a while, or run with --jobs 1.",
}
_Error = TypeVar("_Error", bound=BaseException)


@dataclass(slots=True)
class Exchange:
    """What HTTP showed of one call or handshake. The SDK's errors leave it out."""

    status: int = 0  # of its latest request
    sent: bool = False
    accepted: bool = False  # one of its requests got a 2xx
    session_lost: bool = False

    def loss(self, error: BaseException) -> Loss | None:
        """How it was lost, or None if a new connection would not help."""
        if self.session_lost or unreached(error) or (isinstance(error, CLOSED) and not self.sent):
            return "cut off" if self.accepted else "not run"
        return "cut off" if isinstance(error, CLOSED) or self.status in _GATEWAY_LOST_IT else None

    def advice(self) -> str:
        """A hint for its status, or an empty text if there is none."""
        broken = "The trouble is at the server's end. Try again later, or tell whoever runs it."
        return broken if self.status >= 500 else _ADVICE.get(self.status, "")


# The SDK sends each request in its caller's context, so calls in flight together each find their own.
_exchange: ContextVar[Exchange] = ContextVar("exchange")


@contextmanager
def watching(exchange: Exchange) -> Iterator[None]:
    """Note in `exchange` what becomes of the block's requests."""
    token = _exchange.set(exchange)
    try:
        yield
    finally:
        _exchange.reset(token)


class Remote:
    def __init__(self, launch: Launch, alias: str, timeout: float, console: Console, clocks: Clocks) -> None:
        self.launch, self.alias, self.timeout = launch, alias, timeout
        self._sign_in = SignIn(launch, alias, console, clocks) if launch.signs_in else None

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Any]:
        async with (
            client_for(
                self.launch.url,
                headers=self.launch.headers,
                auth=self._sign_in.auth if self._sign_in else None,
                timeout=httpx2.Timeout(self.timeout + 5, connect=30),  # so that the call's own timeout comes first
                event_hooks={"request": [self._sending], "response": [self._answered]},
            ) as http,
            streamable_http_client(
                self.launch.url,
                http_client=http,
                max_sse_event_size=4 * limits.TEXT_LENGTH,
                keep_open_on_network_error=True,
            ) as (reader, writer),
        ):
            yield RepairedStream(reader), writer

    async def _sending(self, request: httpx2.Request) -> None:
        if self._sign_in and (token := request.headers.get("authorization", "").removeprefix("Bearer ")):
            self.launch.tokens.add(token)
        if request.method == "POST" and (exchange := _exchange.get(None)):
            exchange.sent, exchange.status, exchange.session_lost = True, 0, False

    async def _answered(self, response: httpx2.Response) -> None:
        if response.request.method == "POST" and (exchange := _exchange.get(None)):
            exchange.status = status = response.status_code
            exchange.accepted |= response.is_success
            expired = status == 404 and MCP_SESSION_ID in response.request.headers
            exchange.session_lost = expired or (status == 400 and bool(_WANTS_HANDSHAKE.search(await response.aread())))

    def refusal(self, error: BaseException, exchange: Exchange) -> Fatal | None:
        """A Fatal if the server will not let us in, since every later call would fail too."""
        if self._sign_in and (failed := _cause(error, (OAuthError,))):
            return self._sign_in.failure(failed, exchange.status if exchange.status >= 400 else 0)
        if exchange.status not in (401, 403):
            return None
        hint = f"Check the key in its {KEY_EXAMPLE}."
        if self.launch.tokens:
            hint = f"Your account may not be allowed this. To use another, run `{self.launch.login_command}`."
        return Fatal(f"The server {self.alias} refused to let Strusky in (HTTP {exchange.status}).", hint)


def unreached(error: BaseException) -> BaseException | None:
    """The failure to connect that is behind an error, if there is one."""
    return _cause(error, _UNREACHED)


def _cause(error: BaseException | None, kinds: tuple[type[_Error], ...]) -> _Error | None:
    while error is not None and not isinstance(error, kinds):
        error = error.__cause__  # not its context, which may be an earlier try's error
    return error
