"""What Word files, OpenDocument text and slides share: pages of text, with a mark for each part that was not read."""

import re
from pathlib import Path

from ss.formats.base import Binary, Document

_GAP = re.compile(r"\[[^\[\]\n]{0,200}(was not read|could not be read)")


class Paged(Binary):
    has_encoding = may_hold_csv = False
    is_searched = True
    preview = "read"
    page_name = "Page"
    between_pages = ""

    def page_texts(self, path: Path) -> list[str]:
        raise NotImplementedError

    def text(self, path: Path, encoding: str, attachments: bool) -> str:
        return self.between_pages.join(self.page_texts(path))

    def pages(self, path: Path) -> Document:
        pages = list(enumerate(self.page_texts(path), 1))
        marked = (number for number, text in pages if _GAP.search(text))
        return Document([*pages], [f"{self.page_name} {n} of {path} has a part that was not read." for n in marked])
