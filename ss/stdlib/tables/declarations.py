"""The standard tool for reading tables."""

from ss.formats import format_of
from ss.formats.tables.grids import Options
from ss.lang import access, values
from ss.lang.effects import FilePath
from ss.lang.values import Number, Value
from ss.stdlib.files.folder import Files
from ss.stdlib.registry import Toolbox, tool


class TableTools(Toolbox):
    files: Files

    @tool(
        access.READS_FILE,
        gives="the rows of the table {path}",
        example=(
            '%write prices.csv [{"item": "tea", "price": 4}]\n'
            "$rows = %read_table prices.csv\n"
            "%print $rows[0].price  # prints: 4"
        ),
    )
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
        merged: str = "",
        encoding: str = "",
    ) -> list[Value]:
        """Read the rows of a CSV, TSV or Excel file as records. Its name ends with .csv, .tsv or .xlsx."""

        as_text = [values.to_text(name) for name in (text if isinstance(text, list) else [text]) if name is not None]
        line, source = values.to_whole(header), self.files.source(path)
        options = Options(sheet, line, separator, decimal, dates, as_text, totals, merged, encoding)
        return format_of(source).table(source, options)
