"""The standard tools for texts, and %fail."""

import posixpath
import re
from collections.abc import Callable
from functools import cache, lru_cache
from urllib.parse import quote

from ss.lang import limits, prose, values
from ss.lang.diagnostics import Problem
from ss.lang.values import Number, Value
from ss.stdlib.registry import tool

_BREAKS = ("\n\n", "\n", ". ", " ")  # the best first
_NO_DIGITS = re.compile(r"\D+")


# These import their work on first use. They are cached because an import in every call would double its time.
@cache
def _filler() -> Callable[[str, dict[str, Value]], str]:
    from ss.stdlib.texts.templates import filled

    return filled


@lru_cache(256)
def _writer(pattern: str) -> Callable[[Value], str]:
    from ss.stdlib.texts.patterns import compiled

    return compiled(pattern).written


@cache
def _proper() -> Callable[[str], str]:
    from ss.stdlib.texts.proper_case import proper

    return proper


@lru_cache(64)
def _searcher(pattern: str) -> Callable[[str], list[Value]]:
    from ss.stdlib.texts.searching import Search

    return Search(pattern).matches


@tool(
    gives="the items of {list} joined by {separator}",
    example='%print (%join ["tea", "jam"] " and ")  # prints: tea and jam',
    safe=True,
)
def join(list_: list[Value], separator: str) -> str:
    """Join a list's items into one text, with a separator between them."""
    values.check_size(list_)
    if len(list_) * len(separator) > limits.TEXT_LENGTH:
        raise values.too_long()
    return separator.join(map(prose.in_text, list_))


@tool(gives="the lines of {text}", example='%print (%lines "tea\\njam")  # prints: ["tea", "jam"]', safe=True)
def lines(text: str) -> list[Value]:
    """Split a text into its lines."""
    found = text.replace("\r\n", "\n").split("\n", limits.LIST_LENGTH)
    return [*found[:-1], *filter(None, found[-1:])]


@tool(
    gives="the pieces of {text}[ between each {separator}]",
    example='%print (%split "tea,jam" ",")  # prints: ["tea", "jam"]',
    safe=True,
)
def split(text: str, separator: str = "") -> list[Value]:
    """Cut a text at each separator, or with none, into its words."""
    return [*text.split(separator or None, limits.LIST_LENGTH)] if text else []  # any more would be refused


