"""Reduces a tool's JSON Schema to a normal form, its contract, so that equivalent schemas compare equal."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ss.lang.compiler.json_schema import HINT, branches, fields, list_at, merged, required
from ss.lang.diagnostics import Problem

_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array", dict: "object"}


@dataclass(frozen=True, slots=True)
class Parameter:
    types: tuple[str, ...] = ()  # sorted; none means any
    enum: tuple[str, ...] | None = None  # as JSON text, because Python holds true and 1 to be equal

    @property
    def type(self) -> str | list[str]:
        return list(self.types) if len(self.types) > 1 else "".join(self.types) or "any"

    @property
    def options(self) -> list[Any] | None:
        return None if self.enum is None else [json.loads(each) for each in self.enum]

    def takes(self, kind: str) -> bool:
        return not self.types or kind in self.types or (kind == "integer" and "number" in self.types)

    def takes_every(self, kind: str) -> bool:
        """Whether every value of this type is allowed. An enum limits only its own types: "auto", or any number."""
        limited = any(_family(type_of(option)) == _family(kind) for option in self.options or [])
        return self.takes(kind) and not limited and self.enum != ()

    def accepts(self, value: object) -> bool:
        return self.takes_every(type_of(value)) or as_json(value) in (self.enum or ())


@dataclass(frozen=True, slots=True)
class Contract:
    name: str
    parameters: dict[str, Parameter]  # in the tool's own order, which only positional arguments care about
    required: frozenset[str]


def type_of(value: object) -> str:
    return "integer" if isinstance(value, float) and value.is_integer() else _TYPES.get(type(value), "null")


def _family(kind: str) -> str:
    return "number" if kind == "integer" else kind


def as_json(value: object) -> str:
    whole = int(value) if isinstance(value, float) and value.is_integer() else value
    return json.dumps(whole, ensure_ascii=False, sort_keys=True)


def parameter_of(types: Iterable[str], options: Iterable[Any] | None) -> Parameter:
    kinds, values = set(types), None if options is None else list(options)
    if values and not kinds:
        kinds = set(map(type_of, values))
    if "number" in kinds:
        kinds.discard("integer")
    if values is None or (values and all(value is None for value in values)):
        return Parameter(tuple(sorted(kinds)))
    # Whether null is allowed is told by the type alone.
    unique = {as_json(value): value for value in values if value is not None}
    order = sorted(unique, key=lambda text: unique[text] if isinstance(unique[text], str) else text)
    return Parameter(tuple(sorted(kinds)), tuple(order))


def contract_of(name: str, schema: dict[str, Any]) -> Contract:
    whole, parameters = merged(schema, strict=True), {}
    for key, each in fields(whole).items():
        try:
            parameters[key] = _parameter(each, schema, ())
        except Problem as problem:
            raise Problem(f"Parameter `{key}`: {problem.diagnostic.title}", problem.diagnostic.hint) from None
    return Contract(name, parameters, frozenset(required(whole)))


def _parameter(schema: Any, root: dict[str, Any], followed: tuple[str, ...]) -> Parameter:
    if isinstance(schema, bool):
        return Parameter(enum=None if schema else ())
    if not isinstance(schema, dict):
        raise Problem("It is not described by a record.", HINT)
    stated = schema.get("type") or []
    stated = stated if isinstance(stated, list) else [stated]
    if not all(isinstance(each, str) for each in stated):
        raise Problem("`type` is not a name or a list of names.", HINT)
    options = list_at(schema, "enum", strict=True) if schema.get("enum") is not None else None
    types = [each.lower() for each in stated if each != "any"]
    found = parameter_of(types, [schema["const"]] if "const" in schema else options)
    all_of, linked, any_of = branches(schema, root, strict=True)
    for part in all_of:
        found = _both(found, _parameter(part, root, followed))
    if linked and schema["$ref"] not in followed:
        found = _both(found, _parameter(linked[0], root, (*followed, schema["$ref"])))
    if any_of:
        found = _both(found, _either([_parameter(part, root, followed) for part in any_of]))
    if schema.get("nullable") is True and found.types:
        return parameter_of([*found.types, "null"], found.options)
    return found


def _both(a: Parameter, b: Parameter) -> Parameter:
    types = [kind for kind in a.types + b.types if a.takes(kind) and b.takes(kind)]
    if a.enum is None and b.enum is None:
        return parameter_of(types, None)
    listed = (a.options or []) + (b.options or [])
    return parameter_of(types, [option for option in listed if a.accepts(option) and b.accepts(option)])


def _either(choices: list[Parameter]) -> Parameter:
    if Parameter() in choices:
        return Parameter()
    listed = [option for choice in choices for option in choice.options or []]
    limits = [option for option in listed if not any(choice.takes_every(type_of(option)) for choice in choices)]
    return parameter_of([kind for choice in choices for kind in choice.types], limits or None)
