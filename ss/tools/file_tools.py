"""The standard tools for files."""

from ss.effects import FilePath
from ss.tools.toolbox import Toolbox, tool
from ss.values import Value


class FileTools(Toolbox):
    @tool("read")
    def read(self, path: FilePath) -> str:
        """Read a file's text."""
        return self.files.read(path)

    @tool("read")
    def list_files(self, dir: FilePath) -> list[Value]:
        """List the files in a folder, sorted, without hidden ones."""
        return self.files.listing(dir)

    @tool("write")
    def write(self, path: FilePath, data: Value) -> None:
        """Save data to a file, replacing what it held."""
        self.files.write(path, data)

    @tool("write")
    def append_to_file(self, path: FilePath, data: Value) -> None:
        """Add a line to the end of a file."""
        self.files.append(path, data)
