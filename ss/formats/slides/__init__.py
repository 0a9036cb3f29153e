"""PowerPoint files, through python-pptx. docs/documents.md lists what is kept.

reader      each slide's shapes in reading order, and then its notes
paragraphs  the text of a shape or a cell, with its bullets and numbers
frames      tables, charts and diagrams
"""

from pathlib import Path

from ss.formats.base import Binary, Document


class Slides(Binary):
    endings = (".pptx", ".pptm", ".ppsx", ".ppsm", ".potx", ".potm")
    name = "a PowerPoint file"
    has_encoding = may_hold_csv = False
    is_searched = True
    preview = "read"

    def text(self, path: Path, encoding: str, attachments: bool) -> str:
        from ss.formats.slides.reader import slides

        return "\n\n".join(slides(path))

    def pages(self, path: Path) -> Document:
        from ss.formats.slides.reader import slides
        from ss.formats.word.reader import has_gap

        found = list(enumerate(slides(path), 1))
        gaps = [f"Slide {number} of {path} has a part that was not read." for number, text in found if has_gap(text)]
        return Document([*found], gaps)
