"""Values as they are put into a text, where money keeps its pence and a date keeps its month's name."""

import json

from ss.lang import money, values
from ss.lang.spelling import SpeltFloat, SpeltInt, SpeltText
from ss.lang.values import Value


def in_text(value: Value) -> str:
    if type(value) is str:
        return value
    if isinstance(value, SpeltText) and value.text.lower() != value.text.upper() and value.text[4:5] != "-":
        return value.text.strip()
    if isinstance(value, (list, dict)) and _has_spelt_number(value):
        return _json(value)
    return values.to_text(value)


def beside_sign(value: Value) -> str:
    """A value for a text that has its own currency sign, as "£$due" has."""
    if (isinstance(value, str) and not values.as_money(value)) or (number := values.as_amount(value)) is None:
        return in_text(value)
    if currency := values.currency_of(number):
        return money.digits_of(number, currency)
    return money.with_pence(number) if isinstance(number, float) and not isinstance(value, str) else in_text(value)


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
