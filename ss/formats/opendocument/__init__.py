"""OpenDocument text, as LibreOffice Writer saves it. It reads like a Word file; docs/documents.md lists what is kept.

package  the file's XML, which ../spreadsheets/ uses too
reader   puts the headers, body, notes and footers in order, and reads paragraphs, tables and drawings
styles   how text looks, and the numbers of lists and headings
"""

from pathlib import Path

from ss.formats.base import Binary, Document


class Odt(Binary):
    endings = (".odt", ".ott", ".fodt")
    name = "an OpenDocument text"
    has_encoding = may_hold_csv = False
    is_searched = True
    preview = "read"

    def text(self, path: Path, encoding: str, attachments: bool) -> str:
        from ss.formats.opendocument.reader import pages

        return "".join(pages(path))

    def pages(self, path: Path) -> Document:
        from ss.formats.opendocument.reader import pages
        from ss.formats.word.reader import has_gap

        found = list(enumerate(pages(path), 1))
        gaps = [f"Page {number} of {path} has a part that was not read." for number, text in found if has_gap(text)]
        return Document([*found], gaps)
