"""Walks a JSON Schema: follows `$ref`, `allOf`, `anyOf` and `oneOf`, and gathers a record's fields.

By default a malformed part allows anything, so that a server's tool can still be called. With `strict` it raises
Problem, because a comparison of contracts would otherwise miss differences.
"""

import re
from contextlib import suppress
from typing import Any, TypeAlias

from ss.lang.diagnostics import Problem

Schema: TypeAlias = dict[str, Any]

HINT = 'Describe a parameter as JSON Schema does, such as "city": {"type": "string"}.'
_DEEPEST = 20


def fields(schema: Schema) -> Schema:
    found = schema.get("properties")
    return found if isinstance(found, dict) else {}


def list_at(schema: Schema, key: str, strict: bool = False) -> list[Any]:
    if isinstance(found := schema.get(key), list):
        return found
    if strict and found:
        raise Problem(f"`{key}` is not a list.", HINT)
    return []


def required(schema: Schema, strict: bool = False) -> list[str]:
    names = schema.get("required")
    if strict and names is not None and not (isinstance(names, list) and all(isinstance(n, str) for n in names)):
        raise Problem("`required` is not a list of names.", 'Write it as "required": ["city"], or leave it out.')
    return [*map(str, list_at(schema, "required"))]


def other_fields(schema: Schema) -> object:
    """The schema of unlisted fields, or None unless they are explicitly allowed: most tools just omit the keyword."""
    if schema.get("patternProperties"):
        return {}
    found = schema.get("additionalProperties")
    return {} if found is True else found if isinstance(found, dict) else None


def _target(reference: object, root: Schema, strict: bool) -> object:
    """The part of `root` that a `$ref` such as "#/$defs/Size" points to."""
    if isinstance(reference, str) and reference.startswith("#"):
        found: Any = root
        with suppress(LookupError, TypeError, ValueError):
            for step in reference.split("/")[1:]:
                # Contracts take any integer ("-1", "01") as a place in a list, which JSON Pointer does not.
                is_index = isinstance(found, list) and (strict or re.fullmatch("0|[1-9][0-9]*", step))
                found = found[int(step) if is_index else step.replace("~1", "/").replace("~0", "~")]
            return found
    if strict:
        title = f"`$ref` points to {reference}, which is not in the tool's schema."
        raise Problem(title, "Put that definition in the schema's `$defs`.")
    return {}


def branches(schema: Schema, root: Schema, strict: bool = False) -> tuple[list[Any], list[Any], list[Any]]:
    """The schemas that this one builds on: its `allOf`, the target of its `$ref` if any, and its alternatives."""
    all_of = list_at(schema, "allOf", strict)
    linked = [_target(schema["$ref"], root, strict)] if "$ref" in schema else []
    return all_of, linked, list_at(schema, "anyOf", strict) + list_at(schema, "oneOf", strict)


def choices(schema: object, root: Schema, depth: int = 6) -> list[Schema]:
    """The alternatives that a schema allows, each with at most one type. `{}` allows anything."""
    if not isinstance(schema, dict) or not depth:
        return [{}]
    if isinstance(reference := schema.get("$ref"), str):
        return choices(_target(reference, root, strict=False), root, depth - 1)
    if isinstance(kinds := schema.get("type"), list):
        return [schema | {"type": str(kind)} for kind in kinds] or [{}]
    if kinds is None and isinstance(several := schema.get("anyOf") or schema.get("oneOf"), list):
        return [choice for each in several for choice in choices(each, root, depth - 1)]
    return [schema] if isinstance(kinds, str | None) else [{}]


def merged(root: Schema, strict: bool = False) -> Schema:
    """A record's schema, with the fields of its `$ref`, `allOf`, `anyOf` and `oneOf` merged into `properties`.

    With `strict`, a part that refers back to itself raises RecursionError.
    """
    done: dict[int, Schema] = {}

    def merge(schema: object, depth: int) -> Schema:
        if strict and not (isinstance(schema, dict) and isinstance(schema.get("properties") or {}, dict)):
            raise Problem("Its parameters are not a record.", HINT)
        if not isinstance(schema, dict) or (depth == _DEEPEST and not strict):
            return {}
        if id(schema) in done:
            return done[id(schema)]
        if not strict:
            done[id(schema)] = {}  # a part that refers back to this one adds nothing
        all_of, linked, any_of = branches(schema, root, strict)
        always = [schema, *(merge(each, depth + 1) for each in all_of + linked)]
        either = [merge(each, depth + 1) for each in any_of]
        own = {key: each for part in reversed(always) for key, each in fields(part).items()}
        for key in (key for part in either for key in fields(part)):
            own.setdefault(key, {"anyOf": [fields(part)[key] for part in either if key in fields(part)]})
        needed = [key for part in always for key in required(part, strict)]
        needed += [key for part in either[:1] for key in required(part) if all(key in required(p) for p in either)]
        others = next((each for each in map(other_fields, always + either) if each is not None), False)
        ordered = {key: own[key] for part in always + either for key in fields(part)}
        done[id(schema)] = schema | {"properties": ordered, "required": needed, "additionalProperties": others}
        return done[id(schema)]

    return merge(root, 0)
