"""A small stdio MCP server on the oldest protocol, which misbehaves in the ways that its arguments name."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

sys.stdin.reconfigure(encoding="utf-8")  # as the protocol says, whatever the system's own is
WAYS = sys.argv[1:]
NAMES = {"type": "array", "items": {"type": "string"}}
ECHO = {
    "note": {"anyOf": [{"type": "string"}, {"type": "null"}]},
    "count": {"type": "integer"},
    "colour": {"$ref": "#/$defs/Colour"},
    "loud": {"type": "boolean"},
    "sizes": {"type": "array", "items": {"type": "number"}},
}


def tool(name, properties=None, required=(), **more):
    schema = {"type": "object", "properties": properties or {}, "required": list(required)}
    return {"name": name, "inputSchema": schema | {"$defs": {"Colour": {"enum": ["red", "green"]}}}, **more}


TOOLS = [
    tool("echo", ECHO, ["count"], description=f"Echo. {os.environ.get('KEY', '')}", annotations={"readOnlyHint": True}),
    tool("search", outputSchema={"type": "object", "properties": {"total": {"type": "integer"}, "hits": NAMES}}),
    tool("names", outputSchema={"type": "object", "properties": {"result": NAMES}}),
    tool("broken", outputSchema={"type": "object", "required": ["a"]}),
    tool("give", {"result": {}}, ["result"]),
    *map(tool, ["fail", "die", "hang", "offered", "odd name"]),
]
TEXT, WHOLE = {"type": "string"}, {"type": "integer"}
CITY = {"type": "object", "properties": {"days": WHOLE, "city": TEXT}, "required": ["city"]}
SCHEMAS = {
    "ref": {"$ref": "#/$defs/a~1b", "$defs": {"a/b": CITY}},
    "all": {"type": "object", "allOf": [CITY, {"properties": {"loud": {"type": "boolean"}}, "required": ["loud"]}]},
    "any": {"anyOf": [CITY, {"properties": {"zip": WHOLE}, "required": ["zip"]}]},
    "one": {"type": "object", "oneOf": [{"properties": {"by": {"const": c}}, "required": ["by"]} for c in "ab"]},
    "circle": {"type": "object", "allOf": [{"$ref": "#"}] * 30, "properties": {"a": WHOLE}},
    "open": {"type": "object", "additionalProperties": WHOLE},
    "ajar": CITY | {"additionalProperties": True},
    "odata": {"type": "object", "properties": {"$filter": TEXT, "a.b": WHOLE, "a_b": WHOLE, "2fa": TEXT}},
}
if "schemas" in WAYS:
    TOOLS = [{"name": name, "inputSchema": schema} for name, schema in SCHEMAS.items()]
    TOOLS += [tool(kind, {"x": {"type": kind}}, ["x"]) for kind in ("string", "number", "boolean", "array", "object")]
    TOOLS += map(tool, ["a/b", "a_b", "a b"])
if "malformed" in WAYS:
    TOOLS = [{"name": "bare"}]


def page(name, cursor=None):
    return {"result": {"tools": [tool(name)], "nextCursor": cursor}}


pages, BAD_CURSOR = 0, {"error": {"code": -32602, "message": "Invalid cursor"}}
PAGINGS = {
    "empty cursor": lambda cursor, n: {None: page("a", ""), "": page("b", "x"), "x": page("c")}[cursor],
    "empty cursors": lambda cursor, n: page("abc"[n - 1], "" if n < 3 else None),
    "empty restarts": lambda cursor, n: {"x": page("b", "y"), "y": page("c", "")}.get(cursor, page("a", "x")),
    "empty is refused": lambda cursor, n: BAD_CURSOR if cursor == "" else page("abc"[n - 1], "xy"[n - 1 : n]),
    "for ever": lambda cursor, n: page(f"t{n}", str(n)),
    "empty for ever": lambda cursor, n: page(f"t{n}", ""),
}


def text(value):
    return {"content": [{"type": "text", "text": value}]}


def call(name, arguments):
    structured = {"search": {"total": 1, "hits": ["a"]}, "names": {"result": ["a", "b"]}, "broken": {}}
    if name in structured:
        return {"content": [], "structuredContent": structured[name]}
    if name in ("a/b", "a_b", "a b"):
        return text(name)
    if "prints" in WAYS:
        print('working {"id": 1}...', end="")
    if name == "die":
        sys.exit(f"out of cheese {os.environ.get('KEY', '')}")
    if name == "hang":
        Path("hanging").touch()
        return None
    if name == "fail":
        return text(f"no such row {os.environ.get('KEY', '')}".strip()) | {"isError": True}
    return arguments["result"] if name == "give" else text(json.dumps(offered if name == "offered" else arguments))


with open("pids", "a") as pids:
    print(os.getpid(), file=pids)
    if "stubborn" in WAYS:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if "child" in WAYS:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # the child inherits this
        print(
            subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"], stdin=subprocess.DEVNULL).pid,
            file=pids,
        )
while "pair" in WAYS and len(Path("pids").read_text().split()) < 2:
    time.sleep(0.02)
if "noisy" in WAYS:
    print("chatter\n" * 50_000, file=sys.stderr)
    print("Welcome!", flush=True)

for line in sys.stdin:
    request = json.loads(line)
    method, params = request.get("method"), request.get("params", {})
    if "id" not in request or "mute" in WAYS:
        continue
    if method == "initialize":
        offered, about = params["capabilities"], {"name": "odd", "version": "1"}
        reply = {"result": {"protocolVersion": "2024-11-05", "capabilities": {"tools": {}}, "serverInfo": about}}
    elif method == "tools/list" and (paging := next((way for way in WAYS if way in PAGINGS), None)):
        pages += 1
        reply = PAGINGS[paging](params.get("cursor"), pages)
    elif method == "tools/list":
        at = int(params.get("cursor") or 0)
        more = {"nextCursor": "3" if "circle" in WAYS else str(at + 3)} if at + 3 < len(TOOLS) else {}
        reply = {"result": {"tools": TOOLS[at : at + 3], **more}}
    elif method == "tools/call":
        if (result := call(params["name"], params.get("arguments", {}))) is None:
            continue
        reply = {"result": result}
    elif "early" in WAYS:
        sys.exit("unknown request")
    else:
        reply = {"error": {"code": -32601, "message": "Method not found"}}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)

if "stubborn" in WAYS:
    Path("closing").touch()
    time.sleep(120)
