"""What a program can call, for people and as JSON."""

from ss.compiler.keys import mask
from ss.compiler.schemas import fields, result_schema, wanted
from ss.effects import Param, Signature


def _origin(tool: Signature) -> str:
    if tool.server:
        return f"Server {tool.server.alias} ({mask(tool.server.source)})"
    return "Skills" if tool.reach == "skill" else "Standard tools"


def _takes(tool: Signature, param: Param) -> str:
    schema = tool.listed.get("inputSchema") or {}
    return wanted(fields(schema).get(param.name), schema) if tool.server else param.kind


def as_text(tools: list[Signature]) -> str:
    groups: dict[str, list[str]] = {}
    for tool in tools:
        lines = groups.setdefault(_origin(tool), [])
        lines += [f"  {tool}", *([f"      {tool.about}"] if tool.about else [])]
        if tool.server:
            lines += (f"      ${param.name}: {_takes(tool, param)}" for param in tool.params)
        if result := result_schema(tool.listed):
            inside = f" with {', '.join(fields(result))}" if fields(result) else ""
            lines.append(f"      Gives {wanted(result, tool.listed['outputSchema'])}{inside}.")
    return "\n\n".join("\n".join([f"{heading}:", *lines]) for heading, lines in groups.items())


def as_json(tool: Signature) -> dict[str, object]:
    return {
        "name": tool.name,
        "signature": str(tool),
        "description": tool.about,
        "parameters": [{"name": p.name, "takes": _takes(tool, p), "required": p.required} for p in tool.params],
        "reach": tool.reach,
        "server": tool.server.alias if tool.server else None,
    }
