"""The standard tools for reading documents."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from ss.host.console import Console
from ss.lang import access
from ss.lang.diagnostics import Problem
from ss.lang.effects import FilePath
from ss.lang.values import Number, Value
from ss.stdlib.files.folder import Files
from ss.stdlib.memory.base import Embedder
from ss.stdlib.registry import Toolbox, tool

if TYPE_CHECKING:
    from ss.stdlib.documents.passages.library import Library

_MOST_PASSAGES = 1_000


class DocumentTools(Toolbox):
    files: Files
    console: Console
    get_embedder: Callable[[], Embedder]
    _library: "Library | None" = None

    async def aclose(self) -> None:
        if self._library:
            self._library.close()

    @tool(
        access.READS_FILE,
        gives="the text of the file {path}[ with its attachments{attachments?}][, in the encoding {encoding}]",
        example='%write note.txt "Buy tea"\n%print (%read note.txt)  # prints: Buy tea',
    )
    def read(self, path: FilePath, encoding: str = "", attachments: bool = False) -> str:
        """Read the text of a text, PDF, Word or mail file, or of a scan.

        Its name may end with .txt, .md, .json, .pdf, .docx, .odt, .pptx, .eml, .msg or .png.
        """
        return self.files.read(path, encoding, attachments)

    @tool(
        access.SEARCHES_FILES,
        gives="the[ {limit}] passages of {path} that best answer {question}",
        fields={"text": {"type": "string"}, "file": {"type": "string"}, "page": {}},
        rows=True,
        example='%write rules.txt "Dogs must stay outside."\n%print (%passages rules.txt "May I bring a dog?")',
    )
    def passages(self, path: FilePath, question: str, limit: Number = 5) -> list[Value]:
        """Find the best passages for a question in a document or folder, as a list of {text, file, page}."""
        if not 1 <= limit <= _MOST_PASSAGES or limit != int(limit):
            raise Problem(f"The limit cannot be {limit}.", f"Give a whole number from 1 to {_MOST_PASSAGES:,}.")
        if not question.strip():
            raise Problem("There is nothing to look for: the question is empty.", "Test for that first, with `if`.")
        if self._library is None:
            from ss.stdlib.documents.passages.library import Library

            self._library = Library(self.files, self.console, self.get_embedder)
        return self._library.best(path, question, int(limit))
