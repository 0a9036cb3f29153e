"""The standard tools for single numbers."""

from decimal import ROUND_HALF_UP, Context, Decimal

from ss.lang import money, values
from ss.lang.diagnostics import Problem
from ss.lang.spelling import SpeltText, in_currency, plain
from ss.lang.values import Number, Value
from ss.stdlib.registry import tool

_EXACT = Context(prec=700)


@tool(gives="the sum of {a} and {b}", example="%print (%add 2 3)  # prints: 5", safe=True)
def add(a: Number, b: Number) -> Number:
    """Add two numbers."""
    return values.to_number(values.add(a, b))


@tool(gives="{number} rounded[ to {digits} decimal places]", example="%print (%round 3.14159 digits=2)  # prints: 3.14")
def round_(number: Number, digits: Number = 0) -> Number:
    """A number with at most this many decimals. Halves go up, as at school."""
    step = Decimal(1).scaleb(-max(-300, min(values.to_whole(digits), 300)))
    rounded = Decimal(repr(number)).quantize(step, ROUND_HALF_UP, _EXACT)
    return in_currency(int(rounded) if rounded == int(rounded) else float(rounded), values.currency_of(number))


@tool(
    gives="the number in {text}[, with the decimal mark {decimal}]",
    example='%print (%number "£1,671.49")  # prints: 1671.49',
)
def number(text: Value, decimal: str = "") -> Number:
    """The number in a text of money or a percentage. One that could be two, such as "1,234", needs decimal="."."""
    if decimal not in ("", ".", ","):
        raise Problem(f'%number does not know decimal="{decimal}".', 'Use decimal="." or decimal=",".')
    is_settled = isinstance(text, SpeltText) and text.number is not None and not decimal
    if not isinstance(text, str) or is_settled or not (amount := money.amount_in(text)):
        return plain(values.to_number(text))
    if decimal and decimal not in amount.readings:
        raise Problem(f'"{text}" does not have "{decimal}" before its decimals.', "Check the text, or decimal=.")
    if not (digits := amount.readings[decimal] if decimal else amount.digits):
        raise values.could_be_two(text, amount)
    return values.divide(digits, 100) if amount.unit == "%" else values.to_number(digits)


@tool(gives="the remainder of {number} divided by {divisor}", example="%print (%remainder 7 3)  # prints: 1")
def remainder(number: Number, divisor: Number) -> Number:
    """What is left over after dividing. As in a spreadsheet, it has the divisor's sign."""
    if divisor == 0:
        raise Problem("Cannot divide by zero.", "Test the number first, as in `if $count > 0:`.")
    if type(number) is int and type(divisor) is int:
        return number % divisor
    values.ordered(number, divisor)  # refuses two currencies
    rest = _EXACT.remainder(Decimal(repr(number)), step := Decimal(repr(divisor)))
    rest = _EXACT.add(rest, step) if rest and (rest < 0) != (step < 0) else rest
    currency = values.currency_of(number) or values.currency_of(divisor)
    return in_currency(int(rest) if rest == int(rest) else float(rest), currency)


@tool(gives="{number} without its sign", example="%print (%absolute -4)  # prints: 4", safe=True)
def absolute(number: Number) -> Number:
    """A number without its minus sign."""
    return in_currency(abs(number), values.currency_of(number))
