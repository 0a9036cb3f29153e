"""What a workbook stores for each cell of a column, in which number format, and how wide the column is."""

import datetime
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import repeat
from typing import Any, NamedTuple

from ss.formats.tables import display
from ss.lang import amounts, money, values
from ss.lang.diagnostics import Problem
from ss.lang.spelling import Currency, SpeltNumber, SpeltText, in_currency, plain
from ss.lang.values import Number, Value

_EXCEL_CELL = 32_767
_EXCEL_WHOLE = 10**15  # Excel keeps 15 digits, so a longer whole number is only safe as text
_NARROWEST, _WIDEST = 8, 60  # in digits
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?", re.ASCII)
_CODE = re.compile(r"\D*0\d|[A-Za-z]{3}\d+\Z")  # EUR001 and RON123 are not money
_DAY_ZERO = datetime.datetime(1899, 12, 30)
_FIRST_DATE = datetime.datetime(1900, 3, 1)  # spreadsheets disagree on the days before it

HEADER_COLOUR = "E8EEF5"

Stored = tuple[bool | int | float | str | None, str]  # with its number format


class Column(NamedTuple):
    cells: list[Stored]  # the header's first
    width: float
    side: str
    wraps: bool


def column_of(number: int, given: list[Value]) -> Column:
    name, *body = (
        values.to_text(cell)
        if isinstance(cell, (list, dict)) or (isinstance(cell, int) and abs(cell) >= _EXCEL_WHOLE)
        else cell
        for cell in given
    )
    texts = dict.fromkeys(cell for cell in body if isinstance(cell, str) and cell)
    for text in (values.to_text(name), *texts):
        if _CONTROL.search(text) or (len(text) > _EXCEL_CELL // 2 and _units(text) > _EXCEL_CELL):
            row = next(at for at, cell in enumerate((name, *body), 1) if cell is text)
            title = f"Row {row}, column {number} is too long for Excel, or has control characters."
            raise Problem(title, f"A cell holds {_EXCEL_CELL:,} characters. Write the table to a .csv file.")
    dates, prices = _dates(body, texts), _prices(body, texts)
    date_format = "yyyy-mm-dd" + (" hh:mm" if any(each.hour or each.minute for each in dates.values()) else "")
    date_format = "yyyy-mm-dd hh:mm:ss" if any(each.second for each in dates.values()) else date_format
    numbers = [*filter(display.is_number, body), *prices.values()]
    kinds = set(map(type, body))
    places = display.decimal_places(numbers)
    usual = "General" if places is None else "#,##0" + _decimals(places) if places else "0"

    def number_cell(cell: Number) -> Stored:
        if pattern := getattr(cell, "pattern", ""):
            return plain(cell), pattern
        if (currency := values.currency_of(cell)) and places is not None:
            return plain(cell), _money_format(currency, places)
        spelt = display.spelt_places(cell)
        return plain(cell), "#,##0" + _decimals(spelt) if spelt else usual

    changed: dict[str, Stored] = {text: number_cell(price) for text, price in prices.items()}
    changed |= {text: (serial_of(each), date_format) for text, each in dates.items()}

    def stored(cell: Any) -> Stored:
        if isinstance(cell, str):
            if not (found := changed.get(cell)):
                return str(cell) or None, ""
            return (found[0], cell.pattern) if isinstance(cell, SpeltText) and cell.pattern else found
        if isinstance(cell, SpeltNumber):
            return number_cell(cell)
        return cell, usual

    head = str(name) if isinstance(name, str) else stored(name)[0]
    cells: list[Any] = [(head, ""), *(zip(body, repeat(usual)) if kinds <= {int, float} else map(stored, body))]
    kept = [text for text in texts if text not in changed]
    widths = [
        _NARROWEST,
        display.width_of(values.to_text(name)) + 2,  # bold, beside the filter's button
        *(map(_date_width, {pattern for _, pattern in cells}) if dates else ()),
        *(len(display.number_text(end(numbers), places)) for end in (min, max) if numbers),
        *map(display.width_of, kept),
    ]
    side = "right" if bool not in kinds and display.holds_amounts([*numbers[:1], *texts]) else "left"
    width = min(max(widths) * 1.1 + 3, _WIDEST + 3)
    return Column(cells, width, side, width > _WIDEST or any("\n" in text for text in kept))


def serial_of(moment: datetime.datetime) -> float:
    """The number that a workbook stores for a date."""
    return (moment - _DAY_ZERO) / datetime.timedelta(1)


def _units(text: str) -> int:
    """Its length as Excel counts it, with two for an emoji."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _decimals(places: int) -> str:
    return "." + "0" * places if places else ""


def _date_width(pattern: str) -> int:
    return len(re.sub("mmmm|dddd", "September", pattern))


@lru_cache(256)
def _money_format(currency: Currency, places: int) -> str:
    before, after = (f'"{sign}"' if sign else "" for sign in (currency.before, currency.after))
    return f"{before}#,##0{_decimals(display.money_places(currency, places))}{after}"


def _prices(body: Sequence[Value], texts: dict[str, None]) -> dict[str, Number]:
    """The texts that become amounts, in a column that is mostly such. One that could be two stays text."""
    if not any(map(values.as_money, (text for text in texts if not (text[0].isalpha() and text[:4].isalpha())))):
        return {}
    prices, mark = {}, amounts.decimal_mark([*texts])
    for text in texts:
        if (found := money.amount_in(text)) and found.is_money and not _CODE.match(text):
            settled = text.number if isinstance(text, SpeltText) else None
            price = values.as_number(found.readings.get(mark) or found.digits) if settled is None else settled
            if price is not None and abs(price) < _EXCEL_WHOLE / 100:
                prices[text] = in_currency(price, found.currency(mark))
    words = sum(isinstance(cell, str) and cell in texts and cell not in prices for cell in body)
    return prices if 2 * words <= sum(cell not in (None, "") for cell in body) else {}


def _dates(body: Sequence[Value], texts: dict[str, None]) -> dict[str, datetime.datetime]:
    """The texts in a column that become real dates."""
    dates = {}
    for text in filter(_DATE.fullmatch, texts):
        try:
            if (moment := datetime.datetime.fromisoformat(text)) >= _FIRST_DATE:
                dates[text] = moment
        except ValueError:
            continue  # such as 2026-02-30, which stays text
    if not dates or (len(dates) == len(texts) and all(cell is None or isinstance(cell, str) for cell in body)):
        return dates
    # %read_table keeps a mixed column's spelling, so there a date must come back letter for letter.
    return {text: moment for text, moment in dates.items() if str(moment).removesuffix(" 00:00:00") == text}
