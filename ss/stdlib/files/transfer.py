"""Moving and copying a file. At every moment, a kill included, its contents are whole in at least one place."""

import filecmp
import os
import re
import stat
from pathlib import Path

from ss.host import atomic, disk
from ss.lang.diagnostics import Problem
from ss.stdlib.files.folder import Files

_HAD_SOURCE, _HAD_TARGET = 1, 2
_ENDING = re.compile(r"\.(?!(?:com|org|net|io|uk|de|co|ltd|inc)$)[\w~-]+")


class Transfer:
    def __init__(self, files: Files, source: str, to: str, moves: bool) -> None:
        self._files, self._source, self._moves = files, source, moves
        self._verb = "move" if moves else "copy"
        there, name = files.locate(to), Path(source).name
        # Nobody means to rename a.eml to "done", "J. Smith" or "Amazon.com".
        ending, new = Path(name).suffix.lower(), Path(to).suffix.lower()
        is_new_folder = ending not in ("", new) and not _ENDING.fullmatch(new) and not os.path.lexists(there)
        self.to = os.path.join(to, name) if to.endswith(("/", os.sep)) or os.path.isdir(there) or is_new_folder else to

    def make(self, replace: bool) -> None:
        files = self._files
        try:
            if self._moves:  # a person is not asked to allow the read of a file that cannot be moved anyway
                files.bounds.to_write(self._source)
            source = self._checked_source()
            real = files.target(self._source) if self._moves else None
            if real:
                files.refuse_if_edited(real)
        except (OSError, ValueError) as error:
            raise disk.file_problem(self._verb, self._source, error) from None
        try:
            target = files.target(self.to)
            self._check_free(source, replace)
            target = files.prepared(target, whole=False)
            with files.replacing(target, source):
                if real:
                    files.take(real, target)
                else:
                    atomic.replace_file(target, source, stat.S_IMODE(source.stat().st_mode) | stat.S_IWUSR)
        except (OSError, ValueError) as error:
            raise disk.file_problem(f"{self._verb} {self._source} to", self.to, error) from None

    def _checked_source(self) -> Path:
        source = self._files.source(self._source, names_only=True)
        if stat.S_ISDIR(mode := source.stat().st_mode):
            raise IsADirectoryError
        if not stat.S_ISREG(mode) or (self._moves and source.is_symlink()):
            title = f"Cannot {self._verb} {self._source}: it is a link, a pipe or a device, and not a file of its own."
            raise Problem(title, "Name the file itself.")
        return source

    def _check_free(self, source: Path, replace: bool) -> None:
        if (there := self._files.locate(self.to)).exists():
            start = f"Cannot {self._verb} {self._source} to {self.to}"
            if there.samefile(source):
                raise Problem(f"{start}: that is the same file.", "Name another folder, or another name.")
            if not replace or not there.is_file():
                hint = "Both files are as they were. Choose another name, or add replace=true to replace that one."
                raise Problem(f"{start}: there is a file of that name already.", hint)

    def mark(self) -> int:
        """Which of the two files are there, for `was_made`."""
        return (_HAD_SOURCE if self._has(self._source) else 0) | (_HAD_TARGET if self._has(self.to) else 0)

    def _has(self, path: str) -> bool:
        return os.path.isfile(self._files.locate(path))

    def was_made(self, mark: int) -> bool:
        """Whether a call that began at `mark` was completed. A move between disks that was cut short is finished."""
        if not (mark & _HAD_SOURCE and self._has(self.to)):
            return False
        if not self._has(self._source):
            return self._moves
        try:
            source, target = self._files.locate(self._source), self._files.locate(self.to)
            if mark & _HAD_TARGET or not filecmp.cmp(source, target, shallow=False):
                return False
        except OSError as error:
            raise disk.file_problem(self._verb, self._source, error) from None
        if self._moves:
            self.make(replace=True)
        return True
