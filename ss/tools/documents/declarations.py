"""The standard tool for reading documents."""

from ss import access
from ss.effects import FilePath
from ss.tools.toolbox import Toolbox, tool


class DocumentTools(Toolbox):
    @tool(
        access.READS_FILE,
        gives="the text of the file {path}",
        example='%write note.txt "Buy tea"\n%print (%read note.txt)  # prints: Buy tea',
    )
    def read(self, path: FilePath, encoding: str = "") -> str:
        """Read the text of a text, PDF or Word file."""
        return self.files.read(path, encoding)
