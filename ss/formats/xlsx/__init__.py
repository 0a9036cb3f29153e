"""Excel workbooks. Reading one costs memory by the cells that it fills, whatever size it states.

sheets          a sheet as rows of cells, with its formulas checked, and as records through ../tables/
workbook        the list of sheets, the texts and the styles, and from them a cell's value
package         finds and streams the XML parts
number_formats  turns a stored number into the date, time or code that it shows
merges          joins a header of several rows, and fills in cells that are merged down
writer          makes a workbook of one sheet or several
cells           what the writer stores for each cell, and in which number format
losses          what replacing a workbook would destroy
addresses       the names of cells, ranges and sheets
stamp           what an edit notes about a workbook's saved results
editing/        changes one sheet, and keeps the rest of the workbook
"""

from pathlib import Path

from ss.formats.attachments import attached
from ss.formats.base import Editable
from ss.formats.tables.grids import Options, Row
from ss.lang.diagnostics import Problem
from ss.lang.values import Value


class Xlsm(Editable):
    """A workbook with macros, which is changed only a sheet at a time."""

    endings = (".xlsm",)
    name = "a spreadsheet"
    preview = "cells"
    instead = '.xlsx or .csv, or name the sheet to change, as in sheet="Data"'

    def text(self, path: Path, encoding: str, attachments: bool) -> str:
        raise Problem(f"{path} is a spreadsheet, not text.", "Use %read_table, which gives its rows as records.")

    def table(self, path: Path, options: Options) -> list[Value]:
        from ss.formats.xlsx.sheets import read_table

        return read_table(path, options)

    def sheets(self, path: Path) -> list[str]:
        from ss.formats.xlsx.sheets import sheet_names

        return sheet_names(path)

    def cells(self, path: Path, sheet: str) -> list[Row]:
        from ss.formats.xlsx.sheets import read_sheet

        return read_sheet(path, sheet).rows

    def losses(self, existing: Path, contents: bytes, in_use: bool) -> list[str]:
        from ss.formats.xlsx.losses import would_lose

        return would_lose(existing, contents, in_use)

    def with_sheet(self, path: Path, source: Path, sheet: str, data: Value, replace: bool) -> bytes:
        from ss.formats.xlsx.editing.replacing import with_sheet

        return with_sheet(path, source, sheet, _only_cells(data), replace)

    def with_rows(self, path: Path, source: Path, sheet: str, data: Value) -> bytes:
        from ss.formats.xlsx.editing.appending import with_rows

        return with_rows(path, source, sheet, _only_cells(data))

    def count_like(self, path: Path, source: Path, sheet: str, data: Value) -> int:
        from ss.formats.xlsx.editing.appending import count_like

        return count_like(path, source, sheet, data)


class Xlsx(Xlsm):
    endings = (".xlsx",)

    def encode(self, path: Path, data: Value) -> bytes:
        from ss.formats.xlsx.writer import workbook_bytes

        return workbook_bytes(_only_cells(data))


def _only_cells(data: Value) -> Value:
    for field, item in (
        [("This", data), *((f'"{name}"', each) for name, each in data.items())] if isinstance(data, dict) else ()
    ):
        if attached(item) is not None:
            hint = "Save it with a %write of its own. For tables and pictures in one file, use %report."
            raise Problem(f"{field} is a picture, sound or file, which cannot go in a sheet.", hint)
    return data
