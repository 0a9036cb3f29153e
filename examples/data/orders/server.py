"""A made-up shop as an MCP server. It uses no library, so that any Python can run it."""

import json
import sys
from typing import Any

ITEMS = ["kettle", "lamp", "rug", "stool", "teapot", "vase", "clock"]
ORDERS = [{"id": f"A-{number}", "item": item, "total": 10 * number} for number, item in enumerate(ITEMS, 1)]
PAGE = 3
TOOL = {
    "name": "list_orders",
    "description": "One page of orders. Pass its next_cursor to get the next; the last page has none.",
    "inputSchema": {"type": "object", "properties": {"cursor": {"type": "string"}}},
    "annotations": {"readOnlyHint": True},
}


def list_orders(cursor: str) -> dict[str, Any]:
    if not cursor.isdecimal():
        return {"content": [{"type": "text", "text": "That cursor is not one of ours."}], "isError": True}
    end = int(cursor) + PAGE
    page = {"orders": ORDERS[int(cursor) : end], "next_cursor": str(end) if end < len(ORDERS) else None}
    return {"content": [{"type": "text", "text": json.dumps(page)}]}


def answer(method: str, params: dict[str, Any]) -> dict[str, Any]:
    if method == "initialize":
        about = {"name": "shop", "version": "1"}
        return {"result": {"protocolVersion": "2024-11-05", "capabilities": {"tools": {}}, "serverInfo": about}}
    if method == "tools/list":
        return {"result": {"tools": [TOOL]}}
    if method == "tools/call":
        return {"result": list_orders(params.get("arguments", {}).get("cursor", "0"))}
    return {"error": {"code": -32601, "message": "No such method."}}


for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        reply = answer(request["method"], request.get("params", {}))
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
