"""Reading text as editors save it, and wording what goes wrong with a file."""

import codecs
import errno
import re
from pathlib import Path

from ss.host import atomic
from ss.lang.diagnostics import Fatal, Problem

_MARKED = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
    "utf-8-sig": (codecs.BOM_UTF8,),
}
_BINARY = re.compile(rb"[\0-\x08]")
_SAVE_AGAIN = (
    "Open the file and save it again as UTF-8 (in Excel: CSV UTF-8).\n"
    'In %read and %read_table you can name its encoding instead, as in encoding="{}". Then check the letters.'
)
_USUAL = (
    'Usual ones are encoding="cp1252" (Western), "cp1250" (Central European), "cp1251" (Cyrillic), "mac_roman",\n'
    '"gbk" (Chinese) and encoding="shift_jis" (Japanese).'
)


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with atomic.open_patiently(path, "rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise file_problem("read", path, error) from None
    if len(data) > limit:
        raise Problem(f"{path} is larger than the limit of {limit:,} bytes.", "Split it into smaller files.")
    return data


def read_text(path: Path, limit: int, encoding: str = "") -> str:
    """A text file's contents, without a byte order mark and with plain line ends."""
    data = read_bytes(path, limit)
    text = _decode_as(path, data, encoding) if encoding else as_text(path, data)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def as_text(path: Path | str, data: bytes, fix: str = _SAVE_AGAIN) -> str:
    """Decode bytes, or raise Problem if they are not text or cannot be told. `path` and `fix` are for the message."""
    encoding = next((name for name, marks in _MARKED.items() if data.startswith(marks)), "utf-8")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(error.encoding, "replace").count("\n") + 1
        if encoding == "utf-8" and _BINARY.search(data):
            raise _not_text(path, fix) from None
        from ss.host import code_pages

        if encoding != "utf-8" or code_pages.is_damaged_utf8(data):
            title = f"Line {line} of {path} has a damaged letter, or one in another encoding than the rest."
            raise Problem(title, f"Type that letter again. {fix.format('cp1252')}") from None
        likely, sure = code_pages.guess(data)
        if not sure:
            title = f"Line {line} of {path} has letters that are not saved as UTF-8, and their encoding cannot be told."
            raise Problem(title, f"{fix.format(likely)}\n{_USUAL}") from None
        text = data.decode(likely)
    if "\0" in text:
        raise _not_text(path, fix)
    return text


def _not_text(path: Path | str, fix: str) -> Problem:
    return Problem(
        f"{path} is not a text file: it holds bytes that no text has.",
        f"If it is text after all: {fix.format('utf-16-le')}",
    )


def _decode_as(path: Path, data: bytes, encoding: str) -> str:
    unfit, hint = f'is not text in the encoding "{encoding}".', "Name the one that it was saved in, or leave it out."
    try:
        "a".encode(encoding)  # decoding an empty file would not look the name up
    except (LookupError, ValueError):
        hint = 'Use a name such as "utf-8", "cp1251" (Cyrillic), "gbk" (Chinese) or "shift_jis" (Japanese).'
        raise Problem(f'Cannot read {path}: there is no text encoding called "{encoding}".', hint) from None
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        line = data[: getattr(error, "start", 0)].count(b"\n") + 1
        raise Problem(f"Line {line} of {path} {unfit}", hint) from None
    marked = data.startswith((codecs.BOM_UTF8, *_MARKED["utf-16"]))
    if "\0" in text or (marked and not codecs.lookup(encoding).name.startswith("utf")):
        raise Problem(f"{path} {unfit}", hint)
    return text.removeprefix("\ufeff")


def needs_no_encoding(path: Path) -> Problem:
    return Problem(f"{path} is not a plain text file, so it has no encoding to name.", "Leave out encoding=.")


def file_problem(verb: str, path: Path | str, error: OSError | ValueError) -> Problem:
    """Turn an OS error into a Problem with a fix. A full disk is Fatal."""
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return Fatal(f"Cannot {verb} {path}: the disk is full.", "Free some space, then try again.")
    if isinstance(error, FileNotFoundError):
        return Problem(
            f"Cannot {verb} {path}: it does not exist.", "Check the spelling, and the folder that you are in."
        )
    if isinstance(error, IsADirectoryError):
        return Problem(
            f"Cannot {verb} {path}: it is a folder.", "Name a file. %list_files gives the files in a folder."
        )
    reason = error.strerror if isinstance(error, OSError) and error.strerror else "that is not a possible file name"
    hint = "Check the name, that you may use this file, that no other program has it open, and that the disk has room."
    return Problem(f"Cannot {verb} {path}: {reason.lower()}.", hint)
