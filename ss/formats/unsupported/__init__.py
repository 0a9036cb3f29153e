"""Formats with no reader or writer, known only so that what would make a broken file is refused."""

from ss.formats.base import Binary, Format, Media
from ss.formats.plain import Text


class Spreadsheet(Binary):
    endings = (".xls", ".ods")
    may_hold_csv = False
    instead = ".xlsx or .csv"


class AppleNumbers(Text):
    endings = (".numbers",)
    may_hold_csv = False


class OfficeDocument(Binary):
    endings = (".odt", ".pptx")


class SoundOrArchive(Media):
    endings = (".mp3", ".wav", ".ogg", ".mp4", ".zip")


class Graphic(Format):
    endings = (".svg", ".eps", ".ico", ".heic", ".avif")


FORMATS = (Spreadsheet, AppleNumbers, OfficeDocument, SoundOrArchive, Graphic)
