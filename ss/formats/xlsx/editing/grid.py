"""One sheet's XML as cells, formulas and Excel tables that can be changed."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from copy import deepcopy
from functools import cached_property
from typing import NamedTuple

from ss.formats.xlsx.addresses import Area, address, column_index, escaped, place_of
from ss.formats.xlsx.editing.parts import Node, Parts, child, ensured
from ss.formats.xlsx.editing.references import area_of, copied
from ss.formats.xlsx.package import namespace, unescaped
from ss.formats.xlsx.workbook import Tab

_USUAL_WIDTH = 9  # in digits
_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
# The children of a sheet, in the order that the format asks for.
BEFORE_FILTER = "sheetData sheetCalcPr sheetProtection protectedRanges scenarios"
BEFORE_MERGES = f"{BEFORE_FILTER} autoFilter sortState dataConsolidate customSheetViews"


class Formula(NamedTuple):
    line: int
    column: int
    text: str  # spelled out, also if it is shared with another cell
    node: Node

    @property
    def area(self) -> Area:
        """The cells that hold its result."""
        if self.node.get("t") in ("array", "dataTable") and self.node.get("ref"):
            return area_of(self.node.get("ref"))
        return Area(self.line, self.line, self.column, self.column)


class Table(NamedTuple):
    """What Excel makes with Format as Table."""

    part: str
    root: Node

    @property
    def name(self) -> str:
        return str(self.root.get("displayName") or self.root.get("name", ""))

    @property
    def area(self) -> Area:
        return area_of(self.root.get("ref", ""))

    @property
    def body(self) -> Area:
        head, totals = int(self.root.get("headerRowCount", 1)), int(self.root.get("totalsRowCount", 0))
        return self.area._replace(top=self.area.top + head, bottom=self.area.bottom - totals)

    @property
    def columns(self) -> dict[int, Node]:
        return dict(enumerate(self.root.iter("{*}tableColumn"), self.area.left))

    @property
    def names(self) -> dict[int, str]:
        return {column: unescaped(each.get("name", "")).strip() for column, each in self.columns.items()}


class Grid:
    """It parses its part on first use. Every change touches the part."""

    def __init__(self, parts: Parts, tab: Tab) -> None:
        self.parts, self.name, self.part, self.key = parts, tab.name, tab.part, tab.name.casefold()
        self.words: set[str] | None = None  # in its formulas, once `links` has looked
        self._shared: dict[str, Formula] | None = None  # the first cell of each shared formula

    @cached_property
    def root(self) -> Node:
        return self.parts.tree(self.part)

    @cached_property
    def space(self) -> str:
        return namespace(self.root)

    @cached_property
    def data(self) -> Node:
        """The element that holds the rows, each of which has its number and its cells' addresses."""
        if (data := self.root.find(self.space + "sheetData")) is None:
            raise ValueError(f"its sheet {self.name} has no cells")
        if data.xpath("boolean(*[not(@r)] | */*[not(@r)])"):
            line = 0
            for row in data.iterchildren(self.space + "row"):
                line, column = int(row.get("r") or line + 1), -1
                row.set("r", str(line))
                for cell in row.iterchildren(self.space + "c"):
                    column = place_of(cell.get("r"))[1] if cell.get("r") else column + 1
                    cell.set("r", address(line, column))
        return data

    @cached_property
    def rows(self) -> dict[int, Node]:
        return {int(row.get("r")): row for row in self.data.iterchildren(self.space + "row")}

    @cached_property
    def lines(self) -> list[int]:
        if (lines := sorted(self.rows)) != [*self.rows] or len(lines) != len(self.data.findall(self.space + "row")):
            raise ValueError(f"the rows of its sheet {self.name} are out of order")
        return lines

    @cached_property
    def tables(self) -> list[Table]:
        return [Table(part, self.parts.tree(part)) for part in self.parts.targets(self.part, "table")]

    def touch(self) -> None:
        self.parts.touch(self.part)

    def between(self, top: int, bottom: int) -> list[int]:
        return self.lines[bisect_left(self.lines, top) : bisect_right(self.lines, bottom)]

    def outside_cells(self, *tags: str) -> list[Node]:
        """The elements of these names that stand before or after the cells, in any namespace."""
        sections = (each for each in self.root.iterchildren("{*}*") if each is not self.data)
        return [node for each in sections for node in each.iter(*("{*}" + tag for tag in tags))]

    def cells(self, line: int) -> dict[int, Node]:
        found = self.rows[line].iterchildren(self.space + "c") if line in self.rows else ()
        return {column_index(cell.get("r").rstrip("0123456789")): cell for cell in found}

    def find(self, line: int, column: int) -> Node:
        """A cell, or None. In a row with no gaps, that takes one look."""
        row = self.rows[line]
        if column < len(row) and (cell := row[column]).get("r") == address(line, column):
            return cell
        return self.cells(line).get(column)

    def widen(self, column: int, width: float) -> None:
        """Make a column at least this wide. One that is too narrow for a date or a number shows ####."""
        number, spans = column + 1, self.root.iterfind("{*}cols/{*}col")
        old = next((each for each in spans if int(each.get("min")) <= number <= int(each.get("max"))), None)
        usual = self.root.xpath("string(*[local-name()='sheetFormatPr']/@defaultColWidth)") or _USUAL_WIDTH
        if float(usual if old is None else old.get("width", usual)) >= width:
            return
        group = ensured(self.root, "cols", "sheetPr dimension sheetViews sheetFormatPr")
        own = child(group, "col", min=str(number), max=str(number)) if old is None else old
        for kept, cut, edge in (("min", "max", number - 1), ("max", "min", number + 1)):
            if int(own.get(kept)) != number:  # the others of its span stay as they are
                group.append(rest := deepcopy(own))
                rest.set(cut, str(edge))
        own.attrib.update({"min": str(number), "max": str(number), "width": f"{width:.2f}", "customWidth": "1"})
        group[:] = sorted(group, key=lambda each: int(each.get("min")))

    def row(self, line: int) -> Node:
        """The row's element, which is made if it is missing."""
        if line not in self.rows:
            at, row = bisect_left(self.lines, line), child(self.data, "row", r=str(line))
            if at < len(self.lines):
                self.rows[self.lines[at]].addprevious(row)
            self.lines.insert(at, line)
            self.rows[line] = row
        return self.rows[line]

    def cell(self, line: int, column: int, cells: dict[int, Node]) -> Node:
        """The cell among those of its row, which is made if it is missing."""
        if column not in cells:
            (row := self.row(line)).attrib.pop("spans", None)
            cell = child(row, "c", r=address(line, column))
            if later := [each for each in cells if each > column]:
                cells[min(later)].addprevious(cell)
            cells[column] = cell
        return cells[column]

    def store(self, cell: Node, value: bool | int | float | str | None) -> None:
        """Put a value in the place of whatever the cell holds."""
        del cell[:]
        for name in ("t", "cm", "vm"):
            cell.attrib.pop(name, None)
        if isinstance(value, str):
            cell.set("t", "inlineStr")
            (text := child(child(cell, "is"), "t")).text = escaped(value)
            if value != value.strip():
                text.set(_XML_SPACE, "preserve")
        elif isinstance(value, bool):
            cell.set("t", "b")
            child(cell, "v").text = str(int(value))
        elif value is not None:
            child(cell, "v").text = repr(value)

    def formula(self, cell: Node) -> Formula | None:
        has_one = cell is not None and len(cell) and cell[0].tag == self.space + "f"
        return self._spelled_out(cell[0]) if has_one else None

    def formulas(self) -> Iterator[Formula]:
        return map(self._spelled_out, self.data.iter(self.space + "f"))

    def _spelled_out(self, node: Node) -> Formula:
        line, column = place_of(node.getparent().get("r"))
        if node.text or node.get("t") != "shared":
            return Formula(line, column, node.text or "", node)
        if self._shared is None:
            firsts = (each for each in self.data.iter(self.space + "f") if each.text and each.get("t") == "shared")
            self._shared = {each.get("si"): self._spelled_out(each) for each in firsts}
        if not (first := self._shared.get(node.get("si"))):
            raise ValueError(f"the formula of cell {address(line, column)} is missing")
        return Formula(line, column, copied(first.text, line - first.line, column - first.column), node)

    def arrays(self) -> list[Formula]:
        """The formulas that fill a stated range."""
        return [*map(self._spelled_out, self.data.xpath("*/*/*[@ref][not(@t='shared')]"))]

    def unshare(self) -> None:
        """Give each cell of a shared formula its own, so that one can change without the others."""
        for formula in [each for each in self.formulas() if each.node.get("t") == "shared"]:
            formula.node.text = formula.text
            for name in ("t", "si", "ref"):
                formula.node.attrib.pop(name, None)
            self.touch()
        self._shared = None

    def insert_rows(self, at: int, count: int) -> None:
        """Move the rows from `at` on down. What points at them is left to the caller."""
        for line in self.between(at, self.lines[-1]):
            for column, cell in self.cells(line).items():
                cell.set("r", address(line + count, column))
            self.rows[line].set("r", str(line + count))
        del self.rows, self.lines
