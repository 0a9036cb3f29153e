"""What stands in for a server that a look may not start: its pinned tools, and for a dry run the other called ones."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ss.lang import opcodes as op
from ss.lang.compiler.program import MEMORY, Module
from ss.lang.compiler.schemas import OTHERS
from ss.lang.diagnostics import Problem
from ss.lang.effects import ServerImport, Signature
from ss.runtime.loading.lock import PinnedParameter, read_lock

_MARK = "strusky/stand-in"


def pinned_server(program: Path, wanted: op.Import) -> ServerImport:
    """The server as the program's lock file has it. No tool claims to be read-only, so none is ever called early."""
    tools, prefix = [], f"{wanted.name}."
    with suppress(Problem):  # checking the pins reports a damaged lock
        pins = (pin for pin in read_lock(program).contract if pin.tool.startswith(prefix))
        tools = [_tool(pin.tool.removeprefix(prefix), pin.parameter) for pin in pins]
    return ServerImport(wanted.name, wanted.source, str(program.absolute().parent), tools)


def is_stand_in(tool: Signature) -> bool:
    return _MARK in tool.listed


def calls_to(module: Module, alias: str, opcodes: object) -> list[tuple[str, op.Calling]]:
    """The calls to one server among some opcodes, each with the server's name for its tool."""
    own, taken = module.skills(), module.taken_over() if alias == MEMORY else ()
    calls = (node for node in op.walk(opcodes) if isinstance(node, op.Calling) and node.tool not in own)
    wanted = (call for call in calls if call.tool.startswith(f"{alias}.") or call.tool in taken)
    return [(call.tool.removeprefix(f"{alias}."), call) for call in wanted]


def add_unpinned(module: Module, alias: str) -> None:
    """Add a tool that fits its calls for each one with no pin, so that a dry run can go as far as the first call."""
    server, names = module.servers[alias], dict[str, dict[str, None]]()
    calls = calls_to(module, alias, tuple(line.opcode for line in module.lines))
    for tool, call in calls:
        names.setdefault(tool, {}).update((f"_argument{at}", None) for at in range(len(call.args)))
    for tool, call in calls:
        names[tool].update((name, None) for name, _ in call.named)
    pinned = {tool["name"] for tool in server.tools}
    added = [_tool(tool, [PinnedParameter(name=each) for each in names[tool]]) for tool in names if tool not in pinned]
    module.servers[alias] = replace(server, tools=[*server.tools, *added])


def _tool(name: str, parameters: list[PinnedParameter]) -> dict[str, Any]:
    listed = [each for each in parameters if each.name != OTHERS]
    schema = {
        "type": "object",
        "properties": {each.name: _schema(each) for each in listed},
        "required": [each.name for each in listed if each.required],
        "additionalProperties": len(listed) < len(parameters),
    }
    return {"name": name, "inputSchema": schema, _MARK: True}


def _schema(parameter: PinnedParameter) -> dict[str, Any]:
    types = {} if parameter.type == "any" else {"type": parameter.type.split(" or ")}
    return types | ({} if parameter.enum is None else {"enum": [*parameter.enum, *parameter.enum_json]})
