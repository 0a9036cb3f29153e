"""Formats a file in exact form, keeping its comments, blank lines and line endings."""

import re

from ss.lang.compiler.arguments import canonical
from ss.lang.compiler.blocks import OPENERS, depths, nest
from ss.lang.diagnostics import Diagnostic, Refused, Span
from ss.lang.syntax import printer
from ss.lang.syntax.lexer import tokenize
from ss.lang.syntax.statements import plain, split
from ss.runtime.loading.entries import Entry, exact_entry
from ss.runtime.loading.loader import Loaded

_INDENT = "    "


def formatted(loaded: Loaded, original: str) -> str:
    """The main file's text in exact form. Raises Refused if a line is not understood.

    `original` is that file as saved, with its own line endings.
    """
    source = loaded.sources[-1]
    if problems := [entry.problem for entry in source.entries if entry.problem] or nest(source.module.lines)[1]:
        raise Refused(problems)
    old = plain(original).removesuffix("\n").split("\n") if plain(original) else []
    endings = re.findall(r"\r\n|\r|\n", original) or ["\n"]
    starts, levels = {entry.span.line: entry for entry in source.entries}, depths(source.module.lines)
    parts, at, depth = ["\ufeff" if original.startswith("\ufeff") else ""], 0, 0
    while at < len(old):
        if entry := starts.get(at + 1):
            own = [next(levels) for _ in entry.opcodes]
            text, last = _statement(entry, own), entry.statement.last_line
            depth = own[-1] + (entry.opcodes[-1].op in (*OPENERS, "ELIF", "ELSE", "ON_ERROR"))
        else:
            text, last = (_INDENT * depth + old[at].strip()).rstrip(), at + 1
        parts += (line + endings[min(at + n, last - 1, len(endings) - 1)] for n, line in enumerate(text.split("\n")))
        at = last
    _verify(result := "".join(parts), loaded)
    return result


def _statement(entry: Entry, levels: list[int]) -> str:
    source, comment = entry.span.source, entry.statement.comment
    if "\n" in source and not entry.loose:
        lines = [_reindented(source, levels[0])]
    else:
        lines = [_INDENT * levels[0] + each.text.rstrip() for each in tokenize(source) if each.kind == "comment"]
        lines += (_INDENT * level + printer.line(opcode) for level, opcode in zip(levels, entry.opcodes, strict=True))
    return "\n".join(lines) + (f"  {comment}" if comment else "")


def _reindented(source: str, level: int) -> str:
    """Indent a multi-line statement, keeping the author's line breaks. Lines inside a quoted text do not move."""
    parts, end, fresh = [], 0, True
    for token in tokenize(source):
        level -= token.kind == "sign" and token.text in ("]", "}") and level > 0
        if token.kind != "newline":
            text = source[token.start : token.end]
            parts += [_INDENT * level if fresh else source[end : token.start], text.rstrip()]
        else:
            parts.append("\n")
        level += token.kind == "sign" and token.text in ("[", "{")
        end, fresh = token.end, token.kind == "newline"
    return "".join(parts)


def _verify(text: str, loaded: Loaded) -> None:
    """Raise Refused unless the formatted text parses to the same opcodes, since it will replace someone's program."""
    module = loaded.program.main
    again = tuple(opcode for each in split(text, module.file) for opcode in exact_entry(each).opcodes or (None,))
    if canonical(again, module.tools(loaded.program.builtins)) != tuple(line.opcode for line in module.lines):
        hint = "This is a fault in Strusky, not in your program. Please report it."
        raise Refused(
            [
                Diagnostic(
                    "Formatting would change what this file means, so it was left alone.", hint, Span(module.file, 0)
                )
            ]
        )
