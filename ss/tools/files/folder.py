"""Reading, writing and listing files. Writes stay inside the folders that the user allowed."""

import base64
import codecs
import os
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import BinaryIO

from ss import disk, limits, values
from ss.diagnostics import Problem
from ss.values import Value

_START = 65_536  # how much of a file an append looks at
_NOT_WRITTEN = {
    **dict.fromkeys((".pdf", ".docx", ".odt", ".pptx"), ".txt, .md or .html, which a word processor opens"),
    **dict.fromkeys((".xls", ".xlsm", ".ods"), ".xlsx or .csv"),
}
_MEDIA = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".mp3", ".wav", ".ogg", ".mp4", ".zip")


class Files:
    """The file system as a program sees it, with paths relative to the run's folder."""

    def __init__(self, folder: Path, also_writable: Iterable[Path] = ()) -> None:
        self.folder = folder
        self.writable = [Path(os.path.realpath(folder / each)) for each in (Path(), *also_writable)]

    def locate(self, path: str) -> Path:
        """Resolve a program's path against the run's folder, expanding `~`. It checks no permission."""
        place = self.folder / os.path.expanduser(path)
        here = Path.cwd()
        return place.relative_to(here) if place.is_relative_to(here) else place  # as messages should show it

    def read(self, path: str) -> str:
        place = self.locate(path)
        if (suffix := place.suffix.lower()) in (".xlsx", ".xlsm"):
            raise Problem(f"{path} is a spreadsheet, not text.", "Use %read_table, which gives its rows as records.")
        if suffix in (".pdf", ".docx"):
            from ss.tools.documents.text import document_text

            return document_text(place)
        return disk.read_text(place, limits.TEXT_LENGTH)

    def exists(self, path: str) -> bool:
        try:
            self.locate(path).stat()
        except (FileNotFoundError, NotADirectoryError):
            return False
        except (OSError, ValueError) as error:
            raise disk.file_problem("look for", path, error) from None
        return True

    def listing(self, folder: str, pattern: str = "") -> list[Value]:
        """The sorted paths of a folder's files that match the pattern, without hidden ones."""
        if not pattern and ("*" in folder or "?" in folder) and not os.path.isdir(self.locate(folder)):
            folder, pattern = os.path.split(folder)
        if "/" in pattern or ("*" in folder and not os.path.isdir(self.locate(folder))):
            raise Problem("A pattern picks files in one folder only.", 'Write it as in %list_files ./in "*.pdf".')
        if not any(sign in pattern for sign in "*?") and (pattern.startswith(".") or "." not in pattern):
            pattern = f"*.{pattern.lstrip('.')}" if pattern else "*"  # a bare ending, such as "pdf"
        pattern = pattern.lower().replace("[", "[[]")
        try:
            with os.scandir(self.locate(folder)) as entries:
                names = [entry.name for entry in entries if entry.is_file() and not entry.name.startswith((".", "~$"))]
        except NotADirectoryError:
            raise Problem(f"{folder} is a file, not a folder.", "To get its contents, use %read.") from None
        except (OSError, ValueError) as error:
            raise disk.file_problem("list", folder, error) from None
        return [(Path(folder) / name).as_posix() for name in sorted(names) if fnmatchcase(name.lower(), pattern)]

    def target(self, path: str) -> Path:
        """Resolve `..` and symbolic links in a path to write. Raises Problem if it is outside the writable folders."""
        real = Path(os.path.realpath(self.locate(path)))
        if not any(real.is_relative_to(folder) for folder in self.writable):
            title = f"Cannot write {path}: it is outside the folder that the program runs in."
            raise Problem(title, f"Write inside this folder, or allow it with --allow-write {real.parent}")
        if path.endswith("/") or real.is_dir():
            raise IsADirectoryError
        return real

    def write(self, path: str, data: Value) -> None:
        try:
            target, contents = self.target(path), _contents(Path(path), data)
            target.parent.mkdir(parents=True, exist_ok=True)
            disk.replace_file(target, contents)
        except (OSError, ValueError) as error:
            raise disk.file_problem("write", path, error) from None

    def append(self, path: str, data: Value) -> None:
        suffix = Path(path).suffix.lower()
        if suffix in _NOT_WRITTEN or suffix in _MEDIA:
            raise Problem(f"Adding a line would damage {path}.", "Add to a file whose name ends with .txt or .csv.")
        if suffix == ".xlsx":
            raise Problem(f"Adding a line would damage {path}.", "Collect the rows with %append, then %write them.")
        if suffix == ".json" and not isinstance(data, str):
            hint = "Collect the items with %append, then %write them. For one item a line, end the name with .jsonl."
            raise Problem(f"Adding a line would damage {path}.", hint)
        try:
            target = self.target(path)
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("a+b", buffering=0) as file:
                end = file.seek(0, os.SEEK_END)
                rest = _entry_after(Path(path), file, end, data)
                try:
                    while rest:
                        rest = rest[file.write(rest) :]
                except OSError:
                    file.truncate(end)  # a full disk leaves no half line
                    raise
        except (OSError, ValueError) as error:
            raise disk.file_problem("add to", path, error) from None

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
            with self.target(path).open("r+b") as file:
                entry = _entry_after(Path(path), file, end, data)
                if entry in (since := file.read()):
                    return True
                if entry.startswith(since):
                    file.truncate(end)
                return False
        except OSError as error:
            raise disk.file_problem("add to", path, error) from None


