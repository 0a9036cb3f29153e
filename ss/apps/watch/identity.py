"""Keeps a program's store with it when the program or its folder is renamed or moved."""

import json
import os
import time
from contextlib import closing, suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from ss.apps.watch import setup
from ss.apps.watch.store import Store, reporting, store_path
from ss.lang.diagnostics import Diagnostic, Fatal, Refused
from ss.runtime.journal.runs import folder_mark

_ALIKE = 0.5  # more than this share of its lines, and an edited program is still the same one


class Identity(NamedTuple):
    """Where a program was when it was last watched, and enough to know it again."""

    path: bytes
    home_mark: str  # of the folder that holds it
    folder: bytes  # that it is watched from
    folder_mark: str
    lines: str  # their digests, as JSON


def _identity(program: Path) -> Identity:
    """Raises OSError."""
    real, lines = os.path.realpath(program), map(bytes.strip, program.read_bytes().splitlines())
    # Any two programs for one folder may share these lines, so they say nothing of which one it is.
    telling = (line for line in lines if line and not line.startswith((b"#", b"input ", b"trigger ", b"end")))
    digests = json.dumps(sorted({sha256(line).hexdigest()[:16] for line in telling}))
    return Identity(os.fsencode(real), _mark(os.path.dirname(real)), os.getcwdb(), _mark("."), digests)


def _mark(folder: str | bytes) -> str:
    """It stays the same when the folder is renamed."""
    with suppress(OSError):
        return folder_mark(os.fsdecode(folder)) or str(os.stat(folder).st_ino)
    return ""


def _recorded(store: Store) -> Identity | None:
    return next((Identity(*row) for row in store.execute("SELECT * FROM identity")), None)


def _likeness(old: Identity, new: Identity) -> tuple[bool, float, bool] | None:
    """How well a program fits one that is no longer in its place. None if it is another program."""
    same_home, same_name = old.home_mark == new.home_mark, os.path.basename(old.path) == os.path.basename(new.path)
    if os.path.exists(old.path) and not (same_home and _mark(os.path.dirname(old.path)) != old.home_mark):
        return None
    before, now = set(json.loads(old.lines)), set(json.loads(new.lines))
    shared = 1.0 if before == now else len(before & now) / max(len(before), len(now))
    same_place = same_home or old.folder_mark == new.folder_mark
    if shared == 1 or (same_home and same_name) or (shared > _ALIKE and (same_place or same_name)):
        return same_place, shared, same_name
    return None


def adopt_store(program: Path) -> None:
    """Give a program that has no store the one that it had under its last name, if any. Raises Refused or Fatal."""
    with reporting(wanted := store_path(program)):
        if wanted.exists():
            return
        new, fits = _identity(program), list[tuple[tuple[bool, float, bool], Path, Path]]()
        for file in wanted.parent.glob("*.sqlite"):
            # A damaged or newer store is reported to whoever watches its own program.
            with suppress(Fatal), closing(Store(program, read_only=True, path=file)) as store:
                if store.version >= 2 and (old := _recorded(store)) and (likeness := _likeness(old, new)):
                    fits.append((likeness, Path(os.fsdecode(old.path)), file))
        best = [(name, file) for likeness, name, file in sorted(fits) if likeness == max(fits)[0]]
        if best[1:]:
            title = f"{program} is like several programs that were watched and are gone, and may be any of them."
            records = "\n".join(f"{name}: {file}" for name, file in best)
            raise Refused([Diagnostic(title, f"Delete the record of each one that it is not:\n{records}")])
        for name, file in best:
            with closing(setup.lock_store(name, file)):
                with closing(Store(name, path=file)) as store:
                    store.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # so that all of it is in the one file
                file.replace(wanted)


def record(program: Path, store: Store) -> str:
    """Store where and what the program is now, and follow any move. Gives its last path, if that was another."""
    try:
        new = _identity(program)
    except OSError:  # it is being saved, or has gone, which the watcher notices
        return ""
    with store.together():
        old = _recorded(store) or new
        if old.path != new.path:
            for path in {old.path, _moved(old.path, old.folder, new.folder)}:  # as its journals may have it
                store.execute("INSERT OR REPLACE INTO former_paths VALUES (?, ?)", path, time.time())
        is_gone = not os.path.isdir(old.folder) or old.folder_mark == new.folder_mark
        if old.folder != new.folder and (is_gone or old.path != new.path):
            _follow(store, old.folder, new.folder, is_gone)
        store.execute("DELETE FROM identity")
        store.execute("INSERT INTO identity VALUES (?, ?, ?, ?, ?)", *new)
    return os.fsdecode(old.path) if old.path != new.path else ""


def _follow(store: Store, old: bytes, new: bytes, is_gone: bool) -> None:
    """Know each file under the new folder too. Its digest still decides whether it is the same one."""
    for table in ("files", "writes", "echoes"):
        for path, *rest in store.execute(f"SELECT * FROM {table}"):
            if (moved := _moved(path, old, new)) != path:
                store.execute(f"INSERT OR REPLACE INTO {table} VALUES (?{', ?' * len(rest)})", moved, *rest)
    if is_gone:
        store.execute("UPDATE events SET folder = ? WHERE folder = ?", new, old)


def _moved(path: bytes, old: bytes, new: bytes) -> bytes:
    start = os.path.join(old, b"")
    return os.path.join(new, path.removeprefix(start)) if path.startswith(start) else path
