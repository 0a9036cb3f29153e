"""The standard tool for reading tables."""

from ss.formats.tables.grids import Options
from ss.lang import access, values
from ss.lang.diagnostics import Problem
from ss.lang.effects import FilePath
from ss.lang.values import Value
from ss.stdlib.files.folder import Files
from ss.stdlib.registry import Toolbox, tool
from ss.stdlib.tables.folders import read_tables


class TableTools(Toolbox):
    files: Files

    @tool(
        access.READS_FILE,
        gives=(
            "the rows of the table {path}[ on the sheet {sheet}][, with its header on line {header}]"
            "[, with no header{header!}][, with {separator} between cells][, with the decimal mark {decimal}]"
            "[, with dates in the order {dates}][, keeping {text} as text][, choosing {totals} for rows of totals]"
            "[, choosing {merged} for merged cells][, in the encoding {encoding}]"
        ),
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
        header: Value = 0,
        separator: str = "",
        decimal: str = "",
        dates: str = "",
        text: Value = None,
        totals: str = "",
        merged: str = "",
        encoding: str = "",
    ) -> list[Value]:
        """Read the rows of a CSV, TSV or Excel file as records. Its name ends with .csv, .tsv, .xlsx, .xls or .ods."""

        as_text = [values.to_text(name) for name in (text if isinstance(text, list) else [text]) if name is not None]
        has_header = header if isinstance(header, bool) else None
        first, last = _lines(header) if has_header is None else (0, 0)
        options = Options(sheet, first, separator, decimal, dates, as_text, totals, merged, encoding, has_header, last)
        return read_tables(self.files, path, options)


def _lines(header: Value) -> tuple[int, int]:
    """The line of a header, and its last line if a list gives several."""
    lines = [*map(values.as_number, header if isinstance(header, list) else [header])]
    whole = [line for line in lines if isinstance(line, int)]
    if not whole or len(whole) < len(lines):
        hint = "Give its line, as in header=3, or its lines, as in header=[1, 2]. If there is none, use header=false."
        raise Problem(f"%read_table cannot use {values.describe(header)} as its header.", hint)
    return min(whole), max(whole) if whole[1:] else 0
