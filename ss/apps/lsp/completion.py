"""Completes tools after %, registers after $, and columns elsewhere."""

import re
from collections.abc import AsyncIterator
from dataclasses import replace

from lsprotocol import types

from ss.apps.lsp.workspace import Analysis, Check, Workspace
from ss.lang import opcodes as op
from ss.lang.compiler.blocks import depth_of
from ss.lang.syntax import printer
from ss.lang.syntax.lexer import tokenize
from ss.runtime.editing import registers_of
from ss.runtime.preview.running import QUICK
from ss.runtime.preview.tables import columns_of, rows_of

TRIGGERS = ["%", "$", ".", '"']
_EXTENT = replace(QUICK, seconds=1)
_LOOKS_BACK = 200  # characters
_TOOL = re.compile(r"(?<![\w\"])%(?:[^\W\d][\w.-]*)?$")
_REGISTER = re.compile(rf"(\$\{{?)(?:{op.NAME})?$")
_FIELD = re.compile(rf"\$\{{?{op.NAME}(?:\.\w+|\[[^\]]*\])*(\.\w*)$")
_WORD = re.compile(r"\w*$")

Kind = types.CompletionItemKind


async def complete(
    workspace: Workspace, check: Check, position: types.Position, by_sign: bool
) -> list[types.CompletionItem]:
    """`by_sign`: the editor asks because one of TRIGGERS was typed, perhaps as a full stop or a closing quote."""
    document, column = check.document, check.document.column(position)
    line = document.line(position.line)[:column]
    before, tokens = line[-_LOOKS_BACK:], tokenize(line)
    if tokens and tokens[-1].kind == "comment":
        return []
    # What loose lines make is known from the model's last reading, while it has not read this text.
    known = [*filter(None, [check.last_read if check.analysis.pending else None]), check.analysis]

    def item(label: str, kind: Kind, typed: str, text: str, like: str = "") -> types.CompletionItem:
        edit = types.TextEdit(document.range(position.line, column - len(typed), column), text)
        return types.CompletionItem(label, kind=kind, text_edit=edit, filter_text=like or text)

    if found := _TOOL.search(before):
        items = []
        for name, tool in {name: tool for each in known for name, tool in each.tools.items()}.items():
            items.append(each := item(f"%{name}", Kind.Function, found[0], f"%{name}"))
            each.detail, each.documentation = str(tool), tool.about
        return items
    if found := _REGISTER.search(before):
        names = {name for each in known if each.loaded for name in registers_of(each.loaded.program.main)}
        return [item(f"${name}", Kind.Variable, found[0], found[1] + name) for name in sorted(names)]
    field = _FIELD.search(before)
    quoted = next((line[each.end :] for each in tokens if each.kind == "unclosed"), None)
    if by_sign and not field and quoted != "":
        return []
    columns = await _columns(workspace, check, position.line)
    if field:
        return [item(name, Kind.Field, field[1], _as_field(name), "." + _joined(name)) for name in columns]
    if quoted is not None and (fitting := [name for name in columns if name.lower().startswith(quoted.lower())]):
        return [item(name, Kind.Field, quoted, printer.quote(name)[1:-1], name) for name in fitting]
    word, is_exact = _WORD.findall(before)[0], any(each.kind == "tool" for each in tokens)
    spellings = ((name, _as_words(name, is_exact, quoted is not None)) for name in columns)
    return [item(name, Kind.Field, word, text, name) for name, text in spellings]


def _joined(name: str) -> str:
    return name.replace(" ", "_")  # a field is found whatever its spaces or underscores


def _as_field(name: str) -> str:
    return f".{_joined(name)}" if re.fullmatch(op.NAME, _joined(name)) else f"[{printer.quote(name)}]"


def _as_words(name: str, is_exact: bool, in_quotes: bool) -> str:
    if in_quotes:
        return printer.quote(name)[1:-1]
    return name if re.fullmatch(r"[\w ]+", name) and not is_exact else printer.quote(name)


async def _columns(workspace: Workspace, check: Check, line: int) -> list[str]:
    """The columns and fields that a preview finds."""
    analysis = await _mended(workspace, check, line)
    is_cut_short = any(each.span.line <= line for each in analysis.pending)
    found: list[str] = []
    for each in [analysis, *filter(None, [check.last_read if is_cut_short else None])]:
        found += [name async for name in _previewed(workspace, check, each)]
    return [*dict.fromkeys(found)]


async def _mended(workspace: Workspace, check: Check, line: int) -> Analysis:
    """The program without the statement being typed, and with its blocks closed: a preview stops at an error."""
    document, typed = check.document, check.analysis.entry_at(line)
    blank = range(typed.span.line - 1, typed.statement.last_line) if typed else range(0)
    kept = (opcode for entry in check.analysis.entries if entry is not typed for opcode in entry.opcodes)
    lines = ["" if at in blank else text for at, text in enumerate(document.lines)] + ["end"] * depth_of(kept)
    return await workspace.at_once(replace(document, text="\n".join(lines)))


async def _previewed(workspace: Workspace, check: Check, analysis: Analysis) -> AsyncIterator[str]:
    if not analysis.loaded:
        return
    preview, hide = await workspace.preview(check.document, analysis.loaded, _EXTENT)
    for outcome in preview.outcomes:
        record = [outcome.value] if isinstance(outcome.value, dict) else []
        rows = outcome.table.rows if outcome.table else rows_of(outcome.record.items) or []
        for name in columns_of([*rows, *record]):
            if name.strip() and hide(name) == name:
                yield name
