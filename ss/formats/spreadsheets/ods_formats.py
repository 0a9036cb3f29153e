"""OpenDocument's number styles as Excel's format codes, such as `#,##0.00 [$€]`."""

import re
from typing import Any

from ss.formats.opendocument.package import name_of, settings, whole
from ss.formats.xlsx.number_formats import Format, format_of

_PARENTS, _DIGITS = 20, 30
_UNSTYLED = {"percentage": "0%", "date": "yyyy-mm-dd", "time": "hh:mm:ss"}
_LETTERS = {  # the short and the long form
    "day": ("d", "dd"),
    "day-of-week": ("ddd", "dddd"),
    "month": ("m", "mm"),
    "year": ("yy", "yyyy"),
    "hours": ("h", "hh"),
    "minutes": ("m", "mm"),
    "seconds": ("s", "ss"),
    "am-pm": ("AM/PM", "AM/PM"),
    "text-content": ("@", "@"),
}


class Styles:
    def __init__(self) -> None:
        self.hidden: set[str] = set()  # the styles of sheets that are not shown
        self._cells: dict[str, dict[str, str]] = {}
        self._numbers: dict[str, Any] = {}
        self._formats: dict[tuple[str, str, str], Format] = {}

    def add(self, group: Any) -> None:
        for style in group:
            given = settings(style)
            if given.get("family") == "table-cell":
                self._cells[given.get("name", "")] = given
            elif settings(style.find("{*}table-properties")).get("display") == "false":
                self.hidden.add(given.get("name", ""))
            elif name_of(style).endswith("-style"):
                self._numbers[given.get("name", "")] = style

    def shown_as(self, style: str, kind: str, currency: str) -> Format:
        """The format of a cell. Where its style gives none, its kind of value and its currency do."""
        if (key := (style, kind, currency)) not in self._formats:
            found = format_of(self._code(style))
            if currency and not found.currency:
                found = format_of(f"#,##0.00 [${currency}]")
            self._formats[key] = format_of(_UNSTYLED[kind]) if found == Format() and kind in _UNSTYLED else found
        return self._formats[key]

    def _code(self, style: str) -> str:
        for _ in range(_PARENTS):
            given = self._cells.get(style, {})
            if (numbers := self._numbers.get(given.get("data-style-name", ""))) is not None:
                return ";".join([*map(self._case, numbers.iterchildren("{*}map")), _section(numbers)])
            style = given.get("parent-style-name", "")
        return "General"

    def _case(self, rule: Any) -> str:
        """The section for some of the numbers. Excel's sections imply the usual comparisons with zero."""
        given = settings(rule)
        condition = given.get("condition", "").replace("value()", "").replace(" ", "")
        style = self._numbers.get(given.get("apply-style-name", ""))
        is_implied = condition in (">=0", ">0", "<0", "=0") or "E+308" in condition
        return ("" if is_implied else f"[{condition}]") + ("General" if style is None else _section(style))


def _section(style: Any) -> str:
    code = "".join(_piece(each, name_of(style)) for each in style)
    if settings(style).get("truncate-on-overflow") == "false":
        return re.sub("h+|m+|s+", r"[\g<0>]", code, count=1)
    return code


def _piece(element: Any, kind: str) -> str:
    given, text = settings(element), element.text or ""
    places = min(whole(given, "decimal-places", 0), _DIGITS)
    match name := name_of(element):
        case "number":
            return _number(element, given, places)
        case "scientific-number":
            return _number(element, given, places) + "E+00"
        case "fraction":
            return "# ?/?"
        case "currency-symbol":
            return f"[${text}]"
        case "fill-character":
            return "*" + text[:1]
        case "text":
            bare = "%" if kind == "percentage-style" else ",." if kind in ("date-style", "time-style") else ""
            return re.sub(f"[^-/:() {bare}]+", r'"\g<0>"', text.replace('"', ""))
        case _ if name in _LETTERS:
            letters = _LETTERS[name][given.get("style") == "long"]
            return letters + ("mm" if given.get("textual") == "true" else "") + ("." + "0" * places if places else "")
    return ""


def _number(element: Any, given: dict[str, str], places: int) -> str:
    digits = "0" * min(whole(given, "min-integer-digits"), _DIGITS) or "#"
    if given.get("grouping") == "true":
        digits = f"{digits.rjust(4, '#')[:-3]},{digits.rjust(3, '#')[-3:]}"
    elif "decimal-places" not in given and len(digits) == 1:
        return "General"
    inside = {whole(settings(each), "position", 0): each.text or "" for each in element}  # as the dash of 000-0000
    for position in sorted(inside.keys() - {0}, reverse=True):
        digits = digits[:-position] + inside[position] + digits[-position:]
    always_shown = "0" * min(whole(given, "min-decimal-places", places), places)
    return f"{digits}.{always_shown.ljust(places, '#')}" if places else digits
