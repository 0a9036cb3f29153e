"""Finds a table's last record, and the totals and notes under it, which new rows must go above."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from ss.formats.tables.body import Body
from ss.formats.tables.columns import is_value
from ss.formats.tables.totals import total_lines
from ss.formats.xlsx.addresses import ROWS, address
from ss.formats.xlsx.editing.grid import Formula
from ss.formats.xlsx.editing.layout import Layout
from ss.formats.xlsx.editing.references import Reference, copied, has_loose_colon, references, sheet_in

_TAIL = 40  # the filled rows at a sheet's end that are looked at
_OPEN_GROUP = 3  # this many records under a total show that it is only a subtotal
_LABEL = re.compile(r"\b((sub)?totals?|totaal|totale|sum|summe|gesamt)\b", re.IGNORECASE)


def find_end(layout: Layout) -> None:
    """Set `last`, `room` and `has_totals`. Raises Problem if it is not clear where the records end."""
    if layout.table:
        _end_of_table(layout)
        return
    tail = sorted(islice(_filled_upwards(layout), _TAIL))
    totals = {line: reach for line in tail if (reach := _reach_of_total(layout, line))}
    footer = _first_total(layout, tail, totals) or _first_note(layout, tail)
    layout.last = max((line for line in tail if line < (footer or ROWS + 1) and layout.typed(line)), default=0)
    layout.last = layout.last or _last_record(layout, (footer or ROWS + 1) - 1)
    if footer in totals:
        layout.has_totals, layout.room = True, max(totals[footer], layout.last)
        _refuse_cell_by_cell(layout, footer)
    elif footer:
        layout.room = footer - 2  # an empty row stays above a note


def _end_of_table(layout: Layout) -> None:
    assert layout.table
    body, area = layout.table.body, layout.table.area
    layout.last, layout.has_totals = _last_record(layout, body.bottom), area.bottom > body.bottom
    under = next((line for line in layout.grid.between(area.bottom + 1, ROWS) if _is_filled(layout, line)), 0)
    if under and not layout.has_totals and (layout.typed(under) or not _is_copy(layout, under)):
        if under == area.bottom + 1 and _is_record(layout, under, layout.last) and not _reach_of_total(layout, under):
            why = f"row {under} stands under its table {layout.table.name}, but is no part of it"
            raise layout.refusal(why, "In Excel, drag the table's corner over that row, or move the row away.")
        layout.room = max(body.bottom, under - 2)
    elif layout.has_totals:
        layout.room = body.bottom


def _last_record(layout: Layout, bottom: int) -> int:
    return next(filter(layout.typed, reversed(layout.grid.between(layout.first, bottom))), layout.header)


def _formulas(layout: Layout, line: int) -> dict[int, Formula]:
    cells = layout.grid.cells(line).items()
    return {
        at: found for at, cell in cells if at in layout.names and len(cell) and (found := layout.grid.formula(cell))
    }


def _is_filled(layout: Layout, line: int) -> bool:
    return bool(layout.typed(line) or _formulas(layout, line))


def _is_copy(layout: Layout, line: int) -> bool:
    """Whether the row's formulas are those of the row above, filled down."""
    above = _formulas(layout, line - 1)
    return all(at in above and copied(above[at].text, 1) == each.text for at, each in _formulas(layout, line).items())


def _filled_upwards(layout: Layout) -> Iterator[int]:
    """The rows with something in them, apart from formulas that wait for a record."""
    for line in reversed(layout.grid.between(layout.first, ROWS)):
        if layout.typed(line) or (_formulas(layout, line) and not _is_copy(layout, line)):
            yield line


def _own_references(layout: Layout, formula: Formula) -> list[Reference]:
    return [each for each in references(formula.text) if sheet_in(each.prefix) in ("", layout.grid.key)]


