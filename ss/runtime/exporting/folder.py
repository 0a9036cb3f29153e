"""Puts an exported folder in place, whole or not at all, and never over anyone's work."""

import os
import tempfile
from hashlib import file_digest, sha256
from pathlib import Path

from ss.host import atomic, disk, windows
from ss.lang.diagnostics import Problem
from ss.runtime.exporting.contents import File

_STAMP = ".strusky-export"  # holds a digest of the program's path, and one of the folder as it was written
_ELSEWHERE = "Export to another folder, or move that one away first."


def write_folder(target: Path, files: dict[str, File], program: Path) -> None:
    """Raises Problem."""
    origin = sha256(os.fsencode(os.path.realpath(program))).hexdigest()
    windows.check_name(str(target))
    try:
        _refuse_if_in_use(target, origin)
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".export-", dir=target.parent) as scratch:
            new, old = Path(scratch, "new"), Path(scratch, "old")
            for place, file in files.items():
                (new / place).parent.mkdir(parents=True, exist_ok=True)
                atomic.replace_file(new / place, file.data, 0o777 if file.executable else 0o666)
            (new / _STAMP).write_bytes(f"{origin} {_digest(new)}\n".encode())
            if target.exists():
                atomic.patiently(target.rename, old)
            try:
                atomic.patiently(new.rename, target)
            finally:
                if old.exists() and not target.exists():
                    old.rename(target)
    except (OSError, ValueError) as error:
        raise disk.file_problem("write", target, error) from None


def _refuse_if_in_use(target: Path, origin: str) -> None:
    if not os.path.lexists(target):
        return
    if target.is_dir() and Path.cwd().is_relative_to(target.resolve()):
        raise Problem(f"The export would replace {target}, which you are in.", "Export to another folder.")
    is_folder = target.is_dir() and not target.is_symlink()
    if is_folder and not any(target.iterdir()):
        return
    stamp = (target / _STAMP).read_bytes().split() if is_folder and (target / _STAMP).is_file() else []
    if stamp[:1] != [origin.encode()]:
        raise Problem(f"{target} is there already, and was not exported from this program.", _ELSEWHERE)
    if stamp[1:] != [_digest(target).encode()]:
        raise Problem(f"{target} has been changed since it was exported, and those changes would be lost.", _ELSEWHERE)


def _digest(folder: Path) -> str:
    """Of every name and file in a folder, but for what Python and Finder leave behind."""
    found = sha256()
    for path in sorted(folder.rglob("*")):
        place = path.relative_to(folder)
        if place.as_posix() != _STAMP and not {"__pycache__", ".DS_Store"} & {*place.parts}:
            found.update(os.fsencode(place.as_posix()) + bytes([0, path.is_symlink()]))
            if path.is_file():
                with path.open("rb") as file:
                    found.update(file_digest(file, "sha256").digest())
    return found.hexdigest()
