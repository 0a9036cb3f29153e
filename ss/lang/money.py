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
# These count only in capitals, and not where they run into a whole number, as in the part number AMD64.
_RARER_CODES = frozenset(
    "AFN ANG AOA ARS AWG AZN BBD BDT BGN BHD BIF BMD BND BSD BTN BWP BYN BZD CDF CLP COP CRC CVE DJF DOP DZD "  # noqa: SIM905
    "EGP ERN ETB FJD FKP GHS GIP GMD GNF GTQ GYD HNL HRK HTG IDR IQD IRR ISK JMD JOD KGS KHR KMF KPW KWD KYD KZT LAK "
    "LBP LKR LRD LSL LYD MDL MGA MKD MMK MNT MRU MUR MVR MWK MYR MZN NAD NIO NPR OMR PAB PGK PKR PYG QAR RSD RUB RWF "
    "SBD SCR SDG SHP SLE SRD SSP STN SYP SZL TJS TMT TND TRY TTD TWD TZS UGX UYU UZS VES VND VUV WST XAF XCD XOF XPF "
    "YER ZMW ZWG".split()
)
# These are words or names too, as in TOP 10, so they count only beside decimals or thousands.
_WORD_CODES = frozenset(("ALL", "AMD", "BAM", "BOB", "CUP", "GEL", "MAD", "MOP", "PEN", "PHP", "SOS", "TOP"))
_SPELLINGS = {
    "£": "GBP", "€": "EUR", "$": "USD", "US$": "USD", "₹": "INR", "A$": "AUD", "AU$": "AUD", "C$": "CAD", "CA$": "CAD",
    "NZ$": "NZD", "R$": "BRL", "HK$": "HKD", "S$": "SGD", "zł": "PLN", "Kč": "CZK", "kr": "kr", "kr.": "kr", "Kr": "kr",
    "Kr.": "kr", "Rs": "INR", "Rs.": "INR", "₨": "INR", "R": "ZAR", "Fr": "CHF", "Fr.": "CHF", "SFr": "CHF",
    "SFr.": "CHF", "Ft": "HUF", "lei": "RON", "Lei": "RON", "₺": "TRY", "TL": "TRY", "₦": "NGN", "RM": "MYR",
    "Rp": "IDR", "Rp.": "IDR", "₩": "KRW", "원": "KRW", "円": "JPY", "JP¥": "JPY", "元": "CNY", "CN¥": "CNY",
    "RMB": "CNY", "₽": "RUB", "руб": "RUB", "руб.": "RUB", "₴": "UAH", "грн": "UAH", "лв": "BGN", "лв.": "BGN",
    "₪": "ILS", "₫": "VND", "₱": "PHP", "฿": "THB", "KSh": "KES", "Ksh": "KES", "MX$": "MXN", "NT$": "TWD",
    "E£": "EGP", "GH₵": "GHS",
}  # fmt: skip
_ONLY_BEFORE = frozenset(("R", "RM", "Fr"))  # 42 R is a size
_NO_DECIMAL_COMMA = frozenset(
    ("GBP", "USD", "INR", "JPY", "CNY", "¥", "AUD", "NZD", "HKD", "SGD", "KRW", "MYR", "NGN", "PHP", "THB", "KES")
)  # so $1,200 is 1200
_IN_THOUSANDS = frozenset(("IDR", "VND", "CLP", "HUF", "ISK"))  # so Rp 15.000 is 15000

_SPACES = " \u00a0\u202f'’"
# Full-width signs and digits, the digits of Arabic, Persian and Hindi, and other dashes.
_USUAL = str.maketrans(
    {chr(wide): chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)}
    | {chr(zero + digit): str(digit) for zero in (0x660, 0x6F0, 0x966) for digit in range(10)}
    | dict(zip("−–—￥￡￦\u3000", "---¥£₩ ", strict=True))
)
_UNIT = "|".join([*(re.escape(each) for each in _SPELLINGS if each.endswith(".")), r"[^\s\d()+.,-]{1,3}"])
_AMOUNT = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])? ?(?P<before>{_UNIT})?? ?(?P<inner>[-+(])? ?"
    rf"(?P<digits>[0-9](?:[0-9.,{_SPACES}]*[0-9])?|\.[0-9]+)(?P<whole>[.,/]--?)? ?"
    rf"(?P<early>[-)])? ?(?P<after>{_UNIT})?(?P<close>[-)])?"
)
_NOTHING = re.compile(rf"({_UNIT}) ?--?|--? ?({_UNIT})")  # as Excel's accounting format shows 0
_SIDE = re.compile(r"(.*[^a-z]) ?(dr|cr)\.?|(dr|cr) (.+)", re.IGNORECASE)
_LIKE_MONEY = re.compile(rf"[.,][0-9]{{2}}$|[.,{_SPACES}][0-9]{{3}}")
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


_NO_DECIMALS = frozenset(("JPY", "KRW", "¥", "VND", "CLP", "ISK"))
_currency = lru_cache(256)(Currency)


