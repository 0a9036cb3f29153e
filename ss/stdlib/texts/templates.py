"""Fills a template's {field}s and {field:pattern}s, and leaves the braces of JSON and style sheets alone."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from ss.lang import limits, prose, values
from ss.lang.diagnostics import Problem, shorten
from ss.lang.spelling import SpeltFloat, SpeltInt, SpeltText, TruthColumn
from ss.lang.values import Value
from ss.stdlib.texts.patterns import compiled

_PLACE = re.compile(r"\{\{([^{}\n]{1,200})\}\}|\{([^{}\n]{1,200})\}")
_NO_FIELD = re.compile(r"""^\W*$|^'|[";=]|:[\s#a-zA-Z]""")  # the braces of some JSON or a style sheet
_PROPERTY = re.compile(
    r"(?:[a-z]+-)*(?:color|background|margin|padding|border|outline|width|height|top|left|right|bottom|font|opacity"
    r"|display|flex|fill|stroke|gap|z-index)(?:-[a-z]+)*"
)
_STYLE = re.compile(r"\s.*|#[0-9a-fA-F]{3,8}|.*;\s*|.*;\s*[a-z-]+\s*:.*")  # what only a style sheet has after a colon
_SURELY_PATTERN = re.compile(r"\S.*|.*(?:#,#|0\.0|0%|yy|mmm|ddd).*")
_LIKE_MONEY = re.compile(r"[-(]?\d+(?:[.,\s'’]\d{3})*(?:[.,]\d\d)?\)?")
_KEPT = 100_000  # characters: a longer template is not remembered


class _Place(NamedTuple):
    spelt: str
    inside: str
    name: str  # and the pattern, if there is a colon inside
    pattern: str
    sign: str  # the template's own currency sign beside it
    start: int
    end: int


def filled(template: str, record: dict[str, Value]) -> str:
    pieces: list[str] = []
    at = 0
    for start, end, text in fillings(template, record):
        pieces += template[at:start], text
        at = end
    return "".join(pieces) + template[at:]


def fillings(template: str, record: dict[str, Value], where: str = "") -> Iterator[tuple[int, int, str]]:
    """The start and end of each field, with its text. `where` names the template in an error, in place of its line."""
    room = limits.TEXT_LENGTH - len(template)
    for place in _remembered(template) if len(template) <= _KEPT else _places(template):
        try:
            text = _text(place, record)
        except Problem as problem:
            line, found = template.count("\n", 0, place.start) + 1, problem.diagnostic
            where, why = where or f"Line {line} of the template", found.title[0].lower() + found.title[1:]
            raise type(problem)(f"{where} needs {place.spelt}, but {why}", found.hint) from None
        if text is None:
            continue
        if (room := room - len(text)) < 0:
            raise values.too_long()
        yield place.start, place.end, text


def lacking(template: str, record: dict[str, Value]) -> list[str]:
    """The names of the template's fields that the record does not have."""
    return [
        place.name
        for place in _remembered(template)
        if field_named(place.inside, *record) is None
        and field_named(place.name, *record) is None
        and not _is_no_place(place.inside, place.name, place.pattern, False)
    ]


def _places(template: str) -> list[_Place]:
    places = []
    for found in _PLACE.finditer(template):
        start, end = found.span()
        after = template[end : end + 7].replace("{", "0")  # a sign before the next place is that one's
        sign = prose.sign_beside(template[max(0, start - 5) : start], after)
        name, _, pattern = (inside := (found[1] or found[2]).strip()).partition(":")
        places.append(_Place(found[0], inside, name.strip(), pattern, sign, start, end))
    return places


_remembered = lru_cache(16)(_places)


def _text(place: _Place, record: dict[str, Value]) -> str | None:
    """None if these braces are no field."""
    field, pattern = place.inside if place.inside in record else field_named(place.inside, *record), ""
    if field is None:
        field = field_named(place.name, *record) if (pattern := place.pattern) else None
        if _is_no_place(place.inside, place.name, pattern, field is not None):
            return None
    if field is None or (value := record[field]) is None:
        has = "it has no such field" if field is None else f'its "{field}" is null'
        title = f"In {shorten(values.to_json(record), 80)} {has}."
        raise Problem(title, f"Its fields are: {shorten(', '.join(record), 300) or '(none)'}.")
    if place.sign:
        prose.check_sign(value, place.sign)
    if pattern:
        return compiled(pattern.strip()).written(value)
    if isinstance(value, bool):
        column = next(name for name in record if name == field)
        return column.words[value] if isinstance(column, TruthColumn) and column.words[value] else values.to_text(value)
    return _beside_sign(value) if place.sign else _as_spelt(value)


@lru_cache(256)
def field_named(name: str, *fields: str) -> str | None:
    if (field := values.field_named(dict.fromkeys(fields), name)) is not None:
        return field
    alike = [field for field in fields if _spoken(field) == _spoken(name)]
    return alike[0] if len(alike) == 1 else None


def _spoken(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold()


@lru_cache(1024)
def _is_no_place(inside: str, name: str, pattern: str, is_field: bool) -> bool:
    try:
        is_pattern = bool(compiled(pattern.strip()))
    except Problem:
        is_pattern = False
    if pattern and _PROPERTY.fullmatch(name):
        return not (is_field and is_pattern) or bool(_STYLE.fullmatch(pattern))
    if is_field:
        return not is_pattern and not _SURELY_PATTERN.fullmatch(pattern)
    if is_pattern and _SURELY_PATTERN.fullmatch(pattern) and not _NO_FIELD.search(name):
        return False
    return bool(_NO_FIELD.search(inside))


def _as_spelt(value: Value) -> str:
    """As its file had it, or as its workbook showed it."""
    if isinstance(value, (SpeltInt, SpeltFloat, SpeltText)):
        if value.text:
            return value.text.strip()
        # A workbook's dates in digits are shown in each computer's own order, so their pattern says nothing.
        if value.pattern and (not isinstance(value, str) or "mmm" in value.pattern.lower()):
            with suppress(Problem):  # a pattern that the user never wrote is no reason to stop
                return compiled(value.pattern).written(value).strip() or prose.in_text(value)
    return prose.in_text(value)


def _beside_sign(value: Value) -> str:
    if isinstance(value, (SpeltInt, SpeltFloat)) and not value.currency:
        spelt = _as_spelt(value)
        if _LIKE_MONEY.fullmatch(spelt):
            return spelt
    return prose.beside_sign(value)
