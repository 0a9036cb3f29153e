"""Repairs a server's messages on their way to the SDK, which would drop those that are slightly wrong."""

import re
from contextlib import suppress
from typing import Any, TextIO

from anyio.abc import ObjectReceiveStream
from mcp import types
from mcp.shared.message import SessionMessage
from pydantic import ValidationError
from pydantic_core import to_json

MALFORMED = "its answer is not in the form that MCP lays down"

_OPENING = re.compile(r'\{\s*"(?:jsonrpc|id|result|error|method|params)"\s*:')


class RepairedStream(ObjectReceiveStream[SessionMessage | Exception]):
    """A stream of a server's messages, repaired. `log` gets whatever a child process prints between them."""

    def __init__(self, stream: Any, log: TextIO | None = None) -> None:
        self._stream, self._log = stream, log

    async def aclose(self) -> None:
        await self._stream.aclose()

    async def receive(self) -> SessionMessage | Exception:
        item: SessionMessage | Exception = await self._stream.receive()
        if isinstance(item, ValidationError) and self._log:
            stray, message = _salvaged(item)
            print(stray, file=self._log, flush=True)
            item = message or item
        if isinstance(item, SessionMessage) and isinstance(item.message, types.JSONRPCResponse):
            _state_types(item.message.result.get("tools"))
        return item


def _salvaged(error: ValidationError) -> tuple[str, SessionMessage | None]:
    """Split an invalid line into its stray text and any answer in it, which a call may be waiting for."""
    whole = (each for each in error.errors() if len(each["loc"]) <= 1 + (each["type"] == "missing"))
    line = next((each["input"] for each in whole), "")
    if isinstance(line, str):  # text printed with no line end runs into the next message
        for opening in _OPENING.finditer(line):
            with suppress(ValueError):
                message = types.jsonrpc_message_adapter.validate_json(line[opening.start() :], by_name=False)
                return line[: opening.start()], SessionMessage(message)
        return line, None
    if isinstance(line, dict) and "method" not in line and {"jsonrpc", "result"} & set(line):
        with suppress(ValueError):
            reason = types.ErrorData(code=types.PARSE_ERROR, message=MALFORMED)
            return "", SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=line.get("id"), error=reason))
    return to_json(line).decode(), None


def _state_types(tools: object) -> None:
    """Give each input schema a `type`. Generators omit it beside `$ref` and `anyOf`, and the SDK refuses the list."""
    for tool in tools if isinstance(tools, list) else ():
        if isinstance(tool, dict) and isinstance(schema := tool.get("inputSchema"), dict):
            schema.setdefault("type", "object")
