"""A column of amounts that stays text, for its currency signs or an odd cell, still has one decimal mark.

Cells are judged by their shape, which has 1 for every digit but 0, so that a long column has few to parse.
"""

import re
from pathlib import Path

from ss.lang import money, notices, values
from ss.lang.money import Amount
from ss.lang.spelling import SpeltText, in_currency, spelt_text

_SHAPE = bytes.maketrans(b"23456789", b"11111111")
_DASHES = frozenset(("-", "--"))
_DIGIT, _NO_DIGITS = re.compile(r"\d"), re.compile(r"\D+")
# With no currency: a phone number, a leading zero, a version or a network address, or a long id.
_CODE = re.compile(r"\+[\d ]+|0\d.*|\d+(?:\.\d+){3,}|\d{16,}")
_GROUPS = re.compile(r"\d+(?: \d+)+|\d+(?:\.\d+){2}")  # thousands, but only among other amounts
_ODD_SHARE = 4  # amounts for each cell with digits that is none
_SAMPLE = 1_000


def settled(path: Path, name: str, cells: list[str], told: str, shown: str, commas: bool) -> dict[str, SpeltText]:
    """The texts that would be misread alone, each with its number, which is None if nothing settles it.

    `told` is the decimal mark that the program gave, and `shown` the one that the file's other columns have.
    """
    texts = dict.fromkeys(cells)
    if len(texts) > _SAMPLE and not any(map(money.amount_in, [*texts][:: len(texts) // _SAMPLE * 5])):
        return {}
    typed = [text for text in texts if type(text) is str]
    shapes = dict(zip(typed, _shapes(typed), strict=True))
    amounts = _amounts(different := {*shapes.values()})
    dashes = [shape for shape in different if money.in_usual_signs(shape).strip() in _DASHES and shape in texts]
    stored = len(texts) - len(typed)  # as numbers, by a workbook
    count = stored + sum(map(amounts.__contains__, shapes.values()))
    odd = 0 if count == len(texts) else sum(1 for _ in filter(_DIGIT.search, texts)) - count
    is_sure = any(each.is_money or ("," in shape and "." in shape) for shape, each in amounts.items())
    if not count or odd > count / (1 if is_sure else _ODD_SHARE):
        return {}
    _note_credits(path, name, [*amounts.values()])
    marks = {mark for each in amounts.values() if len(each.readings) == 1 for mark in each.readings}
    mark = told or ("" if len(marks) > 1 else "".join(marks) or shown)
    found = {text: spelt_text(text, text, 0) for text in dashes}
    misread = {shape for shape, each in amounts.items() if _is_misread(shape, each, mark, commas and not marks)}
    for text, shape in shapes.items() if misread else ():
        if shape in misread:
            found[text] = spelt_text(text, text, _number(text, amounts[shape], mark))
    return found


def _shapes(texts: list[str]) -> list[str]:
    joined = "\0".join([*texts, ""])  # no table has this sign, but a workbook can spell it
    if joined.count("\0") > len(texts):
        return _shapes([text.replace("\0", "?") for text in texts])
    return joined.encode(errors="replace").translate(_SHAPE).decode().split("\0")[:-1]


def _amounts(shapes: set[str]) -> dict[str, Amount]:
    found = {shape: each for shape in shapes if (each := money.amount_in(shape)) and each.unit != "%"}
    if len(units := {each.unit for each in found.values()} - {""}) == 1:
        unit = units.pop()
        more = {shape: money.amount_in(shape, unit) for shape in shapes - found.keys()}
        found |= {shape: each for shape, each in more.items() if each and each.unit == unit}
    found = {shape: each for shape, each in found.items() if not _CODE.fullmatch(shape.strip())}
    groups = {shape for shape in found if _GROUPS.fullmatch(shape.strip())}
    if any(each.is_money or "," in shape or shape.count(".") == 1 for shape, each in found.items()):
        return found
    return {shape: each for shape, each in found.items() if shape not in groups}


def _is_misread(shape: str, amount: Amount, mark: str, point_is_usual: bool) -> bool:
    alone = values.as_amount(shape)
    if digits := amount.readings.get(mark) or amount.digits:
        return alone != values.as_number(digits)
    return alone is not None and not point_is_usual  # 1.200 would pass for 1.2


def _number(text: str, shaped: Amount, mark: str) -> int | float | None:
    if not (digits := shaped.readings.get(mark) or shaped.digits):
        return None
    sign, places = "-" * digits.startswith("-"), len(digits.partition(".")[2])
    number = float(f"{sign}{_NO_DIGITS.sub('', text) or 0}e-{places}")
    return in_currency(values.tidy(number), shaped.currency(mark))


def _note_credits(path: Path, name: str, amounts: list[Amount]) -> None:
    """A card statement marks only its credits, and means the rest as debits."""
    if {each.booked for each in amounts} == {"CR", ""}:
        text = f'"{name}" in {path} marks some amounts CR and none DR. Marked or not, they count as positive.'
        notices.say(f"credits in {name}", text)
