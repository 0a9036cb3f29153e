"""Finds the formulas of an .xls sheet that add up their column, or have no result. xlrd gives only values.

The records and the tokens of a formula are those of Microsoft's [MS-XLS].
"""

import re
from collections.abc import Iterator
from struct import unpack_from

from ss.formats.spreadsheets.book import Grid

_FORMULA, _SHARED, _UNCALCULATED, _START, _END = 0x0006, 0x04BC, 0x005E, 0x0809, 0x000A
_CALCULATE_ON_LOAD, _RELATIVE_COLUMN, _RELATIVE_ROW = 0x2, 0x4000, 0x8000
_COPY = b"\x01"
_MAY_BE_EMPTY = re.compile(rb"\A\x01|\x17\0")  # a copy of another formula, or one that holds ""
_SUM = re.compile(  # one range, perhaps after SUBTOTAL's number, and then SUM or SUBTOTAL
    rb"(?:\x19[\x01\x40]..)*(?:\x1e..|\x1f.{8})?(?:\x19\x40..)*(?P<token>[\x25\x45\x65\x2d\x4d\x6d])(?P<range>.{8})"
    rb"(?:\x19\x40..)*(?:\x19\x10|[\x22\x42\x62](?:\x01\x04\0|\x02\x58\x01))",
    re.DOTALL,
)


def note_formulas(grid: Grid, stream: bytes, start: int, saved_by: str) -> None:
    formulas: dict[tuple[int, int], bytes] = {}
    shared: dict[tuple[int, int], bytes] = {}
    any_result = is_doubted = False
    place = (0, 0)
    for kind, record in _records(stream, start):
        if kind == _FORMULA:
            row, column, result, flags, length = unpack_from("<HH2x8sH4xH", record)
            formulas[place := (row, column)] = record[22 : 22 + length]
            is_empty = result[0] == 3 and result.endswith(b"\xff\xff")
            any_result |= any(result) and not is_empty
            # LibreOffice asks for every formula to be worked out again, though it has saved the results.
            is_doubted |= bool(flags & _CALCULATE_ON_LOAD) and saved_by != "Calc"
            is_doubted |= is_empty and not _MAY_BE_EMPTY.search(formulas[place])
        elif kind == _SHARED:
            shared[place] = record[10:]
        is_doubted |= kind == _UNCALCULATED
    if formulas and is_doubted and not any_result:
        row, column = next(iter(formulas))
        grid.uncalculated = (row + 1, column)
    for (row, column), tokens in formulas.items():
        spelt = shared.get(unpack_from("<HH", tokens, 1), b"") if tokens.startswith(_COPY) else tokens
        if _adds_above(spelt, row, column):
            grid.sums.add(row + 1)


def _records(stream: bytes, at: int) -> Iterator[tuple[int, bytes]]:
    """Those of one sheet. A chart inside it has a start and an end of its own."""
    depth = 0
    while at + 4 <= len(stream):
        kind, length = unpack_from("<HH", stream, at)
        if not (depth := depth + (kind == _START) - (kind == _END)):
            return
        yield kind, stream[at + 4 : (at := at + 4 + length)]


def _adds_above(tokens: bytes, row: int, column: int) -> bool:
    if not (found := _SUM.match(tokens)):
        return False
    last, left, right = unpack_from("<2xHHH", found["range"])
    is_offset = found["token"][0] & 0x1F == 0x0D  # in a shared formula, from the cell that uses it
    columns = {(each + (column if is_offset and each & _RELATIVE_COLUMN else 0)) % 256 for each in (left, right)}
    return columns == {column} and bool((last + (row if is_offset and right & _RELATIVE_ROW else 0)) % 65_536 < row)
