"""JSON of a long list, made piece by piece, so that a large table is never held a second time as one text."""

import json
from collections.abc import Callable, Iterator
from typing import Any

_STEP = 5_000  # items; their JSON is longer than what a journal keeps of a tool's arguments
_FEW, _DEPTH = 20, 3  # how far to look for a long list


def is_long(value: Any, depth: int = _DEPTH) -> bool:
    """Whether it is a long list, or holds one near its top."""
    if not isinstance(value, (list, dict)):
        return False
    if len(value) > _FEW or not depth:
        return isinstance(value, list) and len(value) > _STEP
    return any(is_long(each, depth - 1) for each in (value.values() if isinstance(value, dict) else value))


def pieces(value: Any, seal: Callable[[str], str] = str) -> Iterator[str]:
    """Joined, they are `seal(json.dumps(value))`."""
    if not is_long(value):
        yield seal(json.dumps(value))
    elif isinstance(value, dict):
        for at, (name, item) in enumerate(value.items()):
            yield f"{', ' if at else '{'}{seal(json.dumps(name))}: "
            yield from pieces(item, seal)
        yield "}"
    else:
        for at in range(0, len(value), _STEP if len(value) > _STEP else 1):
            yield ", " if at else "["
            if len(value) > _STEP:
                yield seal(json.dumps(value[at : at + _STEP]))[1:-1]
            else:
                yield from pieces(value[at], seal)
        yield "]"


def abridged(value: Any) -> Any:
    """The value with only the start of each long list."""
    if not is_long(value):
        return value
    if isinstance(value, dict):
        return {name: abridged(item) for name, item in value.items()}
    return value[:_STEP] if len(value) > _STEP else [*map(abridged, value)]
