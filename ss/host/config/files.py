"""Finds config.toml and parses its TOML."""

import os
import re
from pathlib import Path
from typing import Any

from ss.host.config.environment import VARIABLE, user_config
from ss.host.config.settings import Config
from ss.host.disk import read_text
from ss.lang.diagnostics import Diagnostic, Problem, Refused, Span


def load_config(path: Path | None, program: Path | None, needs_keys: bool = True, folder: Path = Path()) -> Config:
    """Read `path`, or else the first config.toml in the working `folder`, the program's folder or the user's."""
    found = path is None
    if path is None:
        places = [folder / "config.toml", *([program.parent / "config.toml"] if program else []), user_config()]
        if (path := next(filter(os.path.isfile, places), None)) is None:
            return Config()
    try:
        text = read_text(path, 1_000_000)
    except Problem as problem:
        raise Refused(problem.diagnostics) from None
    from_folder = found and os.path.realpath(path) != os.path.realpath(user_config())
    return parse_config(text, path, needs_keys).but(from_folder=from_folder)


def parse_config(text: str, path: Path, needs_keys: bool = True) -> Config:
    """The settings that `text` holds. Raises Refused with the mistakes in it.

    Without `needs_keys`, as when workers hold them, a model whose key is in an unset variable has none.
    """
    import tomllib

    from ss.host.config.pasted import cause_of
    from ss.host.config.reader import read_config

    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        lines = text.rstrip("\n ").split("\n")
        place = re.search(r"at line (\d+), column (\d+)", str(error))
        line, column = (min(int(place[1]), len(lines)), int(place[2])) if place else (len(lines), len(text) + 1)
        reason = re.sub(r" \(at .*", "", str(error))
        hint = 'Write each setting once, as name = "value", with straight quotes. Use / in paths, not \\.'
        if re.match(r"\s*\[\s*sites\.[^\"']", lines[line - 1]):
            hint = 'Put the address in straight quotes, as in [sites."https://hooks.example.com"].'
        title, hint, line = cause_of(lines, line, column) or (f"This is not valid TOML: {reason}.", hint, line)
        raise Refused([Diagnostic(title, hint, Span(str(path), line))]) from None
    if not needs_keys:
        _drop_unset_keys(data)
    return read_config(data, path, text)


def _drop_unset_keys(data: dict[str, Any]) -> None:
    named = data["models"].values() if isinstance(data.get("models"), dict) else ()
    for table in (*map(data.get, ("llm", "decoder", "inference")), *named):
        key = table.get("api_key") if isinstance(table, dict) else None
        if table and isinstance(key, str) and not all(name in os.environ for name in VARIABLE.findall(key)):
            table["api_key"] = ""
