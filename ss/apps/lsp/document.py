"""One version of an open file, and positions in its text."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lsprotocol import types
from pygls.uris import from_fs_path, to_fs_path
from pygls.workspace import PositionCodec

from ss.lang.syntax.lexer import Token, tokenize


@dataclass(frozen=True)
class Document:
    """Lines and columns count from 0, and a column counts characters. `codec` has the client's own units."""

    uri: str
    text: str
    version: int | None
    path: Path
    folder: Path  # where its paths start, and where its config is looked for first
    codec: PositionCodec

    @cached_property
    def lines(self) -> list[str]:
        return re.split(r"\r\n|\r|\n", self.text)  # pygls would also cut at a form feed, and at U+2028

    def line(self, number: int) -> str:
        return self.lines[number] if number < len(self.lines) else ""

    def column(self, position: types.Position) -> int:
        line = self.line(position.line)
        inside = types.Position(0, min(position.character, self.codec.client_num_units(line)))
        return self.codec.position_from_client_units([line], inside).character

    def position(self, line: int, column: int) -> types.Position:
        return types.Position(line, self.codec.client_num_units(self.line(line)[:column]))

    def range(self, line: int, start: int, end: int) -> types.Range:
        return types.Range(self.position(line, start), self.position(line, end))

    def whole(self) -> types.Range:
        return types.Range(types.Position(0, 0), self.position(len(self.lines) - 1, len(self.lines[-1])))

    def range_of(self, line: int, source: str = "") -> types.Range:
        """The place of a statement that starts on this line. If `source` is not there, the line's whole text."""
        text, (first, *rest) = self.line(line), source.split("\n")
        if not first or (start := text.find(first)) < 0:
            return self.range(line, len(text) - len(text.lstrip()), len(text))
        end = len(rest[-1]) if rest else start + len(first)
        return types.Range(self.position(line, start), self.position(line + len(rest), end))

    def tool_at(self, position: types.Position) -> Token | None:
        column, tokens = self.column(position), tokenize(self.line(position.line))
        return next((each for each in tokens if each.kind == "tool" and each.start <= column <= each.end), None)

    def uri_of(self, path: Path) -> str:
        """Another file's address, spelled as the editor spells this one's: its folder may be behind a link."""
        if (own := file_of(self.uri)) and path.is_relative_to(self.folder):
            path = Path(os.path.normpath(own.parent / os.path.relpath(path, self.path.parent)))
        return from_fs_path(str(path)) or path.as_uri()


def file_of(uri: str) -> Path | None:
    """None for a text that is no file yet."""
    return Path(path) if (path := to_fs_path(uri)) else None


def place_of(uri: str, folders: list[Path]) -> tuple[Path, Path]:
    """A document's path and working folder: the innermost workspace folder that holds it, or else its own."""
    path = file_of(uri) or next(iter(folders), Path.cwd()) / "Untitled.ss"
    folder = max(filter(path.is_relative_to, folders), key=lambda each: len(each.parts), default=path.parent)
    real = Path(os.path.realpath(folder))  # as a terminal has it, so that the same agreements hold
    return real / path.relative_to(folder), real
