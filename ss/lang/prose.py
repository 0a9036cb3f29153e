"""Values as they are put into a text, where money keeps its pence and a date keeps its month's name."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache

from ss.lang import money, values
from ss.lang.diagnostics import Problem
from ss.lang.spelling import SpeltFloat, SpeltInt, SpeltText
from ss.lang.values import Value

_SIGN = r"\b[A-Z]{1,2}\$|\b[A-Z]{3}(?![A-Za-z])|\b(?:kr|zł|Kč)(?![a-z])|[^\w\s]"
# The currencies that each shared sign can stand for.
_SHARED = {
    "$": ("USD", "AUD", "BRL", "CAD", "HKD", "MXN", "NZD", "SGD"),
    "¥": ("JPY", "CNY"), "kr": ("DKK", "NOK", "SEK"), "₩": ("KRW",), "₪": ("ILS",), "₦": ("NGN",), "฿": ("THB",),
    "₴": ("UAH",),
}  # fmt: skip


def in_text(value: Value) -> str:
    if type(value) is str:
        return value
    if isinstance(value, SpeltText) and value.text.lower() != value.text.upper() and value.text[4:5] != "-":
        return value.text.strip()
    if isinstance(value, (list, dict)) and _has_spelt_number(value):
        return _json(value)
    return values.to_text(value)


@lru_cache(256)
def currency_named(sign: str) -> str:
    """The currency that a sign or a code in capitals stands for, or nothing."""
    found = money.amount_in(f"{sign}1") if re.fullmatch(_SIGN, sign) else None
    return found.unit if found and found.is_money else ""


def signs_in(text: str) -> list[str]:
    return [sign for sign in re.findall(_SIGN, text) if currency_named(sign)]


def sign_beside(before: str, after: str) -> str:
    """The currency sign of a number that is put between two texts, or nothing. In " £5" it is the 5's own."""
    found = re.search(rf"({_SIGN})[ \u00a0]?\Z", before[-6:]), re.match(rf"[ \u00a0]?({_SIGN})(?!\d)", after)
    return next((each[1] for each in found if each and currency_named(each[1])), "")


def signs_beside(parts: Sequence[object]) -> list[str]:
    """`sign_beside` for each part of a quoted text. A sign between two values is the second one's."""
    texts = ["", *(part if isinstance(part, str) else "0" for part in parts), "", ""]
    around = zip(parts, texts, texts[2:], texts[3:], strict=False)
    return ["" if isinstance(part, str) else sign_beside(before, after + more) for part, before, after, more in around]


def check_sign(value: Value, sign: str) -> None:
    """Refuse to show an amount under another currency's sign."""
    if (number := values.as_amount(value)) is None or not (currency := values.currency_of(number)):
        return
    code, named = currency.code, currency_named(sign)
    if code != named and code not in _SHARED.get(sign, ()) and named not in _SHARED.get(code, ()):
        hint = "Use the amount's own sign, or convert it first, as in (%number $amount) * $rate."
        raise Problem(f"The amount {values.to_text(value)} is in another currency than {sign}.", hint)


def beside_sign(value: Value, sign: str = "") -> str:
    """A value for a text that has its own currency sign, as "£$due" has. Raises Problem if `sign` is not its own."""
    if sign:
        check_sign(value, sign)
    if (isinstance(value, str) and not values.as_money(value)) or (number := values.as_amount(value)) is None:
        return in_text(value)
    if currency := values.currency_of(number):
        return money.digits_of(number, currency)
    shown = in_text(value)
    return money.with_pence(number) if "." in shown and not isinstance(value, str) else shown


def _has_spelt_number(value: Value) -> bool:
    values.check_size(value)
    level = [value]
    while level:
        if not {SpeltInt, SpeltFloat}.isdisjoint(map(type, level)):
            return True
        holders = (each for each in level if isinstance(each, (list, dict)))
        level = [item for each in holders for item in (each.values() if isinstance(each, dict) else each)]
    return False


def _json(value: Value) -> str:
    """JSON in which 1250.50 keeps its last digit, so that a model that is shown a row writes it so too."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_json(name)}: {_json(item)}" for name, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_json, value))}]"
    if isinstance(value, (SpeltInt, SpeltFloat)):
        return money.with_pence(value) if value.currency else values.spelt_digits(value)
    return json.dumps(value, ensure_ascii=False)
