"""Rows become CSV or TSV text. Text that starts like a formula stays text."""

import csv
import io
import re

from ss.lang import values
from ss.lang.values import Value

_FORMULA = re.compile(r"['\ufeff]*[-=+@\t\r]")  # the user's own ' is guarded too, so that reading takes off only ours
_MARK = "\ufeff"  # a byte order mark, which a spreadsheet skips
_SIGNED = re.compile(r"[-+][$€£]?[\d.,]+([eE][-+]?\d+)? ?[%€]?")
_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_LIKE_MARKDOWN = re.compile(r"\s*(```|~~~)")


def for_excel(text: str) -> bytes:
    """Encode CSV text as UTF-8, with a byte order mark unless it is plain ASCII."""
    # Excel takes a file with no byte order mark for a Windows one, and would garble letters outside ASCII.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig", "backslashreplace")


def guarded_lines(text: str, separator: str) -> str:
    """Escape CSV text that the program built itself.

    Only cells that would run as formulas, or whose open quote would swallow the next ones, change.
    """

    def cell(found: re.Match[str]) -> str:
        inside = found[0] if found["quoted"] is None else found["quoted"]
        guard = "'" if inside.lstrip(_MARK).startswith(("=", "+", "-", "@")) and not _SIGNED.fullmatch(inside) else ""
        if found["quoted"] is not None:
            return f'"{guard}{inside}"'
        return '"' + inside.replace('"', '""') + '"' if inside.startswith('"') else guard + inside

    other = rf"[^{re.escape(separator)}\r\n]"
    cells = text.removeprefix(_MARK)
    return text[: len(text) - len(cells)] + re.sub(rf'"(?P<quoted>(?:[^"]|"")*+)"(?!{other})|{other}+', cell, cells)


def unguarded(cell: str) -> str:
    """Remove the apostrophe that writing put before a cell that looks like a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def delimited(grid: list[list[Value]], separator: str) -> str:
    """Write rows as CSV or TSV text, escaping cells that look like formulas."""

    def cell(value: Value) -> str:
        text = "" if value is None else values.to_text(value)
        if isinstance(value, float) and separator != ",":
            text += "0" if _LIKE_THOUSANDS.fullmatch(text) else ""  # 1.2340 can be read in only one way
            return text.replace(".", ",") if separator == ";" else text
        return f"'{text}" if _FORMULA.match(text) and values.as_number(text) is None else text

    text = io.StringIO()
    plain, quoted = (csv.writer(text, delimiter=separator, quoting=how) for how in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL))
    for row in grid:
        cells = [cell(value) for value in row]
        # With one column there is no separator, and a bare ; would be taken for it.
        unclear = len(cells) == 1 and re.search(r"[;|\t]", cells[0])
        (quoted if unclear or (cells and _LIKE_MARKDOWN.match(cells[0])) else plain).writerow(cells)
    return text.getvalue()
