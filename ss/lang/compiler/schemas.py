"""Turns an MCP server's JSON schemas into tool signatures, and converts arguments to the types that they ask for."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from fnmatch import fnmatchcase

from ss.lang import values
from ss.lang.access import of_server_tool
from ss.lang.compiler.json_schema import Schema, choices, fields, merged, other_fields, required
from ss.lang.diagnostics import Problem, nearest, shorten
from ss.lang.effects import Kind, Param, Server, ServerImport, Signature
from ss.lang.values import Value

OTHERS = "other_fields"  # the parameter that holds what a tool takes beyond the names that it lists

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


def kind_of(schema: object, root: Schema) -> Kind:
    kinds = {_KINDS.get(each.get("type", ""), "any") for each in choices(schema, root)}
    return kinds.pop() if len(kinds) == 1 else "any"


def wanted(schema: object, root: Schema) -> str:
    """What a schema accepts, in words for a message, such as `a number or null`."""
    words = [
        "one of " + ", ".join(map(values.to_json, each["enum"]))
        if isinstance(each.get("enum"), list)
        else values.to_json(each["const"])
        if "const" in each
        else _WORDS.get(each.get("type", ""), "anything")
        for each in choices(schema, root)
    ]
    return " or ".join(dict.fromkeys(words))


def result_schema(tool: Schema) -> Schema | None:
    """The schema of a tool's result. A lone `result` or text `content` field is unwrapped, as in the result itself."""
    if not isinstance(schema := tool.get("outputSchema"), dict):
        return None
    inside = fields(whole := merged(schema))
    if [*inside] == ["result"] or ([*inside] == ["content"] and kind_of(inside["content"], schema) == "text"):
        found = choices(next(iter(inside.values())), schema)
        return found[0] if len(found) == 1 else {"anyOf": found}
    return whole


def _spellings(names: Iterable[str], spell: Callable[[str], str], reserved: Iterable[str] = ()) -> dict[str, str]:
    """Map each name to its spelling in a program. In a clash, an unchanged name wins and the others get a number."""
    found = {name: spell(name) or "_" for name in names}
    taken = set(reserved)
    for name in sorted(found, key=lambda name: (found[name] != name, name)):
        plain, number = found[name], 1
        while found[name] in taken:
            found[name] = f"{plain}_{(number := number + 1)}"
        taken.add(found[name])
    return found


def _tool_name(name: str) -> str:
    return re.sub(r"[^\w.-]|[-.](?!\w)|^[-.]", "_", name)


def _parameter_name(name: str) -> str:
    return re.sub(r"[^\w-]|^(?=\d)", "_", re.sub(r"^\W+", "", name))


class Inputs:
    """A tool's parameters, under the names that a program gives them."""

    def __init__(self, tool: Schema) -> None:
        self.root: Schema = tool.get("inputSchema") or {}
        whole = merged(self.root)
        needed, others = required(whole), other_fields(whole)
        keys = sorted(dict.fromkeys([*fields(whole), *needed]), key=lambda key: key not in needed)
        self.takes_others = others is not None
        spelled = _spellings(keys, _parameter_name, [OTHERS] if self.takes_others else [])
        self.keys = {name: key for key, name in spelled.items()}  # as the server knows them
        self.required = {spelled[key] for key in needed}
        self.schemas: dict[str, object] = {name: fields(whole).get(key) for name, key in self.keys.items()}
        if self.takes_others:
            self.schemas[OTHERS] = {"type": "object", "properties": fields(whole), "additionalProperties": others}

    def param(self, name: str) -> Param:
        kind = kind_of(self.schemas[name], self.root)
        # The VM converts by kind: it would make "null" of a null, and refuse the one that leaves an argument out.
        return Param(name, kind if name in self.required and kind != "text" else "any", name in self.required)


def server_tools(server: ServerImport) -> dict[str, Signature]:
    spelled = _spellings((tool["name"] for tool in server.tools), _tool_name)
    tools = (_signature(f"{server.alias}.{spelled[tool['name']]}", tool, server) for tool in server.tools)
    return {tool.name: tool for tool in tools}


def _signature(name: str, tool: Schema, server: ServerImport) -> Signature:
    inputs, hints, result = Inputs(tool), tool.get("annotations") or {}, result_schema(tool)
    access = of_server_tool(
        read_only=hints.get("readOnlyHint") is True or any(fnmatchcase(name, each) for each in server.read_only),
        idempotent=hints.get("idempotentHint") is True,
        closed_world=hints.get("openWorldHint") is not True,
    )
    return Signature(
        name,
        tuple(map(inputs.param, inputs.schemas)),
        " ".join((tool.get("description") or "").split()),
        access,
        "any" if result is None else kind_of(result, tool["outputSchema"]),
        Server(server.alias, server.source, server.base),
        listed=tool,
    )


def fit_arguments(tool: Signature, arguments: dict[str, Value]) -> dict[str, Value]:
    """Convert arguments to the server's names and types. Raises Problem if one cannot be converted without loss."""
    inputs, fitted = Inputs(tool.listed), dict[str, Value]()
    for name, value in arguments.items():
        values.check_size(value)
        if value is None and name not in inputs.required:
            continue
        try:
            fit = _fit(value, inputs.schemas[name], inputs.root)
        except Problem as problem:
            title, hint = problem.diagnostic.title, problem.diagnostic.hint or f"Write it as: {tool}"
            raise type(problem)(f"%{tool.name} cannot use this ${name}. {title}", hint) from None
        given = fit if name not in inputs.keys and isinstance(fit, dict) else {inputs.keys[name]: fit}
        if twice := sorted(given.keys() & fitted.keys()):
            raise Problem(f"%{tool.name} is given `{shorten(twice[0])}` twice.", f"Take it out of ${OTHERS}.")
        fitted |= given
    return {name: values.plain(value) for name, value in fitted.items()}


def _fit(value: Value, schema: object, root: Schema) -> Value:
    options, own = choices(schema, root), next((_TYPES[each] for each in type(value).mro() if each in _TYPES), None)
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
    empty = "Give it a value, or skip the call with an `if` when there is none." if value is None else ""
    raise inner or Problem(title, f'Did you mean "{meant}"?' if meant else empty)


def _converted(value: Value, kind: str | None, as_it_is: tuple[str | None, ...]) -> Value:
    """The value as the JSON type `kind`, such as 5 for "5". Raises ValueError if it cannot be converted."""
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
        if missing := [name for name in required(schema) if name not in value]:
            raise Problem(f'It needs a field called "{missing[0]}".', "Add that field to the record.")
        known, others = fields(schema), other_fields(schema)
        # A null inside a record may mean something, so it is the server's to judge.
        return {k: v if v is None else _fit(v, known.get(k, others), root) for k, v in value.items()}
    return value


def _listed(value: Value, schema: Schema) -> Value:
    if not isinstance(allowed := [schema["const"]] if "const" in schema else schema.get("enum"), list):
        return value
    for each in sorted(allowed, key=lambda each: type(each) is not type(value)):
        if values.equal(each, value):
            found: Value = each
            return found
    raise ValueError
