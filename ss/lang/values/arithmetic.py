"""`+ - * /`, in exact decimals and in one currency."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

from ss.lang import limits
from ss.lang.diagnostics import Problem
from ss.lang.spelling import in_currency
from ss.lang.values.conversions import as_money, as_number, currency_of, to_number, to_numbers
from ss.lang.values.kinds import Number, Value, describe, tidy, too_long


def _in_decimal(left: Value, right: Value, operation: Callable[[Any, Any], Any], divides: bool = False) -> Number:
    """Do an operation in decimal arithmetic, so that 0.1 + 0.2 is 0.3. Its result is in their currency."""
    a, b = to_numbers(left, right)
    ours, theirs = currency_of(a), currency_of(b)
    exact = (
        operation(a, b) if isinstance(a, int) and isinstance(b, int) else operation(Decimal(repr(a)), Decimal(repr(b)))
    )
    currency = None if divides and theirs else ours or theirs  # a share of an amount is a plain number
    return in_currency(tidy(float(exact) if isinstance(exact, Decimal) else exact), currency)


def add(left: Value, right: Value) -> Value:
    if isinstance(left, list) and isinstance(right, list):
        if len(left) + len(right) > limits.LIST_LENGTH:
            raise too_long()
        return left + right
    for side in (left, right):
        if isinstance(side, (str, list)) and side != "" and as_number(side) is None and not as_money(side):
            hint = 'To join texts, put them in one pair of quotes: "$a $b". To add an item to a list, use %append.'
            raise Problem(f"A number is needed to add, but this is {describe(side)}.", hint)
    return _in_decimal(left, right, lambda a, b: a + b)


def subtract(left: Value, right: Value) -> Number:
    return _in_decimal(left, right, lambda a, b: a - b)


def multiply(left: Value, right: Value) -> Number:
    product = _in_decimal(left, right, lambda a, b: a * b)
    if isinstance(product, int):
        return product
    return in_currency(tidy(float(f"{product:.15g}")), currency_of(product))  # so that 1 / 3 * 3 is 1


def divide(left: Value, right: Value) -> Number:
    if to_number(right) == 0:
        raise Problem("Cannot divide by zero.", "Test the number first, as in `if $count > 0:`.")
    return _in_decimal(left, right, lambda a, b: a // b if isinstance(a, int) and a % b == 0 else a / b, divides=True)
