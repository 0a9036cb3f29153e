"""The standard tools for texts, and %fail."""

import posixpath
import re
from urllib.parse import quote

from ss.lang import limits, values
from ss.lang.diagnostics import Problem, shorten
from ss.lang.values import Number, Value
from ss.stdlib.registry import tool

_BREAKS = ("\n\n", "\n", ". ", " ")  # the best first
_PLACE = re.compile(r"\{\{([^{}\n]{1,200})\}\}|\{([^{}\n]{1,200})\}")
_NO_FIELD = re.compile(r"""^\W*$|^'|[";=]|:[\s#a-zA-Z]""")  # the braces of some JSON or a style sheet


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
    return separator.join(map(values.to_text, list_))


@tool(gives="the lines of {text}", example='%print (%lines "tea\\njam")  # prints: ["tea", "jam"]', safe=True)
def lines(text: str) -> list[Value]:
    """Split a text into its lines."""
    found = text.replace("\r\n", "\n").split("\n", limits.LIST_LENGTH)
    return [*found[:-1], *filter(None, found[-1:])]


@tool(gives="the pieces of {text}", example='%print (%split "tea,jam" ",")  # prints: ["tea", "jam"]', safe=True)
def split(text: str, separator: str = "") -> list[Value]:
    """Cut a text at each separator, or with none, into its words."""
    return [*text.split(separator or None, limits.LIST_LENGTH)] if text else []  # any more would be refused


@tool(
    gives="{text} cut into short pieces",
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
    gives="the file name in {path}",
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
    room = limits.TEXT_LENGTH - len(template)

    def filled(place: re.Match[str]) -> str:
        nonlocal room
        if (name := (place[1] or place[2]).strip()) not in record:
            alike = [field for field in record if _spoken(field) == _spoken(name)]
            if not alike and _NO_FIELD.search(name):
                return place[0]
            name = alike[0] if len(alike) == 1 else name
        if (value := record.get(name)) is None:
            line = template.count("\n", 0, place.start()) + 1
            has = f'its "{name}" is null' if name in record else "it has no such field"
            title = f"Line {line} of the template needs {place[0]}, but in {shorten(values.to_json(record), 80)} {has}."
            raise Problem(title, f"Its fields are: {shorten(', '.join(record), 300) or '(none)'}.")
        if (room := room - len(text := values.to_text(value))) < 0:
            raise values.too_long()
        return text

    return _PLACE.sub(filled, template)


def _spoken(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold()


@tool(
    does="stop with the error {message}",
    example='if (%length ["tea", "jam"]) > 10:\n    %fail "The order is too long."\nend',
    always_fails=True,
)
def fail(message: str) -> None:
    """Stop with an error of your own, which `try` can catch."""
    raise Problem(message, "The program's own %fail stopped it here.")
