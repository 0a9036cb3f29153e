"""The standard tools for charts and reports."""

from typing import Annotated

from ss import access
from ss.effects import FieldOf, FilePath
from ss.tools.toolbox import Toolbox, tool
from ss.values import Value


class ReportTools(Toolbox):
    @tool(
        access.DRAWS,
        gives="a chart of {y} against {x} in {rows}",
        example=(
            '$sales = [{"item": "tea", "price": 4}, {"item": "jam", "price": 3}]\n'
            '%write prices.png (%chart $sales "item" "price" title="Prices")'
        ),
    )
    def chart(
        self,
        rows: list[Value],
        x: Annotated[str, FieldOf("rows")],
        y: Annotated[Value, FieldOf("rows")],
        kind: str = "bar",
        title: str = "",
    ) -> dict[str, Value]:
        """Draw a bar, line or pie chart of rows, as a picture."""
        raise NotImplementedError

    @tool(
        access.WRITES_REPORT,
        does="write a report of {parts} to the file {path}, replacing what it held",
        example='%report sales.html ["# Sales", "Tea sold **best**.", [{"item": "tea", "price": 4}]]',
    )
    def report(self, path: FilePath, parts: Value) -> None:
        """Make a .docx or .html report from a list of texts, tables and pictures."""
        raise NotImplementedError
