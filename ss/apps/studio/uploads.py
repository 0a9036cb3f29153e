"""Saves a file that was picked or dropped. It never replaces anything."""

import re
from collections.abc import AsyncIterator
from itertools import count
from pathlib import Path, PurePosixPath

import anyio

from ss.apps.studio.folder import Folder
from ss.host import disk
from ss.lang import limits
from ss.lang.diagnostics import Problem

_PLACE = "uploads"
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.| |$)", re.IGNORECASE)  # on Windows, in any folder
_LONGEST_STEM = 50  # letters, of up to four bytes each


def plain_name(given: str) -> str:
    """The last part of a name, without what any system would take for a place, a device or a hidden file."""
    name = PurePosixPath(re.sub(r"[^\w .()-]", "_", re.split(r"[/\\]", given)[-1]).strip(" .") or "file")
    plain = name.stem[:_LONGEST_STEM] + name.suffix[:10].rstrip(" ")
    return f"_{plain}" if _DEVICE.match(plain) else plain


async def save_upload(folder: Folder, given: str, chunks: AsyncIterator[bytes], here: bool = False) -> str:
    """Return the copy's path, which is in the folder itself if `here`. Nothing is written until all of it has come."""
    name, data = Path(plain_name(given)), bytearray()
    async for chunk in chunks:
        data += chunk
        if len(data) > limits.UPLOAD_BYTES:
            title = f"{name} is larger than the limit of {limits.UPLOAD_BYTES:,} bytes."
            raise Problem(title, "Copy it into the folder yourself, and type its name.")
    folder.file(name.name)  # a config is refused here too
    return await anyio.to_thread.run_sync(_write_new, folder.file("." if here else _PLACE), name, data)


def _write_new(place: Path, name: Path, data: bytearray) -> str:
    target = place / name
    try:
        place.mkdir(exist_ok=True)
        numbered = (target.with_stem(f"{name.stem}-{number}") for number in count(2))
        while not _create(target, data):
            target = next(numbered)
    except OSError as error:
        raise disk.file_problem("save", target, error) from None
    return target.as_posix()


def _create(target: Path, data: bytearray) -> bool:
    """False if the name is taken, also by a link."""
    try:
        file = target.open("xb")
    except FileExistsError:
        return False
    try:
        with file:
            file.write(data)
    except OSError:
        target.unlink()
        raise
    return True
