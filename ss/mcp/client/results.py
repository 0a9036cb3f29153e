"""A tool's result as a value."""

import json
import re
from contextlib import suppress
from typing import Any

from ss.lang import values
from ss.lang.compiler.json_schema import fields, merged
from ss.lang.values import Value


def value_of(result: dict[str, Any], tool: dict[str, Any]) -> Value:
    """Convert a tool's result to a value. Both arguments are wire JSON.

    Raises ValueError for a number that a register cannot hold.
    """
    blocks, structured = result.get("content") or [], _structured(result)
    attached = [_attachment(block) for block in blocks if block["type"] != "text"]
    if structured is None:
        parts = [_parsed(block["text"]) if block["type"] == "text" else _attachment(block) for block in blocks]
    else:
        parts = [_unwrapped(values.from_json(json.dumps(structured)), tool), *attached]
    value = parts[0] if len(parts) == 1 else parts or None
    values.check_size(value)
    return value


def left_out(result: dict[str, Any]) -> str:
    """The text beside structured content that says something more, and is not just a copy in another layout."""
    if (structured := _structured(result)) is None:
        return ""
    texts = [block["text"] for block in result.get("content") or [] if block["type"] == "text"]
    same = [structured, *(structured.values() if isinstance(structured, dict) else ())]
    if not (texts := [text for text in texts if text not in same and _parsed(text) not in same]):
        return ""
    known = _words(structured)
    return "\n".join(text for text in texts if not (_words(_parsed(text)) <= known or _words(text) <= known))


def _words(data: Any) -> set[str]:
    parts, words = [data], set[str]()
    while parts:
        if isinstance(part := parts.pop(), (list, dict)):
            parts += [*part, *part.values()] if isinstance(part, dict) else part
        else:
            words.update(re.findall(r"\d+\.\d+|\w+", (part if isinstance(part, str) else json.dumps(part)).lower()))
    return {word.removesuffix(".0") for word in words}


def _structured(result: dict[str, Any]) -> Any:
    """A result's structured content, or None if it only repeats the blocks as {"content": [...]}, as some do."""
    structured, mixed = result.get("structuredContent"), any(b["type"] != "text" for b in result.get("content") or [])
    return None if mixed and isinstance(structured, dict) and [*structured] == ["content"] else structured


def _unwrapped(value: Value, tool: dict[str, Any]) -> Value:
    if isinstance(value, dict) and len(value) == 1 and len(fields(merged(tool.get("outputSchema") or {}))) <= 1:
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
