"""Takes the saved result from every formula that a change can reach, so that nothing reads it as current.

The others keep theirs, so a sheet that does not depend on the changed one can still be read. In doubt, it is stale.
"""

import re
from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache

from ss.formats.xlsx.addresses import ROWS, Area
from ss.formats.xlsx.editing.book import Book
from ss.formats.xlsx.editing.grid import Formula, Grid, Table
from ss.formats.xlsx.editing.links import caches, may_use
from ss.formats.xlsx.editing.parts import is_on
from ss.formats.xlsx.editing.references import Name, Reference, has_loose_colon, lowest_row, pieces, sheet_in
from ss.formats.xlsx.package import part_key

_WHOLE = Area(1, ROWS)
_EXACT_PASSES = 12  # after that, a sheet with a changed cell counts as changed all over, so that long chains end
_INDIRECT = re.compile(r"""INDIRECT\(\s*(?:"(?P<sheet>[^"!]+)!|(?P<here>"\$?[A-Z]{1,3}\$?[\d:"]|ADDRESS\())?""", re.I)
_FAR_REACHING = {"offset", "_xlfn.anchorarray"}
_TAKES_SIZE_OF_FIRST = {"sumif", "averageif"}

Use = tuple[str, Area]  # a sheet's name in small letters, and cells of it


def forget_results(book: Book, grid: Grid, changed: Area) -> None:
    _Spread(book, grid, changed).run()


