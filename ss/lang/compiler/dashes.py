"""Keeps a value that starts with a dash from acting as an option of a %shell command."""

import re
from collections.abc import Iterable, Iterator

from ss.lang import opcodes as op
from ss.lang import values
from ss.lang.compiler import instructions as ins
from ss.lang.diagnostics import Problem, shorten
from ss.lang.values import Value

_NEGATIVE = re.compile(r"-[0-9]+(\.[0-9]+)?")
_HINT = (
    'If it is a file, write ./ before it, as in "wc ./$file". Most programs also take -- before their values, '
    'as in "grep -- $word notes.txt". To pass it as it is, add options=true.'
)


def guarded(written: op.Expr, lowered: op.Expr, program: Iterable[op.Opcode]) -> ins.Command:
    """A command, with what the program typed of it. For a list that is built elsewhere, any list's items count."""
    if isinstance(written, op.ListOf):
        places = frozenset(at for at, item in enumerate(written.items) if _typed_start(item))
        return ins.Command(items=(lowered,), places=places, patterns=())
    patterns = tuple(_patterns(node for opcode in program for node in op.walk(opcode)))
    return ins.Command(items=(lowered,), places=frozenset(), patterns=patterns)


def _typed_start(item: op.Expr) -> str:
    if isinstance(item, op.Constant):
        return values.to_text(item.value)
    return item.parts[0] if isinstance(item, op.Template) and item.parts and isinstance(item.parts[0], str) else ""


def _patterns(nodes: Iterable[op.Node]) -> Iterator[str]:
    for node in nodes:
        is_append = isinstance(node, op.Calling) and node.tool == "append"
        for item in getattr(node, "args", ()) if is_append else node.items if isinstance(node, op.ListOf) else ():
            if (start := _typed_start(item)).startswith("-"):
                yield re.escape(start) + (".*" if isinstance(item, op.Template) and start.strip("-") else "")


def without_options(command: ins.Command, words: Value) -> Value:
    """The words as they are. Raises Problem if one would be an option that the program did not type."""
    for at, word in enumerate(words if isinstance(words, list) else ()):
        if not (at and isinstance(word, str) and word.startswith("-")) or _NEGATIVE.fullmatch(word):
            continue
        if at not in command.places and not any(re.fullmatch(each, word, re.DOTALL) for each in command.patterns):
            title = f'The value "{shorten(word)}" starts with a dash, so the command would take it for an option.'
            raise Problem(title, _HINT)
        if word == "--":
            break
    return words
