"""Bytes to values and back. It knows nothing of the VM, or of how tools are declared and called.

`format_of(path)` gives a file's `base.Format`, which reads its text, pages or table, and makes the bytes to
write, append or report. To add a format, subclass `Format` in a new folder's `__init__.py`, and add a row to
`catalog.FORMATS`. Import its readers and writers on use, since every `__init__.py` is loaded with the table.

The formats are plain/, csv/, xlsx/, spreadsheets/, json/, html/, pdf/, word/, opendocument/, slides/, mail/, scans/
and unsupported/. They share tables/, layout/, reports/, `attachments`, `appending`, `paged` and `office`.

Invariants:
- Both a file's size and its unpacked size are limited, so a zip bomb is refused.
- A damaged or password-protected file is an error, and so is a scan in which no text is recognised. A page or part
  that cannot be read, among others that can, is marked in the text.
- A file's ending decides its format, and one that cannot be made properly (such as .pdf) is refused.
"""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ss.formats.base import Format


def format_of(path: Path | str) -> "Format":
    """The format that accepts a file's ending. Any other file is plain text."""
    from ss.formats import catalog, plain

    is_winmail = Path(Path(path).name.lower()).match("*winmail*.dat")
    ending = ".tnef" if is_winmail else Path(path).suffix.lower()
    return next((each for each in catalog.FORMATS if ending in each.endings), plain.Text)(format_of)
