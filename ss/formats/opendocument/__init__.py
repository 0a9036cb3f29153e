"""OpenDocument text, as LibreOffice Writer saves it. It reads like a Word file; docs/documents.md lists what is kept.

package  the file's XML, which ../spreadsheets/ uses too
reader   puts the headers, body, notes and footers in order, and reads paragraphs, tables and drawings
styles   how text looks, and the numbers of lists and headings
"""

from pathlib import Path

from ss.formats.paged import Paged


class Odt(Paged):
    endings = (".odt", ".ott", ".fodt")
    name = "an OpenDocument text"

    def page_texts(self, path: Path) -> list[str]:
        from ss.formats.opendocument.reader import pages

        return pages(path)
