"""The bytes that a value becomes in a file. The file's ending decides."""

import base64
import codecs
import re
from pathlib import Path
from typing import BinaryIO

from ss.lang import values
from ss.lang.diagnostics import Problem
from ss.lang.values import Value

_START = 65_536  # how much of a file an append looks at
_STEP = 4_096
_NOT_WRITTEN = {
    **dict.fromkeys((".pdf", ".docx", ".odt", ".pptx"), ".txt or .md, or use %report, which makes .docx and .html"),
    **dict.fromkeys((".xls", ".xlsm", ".ods"), ".xlsx or .csv"),
}
_MEDIA = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".mp3", ".wav", ".ogg", ".mp4", ".zip")
_NEVER_PNG = {*_MEDIA, *_NOT_WRITTEN, ".svg", ".eps", ".ico", ".heic", ".avif", ".xlsx", ".csv", ".html", ".htm"} - {
    ".png"
}


def check_addable(path: str, data: Value) -> None:
    """Raise Problem if a line at its end would damage a file of this kind."""
    suffix = Path(path).suffix.lower()
    if suffix in _NOT_WRITTEN or suffix in _MEDIA:
        raise Problem(f"Adding a line would damage {path}.", "Add to a file whose name ends with .txt or .csv.")
    if suffix == ".xlsx":
        hint = "Add to a .csv file, which Excel opens too. Or collect the rows, and %write them to a new workbook."
        raise Problem(f"Adding a line would damage {path}.", hint)
    if suffix == ".json" and not isinstance(data, str):
        hint = "For one item a line, end the name with .jsonl. Or read its items, %append to them, and %write them all."
        raise Problem(f"Adding a line would damage {path}.", hint)


def check_replaceable(path: str, existing: Path, contents: bytes, in_use: bool) -> None:
    """Raise Problem if writing these contents would destroy more of a workbook than its table."""
    if Path(path).suffix.lower() in (".xlsx", ".xlsm"):
        from ss.formats.tables.losses import would_lose

        if lost := would_lose(existing, contents, in_use):
            hint = "Write to another name. Or, if that may be lost, use %write with replace=true."
            raise Problem(f"Writing {path} would destroy {', '.join(lost)}.", hint)


def entry_after(path: Path, file: BinaryIO, end: int, data: Value) -> bytes:
    """The bytes to append at `end`. They start a new line, even after text that %write left without a line end."""
    file.seek(0)
    start = codecs.getincrementaldecoder("utf-8-sig")("replace").decode(file.read(min(end, _START)))
    if path.suffix.lower() in (".csv", ".tsv"):
        from ss.formats.tables.appender import rows_after

        entry = rows_after(path, start, data)
    else:
        entry = _encode(_as_lines(data if isinstance(data, list) else [data]))
    if "\0" in start or not (entry.isascii() or ("\ufffd" not in start and _ends_as_utf8(file, end))):
        hint = "Open it and save it again as UTF-8 (in Excel: CSV UTF-8)."
        raise Problem(f"{path} is not saved as UTF-8, so adding this would garble it.", hint)
    file.seek(max(end - 1, 0))
    return b"\n" + entry if end and file.read(1) != b"\n" and entry else entry


def _ends_as_utf8(file: BinaryIO, end: int) -> bool:
    """Whether the last letters outside ASCII are UTF-8. From the end, so that no append searches what another has."""
    for stop in range(end, 0, -_STEP):
        file.seek(begin := max(stop - _STEP, 0))
        if not (block := file.read(stop - begin)).isascii():
            file.seek(begin := max(begin - 3, 0))  # the block may start inside a letter
            block = file.read(stop - begin)
            text = (re.sub(rb"\A[\x80-\xbf]{0,3}", b"", block) if begin else block).decode(errors="surrogateescape")
            return not re.search("[\udc80-\udcff]", text)
    return True


def attached(data: Value) -> str | None:
    """The base64 of a picture, sound or file, as a server or a mail gives them."""
    match data:
        case {"type": "image" | "audio" | "file", "mime_type": str(), "data": str(encoded)}:
            return encoded
        case {"type": "resource", "uri": str(), "data": str(encoded)}:
            return encoded
    return None


def decoded(encoded: str) -> bytes:
    try:
        return base64.b64decode("".join(encoded.split()), validate=True)
    except ValueError:
        raise Problem("The data of this record is not base64.", "To keep it, write a .json file.") from None


def contents_of(path: Path, data: Value) -> bytes:
    suffix = path.suffix.lower()
    if suffix != ".json" and (encoded := attached(data)) is not None:
        contents = decoded(encoded)
        came_named = isinstance(data, dict) and ("name" in data or "uri" in data)  # its sender chose the ending
        if contents.startswith(b"\x89PNG") and suffix in _NEVER_PNG and not came_named:
            hint = "End the name with .png. To put the picture in a .docx or .html file, use %report."
            raise Problem(f"This picture is a PNG, so {path} would not be a real {suffix} file.", hint)
        return contents
    if isinstance(data, list) and suffix not in (".json", ".jsonl"):
        for at, item in enumerate(data):
            if attached(item) is not None:
                hint = f"Write that item alone, as in %write {path} $result[{at}], or the whole list to a .json file."
                raise Problem(f"This is a list, and its item {at} is a picture, sound or file of its own.", hint)
    if suffix in _MEDIA:
        title = f"%write cannot make a {suffix} file from {values.describe(data)}: other programs could not open it."
        raise Problem(
            title, "Give it a %chart, an attachment or a file from a server's tool, or end the name with .txt."
        )
    if suffix in _NOT_WRITTEN:
        title = f"%write cannot make a {suffix} file: other programs could not open it."
        raise Problem(title, f"End the name with {_NOT_WRITTEN[suffix]}.")
    if suffix == ".xlsx" and isinstance(data, dict):
        for field, item in data.items():
            if attached(item) is not None:
                hint = "Save it with a %write of its own. For tables and pictures in one file, use %report."
                raise Problem(f'"{field}" is a picture, sound or file, which cannot go in a sheet.', hint)
    if suffix == ".xlsx" or (suffix in (".csv", ".tsv") and not isinstance(data, str)):
        from ss.formats.tables.writer import table_bytes

        return table_bytes(suffix, data)
    if isinstance(data, str) and suffix in (".csv", ".tsv"):
        from ss.formats.tables.grids import separator_of
        from ss.formats.tables.writer import guarded_lines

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
