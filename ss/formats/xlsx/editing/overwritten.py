"""What new rows in the place of a sheet's old ones would destroy or make wrong, besides the old values."""

from collections import Counter
from collections.abc import Iterator

from ss.formats.xlsx.addresses import ROWS, Area, address
from ss.formats.xlsx.editing.contents import Content
from ss.formats.xlsx.editing.filling import Fill
from ss.formats.xlsx.editing.layout import Layout, merges_of
from ss.formats.xlsx.editing.links import links_to, mentioning
from ss.formats.xlsx.editing.parts import Node
from ss.formats.xlsx.editing.references import area_of, references, sheet_in
from ss.lang import values
from ss.lang.diagnostics import Problem, counted

_ELSEWHERE = "Write to another sheet. Or, if that may be lost, use %write with replace=true."


def refuse_losses(
    layout: Layout, old: dict[int, str], renamed: set[int], columns: dict[int, list[Content]], fills: dict[int, Fill]
) -> None:
    """`old` has the columns' names as they are, and `renamed` those that get another name or none."""
    grid, count = layout.grid, max(map(len, columns.values()), default=0)
    start = f'Writing the sheet "{grid.name}" of {layout.book.path} would'
    area = layout.area(layout.first, min(max(layout.last, layout.header + count), layout.room))
    lost = [
        each
        for each in grid.formulas()
        if (each.line == layout.header and each.column in renamed)
        or (area.holds(each.line, each.column) and not _is_kept(layout, each.line, each.text, fills.get(each.column)))
    ]
    if lost:
        title = f"{start} destroy {counted(len(lost), 'formula')}, the first in {lost[0].area}."
        is_column = (
            lost[0].column in columns.keys() - renamed and sum(each.column == lost[0].column for each in lost) > 1
        )
        keep = f'To keep them, leave out the field "{old.get(lost[0].column)}" (%drop_columns does).\n'
        raise Problem(title, (keep if is_column else "") + _ELSEWHERE)
    for what, place, _ in notes_in(layout, columns):
        raise Problem(f"{start} part the {what} in {place} from the row that it belongs to.", _ELSEWHERE)
    for merge in merges_of(grid):
        if merge.top < merge.bottom and merge.meets(area._replace(bottom=layout.last)):
            raise Problem(f"{start} destroy the merged cells {merge}.", _ELSEWHERE)
    for what, column in _readers(layout, renamed & old.keys()):
        title = f'{start} move or remove its column "{old[column]}", which {what} uses.'
        raise Problem(title, f"Give the rows all of the sheet's fields: {', '.join(old.values())}.\n{_ELSEWHERE}")
    for at in strays(layout, old):
        what = "write over" if at in columns else "leave old values beside the new rows, in"
        raise Problem(f"{start} {what} the cells under {address(layout.header, at)}.", _ELSEWHERE)


def strays(layout: Layout, old: dict[int, str]) -> list[int]:
    """The columns outside the old header that new ones will take, or whose values seem to belong to the records."""
    grid = layout.grid
    lines = grid.between(layout.header, layout.last)
    filled = Counter(
        at for line in lines for at, cell in grid.cells(line).items() if at not in old and _is_typed(layout, cell)
    )
    most = ROWS if layout.table else max(3, len(lines) // 2)
    return [at for at, cells in filled.items() if at in layout.names or cells > most]


def _is_typed(layout: Layout, cell: Node) -> bool:
    return bool(len(cell)) and not layout.grid.formula(cell)


def _is_kept(layout: Layout, line: int, text: str, fill: Fill | None) -> bool:
    """The first row of a calculated column may differ, as that of a running balance does."""
    return bool(fill and (line == layout.first or fill.on(line) == text))


def notes_in(layout: Layout, columns: dict[int, list[Content]]) -> Iterator[tuple[str, Area, Node]]:
    """The comments and links on records whose place another takes. A record is known by its first value."""
    grid, parts = layout.grid, layout.book.parts
    found = [("link", each) for each in grid.outside_cells("hyperlink")]
    found += [
        ("comment", each)
        for part in parts.targets(grid.part, "comments")
        for each in parts.tree(part).iter("{*}comment")
    ]
    for what, node in found:
        if (place := area_of(node.get("ref"))).meets(layout.area(layout.first, layout.last)):
            typed, index = layout.typed(place.top), place.top - layout.first
            telling = {*[*typed][:1], *([place.left] if what == "link" and place.left in typed else [])}
            new = {at: cells[index].given for at, cells in columns.items() if 0 <= index < len(cells)}
            if not all(at in new and values.to_text(new[at]) == values.to_text(typed[at]) for at in telling):
                yield what, place, node


def _readers(layout: Layout, columns: set[int]) -> Iterator[tuple[str, int]]:
    """What points at these columns, with the column."""
    if not columns:
        return
    book, own = layout.book, layout.grid
    texts = [(link.what, link.home, link.text) for link in links_to(book, own) if "_xlnm." not in link.what]
    for node in own.outside_cells("conditionalFormatting", "dataValidation"):
        texts.append(("a conditional format or entry rule", own.key, node.get("sqref", "")))
    for grid in mentioning(book, own):
        texts += [(f'the formula in {each.area} of "{grid.name}"', grid.key, each.text) for each in grid.formulas()]
    for what, home, text in texts:
        for each in references(text):
            if (sheet_in(each.prefix) or home) == own.key:
                yield from ((what, at) for at in columns if each.area.meets(Area(layout.first, ROWS, at, at)))
