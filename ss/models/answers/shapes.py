"""An answer's shape, three ways: as a schema for the server, in words for the model, and as a local check."""

import json
import re
from datetime import date
from typing import Any

from ss.lang.diagnostics import shorten
from ss.lang.opcodes import ChoiceShape, ListShape, NumberShape, OptionalShape, PlainShape, RecordShape, Shape
from ss.lang.values import Value, as_number, describe, to_text

_TEXT = PlainShape(shape="text")
_DATE = "[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
_TRUTH = {"yes": True, "true": True, "no": False, "false": False}


class Misfit(Exception):
    """Why an answer does not fit, in words for both the model and the program's author."""


def schema_of(shape: Shape) -> dict[str, Any]:
    """A shape as a JSON Schema, using only what hosted services allow in strict mode."""
    match shape:
        case NumberShape(between=(low, high)):
            return {"type": "number", "minimum": low, "maximum": high}
        case NumberShape():
            return {"type": "number"}
        case ChoiceShape(options=options):
            texts = [isinstance(option, str) for option in options]
            kind = "string" if all(texts) else ["string", "number"] if any(texts) else "number"
            return {"type": kind, "enum": list(options)}
        case OptionalShape():
            return {"anyOf": [schema_of(shape.of), {"type": "null"}]}
        case ListShape():
            return {"type": "array", "items": schema_of(shape.of or _TEXT)}
        case RecordShape():
            fields = {name: schema_of(field) for name, field in shape.fields}
            return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
        case PlainShape(shape="date"):
            return {"type": "string", "pattern": f"^{_DATE}$"}
    return {"type": "boolean" if shape.shape == "yes/no" else "string"}


def in_words(shape: Shape) -> str:
    """Describe a shape in English, for a prompt or an error."""
    match shape:
        case NumberShape(between=(low, high)):
            return f"a number from {low} to {high}"
        case NumberShape():
            return "a number"
        case ChoiceShape():
            return "one of " + ", ".join(json.dumps(option, ensure_ascii=False) for option in shape.options)
        case OptionalShape():
            return f"{in_words(shape.of)}, or null if there is none"
        case ListShape():
            return f"a list, each item {in_words(shape.of or _TEXT)}"
        case RecordShape():
            fields = (f"{json.dumps(name, ensure_ascii=False)}: <{in_words(field)}>" for name, field in shape.fields)
            return "{" + ", ".join(fields) + "}"
    return {"text": "text", "yes/no": "true for yes or false for no", "date": "a date as YYYY-MM-DD"}[shape.shape]


def _bare(text: str) -> str:
    """Strip the quotes, emphasis and full stop that a chatty model puts around one word."""
    return text.lstrip(" \n\"'`*“").rstrip(" \n\"'`*”.!")


def fit(shape: Shape, value: Value, where: str = "the answer") -> Value:
    """Validate a value against a shape, converting it only where that is unambiguous. Raises Misfit."""
    word = _bare(value) if isinstance(value, str) else None
    match shape:
        case OptionalShape():
            if value is None or word == "null":
                return None
            try:
                return fit(shape.of, value, where)
            except Misfit:
                if word is not None and word.lower() in ("none", "null", "n/a"):
                    return None
                raise
        case NumberShape():
            number = as_number(value if word is None else word)
            if number is not None and (not shape.between or shape.between[0] <= number <= shape.between[1]):
                return number
        case ChoiceShape() if isinstance(value, (str, int, float)):
            said = to_text(value)
            found = [option for option in shape.options if to_text(option) == said]
            found = found[:1] or [o for o in shape.options if _bare(to_text(o)).casefold() == _bare(said).casefold()]
            if len(found) == 1:
                return found[0]
        case ListShape() if isinstance(value, list):
            if shape.of is None:
                return value
            return [fit(shape.of, item, f"item {number} of {where}") for number, item in enumerate(value, 1)]
        case RecordShape() if isinstance(value, dict):
            for name, field in shape.fields:
                if name not in value and not isinstance(field, OptionalShape):
                    raise Misfit(f'{where} has no field "{name}"')
            if value and not any(name in value for name, _ in shape.fields):
                raise Misfit(f"{where} has none of the fields that were asked for")
            return {name: fit(field, value.get(name), f'"{name}"') for name, field in shape.fields}
        case PlainShape(shape="text") if isinstance(value, (str, int, float)) and not isinstance(value, bool):
            return to_text(value)
        case PlainShape(shape="yes/no"):
            if isinstance(value, bool):
                return value
            if word and word.lower() in _TRUTH:
                return _TRUTH[word.lower()]
        case PlainShape(shape="date") if word and re.fullmatch(_DATE, word):
            try:
                return date.fromisoformat(word).isoformat()
            except ValueError:
                raise Misfit(f"{where} is {word}, a day that does not exist") from None
    raise Misfit(f"{where} must be {shorten(in_words(shape), 300)}, but is {describe(value)}")
