"""The webhooks of all watched programs, on one port. They have a thread, so a busy run delays no reply."""

import asyncio
import os
import secrets
import socket
import stat
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from types import MappingProxyType
from typing import Protocol

import uvicorn
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from ss.apps.watch import bodies, senders
from ss.apps.watch.store import Store
from ss.host.console import Console
from ss.host.loopback import is_loopback
from ss.host.secrets import with_texts
from ss.lang import limits, values
from ss.lang import opcodes as op
from ss.lang.diagnostics import Diagnostic, Problem, Refused, harmless
from ss.lang.masking import HIDDEN

_PATH = "/hook/"
_EVERYWHERE = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_DRAINED = 50 * limits.WEBHOOK_BYTES  # a sender that is cut off while it writes never sees the reply


class Target(Protocol):
    """What a webhook needs of a watched program."""

    path: Path
    store: Store
    triggers: list[op.Trigger]

    def wake(self) -> None: ...


class Hook:
    """One program's webhook."""

    def __init__(self, watched: Target, new_token: bool) -> None:
        self.watched = watched
        [(token, port)] = watched.store.execute("SELECT token, port FROM webhook") or [("", 0)]
        self.port: int = port
        self.token: str = token if token and not new_token else secrets.token_hex(24)
        self._recent = deque[float](maxlen=limits.WEBHOOK_RATE)

    def save(self, port: int) -> None:
        with (store := self.watched.store).together():
            store.execute("DELETE FROM webhook")
            store.execute("INSERT INTO webhook VALUES (?, ?)", self.token, port)

    def accept(self, body: bytes, headers: Mapping[str, str] = MappingProxyType({})) -> Response:
        """Store a POST as an event, or say why not. The headers' names are in lower case."""
        store, now = self.watched.store, time.monotonic()
        if not (trigger := next((each for each in self.watched.triggers if each.on == "webhook"), None)):
            return _refusal(410, "This program no longer has a webhook.")
        try:
            value = bodies.value_of(body, headers.get("content-type", "")) if body or trigger.into else None
            values.check_size(value)
        except Problem as problem:
            return _refusal(400, problem.diagnostic.title)
        if (answer := senders.handshake(value)) is not None:
            return JSONResponse(answer)
        for_slack = Response() if senders.is_slack(headers, value) else None
        if (delivery := senders.delivery_id(headers, value)) and store.was_delivered(delivery):
            Console().note(harmless(f"{self.watched.path}: an event was sent again, and starts no second run."))
            return for_slack or JSONResponse({"accepted": True, "duplicate": True})
        if len(self._recent) == self._recent.maxlen and (wait := self._recent[0] + 60 - now) > 0:
            return _refusal(429, f"The limit is {limits.WEBHOOK_RATE:,} events a minute.", int(wait) + 1)
        if store.waiting("webhook") >= limits.WEBHOOK_BACKLOG:
            return _refusal(429, f"{limits.WEBHOOK_BACKLOG:,} events are waiting for their runs already.", 60)
        # Some services quote the address that they are calling.
        value, shown = with_texts([value, senders.shown_headers(headers)], lambda t: t.replace(self.token, HIDDEN))
        with store.together():
            store.add(trigger, value, "webhook", headers=shown)
            if delivery:
                store.note_delivery(delivery)
        self._recent.append(now)
        self.watched.wake()
        return for_slack or JSONResponse({"accepted": True}, 202)


