"""The connection to one MCP server: starting it, listing its tools, calling them and closing it."""

import asyncio
import logging
from itertools import takewhile
from pathlib import Path
from typing import Any

import anyio
from mcp import Client, ConnectionClosedError, MCPError, RequestTimeoutError, SessionNotFoundError
from mcp.types import Implementation
from pydantic import ValidationError

from ss.config import McpConfig
from ss.console import Console
from ss.diagnostics import Diagnostic, Fatal, Problem, shorten
from ss.effects import Signature
from ss.tools.mcp.process import Process
from ss.tools.mcp.remote import Remote
from ss.tools.mcp.results import left_out, value_of
from ss.tools.mcp.sources import Launch
from ss.tools.mcp.wire import MALFORMED
from ss.values import Value
from ss.version import VERSION

for _name in ("mcp", "client"):  # the SDK logs a traceback for every stray line that a server prints
    logging.getLogger(_name).addHandler(logging.NullHandler())

_LISTED = {"name", "description", "input_schema", "output_schema", "annotations"}
_MOST_REMARKS = 5  # for each tool


class Connection:
    """One server's client. The SDK's must be entered and left in one task, so each server has a task that owns it."""

    def __init__(self, launch: Launch, alias: str, config: McpConfig, folder: Path, console: Console) -> None:
        self.launch, self.alias, self.config, self.console = launch, alias, config, console
        self._remarks: dict[str, set[str]] = {}
        self.link = Remote(launch, alias, config.call_timeout) if launch.url else Process(launch, alias, folder)
        self._client: Client | None = None
        self._tools: list[dict[str, Any]] = []
        self._failure: Fatal | None = None
        self._settled = asyncio.Event()
        self._scope = anyio.CancelScope()
        self._closing = asyncio.Event()
        self._owner = asyncio.create_task(self._own())

    async def tools(self) -> list[dict[str, Any]]:
        """Wait for the server to start, and return its tools as wire JSON. Raises Fatal if it has failed."""
        await self._settled.wait()
        if self._failure:  # a copy, since each caller adds its own line
            raise Fatal(self._failure.diagnostic.title, self._failure.diagnostic.hint)
        return self._tools

    @property
    def failed(self) -> bool:
        return self._failure is not None

    async def aclose(self) -> None:
        self._closing.set()
        self._scope.deadline = anyio.current_time() + (10 if self._client else 0)
        await asyncio.wait([self._owner])

    def abort(self) -> None:
        """Stop at once, killing a child process, without waiting for a graceful close."""
        self._scope.cancel()
        if isinstance(self.link, Process):
            self.link.kill()

    async def _own(self) -> None:
        try:
            with self._scope:
                if not self._closing.is_set():
                    self._scope.deadline = anyio.current_time() + self.config.start_timeout
                try:
                    await self._serve("auto")
                except Exception as error:
                    # A server on an early SDK dies of the question that asks for its protocol version.
                    if self._client or self.launch.url or not isinstance(_first(error), MCPError):
                        raise
                    await self._serve("legacy")
            if not self._client:
                title = f"The server {self.alias} did not answer within {self.config.start_timeout:g} s of its start."
                hint = "If it is still downloading, try again, or raise start_timeout under [mcp] in config.toml."
                self._failure = Fatal(title + self._tail(), hint)
        except Exception as error:
            self._failure = self._stopped(_first(error)) if self._client else self._not_started(_first(error))
        finally:
            self._failure = self._failure or Fatal(f"The server {self.alias} has been closed.", "Run it again.")
            self._settled.set()

    async def _serve(self, mode: str) -> None:
        # With no callbacks the client offers no sampling: that is the infer promise.
        client = Client(self.link.connect(), mode=mode, client_info=Implementation(name="strusky", version=VERSION))
        async with client:
            self._tools = await self._list(client)
            self._client, self._scope.deadline = client, float("inf")
            self._settled.set()
            await self._closing.wait()

    async def _list(self, client: Client) -> list[dict[str, Any]]:
        tools: list[dict[str, Any]] = []
        cursors: list[str | None] = [None]
        while True:
            page = await client.list_tools(cursor=cursors[-1])
            for tool in page.tools:
                tools.append(
                    self._hidden(tool.model_dump(mode="json", by_alias=True, exclude_none=True, include=_LISTED))
                )
            if not page.next_cursor:
                return tools
            if page.next_cursor in cursors:
                raise Fatal(f"The server {self.alias} lists its tools in an endless circle.", "Tell its maker.")
            cursors.append(page.next_cursor)

    def _hidden(self, data: Any, key: str = "") -> Any:
        """Mask secrets in a tool's definition. It gets stored, and a server may quote its settings in it."""
        if isinstance(data, dict):
            return {name: self._hidden(each, name) for name, each in data.items()}
        if isinstance(data, list):
            return [self._hidden(each, key) for each in data]
        prose = isinstance(data, str) and key in ("description", "title", "default", "examples")
        return self.launch.hide(data) if prose else data

    async def call(self, tool: Signature, arguments: dict[str, Value]) -> Value:
        await self.tools()
        assert self._client
        seconds = self.config.call_timeout
        try:
            with anyio.fail_after(seconds + 5):  # for a server that has stopped reading, too
                result = await self._client.call_tool(tool.listed["name"], arguments, read_timeout_seconds=seconds)
        except (RequestTimeoutError, TimeoutError):
            title = f"%{tool.name} did not answer within {seconds:g} s. It may still have done its work."
            raise Problem(title, "To wait longer, raise call_timeout under [mcp] in config.toml.") from None
        except Exception as error:
            raise self._call_failed(tool, _first(error)) from None
        wire = result.model_dump(mode="json", by_alias=True)
        if result.is_error:
            said = "\n".join(each["text"] for each in wire["content"] if each["type"] == "text")
            raise self._refusal(tool, said or str(wire.get("structuredContent") or "the server gave no reason."))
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
            title = f"%{tool.name} also said this, which is not in its result:{_quoted(self.launch.hide(text))}"
            hint = "If it matters, change the call. A program gets only the structured part of an answer."
            hint += " Further remarks of this tool will not be shown." if len(shown) == _MOST_REMARKS else ""
            self.console.warn(Diagnostic(title, hint, severity="warning"))

    def _refusal(self, tool: Signature, reason: str, hint: str = "") -> Problem:
        hint = hint or f"Check the values that it is given: {tool}"
        return Problem(f"%{tool.name} failed: {shorten(self.launch.hide(reason), 4000)}", hint)

    def _call_failed(self, tool: Signature, error: BaseException) -> Problem:
        if isinstance(self.link, Remote) and (fatal := self.link.fatal(error)):
            return fatal
        gone = (ConnectionClosedError, SessionNotFoundError, anyio.ClosedResourceError, anyio.BrokenResourceError)
        if isinstance(error, gone) or self._owner.done():
            return self._stopped(error)
        if isinstance(error, MCPError) and not _malformed(error):
            return self._refusal(tool, self._reason(error), self.link.advice() if isinstance(self.link, Remote) else "")
        title = f"%{tool.name} was called, but no usable result came back: {self._reason(error)}"
        return Problem(title, "It may have done its work. If this happens again, tell the server's maker.")

    def _reason(self, error: BaseException) -> str:
        if isinstance(error, ValidationError):
            place = takewhile(lambda step: not str(step)[:1].isupper(), error.errors()[0]["loc"])  # then a class's name
            return f"{MALFORMED}, at {shorten(self.launch.hide('.'.join(map(str, place)))) or 'its top'}."
        status = f" (HTTP {self.link.status})" if isinstance(self.link, Remote) and self.link.status >= 300 else ""
        return shorten(self.launch.hide(str(error)).partition("\n")[0] or type(error).__name__, 1000) + status

    def _tail(self) -> str:
        tail = self.link.tail() if isinstance(self.link, Process) else ""
        return f"\n  Its last words:{_quoted(tail)}" if tail else ""

    def _stopped(self, error: BaseException) -> Fatal:
        reason = "" if isinstance(error, ConnectionClosedError) else f" ({self._reason(error)})"
        title = f"The server {self.alias} has stopped{reason}, so its tools cannot be called.{self._tail()}"
        return Fatal(title, "Run the program again. If the server stops again, tell its maker.")

    def _not_started(self, error: BaseException) -> Fatal:
        if isinstance(error, Fatal):
            return error
        if _malformed(error):
            title = f"The server {self.alias} cannot be used: {self._reason(error).rstrip('.')}.{self._tail()}"
            return Fatal(title, "Try another version of it, or tell its maker.")
        if isinstance(self.link, Remote):
            title = f"The server {self.alias} did not answer as an MCP server: {self._reason(error)}"
            hint = self.link.advice() or "Check its address, which often ends in /mcp."
            return self.link.fatal(error) or Fatal(title, hint)
        tail, hint = self._tail(), "Check its command, arguments and settings against its instructions."
        package = next((each for each in self.launch.args if not each.startswith("-")), "")
        misplaced = self.link.installer == "uvx" and package.startswith("@")
        absent = any(sign in tail for sign in ("not found in the package registry", "E404", "ETARGET", "no version of"))
        if misplaced or (self.link.installer and absent):
            title = f"The server {self.alias} cannot start: there is no package {self.launch.hide(package)}"
            hint = "Check its name and version. uvx:// takes Python packages, and npx:// takes those from npm."
            hint += " A name that starts with @ is never a Python package." if misplaced else ""
            return Fatal(f"{title} for {self.link.installer}.{tail}", hint)
        reason = "it ended before it answered" if isinstance(error, ConnectionClosedError) else self._reason(error)
        return Fatal(f"The server {self.alias} could not start: {reason.rstrip('.')}.{tail}", hint)


def _quoted(text: str) -> str:
    lines = shorten(text, 4000).expandtabs(4).splitlines()
    return "".join("\n    " + "".join(filter(str.isprintable, line)) for line in lines)


def _malformed(error: BaseException) -> bool:
    return isinstance(error, ValidationError) or str(error) == MALFORMED


def _first(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
