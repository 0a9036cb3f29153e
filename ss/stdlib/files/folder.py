"""Reading, writing and listing files. Both stay inside the places that the user allowed."""

import errno
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from typing import Protocol

from ss.formats import format_of
from ss.formats.appending import entry_after
from ss.formats.base import Editable
from ss.host import atomic, disk, windows
from ss.lang.diagnostics import Problem
from ss.lang.values import Value
from ss.stdlib.files.bounds import Bounds
from ss.stdlib.files.versions import Versions, extended, hash_of


@lru_cache(256)
def _from_here(folder: Path, path: str, here: str) -> Path:
    """The path as messages should show it."""
    place = folder / path
    return place.relative_to(here) if place.is_relative_to(here) else place


class Keeper(Protocol):
    """Is told of each change to a file just before it is made, so that it can be undone."""

    def making_folder(self, folder: Path) -> None: ...

    def replacing(self, file: Path, data: bytes | Path | None) -> AbstractContextManager[None]:
        """`data` is what it will hold, or a file that holds that, or None if it will be gone."""

    def appending(self, file: Path, data: bytes) -> AbstractContextManager[None]: ...


class Files:
    """The file system as a program sees it, with paths relative to the run's folder."""

    def __init__(self, folder: Path, bounds: Bounds | None = None) -> None:
        self.folder = folder
        self.bounds = bounds or Bounds(folder)
        self._versions: Versions | None = None
        self.scratch: Path | None = None  # where a dry run keeps what it writes
        self.keeper: Keeper | None = None
        self.changed: dict[Path, bool] = {}  # each file that has been written, and whether it was there before
        self.sheet_changes: dict[Path, list[tuple[str, bool]]] = {}  # each sheet, and whether rows were only added

    def locate(self, path: str) -> Path:
        """Resolve a program's path against the run's folder, expanding `~`. It checks no permission."""
        return _from_here(self.folder, os.path.expanduser(path), os.getcwd())

    def source(self, path: str, names_only: bool = False) -> Path:
        """Locate a file or folder to read. Raises OutOfBounds."""
        with suppress(ValueError):  # no file has such a name, as the read will say
            real = self.bounds.to_read(path)
            if self._versions and not names_only:
                self._versions.read(real)
        return self.locate(path)

    @contextmanager
    def following(self, versions: Versions) -> Iterator[None]:
        """Inside the block, reads and writes are those of the run that owns `versions`, and not the scout's."""
        self._versions = versions
        try:
            yield
        finally:
            self._versions = None

    def refuse_if_edited(self, real: Path) -> None:
        if self._versions and not self.scratch:
            self._versions.refuse_if_edited(real, self.shown(real))

    def shown(self, real: Path) -> str:
        """A resolved path as a message should name it."""
        return (real.relative_to(self.bounds.folder) if real.is_relative_to(self.bounds.folder) else real).as_posix()

    def read(self, path: str, encoding: str = "", attachments: bool = False) -> str:
        source = self.source(path)
        return format_of(source).read(source, encoding, attachments)

    def exists(self, path: str) -> bool:
        try:
            self.source(path, names_only=True).stat()
        except (FileNotFoundError, NotADirectoryError):
            return False
        except (OSError, ValueError) as error:
            raise disk.file_problem("look for", path, error) from None
        return True

    def listing(self, folder: str, pattern: str = "") -> list[Value]:
        """The sorted paths of a folder's files that match the pattern, without hidden ones."""
        if not pattern and ("*" in folder or "?" in folder) and not os.path.isdir(self.locate(folder)):
            folder, pattern = os.path.split(folder)
        if os.path.dirname(pattern) or ("*" in folder and not os.path.isdir(self.locate(folder))):
            raise Problem("A pattern picks files in one folder only.", 'Write it as in %list_files ./in "*.pdf".')
        if not any(sign in pattern for sign in "*?") and (pattern.startswith(".") or "." not in pattern):
            pattern = f"*.{pattern.lstrip('.')}" if pattern else "*"  # a bare ending, such as "pdf"
        pattern = pattern.lower().replace("[", "[[]")
        try:
            names = [name for name in self._names_in(folder) if not name.startswith((".", "~$"))]
        except NotADirectoryError:
            raise Problem(f"{folder} is a file, not a folder.", "To get its contents, use %read.") from None
        except (OSError, ValueError) as error:
            raise disk.file_problem("list", folder, error) from None
        return [(Path(folder) / name).as_posix() for name in sorted(names) if fnmatchcase(name.lower(), pattern)]

    def _names_in(self, folder: str) -> set[str]:
        if os.path.isfile(source := self.source(folder, names_only=True)):  # which not every system says
            raise NotADirectoryError
        with os.scandir(source) as entries:
            return {entry.name for entry in entries if entry.is_file()}

    def target(self, path: str) -> Path:
        """Resolve `..` and symbolic links in a path to write. Raises Problem if it may not be written."""
        windows.check_name(path)
        real = self.bounds.to_write(path)
        if path.endswith(("/", os.sep)) or real.is_dir():
            raise IsADirectoryError
        return real

    def write(self, path: str, data: Value, replace: bool = False) -> None:
        def make() -> bytes:
            contents = format_of(path).write(Path(path), data, self.source)
            if not replace:
                real = self.target(path)
                in_use = real in self.changed or bool(self._versions and real in self._versions.known)
                if lost := format_of(path).losses(self.locate(path), contents, in_use):
                    hint = "Write to another name. Or, if that may be lost, use %write with replace=true."
                    if isinstance(format_of(path), Editable):
                        hint += '\nTo change one sheet and keep the rest, name it, as in sheet="Jan".'
                    raise Problem(f"Writing {path} would destroy {', '.join(lost)}.", hint)
            return contents

        self.save(path, make)

    def save(self, path: str, make: Callable[[], bytes]) -> None:
        """Replace a file all at once. Its contents are made only if it may be written."""
        try:
            target, contents = self.target(path), make()
            target = self.prepared(target, whole=False)
            with self.replacing(target, contents):
                atomic.replace_file(target, contents)
        except (OSError, ValueError) as error:
            raise disk.file_problem("write", path, error) from None

    @contextmanager
    def replacing(self, target: Path, data: bytes | Path | None, only_adds: bool = False) -> Iterator[None]:
        """With `only_adds`, the data holds all that the file does now, so nobody's edit can be lost."""
        if not only_adds:
            self.refuse_if_edited(target)
        followed = self._versions.changing(target, lambda _: hash_of(data)) if self._versions else nullcontext()
        with followed, self.keeper.replacing(target, data) if self.keeper else nullcontext():
            yield

    def take(self, source: Path, target: Path) -> None:
        """Move a file onto a target that has been prepared."""
        self.changed.setdefault(source, True)
        with self.replacing(source, None):
            try:
                atomic.patiently(source.replace, target)
            except OSError as error:
                if error.errno != errno.EXDEV:  # they are on different disks
                    raise
                atomic.replace_file(target, source, 0o600)
                with suppress(OSError):  # some disks keep neither times nor permissions
                    shutil.copystat(source, target)
                atomic.patiently(source.unlink)

    def append(self, path: str, data: Value) -> None:
        format_of(path).check_append(path, data)
        try:
            target = self.prepared(self.target(path), whole=True)
            if not target.exists():
                with self._appending(target, b""):
                    target.open("ab").close()
            else:
                atomic.cut_links(target)
            with atomic.open_patiently(target, "a+b", buffering=0) as file:
                atomic.lock(file)
                end = file.seek(0, os.SEEK_END)
                rest = entry_after(Path(path), file, end, data)
                with self._appending(target, rest):
                    try:
                        while rest:
                            rest = rest[file.write(rest) :]
                    except OSError:
                        file.truncate(end)  # a full disk leaves no half line
                        raise
        except (OSError, ValueError) as error:
            raise disk.file_problem("add to", path, error) from None

    @contextmanager
    def _appending(self, target: Path, data: bytes) -> Iterator[None]:
        followed = self._versions.changing(target, lambda now: extended(now, data)) if self._versions else nullcontext()
        with followed, self.keeper.appending(target, data) if self.keeper else nullcontext():
            yield

    def prepared(self, target: Path, whole: bool) -> Path:
        """Make the folders for a write, and give the file that takes it. `whole` asks for what it holds now."""
        self.changed.setdefault(target, exists := target.exists())
        for folder in [] if exists else reversed([*takewhile(lambda each: not each.exists(), target.parents)]):
            if self.keeper:
                self.keeper.making_folder(folder)
            folder.mkdir(exist_ok=True)
        return target

    def close(self) -> None:
        """Delete a dry run's temporary files."""

    def end_of(self, path: str) -> int:
        """A file's size in bytes, or 0 if that cannot be found."""
        try:
            return self.locate(path).stat().st_size
        except (OSError, ValueError):
            return 0

    def was_appended(self, path: str, data: Value, end: int) -> bool:
        """Whether an append that began when the file ended at `end` was completed. A partial one is rolled back."""
        if self.end_of(path) <= end:
            return False
        try:
            with atomic.open_patiently(self.target(path), "r+b") as file:
                entry = entry_after(Path(path), file, end, data)
                if entry in (since := file.read()):
                    return True
                if entry.startswith(since):
                    file.truncate(end)
                return False
        except OSError as error:
            raise disk.file_problem("add to", path, error) from None
