"""Puts new rows in the place of a sheet's records. Its title, header, formats, calculated columns and totals stay."""

from pathlib import Path

from ss.formats.tables.outgoing import columns_of
from ss.formats.xlsx.addresses import COLUMNS, ROWS, Area, escaped
from ss.formats.xlsx.cells import column_of
from ss.formats.xlsx.editing import footers, ranges
from ss.formats.xlsx.editing.book import opened
from ss.formats.xlsx.editing.contents import Content, contents_of
from ss.formats.xlsx.editing.filling import Fill, Looks, calculated_columns, fill, refuse_obstacles
from ss.formats.xlsx.editing.fresh import fill_empty
from ss.formats.xlsx.editing.layout import Layout, layout_of, merges_of
from ss.formats.xlsx.editing.overwritten import notes_in, refuse_losses, strays
from ss.formats.xlsx.editing.parts import child
from ss.formats.xlsx.editing.references import Reference, area_of, rewritten
from ss.formats.xlsx.editing.staleness import forget_results
from ss.formats.xlsx.writer import check_fits
from ss.lang import values
from ss.lang.values import Value


def with_sheet(path: Path, source: Path, sheet: str, data: Value, replace: bool) -> bytes:
    """The workbook in `source`, with these rows on one sheet. `replace` lets formulas, comments and links be lost."""
    check_fits(given := columns_of(data))
    with opened(path, source, sheet) as book:
        grid = book.to_change(sheet)
        if layout := layout_of(book, grid, [values.to_text(cells[0]) for cells in given]):
            footers.find_end(layout)
            _replace(layout, given, replace)
        else:
            fill_empty(book, grid, given)
        return book.save()


def _replace(layout: Layout, given: list[list[Value]], replace: bool) -> None:
    grid, old = layout.grid, layout.names
    fills = calculated_columns(layout)
    placed = _placed(layout, given, fills)
    names = {at: values.to_text(cells[0]) for at, cells in placed.items()}
    renamed = {at for at in names if layout.column_of(names[at]) != at}
    if given and old.keys() - fills.keys() - (names.keys() - renamed):  # a column has gone
        renamed |= old.keys() - names.keys()
    fills = {at: each for at, each in fills.items() if at not in placed and at not in renamed}
    columns = {at: [*contents_of(at, cells[1:])] for at, cells in placed.items()}
    count = len(given[0]) - 1 if given else 0
    if layout.table and renamed & old.keys():
        gone = next(name for at, name in old.items() if at in renamed and name not in names.values())
        why = f'its table {layout.table.name} has a column "{gone}", which these rows lack'
        raise layout.refusal(why, "Give the rows that field, even if it is empty, or name another sheet.")
    if layout.table and renamed:
        headings = [name.casefold() for name in (old | names).values()]
        if layout.table.area.top > layout.header or len({*headings} - {""}) < len(headings):
            why = f"its table {layout.table.name} cannot take these new columns"
            raise layout.refusal(why, "A table needs its header row, with a different name for each column.")
    layout.names = {at: names.get(at, "") if at in renamed else old[at] for at in sorted({*old, *names})}
    refuse_obstacles(layout, area := layout.area(layout.first, max(layout.last, layout.header + count)))
    if replace:
        _clear_around(layout, old, bool(renamed & old.keys()))
    else:
        refuse_losses(layout, old, renamed, columns, fills)
    styles = {name: Looks(layout).style(layout.last + 1, at, None) for at, name in old.items()} if renamed else {}
    _clear(layout, area, count, fills, columns)
    ranges.resize(layout, layout.header + count, shrinks=True)
    _head(layout, old, {at: placed.get(at) for at in renamed}, styles, count)
    kept = {at: each for at, each in calculated_columns(layout).items() if at in fills}  # their ranges may have grown
    fill(layout, layout.first, columns, fills | kept, Looks(layout))
    _tidy(layout, count)
    ranges.set_dimension(layout)
    forget_results(
        layout.book,
        grid,
        Area(layout.header, ROWS) if replace else layout.area(layout.header if renamed else layout.first, ROWS),
    )


def _placed(layout: Layout, given: list[list[Value]], fills: dict[int, Fill]) -> dict[int, list[Value]]:
    """The column for each field: its own if the sheet has no others, with new ones at the right. Or else in order."""
    known = [layout.column_of(values.to_text(cells[0])) for cells in given]
    places, new = [], max(layout.names)
    for at in known:
        places.append(at if at is not None and at not in places else (new := new + 1))
    if layout.names.keys() - fills.keys() - {*places}:
        places = [*range(min(layout.names), min(layout.names) + len(given))]
    if max(places, default=0) >= COLUMNS:
        raise layout.refusal(f"a sheet holds at most {COLUMNS:,} columns", "Write the table to a .csv file.")
    return dict(zip(places, given, strict=True))


def _clear_around(layout: Layout, old: dict[int, str], has_other_columns: bool) -> None:
    """Empty what would be wrong beside the new rows: the old records' other cells, and the old columns' totals."""
    grid = layout.grid
    areas = [Area(layout.header, layout.last, at, at) for at in strays(layout, old)]
    if has_other_columns and layout.has_totals:
        areas.append(layout.area(layout.room + 1, ROWS))
        layout.room, layout.has_totals = ROWS, False
    for area in areas:
        grid.unshare()
        layout.book.forget_order_of_formulas()
        for line in grid.between(area.top, area.bottom):
            for cell in (cell for at, cell in grid.cells(line).items() if area.holds(line, at)):
                grid.store(cell, None)
                cell.attrib.pop("s", None)


