"""A stdio MCP server whose tools are whatever a JSON file lists. Each one gives back its arguments."""

import json
import sys
from pathlib import Path

for line in sys.stdin:
    request = json.loads(line)
    if "id" not in request:
        continue
    method, params = request["method"], request.get("params") or {}
    if method == "initialize":
        about = {"name": "changing", "version": "1"}
        reply = {"result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about}}
    elif method == "tools/list":
        reply = {"result": {"tools": json.loads(Path(sys.argv[1]).read_text())}}
    elif method == "tools/call":
        reply = {"result": {"content": [{"type": "text", "text": " ".join(map(str, params["arguments"].values()))}]}}
    else:
        reply = {"error": {"code": -32601, "message": "Method not found"}}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
