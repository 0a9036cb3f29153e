"""Copies of what a trial would have written, which outlast the dry run's own temporary folder."""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from ss.apps.studio.folder import Folder, Forbidden
from ss.lang import limits
from ss.lang.masking import mask
from ss.stdlib.files.overlay import FilesAside


class TrialFiles:
    """The copies are deleted when the next run begins, or the studio closes."""

    def __init__(self, files: FilesAside) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="strusky-trial-")
        places = {files.shown(real): files.locate(str(real)) for real in sorted(files.changed)}
        written = [name for name, at in places.items() if at.is_relative_to(files.scratch) and at.is_file()]
        self._count = len(written)
        self._copies = {name: self._copy(places[name], at) for at, name in enumerate(written[: limits.SHOWN_FILES])}

    def _copy(self, file: Path, number: int) -> Path | None:
        with suppress(OSError):  # it is then listed as not kept
            if file.stat().st_size <= limits.SHOWN_BYTES:
                return shutil.copyfile(file, Path(self._scratch.name, f"{number}-{file.name[-100:]}"))
        return None

    def copy_of(self, name: str) -> Path | None:
        return self._copies.get(name)

    def view(self, folder: Folder) -> dict[str, Any]:
        """As `written_files` gives a real run's."""

        def state(name: str) -> str:
            try:
                folder.file(name)
            except Forbidden:
                return "withheld"
            return "withheld" if mask(name) != name else "trial" if self._copies[name] else "unkept"

        files = [{"path": mask(name), "state": state(name)} for name in self._copies]
        return {"files": files, "file_count": self._count}

    def close(self) -> None:
        self._scratch.cleanup()
