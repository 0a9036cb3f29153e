"""Reads tool lists in the MCP, OpenAI and SWAIG formats, and writes them in our own."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

from ss.host import disk
from ss.lang import limits
from ss.lang.compiler.json_schema import required
from ss.lang.diagnostics import Problem, Span
from ss.mcp.contracts.schema import Contract, contract_of

Skills: TypeAlias = dict[str, dict[str, Contract]]  # by skill, then by tool

FLAT = "tools"  # the one skill of a source that has none, so that the dump of a flat list is a flat list
_SCHEMA_KEYS = ("inputSchema", "input_schema", "parameters", "argument")
_HINT = "Give a file from `strusky contracts dump`, an MCP tool list, or OpenAI or SWAIG function definitions."


def read_json(path: Path) -> Any:
    """Parse a JSON file, refusing duplicate keys."""

    def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        record: dict[str, Any] = {}
        for key, value in pairs:
            if key in record:
                raise Problem(f'"{key}" is given twice in one record.', "Remove one of them.", Span(str(path), 0))
            record[key] = value
        return record

    if not (text := disk.read_text(path, 50 * limits.SOURCE_BYTES)).strip():
        raise Problem("This file is empty.", _HINT, Span(str(path), 0))
    try:
        return json.loads(text, object_pairs_hook=once_each)
    except json.JSONDecodeError as error:
        hint = f"Correct the JSON at column {error.colno}, or make the file again. {_HINT}"
        raise Problem(f"This is not valid JSON: {error.msg}.", hint, Span(str(path), error.lineno)) from None
    except (RecursionError, ValueError):
        raise Problem("This JSON is too deeply nested, or has a huge number.", _HINT, Span(str(path), 0)) from None


def skills_in(data: Any, source: str) -> Skills:
    """The contracts in parsed JSON. Nothing is skipped: what is not understood would otherwise pass as equal."""
    try:
        skills = {skill: _tools(skill, tools) for skill, tools in _lists(data).items()}
        if not any(skills.values()):
            raise Problem("There are no tools in it, so there is nothing to compare.", "Name a source that has some.")
    except Problem as problem:
        problem.locate(Span(source, 0))
        raise
    return skills


def _lists(data: Any) -> dict[str, list[Any]]:
    if isinstance(data, list):
        return {FLAT: data}
    if not isinstance(data, dict):
        raise Problem("This is not a list of tools.", _HINT)
    if "jsonrpc" in data or isinstance(data.get("result"), dict):
        if "result" not in data:
            raise Problem(
                "This JSON-RPC message has no result.", "Save the server's answer to a tools/list that worked."
            )
        return _lists(data["result"])
    if data.get("nextCursor"):
        hint = "Join all its pages in one list, or give `strusky contracts dump` the server itself."
        raise Problem("This is only one page of a longer tool list.", hint)
    if "messages" not in data and set(data) != {"functions"} and all(isinstance(v, list) for v in data.values()):
        return data
    if lists := [data[key] for key in ("tools", "functions") if isinstance(data.get(key), list)]:
        return {FLAT: [tool for each in lists for tool in each]}
    if isinstance(data.get("name"), str) or isinstance(data.get("function"), (str, dict)):
        return {FLAT: [data]}
    if sections := list(_swaig_sections(data)):
        return {FLAT: [tool for each in sections for tools in _lists(each).values() for tool in tools]}
    odd = next((key for key, value in data.items() if not isinstance(value, list)), "messages")
    raise Problem(f'"{odd}" does not hold a list of tools.', _HINT)


def _swaig_sections(data: Any) -> Iterator[Any]:
    """Find the SWAIG sections of a whole SWML document, which keeps its functions several levels down."""
    if isinstance(data, dict) and "SWAIG" in data:
        yield data["SWAIG"]
    elif isinstance(data, (dict, list)):
        for each in data.values() if isinstance(data, dict) else data:
            yield from _swaig_sections(each)


def _tools(skill: str, definitions: list[Any]) -> dict[str, Contract]:
    tools: dict[str, Contract] = {}
    for number, definition in enumerate(definitions, 1):
        try:
            tool = read_tool(definition)
            if tool.name in tools:
                raise Problem(f"An earlier tool is also called {tool.name}.", "Remove or rename one of them.")
        except Problem as problem:
            place = f"Tool {number}" + ("" if skill == FLAT else f' of "{skill}"')
            raise Problem(f"{place} cannot be read. {problem.diagnostic.title}", problem.diagnostic.hint) from None
        tools[tool.name] = tool
    return tools


def read_tool(definition: Any) -> Contract:
    """The contract of one tool definition, in any of the known formats."""
    if isinstance(definition, dict) and isinstance(definition.get("function"), dict):
        definition = definition["function"]
    name = definition.get("name") or definition.get("function") if isinstance(definition, dict) else None
    if not name or not isinstance(name, str):
        raise Problem("It has no name.", _HINT)
    key = next((key for key in _SCHEMA_KEYS if key in definition), None)
    if key is None:
        _refuse_unknown_layout(name, definition)
    if not isinstance(schema := {} if definition.get(key) is None else definition[key], dict):
        raise Problem(f"`{key}` of {name} is not a record.", "Give it a JSON Schema, or {} if it takes nothing.")
    if key in ("parameters", "argument") and not _is_schema(schema):
        schema = {"properties": schema}
    try:
        names = required(schema, strict=True) + required(definition, strict=True)
        return contract_of(name, schema | {"required": names})
    except RecursionError:
        raise Problem(f"The schema of {name} never ends.", "Remove the `$ref` that points to itself.") from None


def _refuse_unknown_layout(name: str, definition: dict[str, Any]) -> None:
    """Raise Problem if a tool seems to have no parameters only because they are under an unknown key."""
    hidden = any(key.lower().startswith(("param", "arg", "input", "schema", "prop")) for key in definition)
    if hidden or (len(definition) > 1 and not {"description", "purpose", "function", "type"} & set(definition)):
        raise Problem(f"{name} has no `parameters` or `inputSchema`.", 'If it takes nothing, add "parameters": {}.')


def _is_schema(parameters: dict[str, Any]) -> bool:
    """Whether this is a JSON Schema, and not a dump's plain parameters, where one may be called `type`."""
    if parameters.get("type") == "object" or "$ref" in parameters:
        return True
    inner = parameters.get("properties")
    return isinstance(inner, dict) and all(isinstance(each, dict) for each in inner.values())


def dump(skills: Skills) -> str:
    """Write contracts as JSON. Everything is sorted, so equal contracts give equal text."""

    def entry(tool: Contract) -> dict[str, Any]:
        parameters = {
            name: {"type": each.type, **({} if each.enum is None else {"enum": each.options})}
            for name, each in sorted(tool.parameters.items())
        }
        return {"name": tool.name, "parameters": parameters, "required": sorted(tool.required)}

    data = {skill: [entry(tools[name]) for name in sorted(tools)] for skill, tools in sorted(skills.items())}
    return json.dumps(data, indent=1, ensure_ascii=False)
