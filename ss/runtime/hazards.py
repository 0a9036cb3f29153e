"""Read-after-write hazards: which reads a write may change, and so must not be prefetched."""

import os
from fnmatch import fnmatchcase
from glob import escape
from pathlib import Path

from ss.effects import Signature, UseTool
from ss.values import to_text


class Writes:
    """A set of pending writes, to test reads against."""

    def __init__(self, folder: Path) -> None:
        self._folder = str(folder)
        self._patterns: set[str] = set()  # of absolute paths
        self._some_file = False  # one whose name is wholly unknown
        self._anything = False

    def __bool__(self) -> bool:
        return self._anything or self._some_file or bool(self._patterns)

    def place(self, path: str) -> str:
        """A path in absolute, normalized form."""
        return os.path.normpath(os.path.join(self._folder, path))

    def add(self, tool: Signature, path: list[str | None]) -> None:
        """Record what a call may write. `path` is its file's name in pieces, with None for each unknown one."""
        access = tool.access
        if access.scout == "stop" or (access.changes == "anything" and not access.only_reads):
            self._anything = True
        elif access.changes != "files":
            return
        elif any(path):
            pattern = "".join("*" if piece is None else escape(piece) for piece in path)
            self._patterns.add(os.path.normpath(os.path.join(escape(self._folder), pattern)))
        else:
            self._some_file = True

    def add_call(self, call: UseTool) -> None:
        self.add(call.tool, [call.path])

    def may_change_file(self, place: str, read_before: bool) -> bool:
        """Whether these writes may change the file or folder at `place`.

        A write to an unknown path counts only against a file that was read before: a wrong no wastes only a call.
        """
        named = any(_matches(place, pattern) or pattern.startswith(place + os.sep) for pattern in self._patterns)
        return named or (read_before and (self._some_file or self._anything))

    def may_change(self, read: UseTool) -> bool:
        """Whether these writes may change the result of a web or server read.

        A written file counts against a read that is given its name, and against an external tool that has a closed
        world or takes no arguments.
        """
        if self._anything or not self:
            return self._anything
        texts = [to_text(value) for value in read.arguments.values()]
        if read.tool.is_external:
            if read.tool.access.closed_world or not texts:
                return True
            if any(self.may_change_file(self.place(text), False) for text in texts):
                return True
        names = {os.path.basename(text.partition("?")[0]) for text in texts}
        return any(_matches(name, os.path.basename(pattern)) for pattern in self._patterns for name in names)


def _matches(text: str, pattern: str) -> bool:
    return fnmatchcase(text, pattern) if "*" in pattern or "[" in pattern else text == pattern
