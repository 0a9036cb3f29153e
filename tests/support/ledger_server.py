"""A stdio MCP server with one number, which answers calls side by side and logs each to calls.txt.

While a file called `hang` exists, writes act but never answer.
"""

import json
import sys
import threading
from pathlib import Path

HINTS = {"add": {}, "put": {"idempotentHint": True}, "get": {"readOnlyHint": True}}
HINTS |= {"meet": {"readOnlyHint": True}, "meet_unhinted": {}}
SCHEMA = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
speaking, four, total = threading.Lock(), threading.Barrier(4), [0]


def say(request, **reply):
    with speaking:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)


def call(request):
    name, n = request["params"]["name"], request["params"]["arguments"]["n"]
    hanging = name in ("add", "put") and Path("hang").exists()
    with speaking, open("calls.txt", "a") as log:
        print(name, n, file=log)
    if name in ("add", "put"):
        total[0] = n + total[0] * (name == "add")
    answer = total[0]
    if name.startswith("meet"):  # it answers only when four calls are here at once
        try:
            four.wait(20)
            answer = n
        except threading.BrokenBarrierError:
            answer = "alone"
    if not hanging:
        say(request, result={"content": [{"type": "text", "text": str(answer)}]})


for line in sys.stdin:
    request = json.loads(line)
    if request["method"] == "initialize":
        about = {"name": "ledger", "version": "1"}
        say(request, result={"protocolVersion": "2025-03-26", "capabilities": {"tools": {}}, "serverInfo": about})
    elif request["method"] == "tools/list":
        tools = [{"name": name, "inputSchema": SCHEMA, "annotations": hints} for name, hints in HINTS.items()]
        say(request, result={"tools": tools})
    elif request["method"] == "tools/call":
        threading.Thread(target=call, args=(request,), daemon=True).start()
    elif "id" in request:
        say(request, error={"code": -32601, "message": "Method not found"})
