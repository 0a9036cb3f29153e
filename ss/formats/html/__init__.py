"""HTML. A file is read as plain text; web pages and mail use the modules here.

page_text    a web page's main text
page_tables  makes its tables plain grids first
marks        how plain text shows raised, lowered and struck text, and nested cells; the Word reader uses it too
report       a report as one page
"""

from pathlib import Path

from ss.formats.base import Format
from ss.lang.values import Value


class Html(Format):
    endings = (".html", ".htm")
    preview = "html"

    def report(self, path: Path, given: Value) -> bytes:
        from ss.formats.html.report import page_bytes

        return page_bytes(path, given)