def _entry_after(path: Path, file: BinaryIO, end: int, data: Value) -> bytes:
    """The bytes to append at `end`. They start a new line, even after text that %write left without a line end."""
    file.seek(0)
    start = codecs.getincrementaldecoder("utf-8-sig")("replace").decode(file.read(min(end, _START)))
    if path.suffix.lower() in (".csv", ".tsv"):
        from ss.tools.tables.appender import rows_after

        entry = rows_after(path, start, data)
    else:
        entry = _encode(_as_lines(data if isinstance(data, list) else [data]))
    if "\0" in start or ("\ufffd" in start and not entry.isascii()):
        hint = "Open it and save it again as UTF-8 (in Excel: CSV UTF-8)."
        raise Problem(f"{path} is not saved as UTF-8, so adding this would garble it.", hint)
    file.seek(max(end - 1, 0))
    return b"\n" + entry if end and file.read(1) != b"\n" and entry else entry


def _attached(data: Value) -> str | None:
    """The base64 of a picture, sound or file, as a server gives them."""
    match data:
        case {"type": "image" | "audio", "mime_type": str(), "data": str(encoded)}:
            return encoded
        case {"type": "resource", "uri": str(), "data": str(encoded)}:
            return encoded
    return None


def _contents(path: Path, data: Value) -> bytes:
    suffix = path.suffix.lower()
    if suffix != ".json" and (encoded := _attached(data)) is not None:
        try:
            return base64.b64decode("".join(encoded.split()), validate=True)
        except ValueError:
            raise Problem("The data of this record is not base64.", "To keep it, write a .json file.") from None
    if isinstance(data, list) and suffix not in (".json", ".jsonl"):
        for at, item in enumerate(data):
            if _attached(item) is not None:
                hint = f"Write that item alone, as in %write {path} $result[{at}], or the whole list to a .json file."
                raise Problem(f"This is a list, and its item {at} is a picture, sound or file of its own.", hint)
    if suffix in _MEDIA:
        title = f"%write cannot make a {suffix} file from {values.describe(data)}: other programs could not open it."
        raise Problem(title, "Give it a picture, sound or file from a server's tool, or end the name with .txt.")
    if suffix in _NOT_WRITTEN:
        title = f"%write cannot make a {suffix} file: other programs could not open it."
        raise Problem(title, f"End the name with {_NOT_WRITTEN[suffix]}.")
    if suffix == ".xlsx" or (suffix in (".csv", ".tsv") and not isinstance(data, str)):
        from ss.tools.tables.writer import table_bytes

        return table_bytes(suffix, data)
    if isinstance(data, str) and suffix in (".csv", ".tsv"):
        from ss.tools.tables.grids import separator_of
        from ss.tools.tables.writer import guarded_lines

        return _encode(guarded_lines(data, separator_of(path, data)))
    if isinstance(data, str):
        return _encode(data)
    if suffix == ".json":
        return _encode(values.to_json(data, indent=2) + "\n")
    return _encode(_as_lines(data) if isinstance(data, list) else values.to_text(data))


def _as_lines(items: list[Value]) -> str:
    values.check_size(items)
    return "".join(values.to_text(item).removesuffix("\n") + "\n" for item in items)


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")  # JSON can spell half an emoji, which UTF-8 cannot
