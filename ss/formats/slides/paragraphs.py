"""The text of a shape or a table's cell, with its bullets and numbers."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from ss.formats.html import marks
from ss.formats.word.numbers import written
from ss.formats.word.symbols import in_font

_NUMBERS = {"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"}
_AROUND = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}


def tag_of(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def text_of(body: Any, inherited: Sequence[Any] = ()) -> str:
    """A line for each paragraph. `inherited` are the list styles of the layout and the master, the nearest first."""
    if body is None:
        return ""
    lines: list[str] = []
    counts: dict[int, tuple[dict[str, str], int]] = {}  # by depth: the kind of numbering, and its last number
    styles = [each for each in (body.find("{*}lstStyle"), *inherited) if each is not None]
    for paragraph in body.iterchildren("{*}p"):
        if not (text := _runs(paragraph)).strip():
            continue
        own = paragraph.find("{*}pPr")
        depth = 0 if own is None else min(int(own.get("lvl", 0)), 8)
        levels = [own, *(style.find(f"{{*}}lvl{depth + 1}pPr") for style in styles)]
        signs = (each for level in levels if level is not None for each in level)
        sign = next((each for each in signs if tag_of(each) in ("buNone", "buChar", "buBlip", "buAutoNum")), None)
        kind, count = counts.get(depth, ({}, 0))
        counts = {above: each for above, each in counts.items() if above < depth}
        if sign is None or tag_of(sign) == "buNone":
            label = ""
        elif tag_of(sign) == "buAutoNum":
            count = count + 1 if kind == dict(sign.attrib) else int(sign.get("startAt", 1))
            counts[depth] = (dict(sign.attrib), count)
            label = _number(count, sign.get("type", "")) + " "
        else:
            label = "• "
        lines.append("  " * depth + label + text)
    return "\n".join(lines)


def _number(count: int, kind: str) -> str:
    around = next((form for ending, form in _AROUND.items() if kind.endswith(ending)), "{}.")
    return around.format(written(count, _NUMBERS.get(kind[:7], "decimal")))


def _runs(paragraph: Any) -> str:
    """Neighbours that look alike are marked as one."""
    texts = []
    for (is_struck, rise), alike in groupby(paragraph, _look):
        text = "".join(map(_run, alike))
        text = marks.spelled_out("sup" if rise > 0 else "sub", text) if rise else text
        texts.append(marks.spelled_out("s", text) if is_struck else text)
    return "".join(texts)


def _look(run: Any) -> tuple[bool, float]:
    given = {} if (found := run.find("{*}rPr")) is None else found.attrib
    return given.get("strike", "noStrike") != "noStrike", float(given.get("baseline", "0").rstrip("%"))


def _run(run: Any) -> str:
    match tag_of(run):
        case "br":
            return "\n"
        case "m" | "AlternateContent":
            return "[An equation was not read.]"
    text: str = run.findtext("{*}t", "")
    if (font := run.find("{*}rPr/{*}sym")) is None:
        return text
    return re.sub("[\uf000-\uf0ff]+", lambda signs: in_font(font.get("typeface", ""), signs[0]), text)
