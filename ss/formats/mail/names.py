"""Makes the name that a sender gave an attachment safe to use as a file's name."""

import mimetypes
import os
import re
import unicodedata

OPAQUE = "application/octet-stream"
_STEM_BYTES, _ENDING = 180, 12
_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)")
_UNSEEN = ("Cc", "Cf", "Cs", "Zl", "Zp")
_ENDINGS = {  # those that Python's own table lacks
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": ".xlsx",
    "application/vnd.openxmlformats-officedocument.presentationml.presentation": ".pptx",
    "application/vnd.oasis.opendocument.spreadsheet": ".ods",
    "application/vnd.oasis.opendocument.text": ".odt",
    "application/vnd.ms-outlook": ".msg",
    OPAQUE: "",
    "image/webp": ".webp",
    "text/calendar": ".ics",
}
_TYPES = mimetypes.MimeTypes()  # without this computer's own settings, so that names are the same everywhere


def ending_for(mime_type: str) -> str:
    return _ENDINGS.get(mime_type, _TYPES.guess_extension(mime_type) or "")


def type_for(name: str) -> str:
    ending = os.path.splitext(name)[1].lower()
    return next((kind for kind, each in _ENDINGS.items() if each == ending), _TYPES.types_map[True].get(ending, ""))


class Names:
    """The names of one mail's attachments. No two are alike, even on a disk that ignores case."""

    def __init__(self) -> None:
        self._taken: dict[str, int] = {}  # with the last number that was tried for each

    def add(self, given: str, mime_type: str) -> str:
        stem, ending = _safe(given, mime_type)
        name = first = stem + ending
        while name.casefold() in self._taken:
            self._taken[first.casefold()] += 1
            name = f"{stem} ({self._taken[first.casefold()]}){ending}"
        self._taken[name.casefold()] = 1
        return name


def _safe(given: str, mime_type: str) -> tuple[str, str]:
    name = unicodedata.normalize("NFC", "".join(c for c in given if unicodedata.category(c) not in _UNSEEN))
    name = re.sub(r"^[A-Za-z]:", "", re.split(r"[/\\]", name)[-1])
    name = re.sub(r"\.{2,}", ".", re.sub(r'[<>:"|?*]', "_", " ".join(name.split()))).lstrip(".~ ").rstrip(". ")
    stem, ending = os.path.splitext(name or "attachment" + ending_for(mime_type))
    if len(ending) > _ENDING:
        stem, ending = name, ""
    stem = stem.encode()[:_STEM_BYTES].decode(errors="ignore").rstrip(". ")
    return f"_{stem}" if _DEVICE.match(stem) else stem, ending
