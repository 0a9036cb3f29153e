"""Changing one sheet of a workbook. The whole file is replaced in one step, so a kill leaves the old or the new."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ss.formats import format_of
from ss.formats.base import Editable
from ss.host import atomic, disk
from ss.host.config import data_home
from ss.lang import notices
from ss.lang.diagnostics import Problem
from ss.lang.values import Value
from ss.stdlib.files.folder import Files
from ss.stdlib.files.versions import stamp

_TRIES = 5
_MANY = 200  # changes in one run


def is_workbook(path: str) -> bool:
    return isinstance(format_of(path), Editable)


class SheetChange:
    def __init__(self, files: Files, path: str, sheet: str, data: Value) -> None:
        if not isinstance(found := format_of(path), Editable):
            title = f"Only a sheet of an .xlsx or .xlsm workbook can be changed, and {path} is neither."
            raise Problem(title, "End the name with .xlsx, or leave out sheet=.")
        self._files, self._path, self._sheet, self._data, self._format = files, path, sheet, data, found

    def write(self, replace: bool) -> None:
        def make(source: Path) -> bytes:
            return self._format.with_sheet(Path(self._path), source, self._sheet, self._data, replace)

        self._change("write", make, only_adds=False)

    def append(self) -> None:
        def make(source: Path) -> bytes:
            return self._format.with_rows(Path(self._path), source, self._sheet, self._data)

        self._change("add to", make, only_adds=True)
        if sum(map(len, self._files.sheet_changes.values())) == _MANY:
            advice = "It is much quicker to collect the rows in a list with %append, and add that list once."
            notices.say("many sheet changes", f"Each %append_to_file saves all of {self._path} again. {advice}")

    def mark(self) -> int:
        """How many such rows the sheet has, for `was_made`."""
        with suppress(Problem):  # the append itself reports it
            return self._count()
        return 0

    def was_made(self, mark: int) -> bool:
        return self._count() > mark

    def _count(self) -> int:
        try:
            self._files.target(self._path)
            return self._format.count_like(Path(self._path), self._files.locate(self._path), self._sheet, self._data)
        except (OSError, ValueError) as error:
            raise disk.file_problem("add to", self._path, error) from None

    def _change(self, verb: str, make: Callable[[Path], bytes], only_adds: bool) -> None:
        files = self._files
        try:
            real = files.target(self._path)
            self._refuse_if_held(real, verb)
            with self._turn():
                for _ in range(_TRIES):
                    before, contents = stamp(real), make(files.locate(self._path))
                    if stamp(real) == before:
                        with files.replacing(target := files.prepared(real, whole=False), contents, only_adds):
                            atomic.replace_file(target, contents)
                        files.sheet_changes.setdefault(real, []).append((self._sheet, only_adds))
                        return
        except (OSError, ValueError) as error:
            raise disk.file_problem(verb, self._path, error) from None
        raise Problem(f"Cannot {verb} {self._path}: another program keeps changing it.", "Let that finish first.")

    def _refuse_if_held(self, real: Path, verb: str) -> None:
        """Excel and LibreOffice keep a hidden file beside a workbook that they have open."""
        for name in (f"~${real.name}", f".~lock.{real.name}#"):
            if os.path.isfile(real) and os.path.lexists(real.with_name(name)):
                title = (
                    f"Cannot {verb} {self._path}: it is open in Excel or LibreOffice, whose next save would undo it."
                )
                raise Problem(title, f"Close it there. If nobody has it open, delete the hidden file {name} beside it.")
        if os.path.isfile(real) and not os.access(real, os.W_OK):
            raise Problem(f"Cannot {verb} {self._path}: it is read-only.", "Allow changes to it, or name a copy.")

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Runs take turns, or one would lose the other's rows. The file itself is replaced, so it cannot be locked."""
        with ExitStack() as stack:
            if not self._files.scratch:
                with suppress(OSError):
                    data_home().mkdir(mode=0o700, parents=True, exist_ok=True)
                    atomic.lock(stack.enter_context((data_home() / "workbooks.lock").open("a+b")))
            yield
