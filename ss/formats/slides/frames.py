"""What a slide holds in a frame: a table, a chart, a diagram or another program's object."""

import re
from typing import Any

from pptx.oxml import parse_xml

from ss.formats.html import marks
from ss.formats.slides.paragraphs import tag_of, text_of
from ss.formats.xlsx import number_formats

_LINK = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
_YES = ("1", "true")


def frame_text(frame: Any, part: Any) -> str:
    """`part` is that of the slide, which links to its charts and diagrams."""
    for held in frame.iterfind("{*}graphic/{*}graphicData/*"):
        match tag_of(held):
            case "tbl":
                return _table(held)
            case "chart":
                return _chart(parse_xml(part.related_part(held.get(_LINK + "id")).blob))
            case "relIds":
                points = parse_xml(part.related_part(held.get(_LINK + "dm")).blob).iterfind("{*}ptLst/{*}pt/{*}t")
                words = marks.one_line(line for point in points for line in text_of(point).split("\n"))
                return f"[Diagram: {words}]" if words else "[A diagram was not read.]"
    program = next((each.get("progId") for each in frame.iter("{*}oleObj")), None)
    return f"[An embedded object{f' ({program})' if program else ''} was not read.]"


def _table(table: Any) -> str:
    """A merged cell is repeated down its rows, and followed by empty cells across its columns."""
    rows: list[list[str]] = []
    for row in table.iterchildren("{*}tr"):
        cells: list[str] = []
        for at, cell in enumerate(row.iterchildren("{*}tc")):
            if cell.get("hMerge") in _YES:
                cells.append("")
            elif cell.get("vMerge") in _YES and rows:
                cells.append("".join(rows[-1][at : at + 1]))
            else:
                cells.append(marks.one_line(re.split("[\t\n]", text_of(cell.find("{*}txBody")))))
        rows.append(cells)
    return "\n".join(map("\t".join, rows))


def _chart(root: Any) -> str:
    """Its title and its figures, with a column for each series, if those have the same plain categories."""
    title = marks.one_line(text_of(root.find("{*}chart/{*}title/{*}tx/{*}rich")).split("\n"))
    from_1904 = any(each.get("val", "1") in _YES for each in root.iterfind("{*}date1904"))
    series = [*root.iter("{*}ser")]
    labels = [_points(each.find("{*}cat"), from_1904) for each in series]
    figures = [_points(each.find("{*}val"), from_1904) for each in series]
    has_levels = root.find(".//{*}lvl[2]") is not None
    if not series or not all(figures) or has_levels or any(each != labels[0] for each in labels):
        return f"[A chart was not read{': ' + title if title else '.'}]"
    rows = [["", *(each.findtext("{*}tx//{*}v", "") for each in series)]]
    for at in sorted({*labels[0]}.union(*figures)):
        rows.append([labels[0].get(at, ""), *(each.get(at, "") for each in figures)])
    return "\n".join([f"[Chart: {title}]" if title else "[Chart]", *map("\t".join, rows)])


def _points(holder: Any, from_1904: bool) -> dict[int, str]:
    """The values that a chart keeps of its sheet, by their place."""
    if holder is None:
        return {}
    found = {int(each.get("idx")): " ".join(each.findtext("{*}v", "").split()) for each in holder.iter("{*}pt")}
    if (code := holder.findtext(".//{*}formatCode")) is None:
        return found
    shown_as = number_formats.format_of(code)
    cells = {at: number_formats.number_cell(text, shown_as, from_1904) for at, text in found.items()}
    scale, sign = (100, "%") if "0%" in code else (1, "")
    return {at: cell if isinstance(cell, str) else f"{cell * scale:.15g}{sign}" for at, cell in cells.items()}
