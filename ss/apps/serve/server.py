"""An MCP server made from a list of tool definitions and a function that calls them."""

import json
import os
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeAlias

import anyio
from mcp import types
from mcp.server import Server

from ss.host.version import VERSION
from ss.lang import values
from ss.lang.diagnostics import Problem, StruskyError, counted, nearest, shorten
from ss.lang.masking import masked
from ss.lang.values import Value

Definition: TypeAlias = dict[str, Any]  # one entry of `tools/list`
ToolCaller: TypeAlias = Callable[[str, dict[str, Value]], Awaitable[Value]]

JOBS = 16


def build_server(name: str, tools: Sequence[Definition], call: ToolCaller, jobs: int = JOBS) -> Server[Any]:
    """Build an MCP server that runs at most `jobs` calls at once.

    `call` only ever gets a listed tool, with its required arguments and no unknown ones.
    """
    by_name = {tool["name"]: tool for tool in tools}
    listed = [types.Tool.model_validate(tool | {"outputSchema": _wrapper(tool["name"])}) for tool in tools]
    slots = anyio.Semaphore(jobs)

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed)

    async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            if params.name not in by_name:
                hint = f"{_guess(params.name, list(by_name))}The tools are: {', '.join(by_name)}."
                raise Problem(f"This server has no tool called `{shorten(params.name)}`.", hint)
            arguments = _checked(by_name[params.name], params.arguments or {})
            async with slots:
                return _result(await call(params.name, arguments))
        except StruskyError as error:
            return _failure("\n\n".join(str(masked(each)) for each in error.diagnostics))
        except Exception as error:
            if os.environ.get("STRUSKY_DEBUG"):
                raise
            hint = "Start the server again with STRUSKY_DEBUG=1 and report what that prints."
            return _failure(str(Problem(f"Strusky could not go on: {type(error).__name__}.", hint)))

    return Server(name, version=VERSION, on_list_tools=list_tools, on_call_tool=call_tool)


def _wrapper(name: str) -> dict[str, Any]:
    """The schema that the SDK gives a wrapped value, by which clients know to unwrap it."""
    properties = {"result": {"title": "Result"}}
    return {"type": "object", "title": f"{name}Output", "properties": properties, "required": ["result"]}


def _guess(name: str, known: list[str]) -> str:
    return f"Did you mean `{meant}`? " if (meant := nearest(name, known)) else ""


def _checked(tool: Definition, arguments: dict[str, Any]) -> dict[str, Value]:
    name, schema = tool["name"], tool["inputSchema"]
    known = list(schema.get("properties", {}))
    usage = f"Its parameters are: {', '.join(known)}." if known else "It takes no arguments."
    for given in arguments:
        if given not in known:
            raise Problem(f"{name} has no parameter called `{shorten(given)}`.", _guess(given, known) + usage)
    if missing := [each for each in schema.get("required", []) if each not in arguments]:
        raise Problem(f"{name} is missing {counted(len(missing), 'argument')}: {', '.join(missing)}.", usage)
    values.check_size(arguments)
    try:
        return {key: values.from_json(json.dumps(value)) for key, value in arguments.items()}
    except ValueError as error:
        raise Problem(f"{name} cannot take these arguments: {error}.", "Send such a number as text.") from None


def _result(value: Value) -> types.CallToolResult:
    text = values.to_text(value)
    try:
        text.encode()
    except UnicodeEncodeError:  # it would break the connection for every call
        hint = "Look for half of a \\u pair in JSON, or a file name that is not UTF-8."
        raise Problem("The result holds a broken character, so it cannot be sent.", hint) from None
    return types.CallToolResult(content=[types.TextContent(text=text)], structured_content={"result": value})


def _failure(text: str) -> types.CallToolResult:
    sendable = text.encode(errors="backslashreplace").decode()
    return types.CallToolResult(content=[types.TextContent(text=sendable)], is_error=True)
