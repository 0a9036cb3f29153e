"""A workbook stores dates, times and codes as numbers. Only a cell's number format says which it is."""

import datetime
import math
import re
from contextlib import suppress
from typing import Literal, NamedTuple

from ss.formats.tables.grids import Cell
from ss.lang import money, values
from ss.lang.spelling import Currency, spelt_number, spelt_text

# A file gives these by number alone. Those of East Asia (27-36, 50-58) and Thailand (71-81) are spelled in many ways,
# so each has a code of its kind. So have 14 and 22, which follow the settings of the computer that shows them.
BUILT_IN = {
    **dict.fromkeys((*range(27, 37), *range(50, 59), *range(71, 75), 77, 81), "yyyy-mm-dd"),
    **dict.fromkeys((*range(18, 22), 32, 33, 45, 75, 76, 78), "hh:mm:ss"),
    **dict.fromkeys((46, 79), "[h]:mm:ss"),
    **dict.fromkeys((47, 80), "mm:ss.0"),
    1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?", 13: "# ??/??",
    5: '"$"#,##0_);("$"#,##0)', 6: '"$"#,##0_);[Red]("$"#,##0)',
    7: '"$"#,##0.00_);("$"#,##0.00)', 8: '"$"#,##0.00_);[Red]("$"#,##0.00)',
    14: "yyyy-mm-dd", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 22: "yyyy-mm-dd hh:mm",
    37: "#,##0_);(#,##0)", 38: "#,##0_);[Red](#,##0)", 39: "#,##0.00_);(#,##0.00)", 40: "#,##0.00_);[Red](#,##0.00)",
    41: '_(* #,##0_);_(* \\(#,##0\\);_(* "-"_);_(@_)', 42: '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"_);_(@_)',
    43: '_(* #,##0.00_);_(* \\(#,##0.00\\);_(* "-"??_);_(@_)',
    44: '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', 48: "##0.0E+0",
}  # fmt: skip
_PIECE = re.compile(r'"([^"]*)"|\\(.)|\[\$([^]-]*)[^]]*\]|\[[^]]*\]|[_*].|(;)|([0#?][0#?.,]*)|(.)')
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[(?!(?:h+|m+|s+)\])[^][]*\]|general|a[m]?/p[m]?')
_FRACTION = re.compile(r"(?<=[s\]])[.,]0+")
_CODE = re.compile(r"0[-0]*0")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_LONGEST_FORMAT = 255  # as in Excel
_LONGEST_TIME = 1000  # days; more than that under a format such as h:mm is a date with its day not shown
_DAY = 86_400_000  # milliseconds


class Format(NamedTuple):
    kind: Literal["number", "code", "date", "time", "duration"] = "number"
    digits: str = ""  # of a code, as in 000-0000
    fractions: bool = False  # of a second
    pattern: str = ""  # the code itself, unless it is General or Text
    currency: Currency | None = None


def format_of(code: str) -> Format:
    """What a format code such as `dd/mm/yyyy` makes of a number."""
    pattern = code[:_LONGEST_FORMAT]
    if (code := pattern.lower()) in ("general", "@"):
        return Format()
    if _CODE.fullmatch(digits := re.sub(r'[\\"]', "", code)):
        return Format("code", digits)
    letters, fractions = _FRACTION.subn("", _LITERAL.sub("", code).partition(";")[0])
    if re.search(r"[0#?]", letters) or not re.search(r"[dmyhsวดป]", letters):
        return Format(pattern=pattern, currency=_currency(pattern))
    timed = re.search(r"[hs]", letters) and not re.search(r"[dy]", letters)
    return Format("duration" if "[" in letters else "time" if timed else "date", "", bool(fractions), pattern)


def _currency(pattern: str) -> Currency | None:
    """The currency that a format shows before or after a positive number."""
    sides, side = ["", ""], 0
    for quoted, escaped, bracketed, end, digits, other in _PIECE.findall(pattern):
        if end:
            break
        side = 1 if digits else side
        sides[side] += quoted + escaped + bracketed + other
    before, after = (each.strip(" \u00a0()+-") for each in sides)
    if found := money.amount_in(f"{before} 1.00 {after}"):
        return found.currency(".")
    code = money.currency_named(before)  # as in $1.2M
    return Currency(code, before) if code else None


