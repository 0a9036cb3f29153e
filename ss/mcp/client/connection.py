"""The connection to one MCP server: opening it, calling its tools, and opening it again when a remote one is lost."""

import asyncio
from collections import Counter
from pathlib import Path
from typing import Any

import anyio
from mcp import RequestTimeoutError
from mcp.types import CallToolResult

from ss.host.config import McpConfig
from ss.host.console import Console
from ss.host.secrets import with_texts
from ss.lang.diagnostics import Diagnostic, Problem
from ss.lang.effects import Signature
from ss.lang.values import Value
from ss.mcp.client.channel import Channel, first_error
from ss.mcp.client.clocks import Clocks
from ss.mcp.client.failures import Failures, quoted
from ss.mcp.client.process import Process
from ss.mcp.client.remote import CLOSED, Exchange, Loss, Remote, unreached, watching
from ss.mcp.client.results import left_out, value_of
from ss.mcp.client.sources import Launch

MOST_TRIES: dict[Loss, int] = {"not run": 10, "cut off": 4}  # for one call
# Seconds between handshakes. A server that has answered before is given time to restart.
FIRST_PAUSES, LATER_PAUSES = (0.1, 0.5), (0.25, 0.5, 1, 1, 2, 2, 4, 4)
_MOST_REMARKS = 5  # for each tool