def _clear(layout: Layout, area: Area, count: int, fills: dict[int, Fill], columns: dict[int, list[Content]]) -> None:
    """Empty the old records. A calculated column keeps its formulas as far as the new ones go, and at least one."""
    grid, end = layout.grid, layout.header + max(count, 1)
    for node in [node for what, _, node in notes_in(layout, columns) if what == "link"]:
        (group := node.getparent()).remove(node)
        if not len(group):
            grid.root.remove(group)
    if any(area.holds(each.line, each.column) for each in grid.formulas()):
        grid.unshare()
        layout.book.forget_order_of_formulas()
    for line in grid.between(area.top, min(area.bottom, layout.room)):
        for at, cell in grid.cells(line).items():
            formula = grid.formula(cell) if at in fills and line <= end else None
            if at in layout.names and not (formula and (line == layout.first or formula.text == fills[at].on(line))):
                grid.store(cell, None)
    for at, own in layout.table.columns.items() if layout.table else ():
        if at in columns and (stored := own.find("{*}calculatedColumnFormula")) is not None:
            own.remove(stored)
            grid.parts.touch(layout.table.part)  # type: ignore[union-attr]
    for node in grid.outside_cells("mergeCell"):
        if (merge := area_of(node.get("ref"))).meets(area._replace(bottom=layout.last)) and merge.top < merge.bottom:
            (group := node.getparent()).remove(node)
            group.set("count", str(len(group)))
            if not len(group):
                grid.root.remove(group)


def _head(
    layout: Layout, old: dict[int, str], renamed: dict[int, list[Value] | None], styles: dict[str, str], count: int
) -> None:
    """Head the columns that are new or have moved, and style their cells. `styles` has those of the old columns."""
    grid, book = layout.grid, layout.book
    if renamed and (
        merged := [each for each in merges_of(grid) if each.meets(layout.area(layout.header, layout.header))]
    ):
        why = f"these rows have other columns than its header, which has the merged cells {merged[0]}"
        raise layout.refusal(why, "Give the rows the sheet's own fields, or name another sheet.")
    head = grid.cells(layout.header)
    like = head[max(old)].get("s", "0") if max(old) in head else "0"
    for at, given in sorted(renamed.items()):
        cell = grid.cell(layout.header, at, head)
        if grid.formula(cell):
            grid.unshare()
            book.forget_order_of_formulas()
        grid.store(cell, layout.names[at] or None)
        cell.set("s", (cell.get("s", "0") if at in old else like) if given else "0")
        column = column_of(at + 1, given or [""])
        base = styles.get(layout.names[at]) or book.styles.with_format(styles[old[min(at, max(old))]], "General")
        for line in range(layout.first, max(layout.last, layout.header + count) + 1):
            is_new = layout.names[at] not in styles and line - layout.header < len(column.cells)
            pattern = column.cells[line - layout.header][1] if is_new else ""
            style = book.styles.with_format(base, pattern) if pattern else base
            grid.cell(line, at, grid.cells(line)).set("s", style if given else "0")
        grid.widen(at, column.width)
    if renamed:
        _reach_across(layout, max(old), max((at for at, name in layout.names.items() if name), default=max(old)))


def _reach_across(layout: Layout, old: int, new: int) -> None:
    """Let the filter, the print area and the Excel table end at the new last column."""

    def across(each: Reference) -> Reference:
        if each.area.right != old or not each.area.top <= layout.header <= each.area.bottom:
            return each
        return Reference.of(each.prefix, each.ends[0], each.ends[-1]._replace(column=new))

    book, table = layout.book, layout.table
    nodes = layout.grid.outside_cells("autoFilter")
    for node in nodes:
        if layout.names.get(old) is not None and new <= old:
            del node[:]  # its conditions were for other columns
    if table:
        nodes += [table.root, *table.root.iter("{*}autoFilter")]
        group, number = table.root.find("{*}tableColumns"), max(int(each.get("id")) for each in table.columns.values())
        for at in range(old + 1, new + 1):
            child(
                group, "tableColumn", id=str(number + at - old), name=escaped(layout.names[at]).replace("\n", "_x000a_")
            )
        group.set("count", str(len(group)))
        book.parts.touch(table.part)
    for node in nodes:
        node.set("ref", rewritten(node.get("ref", ""), across))
    for name in book.names:
        if name.get("localSheetId") == str(book.order.index(layout.grid.key)) and name.get("name") in ranges.SETTINGS:
            name.text = rewritten(name.text or "", across)
            book.parts.touch(book.cells.main)


def _tidy(layout: Layout, count: int) -> None:
    """Remove the cells of old records that are left over, unless a total under them keeps their place."""
    grid = layout.grid
    for line in grid.between(layout.header + max(count, 1) + 1, layout.last) if layout.room == ROWS else ():
        for at, cell in grid.cells(line).items():
            if at in layout.names:
                grid.rows[line].remove(cell)
        grid.rows[line].attrib.pop("hidden", None)
