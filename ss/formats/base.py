"""The protocol of a format. The defaults are those of plain text, so a format overrides only what differs."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ss.formats import office
from ss.formats.attachments import attached, decoded
from ss.formats.tables.grids import Options, Row
from ss.host import disk
from ss.lang import limits, values
from ss.lang.diagnostics import Problem
from ss.lang.values import Value


@dataclass
class Document:
    pages: list[tuple[int | None, str]]  # each with its number, if it has one
    gaps: list[str]  # a sentence for each part that could not be read


class Format:
    endings: tuple[str, ...] = ()  # in small letters, with the dot
    name = ""  # as in "a PDF". If it has one, any error of its reader is reported as a damaged file
    has_encoding = True  # encoding= applies to it
    is_searched = False  # a search of a folder includes it
    may_hold_csv = True  # without a `table` of its own, its text is read as CSV
    may_hold_png = False  # a PNG may be saved under this ending
    preview = "text"  # how a viewer shows it: as "text", "cells", "json", "html", "word", or what "read" gives

    def __init__(self, format_of: Callable[[Path | str], "Format"]) -> None:
        self.format_of = format_of  # for a format that holds files of others, as a mail does

    def text(self, path: Path, encoding: str, attachments: bool) -> str:
        return disk.read_text(path, limits.TEXT_LENGTH, encoding)

    def pages(self, path: Path) -> Document:
        return Document([(None, self.read(path))], [])

    def table(self, path: Path, options: Options) -> list[Value]:
        """Its rows as records."""
        if self.may_hold_csv:
            return self.format_of("table.csv").table(path, options)
        hint = "Save it as .xlsx or .csv. For PDF, Word and JSON files, use %read."
        raise Problem(f"%read_table reads CSV, TSV, xlsx, xls and ods files, and {path} is none of them.", hint)

    def sheets(self, path: Path) -> list[str] | None:
        """The names of its sheets, or None if the format has no such thing."""
        return None

    def cells(self, path: Path, sheet: str) -> list[Row]:
        """Its cells as they stand, with no header found and no column typed. Needed if `preview` is "cells"."""
        raise NotImplementedError

    def encode(self, path: Path, data: Value) -> bytes:
        """The whole file for a value that is no attachment."""
        return utf8(_as_lines(data) if isinstance(data, list) else values.to_text(data))

    def losses(self, existing: Path, contents: bytes, in_use: bool) -> list[str]:
        """What replacing a file would destroy unexpectedly. `in_use` says that this run has read or written it."""
        return []

    def check_append(self, path: str, data: Value) -> None:
        """Raise Problem if adding to its end would damage the file."""

    def entry(self, path: Path, start: str, data: Value) -> bytes:
        """The lines that add a value to a file whose text begins with `start`."""
        return utf8(_as_lines(data if isinstance(data, list) else [data]))

    def report(self, path: Path, given: Value) -> bytes:
        """The whole file for a list of texts, tables and pictures."""
        hint = "End the name with .docx, .pdf or .html."
        raise Problem(f"%report makes Word files, PDFs and web pages, and {path} is none of them.", hint)

    def read(self, path: Path, encoding: str = "", attachments: bool = False) -> str:
        """`text`, with the checks that all formats share."""
        if encoding and not self.has_encoding:
            raise disk.needs_no_encoding(path)
        with office.reading(path, self.name):
            text = self.text(path, encoding, attachments)
        if len(text) > limits.TEXT_LENGTH:
            raise values.too_long()
        return text

    def write(self, path: Path, data: Value, locate: Callable[[str], Path] = Path) -> bytes:
        """`encode`, but a picture, sound or file gives its own bytes. `locate` finds a file that `data` names."""
        if (encoded := attached(data)) is not None:
            contents, ending = decoded(encoded), path.suffix.lower()
            came_named = isinstance(data, dict) and ("name" in data or "uri" in data)  # its sender chose the ending
            if contents.startswith(b"\x89PNG") and not (ending == ".png" or self.may_hold_png or came_named):
                hint = "End the name with .png. To put the picture in a .docx or .html file, use %report."
                raise Problem(f"This picture is a PNG, so {path} would not be a real {ending} file.", hint)
            return contents
        for at, item in enumerate(data if isinstance(data, list) else ()):
            if attached(item) is not None:
                hint = f"Write that item alone, as in %write {path} $result[{at}], or the whole list to a .json file."
                raise Problem(f"This is a list, and its item {at} is a picture, sound or file of its own.", hint)
        return self.encode(path, data)


class Binary(Format):
    """A format that is not lines of text, so it refuses `encode` and appending unless it overrides them."""

    instead = ".txt or .md, or use %report, which makes .docx, .pdf and .html"  # what can be written in its place

    def encode(self, path: Path, data: Value) -> bytes:
        title = f"%write cannot make a {path.suffix.lower()} file: other programs could not open it."
        raise Problem(title, f"End the name with {self.instead}.")

    def check_append(self, path: str, data: Value) -> None:
        raise Problem(f"Adding a line would damage {path}.", "Add to a file whose name ends with .txt or .csv.")


class Editable(Binary):
    """A workbook in which one sheet can be changed. `source` holds it now, if it exists, and `path` is its name."""

    def with_sheet(self, path: Path, source: Path, sheet: str, data: Value, replace: bool) -> bytes:
        """The whole file, with these rows in the place of the sheet's."""
        raise NotImplementedError

    def with_rows(self, path: Path, source: Path, sheet: str, data: Value) -> bytes:
        """The whole file, with these rows under the sheet's."""
        raise NotImplementedError

    def count_like(self, path: Path, source: Path, sheet: str, data: Value) -> int:
        """A count of the sheet's rows that rises when these are added."""
        raise NotImplementedError


class Media(Binary):
    """Pictures, sounds and archives, which are written only from an attachment."""

    def encode(self, path: Path, data: Value) -> bytes:
        what = f"a {path.suffix.lower()} file from {values.describe(data)}"
        hint = "Give it a %chart, an attachment or a file from a server's tool, or end the name with .txt."
        raise Problem(f"%write cannot make {what}: other programs could not open it.", hint)


def utf8(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")  # JSON can spell half an emoji, which UTF-8 cannot


def _as_lines(items: list[Value]) -> str:
    values.check_size(items)
    return "".join(values.to_text(item).removesuffix("\n") + "\n" for item in items)
