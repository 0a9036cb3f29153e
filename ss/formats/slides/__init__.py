"""PowerPoint files, through python-pptx. docs/documents.md lists what is kept.

reader      each slide's shapes in reading order, and then its notes
paragraphs  the text of a shape or a cell, with its bullets and numbers
frames      tables, charts and diagrams
"""

from pathlib import Path

from ss.formats.paged import Paged


class Slides(Paged):
    endings = (".pptx", ".pptm", ".ppsx", ".ppsm", ".potx", ".potm")
    name = "a PowerPoint file"
    page_name = "Slide"
    between_pages = "\n\n"

    def page_texts(self, path: Path) -> list[str]:
        from ss.formats.slides.reader import slides

        return slides(path)
