"""Compare Strusky's xlsx reader with openpyxl and python-calamine, on files that this script builds.

pip install python-calamine; python benchmarks/workbook_readers.py
"""

import datetime
import sys
import tempfile
import timeit
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import openpyxl
from python_calamine import CalamineWorkbook

from ss.formats.xlsx.sheets import read_sheet
from ss.lang.diagnostics import Problem

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.workbook_files import STRICT, parts_of, save

DAY, DATE, SHARED = "2024-02-13", '<c s="1"><v>45335</v></c>', '<c t="s"><v>0</v></c>'
UNCALCULATED = "a formula with no saved value"
RECALCULATE = '<calcPr fullCalcOnLoad="1"/>'
# For each kind: a cell, the rest of its file, and the right value.
CASES: dict[str, tuple[Any, dict[str, Any], object]] = {
    "date": (DATE, {"formats": [14]}, DAY),
    "East Asian date": (DATE, {"formats": [31]}, DAY),
    "Thai date": (DATE, {"formats": [71]}, DAY),
    "1904 date": (DATE, {"formats": [14], "settings": '<workbookPr date1904="1"/>'}, "2028-02-14"),
    "ISO date": (f'<c t="d"><v>{DAY}</v></c>', {}, DAY),
    "unit in a format": (DATE, {"formats": ['0 "days"']}, 45335),
    "leading zeros": ('<c s="1"><v>7</v></c>', {"formats": ["000"]}, "007"),
    "shared escape": (SHARED, {"texts": "<si><t>a_x0009_b</t></si>"}, "a\tb"),
    "inline escape": ("_x005F_x0009_", {}, "_x0009_"),
    "formula escape": ('<c t="str"><f>B1</f><v>a_x0009_b</v></c>', {}, "a\tb"),
    "phonetic run": (SHARED, {"texts": '<si><t>a</t><rPh sb="0" eb="1"><t>b</t></rPh></si>'}, "a"),
    "error cell": ('<c t="e"><v>#N/A</v></c>', {}, "#N/A"),
    "formula with no value": ("<c><f>1+1</f></c>", {}, UNCALCULATED),
    "placeholder": ("<c><f>1+1</f><v>0</v></c>", {"settings": RECALCULATE}, UNCALCULATED),
    "real zero": ("<c><f>1-1</f><v>0</v></c>", {}, 0),
    "unknown style": ('<c s="9"><v>1</v></c>', {}, 1),
    "Strict Open XML": (DATE, {"formats": [14], "spaces": STRICT}, DAY),
    "parts in another folder": (DATE, {"formats": [14], "book": "a/b.xml"}, DAY),
    "absolute targets": (DATE, {"formats": [14], "to": "/xl/"}, DAY),
}


def with_strusky(path: Path) -> list[list[Any]]:
    try:
        return [cells for _, cells in read_sheet(path, "").rows]
    except Problem as problem:
        if UNCALCULATED not in problem.diagnostic.title:
            raise
        return [[UNCALCULATED]]


def with_openpyxl(path: Path) -> list[list[Any]]:
    """Two passes, because openpyxl shows a cell's formula or its saved value, never both."""
    saved, typed = (openpyxl.load_workbook(path, read_only=True, data_only=only).active for only in (True, False))
    saved.reset_dimensions()
    typed.reset_dimensions()

    def value(result: Any, source: Any) -> Any:
        if source.data_type == "f" and result.value is None:
            return UNCALCULATED
        return f"{result.value:03}" if result.number_format == "000" else result.value

    return [list(map(value, *both)) for both in zip(saved.rows, typed.rows, strict=True)]


def with_calamine(path: Path) -> list[list[Any]]:
    return CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()


def is_right(read: Callable[[Path], list[list[Any]]], path: Path, right: object) -> bool:
    try:
        value = read(path)[0][0]
    except Exception:  # a file that will not open is a miss
        return False
    return (str(value).removesuffix(" 00:00:00") if isinstance(value, datetime.date) else value) == right


def main(folder: Path) -> None:
    for name, (cell, rest, _) in CASES.items():
        save(folder / f"{name}.xlsx", parts_of([[cell, 1]], **rest))
    rows = [[at, at / 8, DATE, SHARED, f"note {at}"] for at in range(20_000)]
    save(large := folder / "large.xlsx", parts_of(rows, texts="<si><t>tea</t></si>", formats=[14]))
    readers = {"Strusky": with_strusky, "openpyxl": with_openpyxl, "python-calamine": with_calamine}
    seconds = {name: min(timeit.repeat(partial(read, large), number=1, repeat=3)) for name, read in readers.items()}
    for name, read in readers.items():
        missed = [case for case, (*_, right) in CASES.items() if not is_right(read, folder / f"{case}.xlsx", right)]
        print(f"{name}: {len(CASES) - len(missed)} of {len(CASES)} right, {seconds[name]:.2f} s", end=" ")
        print(f"({seconds[name] / seconds['Strusky']:.2f} times Strusky's). Missed: {', '.join(missed) or 'none'}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        main(Path(scratch))
