"""Keeps what was read from files while a program is looked at, so that an edit does not read them again."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from ss.lang import notices
from ss.lang.effects import UseTool
from ss.lang.values import Value, to_json

_MOST_BYTES = 100_000_000  # of the files


class _Kept(NamedTuple):
    stamp: list[tuple[str, int, int, int]]
    value: Value
    said: dict[str, str]


class Glances:
    def __init__(self) -> None:
        self._kept: dict[tuple[str, ...], _Kept] = {}
        self._bytes = 0
        self._lock = Lock()  # so that two previews do not both read one large file

    def get(self, owner: str, call: UseTool, place: Path, read: Callable[[], Value]) -> Value:
        """What `read` gives, or gave while the files at `place` were as they are. Each `owner` has its own."""
        key, stamp = (owner, call.tool.name, str(place), to_json(call.arguments)), _stamp(place)
        with self._lock:
            if not (kept := self._kept.get(key)) or kept.stamp != stamp:
                with notices.collected() as said:
                    kept = _Kept(stamp, read(), said)
                if self._bytes > _MOST_BYTES:
                    self._kept, self._bytes = {}, 0
                self._kept[key] = kept
                self._bytes += sum(size for _, size, _, _ in stamp)
        for subject, text in kept.said.items():
            notices.say(subject, text)
        return kept.value


def _stamp(place: Path) -> list[tuple[str, int, int, int]]:
    """Sizes and times that differ after any change to a file, or to the files of a folder or pattern."""
    stamp = []
    with suppress(OSError, ValueError):
        for file in [place] if place.is_file() else sorted((place if place.is_dir() else place.parent).iterdir()):
            found = os.stat(file)
            stamp.append((file.name, found.st_size, found.st_mtime_ns, found.st_ctime_ns))
    return stamp
