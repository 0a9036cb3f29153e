"""Finds config.toml and parses its TOML."""

import os
import re
from dataclasses import replace
from pathlib import Path

from ss.config.environment import user_config
from ss.config.settings import Config
from ss.diagnostics import Diagnostic, Problem, Refused, Span
from ss.disk import read_text


def load_config(path: Path | None, program: Path | None) -> Config:
    """Read `path`, or else the first config.toml in the current folder, the program's folder or the user's."""
    found = path is None
    if path is None:
        places = [Path("config.toml"), *([program.parent / "config.toml"] if program else []), user_config()]
        if (path := next(filter(os.path.isfile, places), None)) is None:
            return Config()
    try:
        text = read_text(path, 1_000_000)
    except Problem as problem:
        raise Refused(problem.diagnostics) from None
    from_folder = found and os.path.realpath(path) != os.path.realpath(user_config())
    return replace(parse_config(text, path), from_folder=from_folder)


def parse_config(text: str, path: Path) -> Config:
    """The settings that `text` holds. Raises Refused with the mistakes in it."""
    import tomllib

    from ss.config.pasted import cause_of
    from ss.config.reader import read_config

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
    return read_config(data, path, text)
