"""The routes that rename a program, delete it and bring it back. Its lock file and tests go with it."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from starlette.routing import Route

from ss.apps.studio.endpoint import route
from ss.apps.studio.folder import Changed, Folder, Forbidden, Gone
from ss.host import atomic, disk, windows
from ss.runtime.cases.store import folder_of
from ss.runtime.loading.lock import lock_path

BIN = Path(".strusky-deleted")  # a folder in it for each deletion, which holds the program under its own path


class Moving:
    def __init__(self, folder: Folder, refuse_if_busy: Callable[[], None]) -> None:
        self._folder, self._refuse_if_busy = folder, refuse_if_busy

    def routes(self) -> list[Route]:
        return [route(each, "POST") for each in (self.rename, self.delete, self.restore)]

    def deleted(self) -> list[dict[str, str]]:
        """The programs in the bin, the latest first."""
        found = [] if BIN.is_symlink() else [each.relative_to(BIN) for each in BIN.glob("*/**/*.ss")]
        return [{"id": each.parts[0], "path": Path(*each.parts[1:]).as_posix()} for each in sorted(found, reverse=True)]

    async def rename(self, path: str, to: str) -> Any:
        self._move(self._folder.program(path), self._folder.program(to))

    async def delete(self, path: str) -> Any:
        if BIN.is_symlink():
            raise Forbidden(f"{BIN} is a link, so nothing is moved there.", "Remove it.")
        program = self._folder.program(path)
        self._move(program, BIN / str(time.time_ns()) / program)

    async def restore(self, id: str, path: str) -> Any:
        if {"id": id, "path": path} not in self.deleted():
            raise Gone(path)
        self._move(kept := BIN / id / path, self._folder.program(path))
        with suppress(OSError):  # the bin goes too, once it is empty
            os.removedirs(kept.parent)

    def _move(self, program: Path, to: Path) -> None:
        self._refuse_if_busy()
        windows.check_name(to.as_posix())
        if not program.is_file():
            raise Gone(program.as_posix())
        for taken in (each for each in (to, lock_path(to), folder_of(to)) if os.path.lexists(each)):
            raise Changed(f"There is a file called {taken.as_posix()} already.", "Choose another name, or rename that.")
        try:
            to.parent.mkdir(parents=True, exist_ok=True)
            atomic.patiently(program.rename, to)
            for beside in (each for each in (lock_path, folder_of) if each(program).exists()):
                atomic.patiently(beside(program).rename, beside(to))
        except OSError as error:
            raise disk.file_problem("move", program, error) from None
