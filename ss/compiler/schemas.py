"""A server's JSON schemas as signatures, and the fitting of arguments to them."""

import re
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any, TypeAlias

from ss import values
from ss.diagnostics import Problem, nearest, shorten
from ss.effects import Kind, Param, ServerImport, Signature
from ss.values import Value

Schema: TypeAlias = dict[str, Any]

_KINDS: dict[str, Kind] = {
    "string": "text", "number": "number", "integer": "number", "boolean": "yes/no", "array": "list", "object": "record",
}  # fmt: skip
_WORDS = {
    "string": "text", "number": "a number", "integer": "a whole number", "boolean": "true or false",
    "array": "a list", "object": "a record", "null": "null",
}  # fmt: skip
_TYPES: dict[type, str] = {
    str: "string", int: "integer", float: "number", bool: "boolean", list: "array", dict: "object", type(None): "null",
}  # fmt: skip


def choices(schema: object, root: Schema, depth: int = 6) -> list[Schema]:
    """The alternatives that a schema allows, each with at most one type. `{}` allows anything."""
    if not isinstance(schema, dict) or not depth:
        return [{}]
    if isinstance(reference := schema.get("$ref"), str):
        target: object = root
        for step in reference.split("/")[1:]:
            target = target.get(step) if isinstance(target, dict) and reference.startswith("#") else None
        return choices(target, root, depth - 1)
    if isinstance(kinds := schema.get("type"), list):
        return [schema | {"type": str(kind)} for kind in kinds] or [{}]
    if kinds is None and isinstance(several := schema.get("anyOf") or schema.get("oneOf"), list):
        return [choice for each in several for choice in choices(each, root, depth - 1)]
    return [schema] if isinstance(kinds, str | None) else [{}]


def fields(schema: Schema) -> Schema:
    found = schema.get("properties")
    return found if isinstance(found, dict) else {}


def _required(schema: Schema) -> list[str]:
    found = schema.get("required")
    return [*map(str, found)] if isinstance(found, list) else []


def kind_of(schema: object, root: Schema) -> Kind:
    kinds = {_KINDS.get(each.get("type", ""), "any") for each in choices(schema, root)}
    return kinds.pop() if len(kinds) == 1 else "any"


def wanted(schema: object, root: Schema) -> str:
    """What a schema takes, in words."""
    words = [
        "one of " + ", ".join(map(values.to_json, each["enum"]))
        if isinstance(each.get("enum"), list)
        else _WORDS.get(each.get("type", ""), "anything")
        for each in choices(schema, root)
    ]
    return " or ".join(dict.fromkeys(words))


def result_schema(tool: Schema) -> Schema | None:
    """The schema of what a call gives, with the wrapper taken off as it is taken off the result."""
    if not isinstance(schema := tool.get("outputSchema"), dict):
        return None
    inside = fields(schema)
    if [*inside] == ["result"] or ([*inside] == ["content"] and kind_of(inside["content"], schema) == "text"):
        found = choices(next(iter(inside.values())), schema)
        return found[0] if len(found) == 1 else {"anyOf": found}
    return schema


def server_tools(server: ServerImport) -> dict[str, Signature]:
    # A name that `%` cannot spell gets underscores, and gives way to a tool that really has that name.
    spelled = [(re.sub(r"[^\w.-]|[-.](?!\w)|^[-.]", "_", tool["name"]), tool) for tool in server.tools]
    real = {tool["name"] for tool in server.tools}
    return {
        f"{server.alias}.{name}": _signature(f"{server.alias}.{name}", tool, server)
        for name, tool in spelled
        if name == tool["name"] or name not in real
    }


