"""Numbers as people write them: "£1,671.49", "1.671,49 €", "(40.75)". One that could be two is never guessed."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from ss.lang.spelling import Currency

_LONGEST = 60
_CODES = frozenset(
    "AED AUD BRL CAD CHF CNY CZK DKK EUR GBP HKD HUF ILS INR JPY KES KRW MXN NGN NOK NZD PLN RON SAR SEK SGD THB "  # noqa: SIM905
    "UAH USD ZAR".split()
)
_SPELLINGS = {
    "£": "GBP", "€": "EUR", "$": "USD", "US$": "USD", "₹": "INR", "A$": "AUD", "AU$": "AUD", "C$": "CAD", "CA$": "CAD",
    "NZ$": "NZD", "R$": "BRL", "HK$": "HKD", "S$": "SGD", "zł": "PLN", "Kč": "CZK", "kr": "kr", "kr.": "kr",
}  # fmt: skip
_NO_DECIMAL_COMMA = frozenset(("GBP", "USD", "INR", "JPY", "CNY", "¥", "AUD", "NZD", "HKD", "SGD"))  # so $1,200 is 1200

_SPACES = " \u00a0\u202f'’"
_UNIT = r"kr\.|[^\s\d()+.,-]{1,3}"
_AMOUNT = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])?\s?(?P<before>{_UNIT})??\s?(?P<inner>[-+(])?"
    rf"(?P<digits>[0-9](?:[0-9.,{_SPACES}]*[0-9])?|\.[0-9]+)\s?(?P<after>{_UNIT})?(?P<close>[-)])?"
)
_DIGITS = {
    mark: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}([{group}{_SPACES}])(?:(?:[0-9]{{3}}\1)*|(?:[0-9]{{2}}\1)+)[0-9]{{3}})"
        rf"(?:[{mark}][0-9]+)?"
    )
    for mark, group in (".,", ",.")
}
_PLAIN = {mark: str.maketrans(mark, ".", group + _SPACES) for mark, group in (".,", ",.")}
# A table's cell is a number only in a stricter form, with no unit or leading zero, since it may be a code.
_CELL = {
    mark: re.compile(
        rf"-?(0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?:[{group}{_SPACES}][0-9]{{3}})+)"
        rf"(?:[{mark}][0-9]{{1,30}})?(?:[eE][-+][0-9]{{1,2}})?"
    )
    for mark, group in (".,", ",.")
}
_OWED = re.compile(r"\((\d+[.,][\d.,]+)\)|(\d+[.,][\d.,]+)-")  # as accounts write it; a bare (1) may be a footnote
PLAIN_LINES = re.compile(r"(?:-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9][0-9]?)?\n)++")  # the usual column


_SIGN_BEFORE = re.compile(r"(?:\b[A-Z]{3} ?|[^\w\s] ?)\Z")
_SIGN_AFTER = re.compile(r"[ \u00a0]?(?:[A-Z]{3}\b|[^\w\s])")
_NO_DECIMALS = frozenset(("JPY", "KRW", "¥", "₩"))
_currency = lru_cache(256)(Currency)


class Amount(NamedTuple):
    unit: str  # a currency, "%", or nothing
    readings: dict[str, str]  # its plain digits, by each decimal mark that fits
    before: str = ""  # its unit as it was written, with any space
    after: str = ""

    def currency(self, mark: str = "") -> Currency | None:
        """Its currency, if it has one. `mark` is its column's decimal mark."""
        return (
            _currency(self.unit, self.before, self.after, mark or next(iter(self.readings))) if self.is_money else None
        )

    @property
    def is_money(self) -> bool:
        return self.unit not in ("", "%")

    @property
    def digits(self) -> str | None:
        """None if it could be two numbers."""
        found = set(self.readings.values())
        return found.pop() if len(found) == 1 else None


def cell_digits(cell: str, mark: str) -> str | None:
    """The plain digits of a table's cell, with `mark` as its decimal mark. None if it is not a number."""
    text = cell.strip().replace("−", "-")
    if text.endswith((")", "-")) and (owed := _OWED.fullmatch(text)):
        text = f"-{owed[1] or owed[2]}"
    found = _CELL[mark].fullmatch(text)
    if not found or len(found[1].translate(_PLAIN[mark])) > 15:  # a longer one is an id
        return None
    return found[0].translate(_PLAIN[mark])


def amount_in(text: str) -> Amount | None:
    return _parsed(text) if len(text) <= _LONGEST else None


@lru_cache(4096)
def _parsed(text: str) -> Amount | None:
    if not (found := _AMOUNT.fullmatch(text.strip().replace("−", "-").replace("–", "-"))):
        return None
    signs = "".join(filter(None, found.group("open", "sign", "inner", "close")))
    unit = _unit(*found.group("before", "after"))
    if unit is None or signs not in ("", "+", "-", "()"):
        return None
    sign, digits = "-" if signs in ("-", "()") else "", found["digits"]
    readings = {mark: sign + digits.translate(_PLAIN[mark]) for mark in ".," if _DIGITS[mark].fullmatch(digits)}
    if "," in digits and "." in readings and unit in _NO_DECIMAL_COMMA:
        readings.pop(",", None)
    before, after = found["before"] or "", found["after"] or ""
    return Amount(unit, readings, before + " " * before.isalpha(), after and f" {after}") if readings else None


def _unit(before: str | None, after: str | None) -> str | None:
    """None for words that are no currency, as in "5 kg"."""
    if before and after:  # as in "$5 CAD"
        return after if after in _CODES and len(before) == 1 and _unit(before, None) else None
    if not (written := before or after) or after == "%":
        return written or ""
    if written in _SPELLINGS or written.upper() in _CODES:
        return _SPELLINGS.get(written, written.upper())
    return written if len(written) == 1 and unicodedata.category(written) == "Sc" else None


def with_pence(number: int | float, grouped: bool = False, least: int = 2) -> str:
    """A number's digits with at least two decimals. None is ever cut off."""
    exact = Decimal(repr(number))
    return f"{exact:{',' if grouped else ''}.{max(least, -int(exact.normalize().as_tuple().exponent))}f}"


def digits_of(number: int | float, currency: Currency, grouped: bool = True) -> str:
    digits = with_pence(number, grouped, 0 if currency.code in _NO_DECIMALS else 2)
    if len(digits.partition(".")[2]) == 3:  # €1.234 could be two numbers
        digits += "0"
    return digits.translate(str.maketrans(".,", ",.")) if currency.mark == "," else digits


def written(number: int | float, currency: Currency, grouped: bool = True) -> str:
    """An amount as a letter would give it: £1,250.50."""
    return f"{'-' if number < 0 else ''}{currency.before}{digits_of(abs(number), currency, grouped)}{currency.after}"


def has_sign_beside(before: str, after: str) -> bool:
    """Whether a number that is put between these two texts stands beside a currency's sign or code."""
    found = _SIGN_BEFORE.search(before[-5:]), _SIGN_AFTER.match(after)
    return any(each and _unit(each[0].strip(), None) for each in found)