@tool(
    gives="{text} cut into short pieces[ of at most {size} characters]",
    example='%print (%chunks "It rained. We stayed in." size=15)  # prints: ["It rained. ", "We stayed in."]',
)
def chunks(text: str, size: Number = 4000) -> list[Value]:
    """Cut a long text into pieces of at most this many characters, at paragraphs or sentences. Nothing is lost."""
    if (most := values.to_whole(size)) < 1:
        raise Problem(f"A piece cannot hold {most} characters.", "Try size=4000.")
    pieces: list[Value] = []
    start = 0
    while len(text) - start > most:
        ends = (at + len(gap) for gap in _BREAKS if (at := text.rfind(gap, start + most // 2, start + most)) >= 0)
        end = next(ends, start + most)
        pieces.append(text[start:end])
        start = end
    return [*pieces, text[start:]] if text else []


@tool(
    gives="{text} with every {old} changed to {new}",
    example='%print (%replace "tea for two" "tea" "jam")  # prints: jam for two',
    safe={"old": ("words",)},
)
def replace(text: str, old: str, new: str) -> str:
    """A text with every occurrence of one piece changed to another."""
    if not old:
        raise Problem("%replace was given nothing to look for.", "Write it as: %replace $text $old $new")
    if len(text) + text.count(old) * (len(new) - len(old)) > limits.TEXT_LENGTH:
        raise values.too_long()
    return text.replace(old, new)


@tool(gives="{text} without spaces at its ends", example='%print (%trim "   tea ")  # prints: tea', safe=True)
def trim(text: str) -> str:
    """A text without the spaces and line breaks at its ends."""
    return text.strip()


@tool(gives="{text} in capital letters", example='%print (%upper "Oslo")  # prints: OSLO', safe=True)
def upper(text: str) -> str:
    """A text in capital letters."""
    return text.upper()


@tool(gives="{text} in small letters", example='%print (%lower "Oslo")  # prints: oslo', safe=True)
def lower(text: str) -> str:
    """A text in small letters."""
    return text.lower()


@tool(
    gives="{text} made safe for a web address",
    example='%print (%urlencode "tea & jam")  # prints: tea%20%26%20jam',
    safe=True,
)
def urlencode(text: str) -> str:
    """Make a text safe to put inside a web address."""
    return quote(text, safe="", errors="replace")


@tool(
    gives="the value that the JSON {text} spells",
    example='$numbers = %from_json "[4, 3]"\n%print $numbers[0]  # prints: 4',
)
def from_json(text: str) -> Value:
    """The value that a JSON text spells."""
    try:
        return values.from_json(values.unfenced(text.removeprefix("\ufeff")))
    except ValueError as error:
        raise Problem(f"This text is not valid JSON: {error}.", "Look at that place in the text.") from None


@tool(gives="{value} as JSON", example='%print (%to_json {"name": "Ada"})  # prints: {"name": "Ada"}', safe=True)
def to_json(value: Value) -> str:
    """A value as JSON text."""
    return values.to_json(value)


@tool(
    gives="the file name in {path}[ without its ending{extension!}]",
    example="%print (%file_name letters/ada.txt extension=false)  # prints: ada",
    safe=True,
)
def file_name(path: str, extension: bool = True) -> str:
    """A path without its folders, and with extension=false, without its ending."""
    name = posixpath.basename(path.replace("\\", "/").rstrip("/"))
    return name if extension else posixpath.splitext(name)[0]


@tool(
    gives="{template} filled in from {record}",
    example='%print (%fill "Dear {name}," {"name": "Ada"})  # prints: Dear Ada,',
)
def fill(template: str, record: dict[str, Value]) -> str:
    """A template's text with each {field} filled in from a record. A missing field is an error."""
    if re.fullmatch(r"(?i)[^{\n]{1,260}\.(?:do[ct][xm]?|odt|txt|md|html)", template):
        hint = "For a Word file, use %fill_document. For a text file, %read it first."
        raise Problem(f'%fill takes the text of a template, and "{template}" is the name of a file.', hint)
    return _filler()(template, record)


@tool(
    gives="{value} written in the pattern {pattern}",
    example='%print (%format 1250.5 "£#,##0.00")  # prints: £1,250.50',
)
def format_(value: Value, pattern: str) -> str:
    """A number or a date as text, by one of Excel's patterns, such as "#,##0.00", "0%" or "d mmm yyyy"."""
    return _writer(pattern)(value)


def _whole(number: Number) -> int:
    return number if type(number) is int else values.to_whole(number)


def _cell(name: str, value: Value) -> str:
    """One cell's text, which is empty for null."""
    if isinstance(value, str):
        return value
    if isinstance(value, (list, dict)):
        hint = "To do it to a whole column, use `update each`, and give it one field of each row."
        raise Problem(f"%{name} needs one text, but this is {values.describe(value)}.", hint)
    return "" if value is None else values.to_text(value)


@tool(gives="{text} in proper case", example='%print (%title "ADA SMITH-JONES")  # prints: Ada Smith-Jones')
def title(text: Value) -> str:
    """A text in proper case, with a capital letter at the start of each word."""
    return _proper()(_cell("title", text))


@tool(gives="the digits in {text}", example='%print (%digits "(020) 7946-0018")  # prints: 02079460018')
def digits(text: Value) -> str:
    """Only the digits of a text, as text, so that leading zeros stay."""
    return _NO_DIGITS.sub("", _cell("digits", text))


@tool(gives="{text} with leading zeros up to {width} characters", example="%print (%pad 42 5)  # prints: 00042")
def pad(text: Value, width: Number) -> str:
    """A text with zeros in front, to make it this many characters long. A longer one is not cut."""
    if (size := _whole(width)) > limits.TEXT_LENGTH:
        raise values.too_long()
    if size < 0:
        raise Problem(f"A text cannot be {size} characters long.", "Give the whole length, as in (%pad 42 5).")
    return (cell := _cell("pad", text).strip()) and cell.zfill(size)


@tool(
    gives="the part of {value} from position {from}[ to position {to}]",
    example='%print (%slice "INV-2041" 0 2)  # prints: INV',
)
def slice_(value: Value, from_: Number, to: Number = -1) -> Value:
    """A part of a text or a list, from one position to another, both included. The first is 0, and the last is -1."""
    if isinstance(value, dict):
        raise Problem("%slice needs a text or a list, but this is a record.", "Name a field, as in $row.code.")
    whole = value if isinstance(value, list) else _cell("slice", value)
    return whole[_whole(from_) : _whole(to) + 1 or None]


@tool(
    gives="the matches of {pattern} in {text}",
    example='%print (%find "Orders 17 and 204" "[0-9]+")  # prints: ["17", "204"]',
)
def find(text: Value, pattern: str) -> list[Value]:
    """The list of every piece of a text that matches a regular expression."""
    return _searcher(pattern)(_cell("find", text))


@tool(
    does="stop with the error {message}",
    example='if (%length ["tea", "jam"]) > 10:\n    %fail "The order is too long."\nend',
    always_fails=True,
)
def fail(message: str) -> None:
    """Stop with an error of your own, which `try` can catch."""
    raise Problem(message, "The program's own %fail stopped it here.")
