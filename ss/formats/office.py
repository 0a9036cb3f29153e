"""What the readers of PDF and office files share: size limits, and the words for a file that will not open."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ss.host import disk
from ss.lang.diagnostics import Problem, shorten

FILE_BYTES = 100_000_000
EXPANDED_BYTES = 200_000_000
RESCAN = "Open it to check that it shows printed text. If it does, use a sharper scan or the original document."
OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # also what Office wraps a file in when it has a password


def expands_too_far(path: Path, limit: int) -> Problem:
    return Problem(f"{path} expands past the limit of {limit:,} bytes.", "Split it into smaller files.")


def damaged(path: Path, kind: str, reason: str) -> Problem:
    title = f"{path} is damaged, or is not really {kind} ({shorten(reason, 100)})."
    return Problem(title, "Open it and save it again, or get a new copy.")


def has_password(data: bytes) -> bool:
    """Whether these are the bytes of a docx, xlsx or pptx file that Office has encrypted."""
    return data.startswith(OLD_OFFICE) and "EncryptedPackage".encode("utf-16-le") in data


def locked(path: Path) -> Problem:
    return Problem(f"{path} is encrypted with a password.", "Open it, and save a copy with no password.")


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Report a library's error inside the block as a damaged file, and silence its warnings.

    The libraries raise all sorts on a damaged file, and warn about styles that we do not use.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Problem:
        raise
    except Exception as error:
        if not kind:  # plain text, which no library reads
            raise
        raise damaged(path, kind, str(error) or type(error).__name__) from None


def unpackable(path: Path) -> io.BytesIO:
    """The bytes of a zipped office file, once they are known to be safe to unpack."""
    data = disk.read_bytes(path, FILE_BYTES)
    if data.startswith(OLD_OFFICE):
        title = f"{path} is encrypted with a password, or is in Office's old format."
        raise Problem(title, "Open it and save a copy as .docx, .xlsx or .pptx, with no password.")
    with zipfile.ZipFile(file := io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > EXPANDED_BYTES:
            raise expands_too_far(path, EXPANDED_BYTES)
        if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in archive.infolist()):
            raise ValueError("Office does not pack files this way")
        if broken := archive.testzip():  # also finds a part that is larger than it claims
            raise ValueError(f"its part {broken} is broken")
    return file
