"""Tells a file that is finished from one that has only stopped growing for a while."""

import glob
import os
import stat
from contextlib import suppress
from pathlib import Path

# By a name's ending: how such a file starts, and a mark that it has near its end once it is whole.
_WHOLE = {
    ".pdf": (b"%PDF-", b"%%EOF"),
    ".png": (b"\x89PNG", b"IEND"),
    **dict.fromkeys((".xlsx", ".xlsm", ".docx", ".pptx", ".ods", ".odt", ".zip"), (b"PK\x03\x04", b"PK\x05\x06")),
}
_NEAR_END = 66_000  # a zip file may end in a comment of 65,535 bytes


def open_for_writing() -> set[bytes]:
    """The files that the user's other programs are writing, as far as the system lists them. Linux does."""
    found, own = set[bytes](), b"/proc/%d/" % os.getpid()
    for link in glob.iglob(b"/proc/[0-9]*/fd/*"):
        with suppress(OSError):
            if not link.startswith(own) and os.lstat(link).st_mode & stat.S_IWUSR:
                found.add(os.readlink(link))
    return found


def why_unfinished(path: Path) -> str:
    """What its contents lack, as the rest of a sentence about it. Empty if nothing. Raises OSError."""
    with path.open("rb") as file:
        start = file.read(_NEAR_END)
        file.seek(max(0, file.seek(0, os.SEEK_END) - _NEAR_END))
        end = file.read(_NEAR_END)
    if not start.strip(b"\0") and not end.strip(b"\0"):  # a copy may reserve its room with zeros
        return "is empty. It is taken once it holds something."
    opening, closing = _WHOLE.get(path.suffix.lower(), (b"", b""))
    if start.startswith(opening) and closing not in end:
        return "has no end yet. It is taken once it is whole. If nothing is writing it, it is damaged: get a new copy."
    return ""