class Connection:
    """Calls share one channel, and those that lose it share the handshake that replaces it."""

    def __init__(self, launch: Launch, alias: str, config: McpConfig, folder: Path, console: Console) -> None:
        self.launch, self.alias, self.config, self.console = launch, alias, config, console
        self._clocks = Clocks()
        self.link = (
            Remote(launch, alias, config.call_timeout, console, self._clocks)
            if launch.url
            else Process(launch, alias, folder)
        )
        self._failures = Failures(self.link)
        self._remarks: dict[str, set[str]] = {}
        self._channels: list[Channel] = []  # those that may still be running
        self._has_connected = self._noted_reconnect = False
        self._closing = asyncio.Event()
        self._opening = asyncio.create_task(self._open(self._new_channel()))

    async def tools(self) -> list[dict[str, Any]]:
        """Wait for the server to start, and return its tools as wire JSON. Raises Fatal if it has failed."""
        return (await self._channel()).tools

    @property
    def failed(self) -> bool:
        return self._opening.done() and self._opening.result().owner.done()

    async def aclose(self) -> None:
        self._closing.set()
        for channel in self._channels:
            channel.close()
        await asyncio.wait([self._opening, *(channel.owner for channel in self._channels)])

    def abort(self) -> None:
        """Stop at once, killing a child process, without waiting for a graceful close."""
        self._closing.set()
        for channel in self._channels:
            channel.abort()
        if isinstance(self.link, Process):
            self.link.kill()

    def _new_channel(self) -> Channel:
        channel = Channel(self.link, self._clocks, self.config.start_timeout)
        self._channels = [*(each for each in self._channels if not each.owner.done()), channel]
        return channel

    async def _open(self, channel: Channel) -> Channel:
        """Wait for a channel to open, trying others while that may help. Returns the last one, open or not."""
        for pause in LATER_PAUSES if self._has_connected else FIRST_PAUSES:
            await channel.settled.wait()
            error = channel.error
            if not (error and isinstance(self.link, Remote)) or self.link.refusal(error, channel.exchange):
                break
            if not channel.exchange.loss(error) or (unreached(error) and not self._has_connected):
                break
            with anyio.move_on_after(pause):
                await self._closing.wait()
                break
            channel = self._new_channel()
        await channel.settled.wait()
        if channel.client and self._has_connected and not self._noted_reconnect:
            self._noted_reconnect = True
            self.console.note(f"Connected to the server {self.alias} again. It may have forgotten the earlier calls.")
        self._has_connected |= channel.client is not None
        return channel

    async def _channel(self) -> Channel:
        """The open channel, after a new handshake if a remote server's last one was lost. Raises Fatal."""
        while True:
            lost = self._opening.done() and (self.failed or self._opening.result().retired)
            if lost and isinstance(self.link, Remote) and self._has_connected and not self._closing.is_set():
                self._opening = asyncio.create_task(self._open(self._new_channel()))
            channel = await asyncio.shield(self._opening)
            if not channel.client:
                raise self._failures.not_started(channel.error, channel.exchange, self.config.start_timeout)
            if channel.owner.done() or self._closing.is_set():
                raise self._failures.stopped(channel.error)
            if not channel.retired:
                return channel

    async def call(self, tool: Signature, arguments: dict[str, Value]) -> Value:
        """Call a tool. A call that is lost is sent again if it was not run, or if the tool is safe to repeat."""
        losses, exchange = Counter[Loss](), Exchange()
        while True:
            channel = await self._channel()
            if losses["cut off"] and not _has_same_hints(tool, channel):  # a restart may have brought a new version
                raise self._failures.not_repeated(tool, exchange)
            outcome = await self._try(channel, tool, arguments, exchange := Exchange())
            if isinstance(outcome, CallToolResult):
                return self._value(tool, outcome)
            channel.retire()
            losses[outcome] += 1
            if outcome == "cut off" and tool.access.resume != "repeat":
                raise self._failures.not_repeated(tool, exchange)
            if losses[outcome] == MOST_TRIES[outcome]:
                raise self._failures.kept_losing(tool, outcome, losses[outcome], exchange)
            await anyio.sleep(FIRST_PAUSES[0] * (losses.total() - 1))

    async def _try(
        self, channel: Channel, tool: Signature, arguments: dict[str, Value], exchange: Exchange
    ) -> CallToolResult | Loss:
        assert channel.client
        seconds = self.config.call_timeout
        try:
            with channel.in_use(), watching(exchange), self._clocks.limit(seconds + 5):  # it may have stopped reading
                return await channel.client.call_tool(tool.listed["name"], arguments, read_timeout_seconds=seconds)
        except (RequestTimeoutError, TimeoutError):
            title = f"%{tool.name} did not answer within {seconds:g} s. It may still have done its work."
            raise Problem(title, "To wait longer, raise call_timeout under [mcp] in config.toml.") from None
        except Exception as group:
            error = first_error(group)
        if isinstance(self.link, Remote):
            if refusal := self.link.refusal(error, exchange):
                raise refusal
            if loss := exchange.loss(error):
                return loss
        elif isinstance(error, CLOSED) or channel.owner.done():
            raise self._failures.stopped(error)
        raise self._failures.of_call(tool, error, exchange)

    def _value(self, tool: Signature, result: CallToolResult) -> Value:
        wire = result.model_dump(mode="json", by_alias=True)
        if self.launch.tokens:
            wire = with_texts(wire, self.launch.hide_tokens)
        if result.is_error:
            said = "\n".join(each["text"] for each in wire["content"] if each["type"] == "text")
            reason = said or str(wire.get("structuredContent") or "the server gave no reason.")
            raise self._failures.refusal(tool, reason)
        try:
            value = value_of(wire, tool.listed)
        except ValueError as error:
            title = f"%{tool.name} gave something that a register cannot hold: {error}."
            raise Problem(title, "Tell the server's maker.") from None
        self._remark(tool, left_out(wire))
        return value

    def _remark(self, tool: Signature, text: str) -> None:
        """Warn of text that a tool sent beside its result, which no register gets. Each text is shown once."""
        shown = self._remarks.setdefault(tool.name, set())
        if text and text not in shown and len(shown) < _MOST_REMARKS:
            shown.add(text)
            title = f"%{tool.name} also said this, which is not in its result:{quoted(self.launch.hide(text))}"
            hint = "If it matters, change the call. A program gets only the structured part of an answer."
            hint += " Further remarks of this tool will not be shown." if len(shown) == _MOST_REMARKS else ""
            self.console.warn(Diagnostic(title, hint, severity="warning"))


def _has_same_hints(tool: Signature, channel: Channel) -> bool:
    now = (each.get("annotations") for each in channel.tools if each["name"] == tool.listed["name"])
    return tool.listed.get("annotations") in now
