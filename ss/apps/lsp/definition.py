"""Finds where the skill under the cursor is defined."""

import os
from dataclasses import replace
from pathlib import Path

from lsprotocol import types

from ss.apps.lsp.workspace import Check, Workspace
from ss.lang import opcodes as op
from ss.lang.compiler.program import Line, Module


async def definition(workspace: Workspace, check: Check, position: types.Position) -> types.Location | None:
    """On a skill's name, its `def`. On an import, the file. Elsewhere on a line, the skill that it calls."""
    document, analysis = check.document, check.analysis
    if not (loaded := analysis.loaded):
        return None
    main, names = loaded.program.main, _names_at(check, position)
    alias, name = next(((alias, name) for alias, name in names if _defines(main, alias, name)), ("", ""))
    if not (alias or name):
        return None
    module = main.imports[alias] if alias else main
    source = next(each for each in loaded.sources if each.module is module)
    if alias:
        document = replace(document, uri=document.uri_of(source.path), text=source.text)
        if (edited := await _open_as(workspace, source.path)) and edited.analysis.loaded:  # its lines may have moved
            document, module = edited.document, edited.analysis.loaded.program.main
    line = _def_of(module, name)
    return types.Location(document.uri, document.range_of(line.span.line - 1 if line else 0))


def _names_at(check: Check, position: types.Position) -> list[tuple[str, str]]:
    """Each import's name and skill's name that could be meant. Either may be empty."""
    if token := check.document.tool_at(position):
        return [_split(token.text)]
    entry = check.analysis.entry_at(position.line)
    nodes = [*op.walk(entry.opcodes if entry else ())]
    imports = [(node.name, "") for node in nodes if isinstance(node, op.Import)]
    return imports + [_split(node.tool) for node in nodes if isinstance(node, op.Calling)]


def _split(tool: str) -> tuple[str, str]:
    alias, _, name = tool.rpartition(".")
    return alias, name


def _defines(main: Module, alias: str, name: str) -> bool:
    module = main.imports.get(alias) if alias else main
    return module is not None and (not name or _def_of(module, name) is not None)


def _def_of(module: Module, name: str) -> Line | None:
    return next((line for line in module.lines if isinstance(line.opcode, op.Def) and line.opcode.name == name), None)


async def _open_as(workspace: Workspace, path: Path) -> Check | None:
    real = os.path.realpath(path)
    uri = next((uri for uri, each in workspace.checks.items() if os.path.realpath(each.document.path) == real), "")
    return await workspace.checked(uri)