def _signature(name: str, tool: Schema, server: ServerImport) -> Signature:
    schema, hints, result = tool.get("inputSchema") or {}, tool.get("annotations") or {}, result_schema(tool)
    required = _required(schema)
    # The VM converts by kind, and would turn the null that leaves an optional argument out into text.
    params = tuple(
        Param(key, kind_of(fields(schema).get(key), schema) if key in required else "any", key in required)
        for key in sorted(dict.fromkeys([*fields(schema), *required]), key=lambda key: key not in required)
    )
    return Signature(
        name,
        params,
        " ".join((tool.get("description") or "").split()),
        "external",
        "any" if result is None else kind_of(result, tool["outputSchema"]),
        server,
        read_only=hints.get("readOnlyHint") is True or any(fnmatchcase(name, each) for each in server.read_only),
        idempotent=hints.get("idempotentHint") is True,
        listed=tool,
    )


def fit_arguments(tool: Signature, arguments: dict[str, Value]) -> dict[str, Value]:
    """Arguments as the server wants them. Raises Problem for one that cannot be made to fit without loss."""
    schema, fitted = tool.listed.get("inputSchema") or {}, {}
    for name, value in arguments.items():
        values.check_size(value)
        if value is None and name not in _required(schema):
            continue
        try:
            fitted[name] = _fit(value, fields(schema).get(name), schema)
        except Problem as problem:
            title, hint = problem.diagnostic.title, problem.diagnostic.hint or f"Write it as: {tool}"
            raise type(problem)(f"%{tool.name} cannot use this ${name}. {title}", hint) from None
    return fitted


def _fit(value: Value, schema: object, root: Schema) -> Value:
    options, own = choices(schema, root), _TYPES.get(type(value))
    as_it_is = (own, None, "number") if own == "integer" else (own, None)
    inner: Problem | None = None
    for option in sorted(options, key=lambda each: each.get("type") not in as_it_is):
        try:
            with suppress(ValueError):
                return _listed(_parts(_converted(value, option.get("type"), as_it_is), option, root), option)
        except Problem as problem:
            inner = inner or problem
    allowed = [each for option in options for each in option.get("enum") or () if isinstance(each, str)]
    meant = nearest(value, allowed) if isinstance(value, str) else None
    title = f"It takes {shorten(wanted(schema, root), 300)}, but this is {values.describe(value)}."
    raise inner or Problem(title, f'Did you mean "{meant}"?' if meant else "")


def _converted(value: Value, kind: str | None, as_it_is: tuple[str | None, ...]) -> Value:
    """Raises ValueError where the value is not of this type, and does not spell one."""
    if kind in as_it_is or kind not in _WORDS:
        return value
    if kind == "string" and value is not None:
        return values.to_text(value)
    if kind in ("number", "integer"):
        if (number := values.as_number(value)) is not None and (kind == "number" or number == int(number)):
            return number if kind == "number" else int(number)
    elif isinstance(value, str) and kind == "boolean":
        if (word := value.strip().lower()) in ("true", "yes", "false", "no"):
            return word in ("true", "yes")
    elif isinstance(value, str) and kind != "null":
        parsed = values.from_json(values.unfenced(value))
        if _TYPES[type(parsed)] == kind:
            return parsed
    raise ValueError


def _parts(value: Value, schema: Schema, root: Schema) -> Value:
    if isinstance(value, list) and "items" in schema and "prefixItems" not in schema:
        return [_fit(item, schema["items"], root) for item in value]
    if isinstance(value, dict):
        if missing := [name for name in _required(schema) if name not in value]:
            raise Problem(f'It needs a field called "{missing[0]}".', "Add that field to the record.")
        known = fields(schema)
        # A null inside a record may mean something, so it is the server's to judge.
        return {k: _fit(v, known[k], root) if k in known and v is not None else v for k, v in value.items()}
    return value


def _listed(value: Value, schema: Schema) -> Value:
    if not isinstance(allowed := [schema["const"]] if "const" in schema else schema.get("enum"), list):
        return value
    for each in sorted(allowed, key=lambda each: type(each) is not type(value)):
        if values.equal(each, value):
            found: Value = each
            return found
    raise ValueError