class Amount(NamedTuple):
    unit: str  # a currency, "%", or nothing
    readings: dict[str, str]  # its plain digits, by each decimal mark that fits
    before: str = ""  # its unit as it was written, with any space
    after: str = ""
    booked: str = ""  # "DR", "CR" or "-", if it is signed as only accounts do it

    def currency(self, mark: str = "") -> Currency | None:
        """Its currency, if it has one. `mark` is its column's decimal mark."""
        if self.unit in ("", "%"):
            return None
        return _currency(self.unit, self.before, self.after, mark or next(iter(self.readings)))

    @property
    def is_money(self) -> bool:
        return self.unit != "%" and bool(self.unit or self.booked)

    @property
    def digits(self) -> str | None:
        """None if it could be two numbers."""
        found = set(self.readings.values())
        return found.pop() if len(found) == 1 else None


def in_usual_signs(text: str) -> str:
    """A text with ordinary digits, signs and dashes in place of full-width and other ones."""
    return text if text.isascii() else text.translate(_USUAL)


def cell_digits(cell: str, mark: str) -> str | None:
    """The plain digits of a table's cell, with `mark` as its decimal mark. None if it is not a number."""
    text = in_usual_signs(cell).strip()
    if text.endswith((")", "-")) and (owed := _OWED.fullmatch(text)):
        text = f"-{owed[1] or owed[2]}"
    found = _CELL[mark].fullmatch(text)
    if not found or len(found[1].translate(_PLAIN[mark])) > 15:  # a longer one is an id
        return None
    return found[0].translate(_PLAIN[mark])


def amount_in(text: str, among: str = "") -> Amount | None:
    """`among` is the currency of the cells around it, which shows that R100 is money and no part number."""
    return _parsed(text, among) if len(text) <= _LONGEST else None


def currency_named(sign: str) -> str | None:
    """The code of the currency that a sign or code stands for."""
    return _unit(in_usual_signs(sign), None) or None


@lru_cache(4096)
def _parsed(text: str, among: str) -> Amount | None:
    text = " ".join(in_usual_signs(text).split())
    if nothing := _NOTHING.fullmatch(text):
        found = _signed(f"{nothing[1]}0" if nothing[1] else f"0 {nothing[2]}", among)
        return found if found and found.is_money else None
    if not (booked := _SIDE.fullmatch(text)):
        return _signed(text, among)
    rest, side = (booked[1] or booked[4]).strip(), booked[2] or booked[3]
    if not (found := _signed(rest, among)) or found.unit == "%" or re.search("[-+(]", rest):
        return None
    may_be_crore = found.unit == "INR" and side == "Cr" and "," not in rest
    if may_be_crore or not (found.unit or _LIKE_MONEY.search(rest) or (booked[2] and side.isupper())):  # 12 Dr
        return None
    sign = "-" if side.upper() == "DR" else ""
    return found._replace(readings={mark: sign + each for mark, each in found.readings.items()}, booked=side.upper())


def _signed(text: str, among: str) -> Amount | None:
    if not (found := _AMOUNT.fullmatch(text)):
        return None
    signs = "".join(filter(None, found.group("open", "sign", "inner", "early", "close")))
    before, after, digits = found["before"] or "", found["after"] or "", found["digits"]
    unit = _unit(before, after)
    if unit is None or signs not in ("", "+", "-", "()") or (unit != among and _may_be_code(found)):
        return None
    sign = "-" if signs in ("-", "()") else ""
    readings = {mark: sign + digits.translate(_PLAIN[mark]) for mark in ".," if _DIGITS[mark].fullmatch(digits)}
    if "," in digits and "." in readings and unit in _NO_DECIMAL_COMMA:
        readings.pop(",", None)
    if len(readings) == 2 and (unit in _IN_THOUSANDS or found["whole"]):
        readings = {mark: each for mark, each in readings.items() if "." not in each}
    booked = "-" if (found["early"] or found["close"]) and _LIKE_MONEY.search(digits) else ""
    spaced = before + " " * before.rstrip(".").isalpha()
    return Amount(unit, readings, spaced, after and f" {after}", booked) if readings else None


def _may_be_code(found: re.Match[str]) -> bool:
    """Whether the letters of what looks like an amount are as likely those of a part number, a size or a name."""
    before, after = found.group("before", "after")
    if after in _ONLY_BEFORE or (before and before.isalpha() and found["inner"] == "-" and " " not in found[0]):
        return not _LIKE_MONEY.search(found["digits"])  # RM-100
    unsure = (before or after) in _WORD_CODES or (
        " " not in found[0] and ((before or after) in _RARER_CODES or before in ("R", "TL"))
    )
    return unsure and not _LIKE_MONEY.search(found["digits"])


def _unit(before: str | None, after: str | None) -> str | None:
    """None for words that are no currency, as in "5 kg"."""
    if before and after:  # as in "$5 CAD"
        is_code = after in _CODES or after in _RARER_CODES
        return after if is_code and len(before) == 1 and _unit(before, None) else None
    if not (written := before or after) or after == "%":
        return written or ""
    if written in _SPELLINGS or written.upper() in _CODES or written in _RARER_CODES or written in _WORD_CODES:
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