class Listener:
    """It binds its port at once, so that a busy one is found before anything runs."""

    def __init__(self, hooks: Sequence[Hook], host: str, port: int | None, console: Console) -> None:
        self._hooks, self._console = hooks, console
        earlier = next((hook.port for hook in hooks if hook.port), 0)
        try:
            self._socket = _bound(host, earlier if port is None else port)
        except Refused:
            if port is not None or not earlier:
                raise
            self._socket = _bound(host, 0)
        port_now: int = self._socket.getsockname()[1]
        for hook in hooks:
            if hook.port not in (0, port_now) and port is None:
                title = f"The webhook of {hook.watched.path} has moved from port {hook.port} to {port_now}."
                console.warn(Diagnostic(title, "Give senders the new address, or use --port.", severity="warning"))
            hook.save(port_now)
        if host in _EVERYWHERE or not is_loopback(host):
            console.note("Other computers can reach the webhook, over plain HTTP. Whoever sees its address can use it.")
        name = _EVERYWHERE.get(host, host)
        origin = f"http://[{name}]:{port_now}" if ":" in name else f"http://{name}:{port_now}"
        self.addresses = [f"{origin}{_PATH}{hook.token}" for hook in hooks]

    def print_addresses(self) -> None:
        """On standard output, but never into a log that others can read."""
        shown = self.addresses
        if not _make_output_private():
            shown = [f"{address.rpartition('/')[0]}/{HIDDEN}" for address in shown]
            self._console.note("Others may read this log, so the token is hidden. To see it, watch once on a terminal.")
        self._console.idle()
        print(*shown, sep="\n", flush=True)

    @contextmanager
    def serving(self) -> Iterator[None]:
        # Its log is off, since a request's path holds the token.
        config = uvicorn.Config(
            self.answer,
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_config=None,
            log_level="critical",
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=1,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=lambda: asyncio.run(server.serve([self._socket])), daemon=True)
        thread.start()
        try:
            yield
        finally:
            server.should_exit = True
            thread.join(5)
            self._socket.close()

    async def answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        with suppress(ClientDisconnect):
            await (await self._reply(Request(scope, receive)))(scope, receive, send)

    async def _reply(self, request: Request) -> Response:
        given = request.scope["path"].removeprefix(_PATH).removesuffix("/").encode(errors="replace")
        if not (hooks := [hook for hook in self._hooks if secrets.compare_digest(given, hook.token.encode())]):
            return _refusal(403, "The token is missing or wrong. Use the address that `strusky watch` printed.")
        if request.method != "POST":
            return JSONResponse({"error": "Send a POST, with JSON or a form as its body."}, 405, {"Allow": "POST"})
        try:
            async with asyncio.timeout(limits.WEBHOOK_SECONDS):
                body = await _body(request)
        except TimeoutError:
            return _refusal(408, f"The body did not arrive within {limits.WEBHOOK_SECONDS} s.")
        if body is None:
            return _refusal(413, f"The body is larger than the limit of {limits.WEBHOOK_BYTES:,} bytes.")
        try:
            return hooks[0].accept(body, {name: ", ".join(request.headers.getlist(name)) for name in request.headers})
        except Problem as problem:
            self._console.warn(problem.diagnostic)
            return _refusal(503, "The event could not be stored. Send it again later.", 60)


def _make_output_private() -> bool:
    """Close a file that takes standard output to other users. False if it is the system's log, or stays open."""
    try:
        about = os.fstat(output := sys.stdout.fileno())
    except (OSError, ValueError):  # the caller keeps it in memory
        return True
    if os.environ.get("JOURNAL_STREAM") == f"{about.st_dev}:{about.st_ino}":  # set by systemd
        return False
    if stat.S_ISREG(about.st_mode) and sys.platform != "win32":
        with suppress(OSError):
            os.fchmod(output, about.st_mode & stat.S_IRWXU)
        return not os.fstat(output).st_mode & (stat.S_IRGRP | stat.S_IROTH)
    return True


async def _body(request: Request) -> bytes | None:
    """None if it is too large."""
    parts, size = [], 0
    if int(request.headers.get("content-length", 0)) > (
        limits.WEBHOOK_BYTES if "expect" in request.headers else _DRAINED
    ):
        return None
    async for part in request.stream():
        if (size := size + len(part)) <= limits.WEBHOOK_BYTES:
            parts.append(part)
        elif size > _DRAINED:
            break
    return b"".join(parts) if size <= limits.WEBHOOK_BYTES else None


def _refusal(status: int, why: str, retry_after: int = 0) -> JSONResponse:
    return JSONResponse({"error": why}, status, {"Retry-After": str(retry_after)} if retry_after else None)


def _bound(host: str, port: int) -> socket.socket:
    try:
        bound = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, ValueError, TypeError) as error:
        reason = str(getattr(error, "strerror", None) or "that is no address").partition(" (")[0].lower()
        hint = "Choose another with --port, or --port 0 for a free one. A --host must be an address of this computer."
        raise Refused([Diagnostic(f"The webhook cannot listen on {host}, port {port}: {reason}.", hint)]) from None
    bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # else each reply waits 40 ms
    return bound
