"""What stands over a line: its English, its exact form if it is loose, and what it does to the user's data."""

import re
from collections.abc import Iterator
from dataclasses import replace

import anyio
from lsprotocol import types

from ss.apps.lsp.workspace import Analysis, Check, Workspace
from ss.lang.diagnostics import harmless
from ss.runtime.inspection.explain import origin
from ss.runtime.loading.entries import Entry
from ss.runtime.preview.outcomes import Outcome, Preview
from ss.runtime.preview.running import QUICK
from ss.runtime.preview.views import as_text

_PATIENCE = 2  # seconds that it waits for the model to read the lines down to this one
_EXTENT = replace(QUICK, seconds=3)


async def hover(workspace: Workspace, check: Check, position: types.Position, markdown: bool) -> types.Hover | None:
    document = check.document
    if not (entry := check.analysis.entry_at(position.line)):
        return None
    if _pending_above(check.analysis, entry):
        with anyio.move_on_after(_PATIENCE):
            await check.finished.wait()
    analysis = check.analysis
    if not (analysis.loaded and (entry := analysis.entry_at(position.line))):
        return None
    is_reading = not check.finished.is_set() and _pending_above(analysis, entry)
    preview, hide = await workspace.preview(document, analysis.loaded, _EXTENT)
    outcome = next(each for each in preview.outcomes if each.explained.entry is entry)
    if any(entry is each for each in analysis.pending):
        lines = ["The model is reading this line…" if is_reading else "The model could not be asked about this line."]
    else:
        lines = [*as_text(outcome, hide, exact=True), *origin(entry), *_why_none(preview, outcome, is_reading)]
    if (token := document.tool_at(position)) and (tool := analysis.tools.get(token.text)):
        lines += ["", str(tool), tool.about]
    if not (text := harmless(hide("\n".join(lines))).strip()):
        return None
    kind = types.MarkupKind.Markdown if markdown else types.MarkupKind.PlainText
    content = types.MarkupContent(kind, _fenced(text) if markdown else text)
    return types.Hover(content, document.range_of(entry.span.line - 1, entry.span.source))


def _pending_above(analysis: Analysis, entry: Entry) -> bool:
    return any(each.span.file != entry.span.file or each.span.line <= entry.span.line for each in analysis.pending)


def _why_none(preview: Preview, outcome: Outcome, is_reading: bool) -> Iterator[str]:
    """Why the preview has not come as far as this line."""
    entry, findings = outcome.explained.entry, preview.findings
    if outcome.said or outcome.problem or not entry.opcodes or entry.opcodes[0].op == "END":
        return
    if is_reading:
        yield "No preview yet: the model is reading a line above."
    elif findings.failure and not outcome.record.runs:
        stop = findings.failure.diagnostic
        yield f"No preview: it stops at {stop.span}. {stop.title}"
    elif findings.ends_at and entry.span.line >= findings.ends_at:
        yield f"No preview: from line {findings.ends_at} on, the program has an error or a line that is not read."


def _fenced(text: str) -> str:
    """As a block of code, in which a cell's text cannot become a link or a picture."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"
