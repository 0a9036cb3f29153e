"""Python's and SQL's ways to format a value, as the Excel patterns that %format takes."""

import re

_DATES = {"%Y": "yyyy", "%m": "mm", "%d": "dd", "%B": "mmmm", "%b": "mmm", "%A": "dddd", "%a": "ddd", "%y": "yy"}
_DATES |= {"%-d": "d", "%-m": "m", "%H:%M:%S": "hh:mm:ss", "%H:%M": "hh:mm"}
_NUMBER = re.compile(r"(?:0(?P<width>\d\d?))?(?P<comma>,)?(?:\.(?P<places>\d\d?)(?P<kind>[f%])|d)?")


def pattern_of(spec: str) -> str:
    """The pattern for a format such as `,.2f` or `%d %b`, or nothing if there is none."""
    if spec and (found := _NUMBER.fullmatch(spec)):
        whole = "#,##0" if found["comma"] else "0" * int(found["width"] or 1)
        places = int(found["places"] or 0)
        return whole + ("." + "0" * places if places else "") + ("%" if found["kind"] == "%" else "")
    pattern = re.sub("|".join(sorted(_DATES, key=len, reverse=True)), lambda code: _DATES[code[0]], spec)
    return pattern if pattern != spec and "%" not in pattern else ""
