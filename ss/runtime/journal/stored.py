"""A program as a journal stores it: exact lines and tool lists, so that it runs again with no file, model or server."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from ss.lang.access import EXTERNAL
from ss.lang.compiler.program import DecodedProgram, Line, Module
from ss.lang.diagnostics import Span
from ss.lang.effects import AgentSkill, Param, ServerImport, Signature
from ss.lang.syntax import printer
from ss.lang.syntax.parser import parse


def dump_program(program: DecodedProgram) -> dict[str, Any]:
    places = {id(module): index for index, module in enumerate(program.modules)}
    modules = [
        {
            "file": module.file,
            "lines": [[line.span.line, line.span.source, printer.line(line.opcode)] for line in module.lines],
            "imports": {alias: places[id(imported)] for alias, imported in module.imports.items()},
            "servers": {alias: asdict(server) for alias, server in module.servers.items()},
            "agent_skills": {alias: asdict(skill) for alias, skill in module.agent_skills.items()},
        }
        for module in program.modules
    ]
    functions = {
        name: [[param.name, param.kind, param.required] for param in tool.params]
        for name, tool in program.builtins.items()
        if tool.is_external
    }
    return {"modules": modules, "functions": functions}


def load_program(stored: Mapping[str, Any], builtins: Mapping[str, Signature]) -> DecodedProgram:
    modules: list[Module] = []
    for each in stored["modules"]:
        module = Module(each["file"], imports={alias: modules[index] for alias, index in each["imports"].items()})
        module.servers = {alias: ServerImport(**server) for alias, server in each["servers"].items()}
        module.agent_skills = {alias: AgentSkill(**skill) for alias, skill in each.get("agent_skills", {}).items()}
        for number, source, exact in each["lines"]:
            opcode = parse(exact)
            assert opcode is not None  # every opcode prints as a line that parses
            module.lines.append(Line(Span(module.file, number, source), opcode))
        modules.append(module)
    functions = {
        name: Signature(name, tuple(Param(*param) for param in params), access=EXTERNAL)
        for name, params in stored["functions"].items()
    }
    return DecodedProgram(tuple(modules), {**builtins, **functions})