class _Spread:
    def __init__(self, book: Book, grid: Grid, changed: Area) -> None:
        self._book, self._order = book, book.order
        self._areas = defaultdict[str, list[Area]](list)
        self._cells = defaultdict[str, dict[int, list[int]]](dict)  # the stale lines of each column, in order
        self._tables = {table.name.casefold(): (each, table) for each in book.grids for table in each.tables}
        self._names = defaultdict[str, list[str]](list)
        for name in book.names:
            self._names[name.get("name", "").casefold()].append(name.text or "")
        self._waiting: dict[str, list[Formula]] = {}
        self._known = {*self._names, *self._tables, "indirect", *_FAR_REACHING, *_TAKES_SIZE_OF_FIRST}
        self._first_changed: dict[str, int] = {}
        self._refreshed = set[str]()
        self._part_of = cache(_part_of)
        self._mark(grid.key, changed)

    def run(self) -> None:
        passes = 0
        while sum([self._sweep(grid) for grid in self._reachable()]) + self._pivots():
            if (passes := passes + 1) >= _EXACT_PASSES:
                for sheet in self._changed_sheets():
                    self._mark(sheet, _WHOLE)

    def _changed_sheets(self) -> set[str]:
        return {sheet for found in (self._areas, self._cells) for sheet, each in found.items() if each}

    def _reachable(self) -> Iterator[Grid]:
        sheets = self._changed_sheets()
        words = [*sheets, "indirect", *(name for name, (grid, _) in self._tables.items() if grid.key in sheets)]
        words += [name for name in self._names if any(use[0] in sheets for use in self._of_name(name, "", 0, ()))]
        # Jan:Dec!B2 names neither of the sheets between its ends, but it names one on either side of them.
        first, last = min(map(self._order.index, sheets)), max(map(self._order.index, sheets))
        for grid in self._book.grids:
            spans = first != last or all(
                any(may_use(grid, each) for each in side) for side in (self._order[:first], self._order[last + 1 :])
            )
            if grid.key in sheets or spans or any(may_use(grid, word) for word in words):
                yield grid

    def _is_changed(self, sheet: str, area: Area) -> bool:
        if any(map(area.meets, self._areas.get(sheet, ()))):
            return True
        for column, lines in self._cells.get(sheet, {}).items():
            if area.left <= column <= area.right and bisect_left(lines, area.top) < bisect_right(lines, area.bottom):
                return True
        return False

    def _sweep(self, grid: Grid) -> bool:
        """Whether it found more stale formulas on this sheet."""
        before, left = self._waiting[grid.key] if grid.key in self._waiting else [*grid.formulas()], []
        for formula in before:
            if self._is_out_of_reach(grid, formula) or not any(
                self._is_changed(*use) for use in self._of(grid, formula)
            ):
                left.append(formula)
            else:
                self._forget(grid, formula)
        self._waiting[grid.key] = left
        return len(left) < len(before)

    def _is_out_of_reach(self, grid: Grid, formula: Formula) -> bool:
        """A quick test for the usual formula, which uses only rows of its own sheet above the first changed one."""
        names = _local_names(formula.text)
        is_local = names is not None and self._known.isdisjoint(names) and formula.node.get("t") != "dataTable"
        return is_local and max(formula.line, lowest_row(formula.text)) < self._first_changed.get(grid.key, ROWS + 1)

    def _mark(self, sheet: str, area: Area) -> None:
        self._first_changed[sheet] = min(area.top, self._first_changed.get(sheet, ROWS))
        if area.top == area.bottom and area.left == area.right:
            insort(self._cells[sheet].setdefault(area.left, []), area.top)
        else:
            self._areas[sheet].append(area)

    def _forget(self, grid: Grid, formula: Formula) -> None:
        cells, area = [formula.node.getparent()], formula.area
        self._mark(grid.key, area)
        if area.top < area.bottom or area.left < area.right:
            rows = map(grid.cells, grid.between(area.top, area.bottom))
            cells = [cell for row in rows for column, cell in row.items() if area.left <= column <= area.right]
        for cell in cells:
            for result in [*cell.iterchildren(grid.space + "v", grid.space + "is")]:
                if len(result) or result.text or cell.get("t"):
                    cell.remove(result)
                    cell.attrib.pop("t", None)
                    cell.attrib.pop("vm", None)
                    grid.touch()
                    _name_its_table(grid, formula)

    def _pivots(self) -> bool:
        """Have Excel refresh each pivot table whose rows have changed. Gives whether it found more of them."""
        book, stale, found = self._book, set[str](), False
        for part, source in caches(book):
            home, text = source.get("sheet", "").casefold(), source.get("ref") or source.get("name", "")
            if any(self._is_changed(*use) for use in self._uses(text, home, 0, ())):
                stale.add(part)
                if not is_on(root := book.parts.tree(part), "refreshOnLoad"):
                    root.set("refreshOnLoad", "1")
                    book.parts.touch(part)
        for pivot in book.pivots():
            if part_key(pivot.cache) in stale and pivot.part not in self._refreshed:
                found = True
                self._refreshed.add(pivot.part)
                self._mark(pivot.grid.key, pivot.area)
                book.stale_pivots.add(pivot.grid.name)
        return found

    def _of(self, grid: Grid, formula: Formula) -> Iterator[Use]:
        yield grid.key, formula.area
        if formula.node.get("t") == "dataTable":
            yield grid.key, _WHOLE
        yield from self._uses(formula.text, grid.key, formula.line, ())

    def _uses(self, text: str, home: str, line: int, within: tuple[str, ...]) -> Iterator[Use]:
        """The cells that a formula may read. `within` holds the names whose definitions led to it."""
        found = pieces(text)
        called = {each.name.casefold() for each in found if isinstance(each, Name)}
        is_loose = called & _FAR_REACHING or has_loose_colon(text)
        for each in found:
            if isinstance(each, Reference):
                is_relative = within and not all(end.row_sign or end.row is None for end in each.ends)
                area = _WHOLE if is_loose or is_relative else each.area
                if called & _TAKES_SIZE_OF_FIRST:
                    height = max(one.area.bottom - one.area.top for one in found if isinstance(one, Reference))
                    area = area._replace(bottom=max(area.bottom, area.top + height))
                yield from ((sheet, area) for sheet in self._sheets(sheet_in(each.prefix) or home))
            elif isinstance(each, Name):
                named = [*self._of_table(each, home, line), *self._of_name(each.name.casefold(), home, line, within)]
                yield from ((sheet, _WHOLE if is_loose else area) for sheet, area in named)
        for call in _INDIRECT.finditer(text) if "indirect" in called else ():
            known = sheet_in(call["sheet"]) if call["sheet"] else home if call["here"] and "!" not in text else ""
            yield from ((sheet, _WHOLE) for sheet in ([known] if known in self._order else self._order))

    def _sheets(self, name: str) -> list[str]:
        first, _, last = name.partition(":")
        if last and {first, last} <= {*self._order}:
            low, high = sorted(map(self._order.index, (first, last)))
            return self._order[low : high + 1]
        return [last or first]

    def _of_name(self, name: str, home: str, line: int, within: tuple[str, ...]) -> Iterator[Use]:
        for text in () if name in within else self._names.get(name, ()):
            yield from self._uses(text, home, line, (*within, name))

    def _of_table(self, name: Name, home: str, line: int) -> Iterator[Use]:
        own = [each for each in self._tables.values() if each[0].key == home] if not name.name else []
        for grid, table in [self._tables[key]] if (key := name.name.casefold()) in self._tables else own:
            area = self._part_of(table, brackets := name.columns.casefold())
            is_own_row = line and ("#this row" in brackets or "[@" in brackets)
            yield grid.key, area._replace(top=line, bottom=line) if is_own_row else area


def _name_its_table(grid: Grid, formula: Formula) -> None:
    """LibreOffice can work out Sales[Amount], but not the plain [Amount] that means the same inside that table."""
    if "[" in (text := formula.node.text or ""):
        for table in (each for each in grid.tables if each.area.holds(formula.line, formula.column)):
            named = (
                each._replace(name=each.name or table.name) if isinstance(each, Name) else each for each in pieces(text)
            )
            formula.node.text = "".join(map(str, named))


def _part_of(table: Table, brackets: str) -> Area:
    area = table.area._replace(bottom=ROWS)  # with the rows that it has just lost
    named = [column for column, name in table.names.items() if f"[{name.casefold()}]" in brackets]
    if named and "'" not in brackets and len(named) > brackets.count("]:["):
        area = area._replace(left=min(named), right=max(named))
    return area


@lru_cache(65_536)
def _local_names(formula: str) -> frozenset[str] | None:
    """Its functions and names, or None if it names a sheet or a table's columns."""
    found = [each for each in pieces(formula) if not isinstance(each, str)]
    if has_loose_colon(formula) or any(each.prefix or (isinstance(each, Name) and each.columns) for each in found):
        return None
    return frozenset(each.name.casefold() for each in found if isinstance(each, Name))
