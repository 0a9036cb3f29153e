"""A tool's result as a value."""

import json
from contextlib import suppress
from typing import Any

from ss import values
from ss.compiler.schemas import fields
from ss.values import Value


def value_of(result: dict[str, Any], tool: dict[str, Any]) -> Value:
    """Both are wire JSON. Raises ValueError for a number that a register cannot hold."""
    blocks, structured = result.get("content") or [], result.get("structuredContent")
    attached = [_attachment(block) for block in blocks if block["type"] != "text"]
    # Some servers repeat their blocks as {"content": [...]}, which says nothing more.
    if structured is None or (attached and isinstance(structured, dict) and [*structured] == ["content"]):
        parts = [_parsed(block["text"]) if block["type"] == "text" else _attachment(block) for block in blocks]
    else:
        parts = [_unwrapped(values.from_json(json.dumps(structured)), tool), *attached]
    value = parts[0] if len(parts) == 1 else parts or None
    values.check_size(value)
    return value


def _unwrapped(value: Value, tool: dict[str, Any]) -> Value:
    if isinstance(value, dict) and len(value) == 1 and len(fields(tool.get("outputSchema") or {})) <= 1:
        inside: Value = next(iter(value.values()))
        if "result" in value or ("content" in value and isinstance(inside, str)):
            return inside
    return value


def _parsed(text: str) -> Value:
    if text.lstrip().startswith(("[", "{")):
        with suppress(ValueError):  # then it is text that happens to start with a bracket
            return values.from_json(text)
    return text


def _attachment(block: dict[str, Any]) -> Value:
    given = block | block.get("resource", {})
    names = {"mimeType": "mime_type", "blob": "data"}
    kept = ("type", "uri", "name", "description", "mimeType", "text", "data", "blob")
    return {names.get(key, key): given[key] for key in kept if given.get(key) is not None}
