"""What JSON values mean here. Import them from this package, and not from its modules.

kinds        limits, and a value as text or JSON
conversions  a value as a number, an amount, a list or an input
parts        fields and items
comparing    `==`, `<` and `like`
seeking      `in`
arithmetic   `+ - * /`
"""

from ss.lang.values.arithmetic import add, divide, multiply, subtract
from ss.lang.values.comparing import equal, like, like_pattern, ordered, text_kind
from ss.lang.values.conversions import (
    as_amount,
    as_input,
    as_money,
    as_number,
    could_be_two,
    currency_of,
    to_list,
    to_number,
    to_whole,
)
from ss.lang.values.kinds import (
    Number,
    Value,
    check_size,
    describe,
    from_json,
    plain,
    spelt_digits,
    tidy,
    to_json,
    to_text,
    too_long,
    unfenced,
)
from ss.lang.values.parts import field_named, fields_like, part, position
from ss.lang.values.seeking import contains, is_among, is_cell, is_table, not_a_row, refuse_table

__all__ = [
    "Number", "Value", "add", "as_amount", "as_input", "as_money", "as_number", "check_size", "contains",
    "could_be_two", "currency_of", "describe", "divide", "equal", "field_named", "fields_like", "from_json",
    "is_among", "is_cell", "is_table", "like", "like_pattern", "multiply", "not_a_row", "ordered", "part", "plain",
    "position", "refuse_table", "spelt_digits", "subtract", "text_kind", "tidy", "to_json", "to_list", "to_number",
    "to_text", "to_whole", "too_long", "unfenced",
]  # fmt: skip
