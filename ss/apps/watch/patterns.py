"""Which files a trigger's pattern names."""

import glob
import os
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

# What browsers, editors and Strusky itself keep beside the real files.
_TEMPORARY_STARTS = (".", "~")
_TEMPORARY_ENDS = (".part", ".partial", ".filepart", ".crdownload", ".download", ".tmp", ".swp", ".lock", "~")
_CLUTTER = ("thumbs.db", "desktop.ini")


class Pattern:
    """`*` and `?` stand for parts of a name, in any case, and `**` for any folders. Other signs are themselves."""

    def __init__(self, text: str) -> None:
        whole = Path(os.path.expanduser(text))
        if text.endswith(("/", os.sep)) or os.path.isdir(whole):
            whole /= "*"
        self.base = Path(*takewhile(lambda part: not {"*", "?"} & {*part}, whole.parent.parts))
        rest = whole.parts[len(self.base.parts) :]
        self.is_deep = len(rest) > 1 or rest == ("**",)
        self._glob = "/".join("".join(map(_either_case, part)) for part in rest)
        self._name = whole.name.lower()

    def matches(self) -> Iterator[Path]:
        """Paths as `%list_files` would give them. Folders are among them."""
        for found in glob.iglob(self._glob, root_dir=self.base, recursive=True):
            if not self._is_temporary(os.path.basename(found).lower()):
                yield self.base / found

    def _is_temporary(self, name: str) -> bool:
        """Whether it is no real file, and the pattern does not ask for just such names."""
        return (
            (name.startswith(_TEMPORARY_STARTS) and not self._name.startswith(_TEMPORARY_STARTS))
            or (name.endswith(_TEMPORARY_ENDS) and not self._name.endswith(_TEMPORARY_ENDS))
            or (name in _CLUTTER and name != self._name)
        )


def _either_case(sign: str) -> str:
    if sign.lower() != sign.upper() and len(both := sign.lower() + sign.upper()) == 2:
        return f"[{both}]"
    return "[[]" if sign == "[" else sign
