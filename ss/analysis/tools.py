"""What a program can call, for people and as JSON."""

from collections.abc import Iterable

from ss.compiler.schemas import Inputs, fields, result_schema, wanted
from ss.effects import Param, Signature
from ss.masking import mask
from ss.values import to_json

_GROUPS = {
    "Files": ("read", "write"),
    "The web": ("network",),
    "Memory": ("memory",),
    "The screen, questions and time": ("console", "pause", "clock"),
    "Commands": ("shell",),
    "Lists, records, texts, numbers and dates": ("pure",),
}
_INTRODUCTION = """# Standard tools

Arguments go by position or by name, as in `%sort $rows by="total"`. Those in `[ ]` may be left out.
[Files](files.md), [the web](web.md), [memory](memory.md) and [the language](language.md) have the details.

This page is generated from the tools. To renew it: `strusky help tools > docs/tools.md`
"""


def reference(tools: Iterable[Signature]) -> str:
    """The manual's page on the standard tools."""
    ordered, parts = sorted(tools, key=lambda tool: tool.name), [_INTRODUCTION]
    for heading, reaches in _GROUPS.items():
        rows = "".join(f"| `{tool}` | {tool.about} |\n" for tool in ordered if tool.access.reach in reaches)
        parts.append(f"## {heading}\n\n| Tool | What it does |\n|---|---|\n{rows}")
    return "\n".join(parts)


def _origin(tool: Signature) -> str:
    if tool.server:
        return f"Server {tool.server.alias} ({mask(tool.server.source)})"
    return "Skills" if tool.is_skill else "Standard tools"


def _takes(tool: Signature, param: Param) -> str:
    inputs = Inputs(tool.listed)
    return wanted(inputs.schemas[param.name], inputs.root) if tool.server else param.kind


def _respelled(name: str, theirs: str) -> str:
    return "" if name == theirs else f" (the server calls it {to_json(theirs)})"


def as_text(tools: list[Signature]) -> str:
    groups: dict[str, list[str]] = {}
    for tool in tools:
        lines = groups.setdefault(_origin(tool), [])
        theirs = _respelled(tool.name.removeprefix(f"{tool.server.alias}."), tool.listed["name"]) if tool.server else ""
        lines += [f"  {tool}{theirs}", *([f"      {tool.about}"] if tool.about else [])]
        if tool.server:
            keys = Inputs(tool.listed).keys
            for param in tool.params:
                theirs = _respelled(param.name, keys.get(param.name, param.name))
                lines.append(f"      ${param.name}: {_takes(tool, param)}{theirs}")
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
        "reach": tool.access.reach,
        "server": tool.server.alias if tool.server else None,
    }
