"""Edits that could not be saved. They are kept among the user's own data, so they outlast the tab and the port."""

import hashlib
import os
import time
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from ss.host import atomic, disk
from ss.host.config import data_home
from ss.lang import limits
from ss.lang.diagnostics import Problem

VERSION = 1


class Draft(BaseModel):
    """One file: what one tab made of one program."""

    version: int
    id: str
    path: str
    text: str
    base: str | None  # the hash of the file that it was made from; None if there was none
    time: float


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:24]


class Drafts:
    """One folder's drafts. A file's name is made of hashes, so nothing that the page sends chooses its place."""

    def __init__(self, root: Path) -> None:
        self.place = _digest(str(root))
        self._folder = data_home() / "drafts" / self.place

    def _file(self, path: Path, name: str) -> Path:
        return self._folder / f"{_digest(path.as_posix())}-{_digest(name)}.json"

    def of(self, path: Path | None = None) -> list[Draft]:
        """The drafts of one program, or of all."""
        files = sorted(self._folder.glob(f"{_digest(path.as_posix()) if path else '*'}-*.json"))
        return [*filter(None, map(_read, files))]

    def keep(self, path: Path, name: str, text: str, base: str | None) -> None:
        kept = _read(file := self._file(path, name))
        if kept and (kept.text, kept.base) == (text, base):
            return
        if not kept and len([*self._folder.glob("*.json")]) >= limits.DRAFTS:
            title = f"This edit is not saved, and the folder has {limits.DRAFTS} unsaved edits already."
            raise Problem(title, "Open the programs marked with a dot, and keep or discard their edits.")
        draft = Draft(version=VERSION, id=name, path=path.as_posix(), text=text, base=base, time=time.time())
        try:
            self._make_folder()
            atomic.replace_file(file, draft.model_dump_json().encode(), 0o600)
        except OSError as error:
            raise disk.file_problem("save this edit, or keep it aside in", self._folder, error) from None

    def _make_folder(self) -> None:
        for folder in (data_home(), self._folder.parent, self._folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def _receipt(self, path: Path, name: str, text: str) -> Path:
        return self._file(path, name).with_suffix(f".{hashlib.sha256(text.encode()).hexdigest()[:24]}.saved")

    def note_saved(self, path: Path, name: str, text: str) -> None:
        """Remember that a closing tab's text was saved. That tab never learns it, and leaves a copy in the browser."""
        with suppress(OSError):  # its copy is then offered, beside the file's text
            self._make_folder()
            self._receipt(path, name, text).touch(0o600)
            for old in sorted(self._folder.glob("*.saved"), key=os.path.getmtime)[: -limits.DRAFTS]:
                old.unlink()

    def was_saved(self, path: Path, name: str, text: str) -> bool:
        return self._receipt(path, name, text).exists()

    def discard(self, path: Path, name: str, text: str | None = None) -> None:
        """With `text`, only if that is still what it holds: its tab may have typed on."""
        if (kept := _read(file := self._file(path, name))) and text in (None, kept.text):
            with suppress(OSError):  # it is then offered again
                file.unlink()


def _read(file: Path) -> Draft | None:
    """None also for a damaged file, or a newer Strusky's. Those are left where they are."""
    with suppress(OSError, ValidationError):
        if (draft := Draft.model_validate_json(file.read_bytes())).version <= VERSION:
            return draft
    return None
