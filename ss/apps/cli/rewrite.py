"""Reading a program exactly as it is saved, and putting its formatted text in its place."""

import codecs
import os
from pathlib import Path

from ss.host import atomic, disk
from ss.lang import limits
from ss.lang.diagnostics import Problem
from ss.runtime.loading.lock import lock_path, read_lock, write_lock


def read_as_saved(path: Path) -> str:
    """Read a file, keeping its line ends and its UTF-8 byte order mark. Other encodings are written back as UTF-8."""
    data = disk.read_bytes(path, limits.SOURCE_BYTES)
    return ("\ufeff" if data.startswith(codecs.BOM_UTF8) else "") + disk.as_text(path, data)


def rewrite(path: Path, old: str, new: str) -> None:
    """Replace the file's text with `new`, and drop the lock's readings, since every line is now exact."""
    if read_as_saved(path) != old:  # reading loose lines takes long enough for someone to save an edit
        raise Problem(f"{path} changed while it was being formatted, so it was left alone.", "Run fmt again.")
    lock, writing = read_lock(path), path
    try:
        if new != old:
            if not os.access(path, os.W_OK):
                raise Problem(f"{path} is read-only.", "Make it writable, or see the changes with --diff.")
            atomic.replace_file(path.resolve(), new.encode())
        if lock.reading:
            writing = lock_path(path)
            write_lock(path, lock.model_copy(update={"reading": []}))
    except OSError as error:
        raise disk.file_problem("write", writing, error) from None
