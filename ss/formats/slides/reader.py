"""Each slide of a PowerPoint file as text: its title, its other shapes in reading order, and its notes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pptx.package import Package

from ss.formats import office
from ss.formats.html import marks
from ss.formats.slides.frames import frame_text
from ss.formats.slides.paragraphs import tag_of, text_of
from ss.lang import limits, values
from ss.lang.diagnostics import Problem

_TITLES = ("title", "ctrTitle")
_MARGINS = ("dt", "ftr", "hdr", "sldNum", "sldImg")
_MEDIA = ("videoFile", "audioFile", "wavAudioFile", "quickTimeFile")
_LEVEL = 90_000  # shapes whose tops are closer than this, a quarter of a centimetre, stand side by side


class _Shape(NamedTuple):
    is_title: bool
    top: int
    left: int
    text: str


def slides(path: Path) -> list[str]:
    main: Any = Package.open(office.unpackable(path)).main_document_part  # Presentation() refuses shows and templates
    if not hasattr(main, "presentation"):
        raise ValueError("it holds no slides in a form that can be read")
    found: list[str] = []
    room, has_words, has_pictures = limits.TEXT_LENGTH, False, False
    for number, slide in enumerate(main.presentation.slides, 1):
        is_hidden = slide.element.get("show") in ("0", "false")
        texts = [*_Slide(slide).texts(slide.element.find("{*}cSld/{*}spTree")), *_notes(slide)]
        has_words |= any(not text.startswith("[Picture") for text in texts)
        has_pictures |= bool(texts)
        found.append("\n".join([f"[Slide {number}{', hidden' if is_hidden else ''}]", *texts]))
        if (room := room - len(found[-1])) < 0:
            raise values.too_long()
    if has_pictures and not has_words:
        raise Problem(f"{path} holds only pictures, with no text to read.", "Save it as a PDF, and read that.")
    return found


def _notes(slide: Any) -> list[str]:
    shapes = slide.notes_slide.element.iter("{*}sp") if slide.has_notes_slide else ()
    texts = [text_of(each.find("{*}txBody")) for each in shapes if _placeholder(each).get("type") not in _MARGINS]
    return ["[Notes]", *filter(None, texts)] if any(texts) else []


def _placeholder(shape: Any) -> dict[str, str]:
    """Which of its layout's places a shape fills, if any."""
    found = shape.find("*/{*}nvPr/{*}ph")
    return {} if found is None else {"type": "body", "idx": "0", **found.attrib}


class _Slide:
    def __init__(self, slide: Any) -> None:
        self._part = slide.part
        self._layout, self._master = slide.slide_layout.element, slide.slide_layout.slide_master.element

    def texts(self, group: Any) -> list[str]:
        """The title, and then the other shapes from the top down and from left to right. A group stays together."""
        shapes = sorted(self._shapes(group), key=lambda shape: (not shape.is_title, shape.top))
        rows: list[list[_Shape]] = []
        for shape in shapes:
            if not rows or rows[-1][0].is_title or shape.top - rows[-1][0].top > _LEVEL:
                rows.append([])
            rows[-1].append(shape)
        return [shape.text for row in rows for shape in sorted(row, key=lambda shape: shape.left)]

    def _shapes(self, group: Any) -> Iterator[_Shape]:
        for shape in group:
            if tag_of(shape) == "AlternateContent":  # its later children are the same again, for older programs
                yield from self._shapes(shape[0])
                continue
            details, place = shape.find("*/{*}cNvPr"), _placeholder(shape)
            if (details is not None and details.get("hidden") in ("1", "true")) or place.get("type") == "sldNum":
                continue
            models = self._models(place)
            if text := self._text(shape, details, models, place):
                paths = ("{*}xfrm/{*}off", "*/{*}xfrm/{*}off")
                corners = (found for each in (shape, *models) for path in paths for found in each.iterfind(path))
                corner: Any = next(corners, {})
                yield _Shape(place.get("type") in _TITLES, int(corner.get("y", 0)), int(corner.get("x", 0)), text)

    def _models(self, place: dict[str, str]) -> list[Any]:
        """The shapes of the layout and the master from which a placeholder takes its position and bullets."""
        if not place:
            return []
        kind = "title" if place["type"] in _TITLES else place["type"] if place["type"] in _MARGINS else "body"
        return [
            *(each for each in self._layout.iter("{*}sp") if _placeholder(each).get("idx") == place["idx"]),
            *(each for each in self._master.iter("{*}sp") if _placeholder(each).get("type") == kind),
        ]

    def _text(self, shape: Any, details: Any, models: list[Any], place: dict[str, str]) -> str:
        match tag_of(shape):
            case "sp" | "cxnSp":
                styles = [each.find("{*}txBody/{*}lstStyle") for each in models]
                if place and place["type"] not in (*_TITLES, *_MARGINS):
                    styles.append(self._master.find("{*}txStyles/{*}bodyStyle"))
                is_picture = shape.find("{*}spPr/{*}blipFill") is not None
                return text_of(shape.find("{*}txBody"), styles) or (marks.picture("") if is_picture else "")
            case "grpSp":
                return "\n".join(self.texts(shape))
            case "graphicFrame":
                return frame_text(shape, self._part)
            case "pic" if any(tag_of(each) in _MEDIA for each in shape.iterfind("*/{*}nvPr/*")):
                return "[A video or sound was not read.]"
            case "pic":
                return marks.picture("" if details is None else details.get("descr", ""))
            case "contentPart":
                return "[Handwriting was not read.]"
        return ""
