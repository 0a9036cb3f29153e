"""Read-after-write hazards: which reads a write may change, and so must not be made early."""

import os
from fnmatch import fnmatchcase
from functools import lru_cache
from glob import escape
from pathlib import Path
from urllib.parse import urlsplit

from ss.host.loopback import is_loopback
from ss.lang.effects import Signature, UseTool
from ss.lang.values import to_text

_LONGEST_PATH = 4096


class Places:
    """Resolves a program's paths, so that two names for one file compare as equal."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.of = lru_cache(1024)(self._resolve)

    def _resolve(self, path: str) -> str:
        try:
            return os.path.realpath(os.path.join(self._folder, os.path.expanduser(path)))
        except ValueError:  # no file has such a name
            return path


class Writes:
    """A set of pending writes, to test reads against. Case is ignored, as some disks ignore it."""

    def __init__(self, places: Places) -> None:
        self._places = places
        self._patterns: set[str] = set()  # of resolved paths
        self._anything = False

    def __bool__(self) -> bool:
        return self._anything or bool(self._patterns)

    def add(self, tool: Signature, paths: list[list[str | None]]) -> None:
        """Record what a call may write. Each path is in pieces, with None for each unknown one."""
        access = tool.access
        if access.scout == "stop" or access.acts_elsewhere:
            self._anything = True
        elif access.changes == "files":
            if access.source and paths:  # it may go into the folder there
                paths = [*paths, [*paths[0], "/", None]]
            self._patterns.update(self._pattern(path).lower() for path in paths or [[None]])

    def _pattern(self, path: list[str | None]) -> str:
        """An unknown piece stands for any text. Only the part before the first one can be resolved."""
        head, unknown, tail = "".join("\0" if piece is None else piece for piece in path).partition("\0")
        if not unknown:
            return escape(self._places.of(head))
        folder, start = os.path.split(head)
        if ".." in tail or not head:  # it may be in any folder
            return "*" + escape(os.path.basename(tail)).replace("\0", "*")
        rest = os.path.normpath(f"{start}\0{tail}")
        return escape(os.path.join(self._places.of(folder), rest)).replace("\0", "*")

    def add_call(self, call: UseTool) -> None:
        self.add(call.tool, [[path] for path in call.changed_paths])

    def may_change_file(self, place: str) -> bool:
        """Whether these writes may change the file at `place`, or what the folder there holds."""
        if self._anything or any(_matches(place.lower(), pattern) for pattern in self._patterns):
            return True
        if not self._patterns or os.path.isfile(place):
            return False
        listed = os.path.dirname(place) if "*" in place or "?" in place else place
        inside = escape(os.path.join(listed, "")).lower()
        heads = (pattern.partition("*") for pattern in self._patterns)
        return any(head.startswith(inside) or (star and inside.startswith(head)) for head, star, _ in heads)

    def may_change(self, read: UseTool) -> bool:
        """Whether these writes may change the result of a web or server read.

        A written file counts against whatever may see this computer's files: a site here, and a server's tool that
        does not claim to read the outside world, or has no arguments. Any other read must be given the file's name.
        """
        if self._anything or not self:
            return self._anything
        texts = [to_text(value) for value in read.arguments.values()]
        if any(map(_is_site_here, texts)):
            return True
        if read.tool.is_external:
            source = read.tool.server.source if read.tool.server else ""
            elsewhere = source.startswith("https://") and not _is_site_here(source)
            if not elsewhere and (read.tool.access.closed_world or not texts):
                return True
            if any(self.may_change_file(self._places.of(text)) for text in texts if len(text) < _LONGEST_PATH):
                return True
        names = {os.path.basename(text.partition("?")[0]).lower() for text in texts}
        return any(_matches(name, os.path.basename(pattern)) for pattern in self._patterns for name in names)


def _is_site_here(address: str) -> bool:
    try:
        return address[:8].lower().startswith(("http://", "https://")) and is_loopback(urlsplit(address).hostname or "")
    except ValueError:  # it is no address
        return False


def _matches(text: str, pattern: str) -> bool:
    return fnmatchcase(text, pattern) if "*" in pattern or "[" in pattern else text == pattern
