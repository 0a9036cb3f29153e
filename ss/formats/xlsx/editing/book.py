"""A workbook that is open for a change: its sheets, names and pivot tables, and what forbids the change."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ss.formats import office
from ss.formats.xlsx.addresses import Area, sheet_name
from ss.formats.xlsx.editing import styles
from ss.formats.xlsx.editing.grid import Grid
from ss.formats.xlsx.editing.parts import Node, Parts, child, ensured, is_on
from ss.formats.xlsx.editing.references import area_of
from ss.formats.xlsx.package import namespace, part_key, unescaped
from ss.formats.xlsx.sheets import holds_data
from ss.formats.xlsx.stamp import Stamp
from ss.formats.xlsx.workbook import Tab, Workbook
from ss.formats.xlsx.writer import MOST_SHEETS, workbook_bytes
from ss.host import disk
from ss.lang.diagnostics import Problem

SHEET_BYTES = 60_000_000  # of XML, which takes over ten times that in memory
_KEPT_BYTES = 20_000_000
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml"
_WITH_MACROS = "application/vnd.ms-excel.sheet.macroEnabled.main+xml"
_BEFORE_NAMES = "sheets functionGroups externalReferences"

_latest: list["Book"] = []  # the last one used, so that a loop of appends parses its workbook once


class Pivot(NamedTuple):
    grid: Grid
    part: str
    area: Area
    cache: str  # the part that says where its rows come from


class Book:
    def __init__(self, path: Path, data: bytes) -> None:
        self.path, self.parts = path, Parts(data)
        self.cells = Workbook(self.parts)
        self.root = self.parts.tree(self.cells.main)
        self.grids = [Grid(self.parts, tab) for tab in self.cells.tabs]
        self.stale_pivots = {*(self.cells.stamp.stale_pivots if self.cells.stamp else ())}

    def refusal(self, grid: Grid, why: str, hint: str) -> Problem:
        return Problem(f'Cannot change the sheet "{grid.name}" of {self.path}: {why}.', hint)

    @property
    def order(self) -> list[str]:
        """The names of all sheets in small letters, with those that hold only a chart."""
        return [unescaped(each.get("name", "")).casefold() for each in self.root.iterfind("{*}sheets/{*}sheet")]

    @property
    def names(self) -> list[Node]:
        return [*self.root.iterfind("{*}definedNames/{*}definedName")]

    @cached_property
    def styles(self) -> styles.Styles:
        main = self.cells.main
        if not (found := self.parts.targets(main, "styles")):
            xml = styles.BLANK.format(namespace(self.root)[1:-1])
            found = [self.parts.add(main, "styles{}.xml", xml, f"{self._links}/styles", _TYPE.format("styles"))[0]]
        return styles.Styles(self.parts, found[0])

    @cached_property
    def _links(self) -> str:
        """The namespace of relationships, which differs in Strict Open XML."""
        return str(next(key[1:-3] for key in self.root.find("{*}sheets/{*}sheet").attrib if key.endswith("}id")))

    def pivots(self) -> Iterator[Pivot]:
        for grid in self.grids if any("pivot" in name for name in self.parts.names()) else ():
            for part in self.parts.targets(grid.part, "pivotTable"):
                area = area_of(self.parts.tree(part).find("{*}location").get("ref"))
                yield from (Pivot(grid, part, area, each) for each in self.parts.targets(part, "pivotCacheDefinition"))

    def sheet(self, name: str) -> Grid | None:
        """The sheet of this name. With no name, the only one, or the only one that holds data."""
        if name:
            spellings = (name.casefold(), sheet_name(name).casefold())
            exact = (grid for each in spellings for grid in self.grids if grid.key == each)
            return next(exact, None) or next((grid for grid in self.grids if grid.key.strip() == spellings[1]), None)
        shown = [tab for tab in self.cells.tabs if tab.visible]
        if len(shown) != 1:
            used = [tab for tab in shown if holds_data(self.cells, tab)]
            if len(used) != 1 or any(tab.name.rstrip("0123456789 ") != "Sheet" for tab in {*shown} - {*used}):
                title = f"{self.path} has several sheets: {', '.join(grid.name for grid in self.grids)}."
                example = (used or shown or [Tab("Log", "", True)])[-1].name
                raise Problem(title, f'Name the one to add to, as in sheet="{example}".')
            shown = used  # beside Excel's spare Sheet2 and Sheet3
        return self.sheet(shown[0].name)

    def to_change(self, name: str) -> Grid:
        """The sheet, which is made if it is missing. Raises Problem if it may not be changed."""
        if any(part.startswith("_xmlsignatures/") for part in self.parts.names()):
            title = f"{self.path} is digitally signed, and any change would break its signature."
            raise Problem(title, "Remove the signature in Excel, or write to another workbook.")
        sharing = self.root.find("{*}fileSharing")
        if sharing is not None and (sharing.get("reservationPassword") or sharing.get("hashValue")):
            title = f"{self.path} has a password for changing it."
            raise Problem(title, "Save it in Excel without that password, or write to another workbook.")
        grid = self.sheet(name) or self._added(sheet_name(name))
        if self.parts.size(grid.part) > SHEET_BYTES:
            why = f"unpacked, it is larger than the limit of {SHEET_BYTES:,} bytes"
            raise self.refusal(grid, why, "Start a new sheet, or keep these rows in a .csv file.")
        if is_on(grid.root.find("{*}sheetProtection"), "sheet"):
            hint = "In Excel, choose Review, Unprotect Sheet, and save it. Or name another sheet."
            raise self.refusal(grid, "it is protected", hint)
        grid.touch()
        grid.words = None
        return grid

    def _added(self, name: str) -> Grid:
        start, sheets = f'Cannot add the sheet "{name}" to {self.path}', self.root.find("{*}sheets")
        if is_on(self.root.find("{*}workbookProtection"), "lockStructure"):
            hint = "In Excel, turn off Review, Protect Workbook, and save it. Or name one of its sheets."
            raise Problem(f"{start}: its list of sheets is protected.", hint)
        if name.casefold() in self.order:
            raise Problem(f"{start}: a chart or macro sheet has that name.", "Choose another name.")
        if len(sheets) >= MOST_SHEETS:
            raise Problem(f"{start}: the limit is {MOST_SHEETS:,} sheets.", "Write to another workbook.")
        xml = f'<worksheet xmlns="{namespace(self.root)[1:-1]}"><dimension ref="A1"/><sheetData/></worksheet>'
        kind = f"{self._links}/worksheet", _TYPE.format("worksheet")
        part, link = self.parts.add(self.cells.main, "worksheets/sheet{}.xml", xml, *kind)
        number = max(int(each.get("sheetId", 0)) for each in sheets) + 1
        child(sheets, "sheet", name=name, sheetId=str(number)).set(f"{{{self._links}}}id", link)
        self.parts.touch(self.cells.main)
        self.cells.tabs.append(tab := Tab(name, part, True))
        self.grids.append(Grid(self.parts, tab))
        return self.grids[-1]

    def define(self, grid: Grid, name: str, cells: str) -> Node:
        """Set one of the names in which Excel keeps a sheet's own settings."""
        own = {"name": name, "localSheetId": str(self.order.index(grid.key))}
        found = [each for each in self.names if own.items() <= dict(each.attrib).items()]
        node = found[0] if found else child(ensured(self.root, "definedNames", _BEFORE_NAMES), "definedName", **own)
        node.text = "'{}'!{}".format(grid.name.replace("'", "''"), cells)
        self.parts.touch(self.cells.main)
        return node

    def forget_order_of_formulas(self) -> None:
        """Excel makes that list anew, and calls the file damaged if it names a cell that has no formula."""
        self.parts.remove(self.cells.main, "calcChain")

    def save(self) -> bytes:
        if not is_on(settings := ensured(self.root, "calcPr", f"{_BEFORE_NAMES} definedNames"), "fullCalcOnLoad"):
            settings.set("fullCalcOnLoad", "1")
            self.parts.touch(self.cells.main)
        return self.parts.save(bytes(Stamp(not self.cells.uncalculated, sorted(self.stale_pivots))))


@contextmanager
def opened(path: Path, source: Path, sheet: str) -> Iterator[Book]:
    """The workbook in the file `source`, or an empty one with this sheet. `path` names it in messages."""
    with office.reading(path, "an Excel workbook"):
        data = disk.read_bytes(source, office.FILE_BYTES) if source.exists() else b""
        try:
            book: Book | None = _latest.pop()  # taken out, so that one which a refusal leaves half changed is gone
        except IndexError:
            book = None
        if not (book and book.parts.data == data):
            book = Book(path, office.unpackable(source).getvalue()) if data else _empty(path, sheet)
        book.path = path
        yield book
        if data and sum(book.parts.size(grid.part) for grid in book.grids) < _KEPT_BYTES:
            _latest[:] = [book]


def _empty(path: Path, sheet: str) -> Book:
    book = Book(path, workbook_bytes({sheet: []} if sheet else []))
    if path.suffix.lower() == ".xlsm":
        for entry in book.parts.tree(types := "[Content_Types].xml"):
            if part_key(entry.get("PartName", "")) == part_key(book.cells.main):
                entry.set("ContentType", _WITH_MACROS)
        book.parts.touch(types)
    return book
