"""A table as it is pasted from a chat: inside a fence of backticks, or drawn with | and a rule of dashes."""

import re
from pathlib import Path

from ss.formats.csv.parser import separator_of
from ss.formats.csv.writer import unguarded
from ss.formats.tables.grids import Row, check_cells, filled
from ss.lang.diagnostics import Problem

# Matched first, so that Markdown inside a quoted cell is passed over. The text may be cut off inside one.
_QUOTED = r'(?:^|(?<=[,;\t|])) ?"(?:[^"]|"")*+(?:"|\Z)'
_FENCE = re.compile(rf"{_QUOTED}|(?P<mark>^[ \t]*+(?:`{{3,}}+|~{{3,}}+) ?[\w.+/-]*+[ \t,;\r]*+$)", re.MULTILINE)
_DASHES = r"[ \t]*+'?:?-++:?[ \t]*+"  # %write puts a ' before a cell that starts with a dash
_RULE = re.compile(
    rf"{_QUOTED}|(?P<mark>^(?=[ \t]*+\||.*--)(?=.*\|)[ \t]*+\|?{_DASHES}(?:\|{_DASHES})*+\|?[ \t\r]*+$)", re.MULTILINE
)
_TOP = 20_000  # a rule stands within this many characters of the start
_PIPE = re.compile(r"(?<!\\)\|")
_SENTENCE_ENDS = tuple(".:!?。：！？")


def is_markdown(text: str) -> bool:
    return bool(_fences(text)) or _rule(text) is not None


def unfenced(path: Path, text: str) -> str:
    """Blank a fence and the sentences around it, so that each row keeps its line number."""
    if not (fences := _fences(text)):
        return text
    if len(fences) > 2:
        title = f"Line {fences[2] + 1} of {path} starts a second Markdown fence, so the file may hold several tables."
        raise Problem(title, "Keep one table in the file, and delete the lines of backticks and the words around it.")
    lines = text.split("\n")
    if len(fences) == 1:  # only one end was copied
        fences = [fences[0], len(lines)] if any(map(filled, lines[fences[0] + 1 :])) else [-1, fences[0]]
    start, end = fences
    inside = "\n".join(lines[start + 1 : end])
    separator, head = separator_of(path, inside), inside.lstrip()[:_TOP].partition("\n")[0]
    for at in (*range(start), *range(end + 1, len(lines))):
        if _may_be_row(lines[at].strip(), separator, head):
            title = f"Line {at + 1} of {path} looks like a row, but stands outside the Markdown fence (```)."
            raise Problem(title, "Delete the lines of the fence, and any line that is not part of the table.")
    return "\n" * (start + 1) + inside


def pipe_rows(path: Path, text: str) -> list[Row] | None:
    """The rows of a Markdown table, or None if the text is not one."""
    if (rule := _rule(text)) is None:
        return None
    lines = text.split("\n")
    end = next((at for at in range(rule, len(lines)) if "|" not in lines[at]), len(lines))
    for at in (*range(rule - 1), *range(end, len(lines))):
        if "|" in lines[at] or _may_be_row(lines[at].strip(), ",", ","):
            title = f"Line {at + 1} of {path} looks like a row, but is not part of the Markdown table in it."
            raise Problem(title, "Keep one table in the file, with a | between cells and no empty line in it.")
    rows: list[Row] = []
    count = 0
    for at in (rule - 1, *range(rule + 1, end)):
        check_cells(path, count := count + lines[at].count("|"))
        cells = _PIPE.split(re.sub(r"^\||(?<!\\)\|$", "", lines[at].strip()))
        plain = [re.sub(r"^\*\*([^*]+)\*\*$", r"\1", unguarded(cell).strip()).replace("\\|", "|") for cell in cells]
        if any(plain):
            rows.append((at + 1, [*plain]))
    return rows


def _fences(text: str) -> list[int]:
    """The indexes of the first three lines that are fences."""
    found: list[int] = []
    for each in _FENCE.finditer(text) if "```" in text or "~~~" in text else ():
        if each["mark"] and len(found) < 3:
            found.append(text.count("\n", 0, each.start()))
    return found


def _rule(text: str) -> int | None:
    """The index of the line of dashes under a Markdown table's header."""
    top = text[:_TOP]
    if "|" not in top or not (found := next((each for each in _RULE.finditer(top) if each["mark"]), None)):
        return None
    above = top[: found.start()].split("\n")[:-1]
    return len(above) if above and "|" in above[-1] else None


def _may_be_row(line: str, separator: str, head: str) -> bool:
    """Whether a line beside the table could be one of its rows, and so must not be dropped as a sentence."""
    if not line or (separator in head and separator not in line):
        return False
    if re.search(rf"{re.escape(separator)}(?! |\d{{3}} )", line):
        return True
    written_like_prose = separator not in head or f"{separator} " in head
    return written_like_prose and not (line.rstrip("*").endswith(_SENTENCE_ENDS) or line.startswith("#"))
