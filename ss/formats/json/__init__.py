"""JSON, and JSON Lines with an item on each line."""

from collections.abc import Callable
from pathlib import Path

from ss.formats.base import utf8
from ss.formats.plain import Text
from ss.lang import values
from ss.lang.diagnostics import Problem
from ss.lang.values import Value


class Json(Text):
    endings = (".json",)
    may_hold_csv = False
    preview = "json"

    def write(self, path: Path, data: Value, locate: Callable[[str], Path] = Path) -> bytes:
        return utf8(data if isinstance(data, str) else values.to_json(data, indent=2) + "\n")

    def check_append(self, path: str, data: Value) -> None:
        if not isinstance(data, str):
            hint = "For one item a line, end the name with .jsonl. "
            hint += "Or read its items, %append to them, and %write them all."
            raise Problem(f"Adding a line would damage {path}.", hint)


class JsonLines(Text):
    endings = (".jsonl",)

    def write(self, path: Path, data: Value, locate: Callable[[str], Path] = Path) -> bytes:
        return self.encode(path, data) if isinstance(data, list) else super().write(path, data)
