"""Makes room for a table's new rows, and moves or stretches the ranges that point at its sheet.

Filters, formats and entry rules that reach the last record always reach the new ones. Formulas, names and charts do
if the rows are an Excel table or stand over a total, as in Excel. Otherwise they are left alone, and the run says so.
"""

from collections.abc import Callable
from dataclasses import dataclass

from ss.formats.xlsx.addresses import ROWS, address
from ss.formats.xlsx.editing.grid import Formula, Grid
from ss.formats.xlsx.editing.layout import Layout
from ss.formats.xlsx.editing.links import links_to, mentioning
from ss.formats.xlsx.editing.parts import Node
from ss.formats.xlsx.editing.references import Reference, area_of, lowest_row, rewritten, sheet_in
from ss.lang import notices

_STRETCHED = ("conditionalFormatting", "dataValidation", "ignoredError", "autoFilter", "sortState", "sortCondition")
_MOVED = ("mergeCell", "hyperlink", "protectedRange")
SETTINGS = ("_xlnm._FilterDatabase", "_xlnm.Print_Area")


@dataclass
class _Resize:
    layout: Layout
    old: int  # the table's last line
    new: int
    at: int  # the first line that moves down
    added: int

    def moved(self, each: Reference) -> Reference:
        top, bottom = (line + self.added * (line >= self.at) for line in each.area[:2])
        return each.on_rows(top, bottom)

    def _ends_with_rows(self, each: Reference) -> bool:
        layout, bottom = self.layout, each.area.bottom
        ends = min(layout.last, self.old) <= bottom < min(self.new, self.at) and bottom >= layout.first
        return ends and each.area.meets(layout.area(layout.first, max(self.old, layout.first)))

    def stretched(self, each: Reference) -> Reference:
        """For what belongs to the cells themselves, such as a format."""
        return each.on_rows(each.area.top, self.new) if self._ends_with_rows(each) else self.moved(each)

    def spanning(self, each: Reference) -> Reference:
        """For a filter or a print area, which may so far hold only the header."""
        is_header = self.new > each.area.bottom == self.layout.header == self.layout.last
        is_own = is_header and each.area.meets(self.layout.area(1, ROWS))
        return each.on_rows(each.area.top, self.new) if is_own else self.stretched(each)

    def _takes_all(self, each: Reference) -> bool:
        """Whether it is a range of all the records, and not one that ends on its own row, as a running total does."""
        if len(each.ends) < 2 or each.area.top > self.layout.first or each.ends[0].row_sign > each.ends[1].row_sign:
            return False
        shrinks = self.layout.table and each.area.bottom == self.old > self.new
        return self._ends_with_rows(each) or bool(shrinks and each.area.meets(self.layout.area(1, ROWS)))

    def pointed(self, text: str, home: str, what: str, formula: Formula | None = None) -> str:
        """A formula or a source, as it reads afterwards. `home` is the sheet that it is on."""
        layout = self.layout
        is_own = formula and home == layout.grid.key and formula.column in layout.names
        in_rows = is_own and formula and layout.first <= formula.line <= layout.room
        in_footer = is_own and formula and formula.line > layout.room

        def change(each: Reference) -> Reference:
            if (sheet_in(each.prefix) or home) != layout.grid.key:
                return each
            if in_footer and len(each.ends) == 2 and self._ends_with_rows(each):
                return self.stretched(each)
            if not self._takes_all(each) or (in_rows and not each.ends[1].row_sign):
                return self.moved(each)
            if layout.table or layout.has_totals or in_rows:
                return each.on_rows(each.area.top, self.new)
            if each.area.top < each.area.bottom:
                said = f'In {layout.book.path}, {what} stops at row {each.area.bottom} of "{layout.grid.name}", so it '
                fix = "leaves out the new rows. To have it grow with them, use Excel's Format as Table on that sheet."
                notices.say(f"short range {layout.book.path} {layout.grid.key}", said + fix)
            return self.moved(each)

        return rewritten(text, change)


def resize(layout: Layout, last: int, shrinks: bool = False) -> None:
    """Let the table's records end on the line `last`. Only with `shrinks` does an Excel table give up empty rows."""
    grid, table = layout.grid, layout.table
    old = table.body.bottom if table else layout.last
    new = max(last, layout.first) if table and shrinks and not layout.has_totals else max(last, old)
    change = _Resize(layout, old, new, layout.room + 1, max(last - layout.room, 0))
    if change.added:
        _move_objects(change)
        grid.unshare()
        layout.book.forget_order_of_formulas()
    if change.added or new != layout.last or new != old:
        _point_formulas(change)
        _point_links(change)
        _stretch_settings(change)
    if change.added:
        grid.insert_rows(change.at, change.added)
        layout.room += change.added


def _set(node: Node, name: str, change: Callable[[Reference], Reference]) -> bool:
    old = node.get(name, "")
    if (new := rewritten(old, change)) != old:
        node.set(name, new)
    return bool(new != old)


