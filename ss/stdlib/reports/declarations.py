"""The standard tools for charts, reports and Word templates."""

import base64
from pathlib import Path
from typing import Annotated

from ss.formats import format_of
from ss.host.console import Console
from ss.lang import access
from ss.lang.diagnostics import Problem, needs_extra
from ss.lang.effects import FieldOf, FilePath
from ss.lang.values import Value
from ss.stdlib.files.folder import Files
from ss.stdlib.registry import Toolbox, tool


class ReportTools(Toolbox):
    files: Files
    console: Console

    @tool(
        access.DRAWS,
        gives="a[ {kind}] chart of {y} against {x} in {rows}[, with the title {title}]",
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
        """Draw a bar, line or pie chart of rows, as a picture. `y` is a field, or a list of fields."""
        from ss.formats.reports.plot import plot_of

        plot = plot_of(rows, x, y, kind, title)
        try:
            from ss.formats.reports.drawing import png_of
        except ModuleNotFoundError:
            raise needs_extra("charts", "%chart") from None
        png, warnings = png_of(plot)
        for warning in [*plot.warnings, *warnings]:
            self.console.warn(warning)
        data = base64.b64encode(png).decode()
        return {"type": "image", "mime_type": "image/png", "title": plot.description, "data": data}

    @tool(
        access.WRITES_REPORT,
        does=("write a report of {parts} to the file {path}, replacing what it held[, even someone's edits{replace?}]"),
        example='%report sales.html ["# Sales", "Tea sold **best**.", [{"item": "tea", "price": 4}]]',
    )
    def report(self, path: FilePath, parts: Value, replace: bool = False) -> None:
        """Make a .docx, .pdf or .html report from a list of texts, tables and pictures. Text is Markdown."""

        self.files.save(path, lambda: format_of(path).report(Path(path), parts))

    @tool(
        access.FILLS_TEMPLATE,
        does="fill in the Word file {template} from {record}, and save it as {path}[, over any other item's{replace?}]",
        example=(
            '%report letter.docx "Dear {name},"\n%fill_document letter.docx {"name": "Ada"} ada.docx\n'
            "%print (%first (%lines (%read ada.docx)))  # prints: Dear Ada,"
        ),
    )
    def fill_document(self, template: FilePath, record: dict[str, Value], path: FilePath, replace: bool = False) -> str:
        """Fill a Word template's fields from a record, and save the letter or document as a .docx file.

        It gives the new file's path.
        """
        from ss.formats.word.template import filled_document
        from ss.stdlib.reports.fields import Fields

        def make() -> bytes:
            source = self.files.source(template)
            if self.files.bounds.resolve(template) == self.files.target(path):
                hint = 'Save it under another name, as in "letters/${row.name}.docx".'
                raise Problem(f"Saving the filled document as {path} would destroy the template.", hint)
            return filled_document(source, Path(path), Fields(record, template))

        self.files.save(path, make)
        return path
