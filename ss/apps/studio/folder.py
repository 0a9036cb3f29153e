"""The folder that the studio was opened on. Nothing outside it, hidden in it or holding keys is ever served."""

import hashlib
import os
from contextlib import suppress
from itertools import count, islice
from pathlib import Path
from typing import Any

from ss.host import atomic, disk, windows
from ss.lang import limits
from ss.lang.diagnostics import Problem

_PRIVATE = ("config.toml", "mcp_servers.json")
_MOST_FOLDERS = 2_000
_MOST_FILES = 500


class Forbidden(Problem):
    """The page asked for a file or a run that the studio does not offer."""

    pass


class Changed(Problem):
    """The file on disk is not the one that the page last saw."""


class Gone(Problem):
    """The file is no longer on disk."""

    def __init__(self, name: str) -> None:
        super().__init__(f"{name} was deleted or moved outside the studio.")


def _holds(file: Path, data: bytes) -> bool:
    return file.is_file() and not file.is_symlink() and file.stat().st_size == len(data) and file.read_bytes() == data


class Folder:
    def __init__(self, config: Path | None) -> None:
        self.root = Path.cwd().resolve()
        self._secrets = [*map(Path, _PRIVATE), *([config] if config else [])]

    def file(self, name: str) -> Path:
        """Resolve a name to a path relative to the folder. Raises Forbidden if it is outside, hidden or a config."""
        refusal = Forbidden(f"The studio does not open {name!r}.", "It shows this folder's own files, but no settings.")
        try:
            real = (self.root / name).resolve()
            parts = (*Path(name).parts, *real.relative_to(self.root).parts)
            secret = real.exists() and any(each.exists() and each.samefile(real) for each in self._secrets)
        except (OSError, ValueError, RuntimeError):
            raise refusal from None
        if secret or any(part.startswith(".") or part.lower().rstrip(" .") in _PRIVATE for part in parts):
            raise refusal
        return real.relative_to(self.root)

    def program(self, name: str) -> Path:
        """Like `file`, for a name that must end in .ss."""
        if (path := self.file(name)).suffix.lower() != ".ss":
            raise Forbidden(f"{name} is not a program.", "A program's name ends in .ss")
        return path

    def listing(self) -> dict[str, Any]:
        """Its programs, its first other files, and a stamp that differs once one of those has changed."""
        programs, others, stamp = [], list[str](), hashlib.sha256()
        for place, folders, files in islice(os.walk(self.root), _MOST_FOLDERS):
            folders[:] = [each for each in sorted(folders) if each[0] != "." and each not in ("node_modules", "venv")]
            for path in (Path(place, name) for name in sorted(files) if name[0] != "." and name[:2] != "~$"):
                name = path.relative_to(self.root).as_posix()
                if name.endswith(".ss"):
                    programs += [] if path.is_symlink() else [name]
                elif len(others) < _MOST_FILES and not name.endswith(".ss.lock") and ".ss.tests/" not in name:
                    with suppress(Forbidden, OSError):
                        found = self.file(name).stat()
                        stamp.update(ascii((name, found.st_size, found.st_mtime_ns)).encode())
                        others.append(name)
        return {"programs": programs, "data": others, "stamp": stamp.hexdigest()}

    def version(self, path: Path) -> str | None:
        """A hash of the file's contents, by which outside edits are noticed. None if there is no file."""
        return hashlib.sha256(disk.read_bytes(path, limits.SOURCE_BYTES)).hexdigest() if path.exists() else None

    def read(self, name: str) -> dict[str, str | None]:
        version = self.version(path := self.program(name))  # first, so that a change in between is noticed later
        if version is None:
            raise Gone(name)
        return {"text": disk.read_text(path, limits.SOURCE_BYTES), "version": version}

    def set_aside(self, name: str, text: str) -> str:
        """Keep a text of a program as a new program beside it, and return that one's name."""
        path, data = self.program(name), text.encode()
        copies = (path.with_stem(f"{path.stem}-set-aside-{number}") for number in count(1))
        copy = path
        try:
            copy = next(each for each in copies if not os.path.lexists(each) or _holds(each, data))
            if not copy.exists():
                copy.parent.mkdir(parents=True, exist_ok=True)
                mode = path.stat().st_mode & 0o777 if path.exists() else 0o600  # no more open than the program
                atomic.replace_file(copy, data, mode)
        except OSError as error:
            raise disk.file_problem("keep the other text in", copy, error) from None
        return copy.as_posix()

    def save(self, name: str, text: str, seen: str | None) -> str | None:
        """Save a program, unless it has changed on disk, and return its new version.

        `seen` is the version that this text was made from; None for a new file.
        """
        windows.check_name(name)
        if (version := self.version(path := self.program(name))) != seen:
            if seen is None:
                raise Changed(f"There is a program called {name} already.", "Choose another name.")
            if version and self.read(name)["text"] == text:  # as when a closing tab sends it twice
                return version
            raise Changed(f"{name} has changed on disk.", "Choose which to keep.") if version else Gone(name)
        try:
            data = (text.replace("\n", "\r\n") if seen and b"\r\n" in path.read_bytes() else text).encode()
            if len(data) > limits.SOURCE_BYTES:
                raise Problem(f"A program holds at most {limits.SOURCE_BYTES:,} bytes.", "Keep data in its own file.")
            path.parent.mkdir(parents=True, exist_ok=True)
            atomic.replace_file(path, data)
        except (OSError, ValueError) as error:
            raise disk.file_problem("save", path, error) from None
        return hashlib.sha256(data).hexdigest()
