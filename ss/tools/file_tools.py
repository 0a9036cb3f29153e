"""The standard tools for files."""

from ss import values
from ss.effects import FilePath
from ss.tools.toolbox import Toolbox, tool
from ss.values import Number, Value


class FileTools(Toolbox):
    @tool("read")
    def read(self, path: FilePath) -> str:
        """Read the text of a text, PDF or Word file."""
        return self.files.read(path)

    @tool("read")
    def read_table(
        self,
        path: FilePath,
        sheet: str = "",
        header: Number = 0,
        separator: str = "",
        decimal: str = "",
        dates: str = "",
        text: Value = None,
        totals: str = "",
    ) -> list[Value]:
        """Read the rows of a CSV, TSV or Excel file as records."""
        from ss.tools.table_reader import read_table

        as_text = [values.to_text(name) for name in (text if isinstance(text, list) else [text]) if name is not None]
        return read_table(
            self.files.locate(path), sheet, values.to_whole(header), separator, decimal, dates, as_text, totals
        )

    @tool("read")
    def exists(self, path: FilePath) -> bool:
        """Whether a file or folder exists."""
        return self.files.exists(path)

    @tool("read")
    def list_files(self, dir: FilePath, pattern: str = "") -> list[Value]:
        """List the files in a folder, sorted, without hidden ones. A pattern such as "*.pdf" picks some."""
        return self.files.listing(dir, pattern)

    @tool("write")
    def write(self, path: FilePath, data: Value) -> None:
        """Save data to a file, replacing what it held."""
        self.files.write(path, data)

    @tool("write")
    def append_to_file(self, path: FilePath, data: Value) -> None:
        """Add a line to the end of a file, or a record as a row of a CSV file."""
        self.files.append(path, data)
