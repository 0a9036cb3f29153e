"""A server's list of tools, gathered from all its pages."""

import json
from typing import Any

from mcp import Client, MCPError
from mcp.types import INVALID_PARAMS

from ss.lang.diagnostics import Fatal
from ss.mcp.client.sources import Launch

MOST_PAGES = 1_000
_LISTED = {"name", "description", "input_schema", "output_schema", "annotations"}


async def list_tools(client: Client, launch: Launch, alias: str) -> list[dict[str, Any]]:
    """The tools as wire JSON. Raises Fatal if the pages never end.

    An empty cursor is a cursor. Some servers mean "no more" by it, and show that by refusing it or starting over.
    """
    tools: dict[str, dict[str, Any]] = {}
    cursor: str | None = None
    followed = set[str]()
    for _ in range(MOST_PAGES):
        try:
            page = await client.list_tools(cursor=cursor)
        except MCPError as error:
            if cursor == "" and error.code == INVALID_PARAMS:
                break
            raise
        known = len(tools)
        for tool in page.tools:
            listed = tool.model_dump(mode="json", by_alias=True, exclude_none=True, include=_LISTED)
            tools[json.dumps(listed)] = _hidden(listed, launch)
        circling = page.next_cursor in followed and len(tools) == known
        if page.next_cursor is None or (circling and cursor == ""):
            break
        if circling:
            raise Fatal(f"The server {alias} lists its tools in an endless circle.", "Tell its maker.")
        followed.add(cursor := page.next_cursor)
    else:
        raise Fatal(
            f"The server {alias} has not ended its list of tools after {MOST_PAGES:,} pages.", "Tell its maker."
        )
    return list(tools.values())


def _hidden(data: Any, launch: Launch, key: str = "") -> Any:
    """Mask secrets in a tool's definition. It gets stored, and a server may quote its settings in it."""
    if isinstance(data, dict):
        return {name: _hidden(each, launch, name) for name, each in data.items()}
    if isinstance(data, list):
        return [_hidden(each, launch, key) for each in data]
    if not isinstance(data, str):
        return data
    return launch.hide(data) if key in ("description", "title", "default", "examples") else launch.hide_tokens(data)
