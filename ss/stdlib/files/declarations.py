"""The standard tools for finding and writing files."""

from ss.lang import access
from ss.lang.effects import FilePath
from ss.lang.values import Value
from ss.stdlib.files.folder import Files
from ss.stdlib.files.transfer import Transfer
from ss.stdlib.files.workbooks import SheetChange, is_workbook
from ss.stdlib.registry import Toolbox, tool


class FileTools(Toolbox):
    files: Files

    @tool(access.FINDS_FILES, gives="whether {path} exists", example="%print (%exists absent.txt)  # prints: false")
    def exists(self, path: FilePath) -> bool:
        """Whether a file or folder exists."""
        return self.files.exists(path)

    @tool(
        access.FINDS_FILES,
        gives="the list of files[ like {pattern}] in the folder {dir}",
        example=(
            '%write letters/ada.txt "Dear Ada"\n%print (%list_files ./letters "*.txt")  # prints: ["letters/ada.txt"]'
        ),
    )
    def list_files(self, dir: FilePath, pattern: str = "") -> list[Value]:
        """List the files in a folder, sorted, without hidden ones. A pattern such as "*.pdf" picks some."""
        return self.files.listing(dir, pattern)

    @tool(
        access.REPLACES_FILE,
        does=(
            "write {data} to[ the sheet {sheet} of] the file {path}, replacing what it held"
            "[, even formulas and whatever else would be lost{replace?}]"
        ),
        example='%write note.txt "Buy tea"',
    )
    def write(self, path: FilePath, data: Value, replace: bool = False, sheet: str = "") -> None:
        """Save data to a file, replacing what it held. With sheet, only that sheet of an Excel workbook changes.

        To an .eml file, data is a draft with only those of {to, subject, text, attachments} that are given.
        """
        if sheet:
            SheetChange(self.files, path, sheet, data).write(replace)
        else:
            self.files.write(path, data, replace)

    @tool(
        access.APPENDS_TO_FILE,
        does="add {data} to the end of[ the sheet {sheet} of] the file {path}",
        example='%append_to_file diary.txt "Watered the fern"',
    )
    def append_to_file(self, path: FilePath, data: Value, sheet: str = "") -> None:
        """Add a line to the end of a file, or a record as a row of a CSV file or of an Excel workbook's sheet."""
        if sheet or is_workbook(path):
            SheetChange(self.files, path, sheet, data).append()
        else:
            self.files.append(path, data)

    @tool(
        access.MOVES_FILE,
        does="move the file {from} to {to}[, in place of any file there{replace?}]",
        example='%write note.txt "Buy tea"\n%move note.txt done/\n%print (%exists done/note.txt)  # prints: true',
    )
    def move(self, from_: FilePath, to: FilePath, replace: bool = False) -> None:
        """Move a file to a folder, or rename it. A file that is there already is replaced only with replace=true."""
        Transfer(self.files, from_, to, moves=True).make(replace)

    @tool(
        access.COPIES_FILE,
        does="copy the file {from} to {to}[, in place of any file there{replace?}]",
        example='%write note.txt "Buy tea"\n%copy note.txt spare.txt\n%print (%read spare.txt)  # prints: Buy tea',
    )
    def copy(self, from_: FilePath, to: FilePath, replace: bool = False) -> None:
        """Copy a file to a folder or a new name. A file that is there already is replaced only with replace=true."""
        Transfer(self.files, from_, to, moves=False).make(replace)