def _reach_of_total(layout: Layout, line: int) -> int:
    """The last line that the row's formulas add up, or 0 if it is no row of totals."""
    if not (formulas := _formulas(layout, line)):
        return 0
    around, typed, reach = {-1: _formulas(layout, line - 1), 1: _formulas(layout, line + 1)}, layout.typed(line), 0
    is_labelled = any(_LABEL.search(str(each)) for each in islice(typed.values(), 1))
    is_sparse = len(typed) < len(layout.typed(_last_record(layout, line - 1)))
    for at, formula in formulas.items():
        above = [each for each in _own_references(layout, formula) if each.area.bottom < line]
        above = [each for each in above if each.area.meets(layout.area(layout.first, line))]
        is_repeated = any(at in row and copied(formula.text, step) == row[at].text for step, row in around.items())
        is_running = any(each.ends[0].row_sign > each.ends[-1].row_sign for each in above)  # as in MAX(A$1:A9)+1
        if is_repeated or (is_running and not is_labelled):
            continue
        ranges = [each for each in above if each.area.top < each.area.bottom]
        own = [each for each in above if each.area.left <= at <= each.area.right]
        is_far = is_labelled and is_sparse and not references(formula.text) and "SUM" in formula.text  # by a name
        if (is_labelled and above) or (ranges and is_sparse) or own[1:] or {*own} & {*ranges} or is_far:
            reach = max([reach, layout.header, *(each.area.bottom for each in above)])
    return reach


def _is_record(layout: Layout, line: int, like: int) -> bool:
    return layout.typed(line).keys() >= layout.typed(like).keys() and len(layout.typed(line)) > 1


def _first_total(layout: Layout, tail: list[int], totals: dict[int, int]) -> int:
    if not totals:
        return 0
    like = _last_record(layout, (first := min(totals)) - 1)
    records = [line for line in tail if line > first and line not in totals and _is_record(layout, line, like)]
    if sum(line > max(totals) for line in records) >= _OPEN_GROUP:
        return 0
    if records:
        why = f"row {first} holds a total and row {records[0]} looks like a record, so new rows have no clear place"
        raise layout.refusal(why, "Keep the records together, with their totals under them or on another sheet.")
    return first


def _first_note(layout: Layout, tail: list[int]) -> int:
    """Notes are lone texts under an empty row, at the end of a table whose records have more."""
    note = 0
    for above, line in reversed([*pairwise([layout.header, *tail])]):
        typed = [*layout.typed(line).values()]
        if len(typed) != 1 or is_value(typed[0]) or len(layout.names) < 2:
            break
        if line > above + 1 and len(layout.typed(above)) > 1:
            note = line
    return note


def _refuse_cell_by_cell(layout: Layout, footer: int) -> None:
    for at, formula in _formulas(layout, footer).items():
        own = [] if has_loose_colon(formula.text) else _own_references(layout, formula)
        if all(len(each.ends) == 1 for each in own) and any(layout.first <= each.area.top < footer for each in own):
            why = f"the total in {address(footer, at)} names its cells one by one, so it would leave out new rows"
            raise layout.refusal(why, "In Excel, make it a sum of a range, as in =SUM(B2:B9).")


def refuse_unclear_end(layout: Layout) -> None:
    """Raise Problem if a row added at the end would stand under a typed total, or under another table."""
    lines = [line for line in layout.grid.between(layout.first, layout.last)[-_TAIL:] if layout.typed(line)]
    rows = {line: layout.typed(line) for line in lines}
    if lines and _LABEL.search(str(next(iter(rows[lines[-1]].values())))):
        body = Body.of(layout.book.path, [(line, [rows[line].get(at, "") for at in layout.names]) for line in lines])
        if lines[-1] in total_lines(layout.book.path, body, set(), "skip"):
            why = f"row {lines[-1]} is a total that was typed in, so it would be wrong with more rows"
            raise layout.refusal(why, "In Excel, make it a formula, as in =SUM(B2:B9), or delete that row.")
    for above, line in () if layout.table else pairwise(lines):
        numbers = [at for at, cell in rows[above].items() if is_value(cell) and at in rows[line]]
        is_heading = len(rows[line]) > 1 and not any(map(is_value, rows[line].values()))
        if above + 1 < line < lines[-1] and numbers and is_heading:
            why = f"another table seems to start on row {line}"
            raise layout.refusal(why, "Give each table a sheet of its own, or use Excel's Format as Table.")
