"""Fills a sheet that is new or empty, in the look of the workbooks that %write makes."""

from ss.formats.xlsx.addresses import Area, column_letters
from ss.formats.xlsx.cells import Column, column_of
from ss.formats.xlsx.editing.book import Book
from ss.formats.xlsx.editing.contents import Content
from ss.formats.xlsx.editing.filling import Looks, fill, refuse_obstacles
from ss.formats.xlsx.editing.grid import BEFORE_FILTER, BEFORE_MERGES, Grid
from ss.formats.xlsx.editing.layout import Layout
from ss.formats.xlsx.editing.parts import ensured
from ss.formats.xlsx.editing.ranges import set_dimension
from ss.formats.xlsx.editing.staleness import forget_results
from ss.formats.xlsx.writer import UPRIGHT_PAGE, check_fits
from ss.lang import values
from ss.lang.values import Value

_BEFORE_PAGE = (
    f"{BEFORE_MERGES} mergeCells phoneticPr conditionalFormatting dataValidations hyperlinks printOptions pageMargins"
)


def fill_empty(book: Book, grid: Grid, given: list[list[Value]]) -> None:
    """`given` has each column under its name."""
    check_fits(given)
    if not given:
        return
    layout = Layout(book, grid, 0, {at: values.to_text(cells[0]) for at, cells in enumerate(given)})
    refuse_obstacles(layout, area := layout.area(1, len(given[0])))
    if formula := next((each for each in grid.formulas() if area.meets(each.area)), None):
        raise layout.refusal(f"it has a formula in {formula.area}, and no header", "Name another sheet.")
    looks, styles = Looks(layout), book.styles
    columns = [column_of(at + 1, cells) for at, cells in enumerate(given)]
    usual = [styles.aligned(column.side, column.wraps) for column in columns]
    for line in range(1, area.bottom + 1):
        cells = grid.cells(line)
        for at, column in enumerate(columns):
            if looks.style(line, at, cells.get(at)) == "0":
                pattern = column.cells[line - 1][1] or "General"
                style = styles.with_format(usual[at], pattern) if line > 1 else styles.aligned(column.side, True, True)
                grid.cell(line, at, cells).set("s", style)
    contents = {at: [*map(Content, given[at], column.cells)] for at, column in enumerate(columns)}
    if not grid.outside_cells("cols", "autoFilter", "pane"):
        _lay_out(book, grid, columns, area)
    fill(layout, 1, contents, {}, looks)
    set_dimension(layout)
    forget_results(book, grid, area)


def _lay_out(book: Book, grid: Grid, columns: list[Column], area: Area) -> None:
    for at, column in enumerate(columns):
        grid.widen(at, column.width)
    view = ensured(ensured(grid.root, "sheetViews", "sheetPr dimension"), "sheetView", "")
    view.set("workbookViewId", view.get("workbookViewId", "0"))
    ensured(view, "pane", "").attrib.update(
        {"ySplit": "1", "topLeftCell": "A2", "activePane": "bottomLeft", "state": "frozen"}
    )
    ensured(grid.root, "autoFilter", BEFORE_FILTER).set("ref", str(area))
    book.define(grid, "_xlnm._FilterDatabase", f"$A$1:${column_letters(area.right)}${area.bottom}").set("hidden", "1")
    book.define(grid, "_xlnm.Print_Titles", "$1:$1")
    if not grid.outside_cells("pageSetup") and (width := sum(column.width for column in columns)) < 3 * UPRIGHT_PAGE:
        ensured(ensured(grid.root, "sheetPr", ""), "pageSetUpPr", "tabColor outlinePr").set("fitToPage", "1")
        way = "landscape" if width > UPRIGHT_PAGE else "portrait"
        ensured(grid.root, "pageSetup", _BEFORE_PAGE).attrib.update({"fitToHeight": "0", "orientation": way})
