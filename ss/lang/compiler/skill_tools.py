"""Describes a file's skills as MCP tool definitions."""

from typing import Any

from ss.lang.compiler.program import Module
from ss.lang.effects import Signature


def offered_tools(module: Module) -> list[dict[str, Any]]:
    """The file's own skills, in its order, as the JSON of `tools/list`."""
    return [_tool(skill) for skill in module.skills().values()]


def _tool(skill: Signature) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": "object", "properties": {param.name: {} for param in skill.params}}
    if required := [param.name for param in skill.params if param.required]:
        schema["required"] = required
    return {"name": skill.name, "description": skill.about, "inputSchema": schema}
