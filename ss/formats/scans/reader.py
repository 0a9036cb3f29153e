"""The text of picture files and of a PDF's scanned pages. Each page is recognised once in a process."""

import hashlib
import io
import math
import threading
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ss.formats import office
from ss.host import disk
from ss.lang.diagnostics import Problem, needs_extra, shorten

if TYPE_CHECKING:
    from PIL.Image import Image

PIXELS = 120_000_000
PAGES = 500
_KEPT_PAGES = 2_000
_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP", "GIF")
_recognised: dict[tuple[bytes, int], str] = {}  # by the file's digest and the page, oldest first
_LOCK = threading.Lock()


class NoEngine(Problem):
    """Text recognition is not installed, or does not run. `try` catches it, as other files may not need it."""


def is_installed() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


def not_installed(title: str) -> NoEngine:
    missing = needs_extra("ocr", "reading a scan").diagnostic
    return NoEngine(f"{title} {missing.title}", missing.hint)


def pages(path: Path) -> list[str]:
    """The text of each page of a picture. Only a TIFF has more than one."""
    data = disk.read_bytes(path, office.FILE_BYTES)
    if not is_installed():
        raise not_installed(f"{path} is a picture.")
    from PIL import Image, UnidentifiedImageError

    with office.reading(path, "a picture"):
        try:
            picture = Image.open(io.BytesIO(data), formats=_FORMATS)
        except Image.DecompressionBombError:
            raise _too_large(path) from None
        except UnidentifiedImageError:
            raise ValueError(f"it is none of {', '.join(_FORMATS)}") from None
        count = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1
        found = recognise(path, data, list(range(count)), partial(_page, path, picture))
    if not any(found):
        raise Problem(f"{path} has no text that could be recognised.", office.RESCAN)
    return found


def recognise(path: Path, data: bytes, wanted: list[int], draw: Callable[[int], "Image"]) -> list[str]:
    """The text of some pages of a file, each of which `draw` gives as an RGB picture."""
    if len(wanted) > PAGES:
        raise Problem(f"{path} has more than the limit of {PAGES} scanned pages.", "Split it into smaller files.")
    digest, found = hashlib.sha256(data).digest(), []
    for index in wanted:
        with _LOCK:
            if (digest, index) not in _recognised:
                _recognised[digest, index] = _text(path, draw(index))
            found.append(_recognised[digest, index])
            if len(_recognised) > _KEPT_PAGES:
                del _recognised[next(iter(_recognised))]
    return found


def _text(path: Path, picture: "Image") -> str:
    if picture.getcolors(1):  # it is blank
        return ""
    try:
        from ss.formats.scans import engine, layout

        return layout.text_of(engine.pieces(picture))
    except Exception as error:  # the engine has no one class of error, and the file is not to blame
        reason = shorten(str(error).strip().rpartition("\n")[2] or type(error).__name__, 200)
        hint = f"Close other programs to free some memory, or install it again. {not_installed('').diagnostic.hint}"
        raise NoEngine(f"Text recognition failed on {path}: {reason}", hint) from None


def _page(path: Path, file: "Image", index: int) -> "Image":
    """A page as it is shown: turned as its camera says, and with something behind it where it is transparent."""
    from PIL import Image, ImageOps, ImageStat

    file.seek(index)
    if math.prod(file.size) > PIXELS:
        raise _too_large(path)
    page = ImageOps.exif_transpose(file)
    if page.mode.startswith(("I", "F")):  # converting would turn every shade above 255 white
        page = page.convert("F")
        top = page.getextrema()[1]
        page = page.point(lambda shade: shade * (255 / (top if isinstance(top, float) and top else 1)))
    if not page.has_transparency_data:
        return page.convert("RGB")
    page = page.convert("RGBA")
    seen = page.getchannel("A")
    ink = ImageStat.Stat(page.convert("L"), seen)
    sheet = Image.new("RGB", page.size, "black" if ink.count[0] and ink.extrema[0][0] > 180 else "white")
    sheet.paste(page, mask=seen)
    return sheet


def _too_large(path: Path) -> Problem:
    return Problem(f"{path} is larger than the limit of {PIXELS:,} pixels.", "Save a smaller copy, and read that.")