def dressed(value: Cell, shown_as: Format) -> Cell:
    """A number or a date with its format and currency, so that it can be written as it was."""
    if not shown_as.pattern:
        return value
    if isinstance(value, str):
        return spelt_text(value, value, pattern=shown_as.pattern) if _DATE.match(value) else value
    return spelt_number(value, "", shown_as.currency, shown_as.pattern) if shown_as.kind == "number" else value


def number_cell(stored: str, shown_as: Format, from_1904: bool) -> Cell:
    """The value of a cell that stores a number. What is no number, or no possible date, stays as it is stored."""
    try:
        number = int(stored) if stored.lstrip("-").isdigit() else float(stored)
        if not math.isfinite(number):
            return stored
    except (ValueError, OverflowError):
        return stored
    if shown_as.kind == "code" and number == int(number):
        return _padded(int(number), shown_as.digits)
    if shown_as.kind not in ("number", "code"):
        with suppress(OverflowError, ValueError):
            return _moment(number, shown_as, from_1904)
    return values.tidy(number)


def iso_cell(stored: str, shown_as: Format) -> Cell:
    """The value of a cell that spells its date, time or duration in ISO 8601. Anything else stays as it is stored."""
    with suppress(ValueError, OverflowError):
        if found := re.fullmatch(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?", stored):
            days, hours, minutes, seconds = (float(each or 0) for each in found.groups()[1:])
            length = days + hours / 24 + minutes / 1440 + seconds / 86_400
            kind = shown_as if shown_as.kind == "time" else shown_as._replace(kind="duration")
            return _moment(-length if found[1] else length, kind, False)
        dated = f"1899-12-30T{stored.lstrip('T')}" if re.match(r"T?\d\d:", stored) else stored
        if not (moment := datetime.datetime.fromisoformat(dated)).utcoffset():
            since = moment.replace(tzinfo=None) - datetime.datetime(1899, 12, 30)
            days = since / datetime.timedelta(1)
            if shown_as.kind == "duration" or since.days == 0:
                return _moment(days, shown_as, False)
            return _date(datetime.datetime(1899, 12, 30), _milliseconds(days, shown_as))
    return stored


def _padded(number: int, digits: str) -> str:
    text = str(number).zfill(digits.count("0"))
    at = len(text)
    for group in reversed(digits.split("-")[1:]):
        at -= len(group)
        text = f"{text[:at]}-{text[at:]}"
    return text


def _milliseconds(days: float, shown_as: Format) -> int:
    return round(days * _DAY) if shown_as.fractions else round(days * 86_400) * 1000


def _moment(days: float, shown_as: Format, from_1904: bool) -> str:
    length = _milliseconds(days, shown_as)
    if shown_as.kind != "duration" and 0 <= length < _DAY and not (from_1904 and not days and shown_as.kind == "date"):
        return _clock(length, 2)
    if shown_as.kind == "duration" or (shown_as.kind == "time" and days < _LONGEST_TIME):
        return ("-" if length < 0 else "") + _clock(abs(length), 1)
    if from_1904:
        return _date(datetime.datetime(1904, 1, 1), length)
    if days < 0 or int(days) == 60:  # Excel counts a 29 February 1900, which never was
        raise ValueError
    return _date(datetime.datetime(1899, 12, 31 if days < 60 else 30), length)


def _date(start: datetime.datetime, milliseconds: int) -> str:
    days, rest = divmod(milliseconds, _DAY)
    day = (start + datetime.timedelta(days)).date()
    return f"{day} {_clock(rest, 2)}" if rest else str(day)


def _clock(milliseconds: int, hour_digits: int) -> str:
    seconds, rest = divmod(milliseconds, 1000)
    clock = f"{seconds // 3600:0{hour_digits}}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return f"{clock}.{rest:03}" if rest else clock
