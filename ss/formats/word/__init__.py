"""Word files. The text is as a reader sees it with tracked changes accepted; docs/documents.md lists what is kept.

reader   puts the parts in order, and marks in place what cannot be read
package  finds the parts of the file
story    paragraphs, runs and tables, with `math` for equations and `forms` for form answers
styles   how a run looks, with `symbols` for fonts such as Wingdings
numbers  automatic list numbers
report   a report as a Word file, with `report_xml` for its runs, paragraphs and tables
template a filled copy of a template, with `filling` for the fields of each part
"""

from pathlib import Path

from ss.formats.paged import Paged
from ss.lang.values import Value


class Word(Paged):
    """Templates, and documents with macros."""

    endings: tuple[str, ...] = (".docm", ".dotx", ".dotm")
    name = "a Word document"

    def page_texts(self, path: Path) -> list[str]:
        from ss.formats.word.reader import pages

        return pages(path)


class Docx(Word):
    endings = (".docx",)
    preview = "word"

    def report(self, path: Path, given: Value) -> bytes:
        from ss.formats.word.report import document_bytes

        return document_bytes(path, given)