def _point_formulas(change: _Resize) -> None:
    own = change.layout.grid
    for grid in mentioning(change.layout.book, own):
        texts = [
            (each.node, text)
            for each in grid.formulas()
            if lowest_row(each.text) >= change.layout.last  # nothing above that row moves or stretches
            and (text := change.pointed(each.text, grid.key, _place(grid, each), each)) != each.text
        ]
        if any(node.get("t") == "shared" for node, _ in texts):
            grid.unshare()
        for node, text in texts:
            node.text = text
            grid.touch()
    for array in own.arrays() if change.added else ():
        _set(array.node, "ref", change.moved)


def _place(grid: Grid, formula: Formula) -> str:
    return f'the formula in {address(formula.line, formula.column)} of "{grid.name}"'


def _point_links(change: _Resize) -> None:
    for link in links_to(change.layout.book, change.layout.grid):
        if link.node.get("name") in SETTINGS:
            is_own = sheet_in(link.text.partition("!")[0]) == change.layout.grid.key
            link.point(rewritten(link.text, change.spanning) if is_own else link.text)
        else:
            link.point(change.pointed(link.text, link.home, link.what))


def _stretch_settings(change: _Resize) -> None:
    layout, grid = change.layout, change.layout.grid
    for node in grid.outside_cells(*_STRETCHED):
        _set(node, "sqref", change.stretched)
        _set(node, "ref", change.spanning)
    for node in grid.outside_cells("sqref"):  # where newer Excel keeps the same
        is_sparkline = node.getparent().tag.endswith("}sparkline")
        node.text = rewritten(node.text or "", change.moved if is_sparkline else change.stretched)
    for node in grid.outside_cells(*_MOVED) if change.added else ():
        _set(node, "ref", change.moved)
        _set(node, "sqref", change.moved)
    for node in grid.root.iterfind("{*}rowBreaks/{*}brk"):
        node.set("id", str((line := int(node.get("id", 0))) + change.added * (line >= change.at)))

    def own(each: Reference) -> Reference:
        return each.on_rows(each.area.top, each.area.bottom + change.new - change.old)

    for table in grid.tables:
        nodes = table.root.iter("{*}table", "{*}autoFilter", "{*}sortState", "{*}sortCondition")
        if [node for node in nodes if _set(node, "ref", own if table == layout.table else change.moved)]:
            table.root.attrib.pop("insertRow", None)  # which says that it has no records
            grid.parts.touch(table.part)


def _move_objects(change: _Resize) -> None:
    """Move the pictures, charts and pivot tables under the new rows. Raises Problem for what cannot be moved."""
    layout, grid, parts = change.layout, change.layout.grid, change.layout.grid.parts
    pivots = [each for each in layout.book.pivots() if each.grid is grid]
    whole = [each.area for each in pivots] + [each.area for each in grid.tables if each != layout.table]
    whole += [each.area for each in grid.formulas()]
    hint = "Move it to another sheet, or above the header."
    if split := [each for each in whole if each.top < change.at <= each.bottom]:
        raise layout.refusal(f"new rows would split the table or array formula in {split[0]}", hint)
    if grid.lines[-1] + change.added > ROWS:
        raise layout.refusal(f"new rows would push row {grid.lines[-1]:,} off its end", "Delete that row in Excel.")
    fixed = [
        area_of(each.get("ref")).top
        for part in parts.targets(grid.part, "comments")
        for each in parts.tree(part).iter("{*}comment")
    ]
    fixed += [each.line for each in grid.formulas() if each.node.get("t") == "dataTable"]
    fixed += [int(each.text) + 1 for each in grid.outside_cells("row")]  # the anchors of buttons
    if under := [line for line in fixed if line >= change.at]:
        raise layout.refusal(f"the comment, button or data table on row {under[0]} cannot be moved down", hint)
    for pivot in pivots:
        if _set(parts.tree(pivot.part).find("{*}location"), "ref", change.moved):
            parts.touch(pivot.part)
    for part in parts.targets(grid.part, "drawing"):
        for anchor in parts.tree(part).iter("{*}twoCellAnchor", "{*}oneCellAnchor"):
            rows = anchor.findall("{*}*/{*}row")
            if rows and int(rows[0].text) + 1 >= change.at and anchor.get("editAs") != "absolute":
                for row in rows:
                    row.text = str(int(row.text) + change.added)
                parts.touch(part)


def set_dimension(layout: Layout) -> None:
    """Let the size that the sheet states hold all its cells, since some readers stop there."""
    grid = layout.grid
    for node in grid.outside_cells("dimension") if grid.lines else ():
        old, new = area_of(node.get("ref") or "A1"), layout.area(grid.lines[0], grid.lines[-1])
        node.set("ref", str(new._replace(left=min(old.left, new.left), right=max(old.right, new.right))))
