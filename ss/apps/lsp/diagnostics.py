"""Errors and warnings, at their places in a document."""

from collections.abc import Iterator
from dataclasses import replace

from lsprotocol import types

from ss.apps.lsp.document import Document
from ss.apps.lsp.workspace import Analysis
from ss.lang import opcodes as op
from ss.lang.compiler.program import Module
from ss.lang.diagnostics import Diagnostic, Span
from ss.lang.masking import masked

_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}


def diagnostics(document: Document, analysis: Analysis) -> Iterator[types.Diagnostic]:
    """A problem of another file stands at the import that brings it in, or else on the first line."""
    sources = analysis.loaded.sources if analysis.loaded else []
    unasked = {_place(entry.span) for source in sources for entry in source.entries if entry.unasked}
    statements = {entry.span.line: entry.span.source for entry in analysis.entries}
    imports = _import_lines(analysis.loaded.program.main) if analysis.loaded else {}
    for found in map(_reworded, analysis.problems):
        span = found.span or Span(str(document.path), 0)
        is_own = span.file == str(document.path)
        line = max(span.line if is_own else imports.get(span.file, 0), 1)
        is_no_fault = found.code == "server-unstarted" or (found.code == "unclear-line" and _place(span) in unasked)
        yield types.Diagnostic(
            range=document.range_of(line - 1, statements.get(line, "")),
            message=("" if is_own else f"{span}: ") + in_words(found),
            severity=types.DiagnosticSeverity.Information if is_no_fault else _SEVERITIES[found.severity],
            code=found.code or None,
            source="strusky",
        )


def in_words(found: Diagnostic) -> str:
    found = masked(found)
    return found.title + (f"\nFix: {found.hint}" if found.hint else "")


def _place(span: Span) -> tuple[str, int]:
    return span.file, span.line


def _reworded(found: Diagnostic) -> Diagnostic:
    """In an editor a server is left unstarted whether or not the user has agreed to it."""
    if found.code != "server-unstarted":
        return found
    title = "\n".join(["An editor does not start or contact this server.", *found.title.split("\n")[1:]])
    return replace(found, title=title, hint="To check the calls against the server, run `strusky check` in a terminal.")


def _import_lines(main: Module) -> dict[str, int]:
    """For each imported file, the line of the first import that leads to it."""
    lines: dict[str, int] = {}
    for line in main.lines:
        if isinstance(line.opcode, op.Import) and line.opcode.name in main.imports:
            waiting = [main.imports[line.opcode.name]]
            while waiting:
                if (module := waiting.pop()).file not in lines:
                    lines[module.file] = line.span.line
                    waiting += module.imports.values()
    return lines
