"""Formats with no reader or writer, known only so that what would make a broken file is refused."""

from pathlib import Path

from ss.formats import office
from ss.formats.base import Binary, Format, Media, utf8
from ss.host import disk
from ss.lang.diagnostics import Problem
from ss.lang.values import Value


class OfficeFile(Binary):
    """A file of an office program. Some exports put plain text or HTML under such an ending, and that is read."""

    endings: tuple[str, ...] = (
        *(".pages", ".wps", ".wpd", ".sxw", ".odm", ".odg", ".otg", ".fodg", ".odb", ".odf", ".one", ".xps", ".oxps"),
        *(".vsd", ".vsdx", ".vsdm", ".mpp", ".mdb", ".accdb", ".pst", ".ost"),
    )
    may_hold_csv = False
    save_as = ".pdf"  # what its own program can make of it that is read

    def text(self, path: Path, encoding: str, attachments: bool) -> str:
        if disk.read_bytes(path, office.FILE_BYTES).startswith((office.OLD_OFFICE, b"PK\x03\x04")):
            title = f"{path} is a {path.suffix.lower()} file, which Strusky cannot read."
            raise Problem(title, f"Open it in the program that made it, and save a copy as {self.save_as}.")
        return super().text(path, encoding, attachments)


class OldWord(OfficeFile):
    endings = (".doc",)
    save_as = ".docx"


class OtherSlides(OfficeFile):
    endings = (".ppt", ".pps", ".ppam", ".odp", ".otp", ".fodp", ".sxi")
    save_as = ".pptx"


class OtherSpreadsheet(OfficeFile):
    endings = (".numbers", ".xlsb", ".xla", ".xlam", ".xlw", ".sxc")
    save_as = ".xlsx"
    instead = ".xlsx or .csv"


class RichText(Binary):
    """It is read and written only as its source."""

    endings = (".rtf",)

    def encode(self, path: Path, data: Value) -> bytes:
        return utf8(data) if isinstance(data, str) and data.startswith("{\\rtf") else super().encode(path, data)


class SoundOrArchive(Media):
    endings = (".mp3", ".wav", ".ogg", ".mp4", ".zip")


class Graphic(Format):
    endings = (".svg", ".eps", ".ico", ".heic", ".avif")


FORMATS = (OfficeFile, OldWord, OtherSlides, OtherSpreadsheet, RichText, SoundOrArchive, Graphic)
