"""Splits a %shell command into arguments before any register is filled in, so a value can never become two."""

import re
import shlex

from ss.lang import opcodes as op
from ss.lang.diagnostics import Problem

_SHELL_SIGNS = re.compile(r"[|;&<>]")


def arguments_of(command: op.Expr) -> op.Expr:
    """Split a quoted command into a list of its words. Any other expression must give a list when it runs."""
    if isinstance(command, op.Constant) and isinstance(command.value, str):
        command = op.Template(parts=(command.value,))
    if not isinstance(command, op.Template):
        return command
    parts = command.parts
    if any(isinstance(part, str) and "\0" in part for part in parts):
        raise Problem("This command holds a character that no command can.", "Type it again.")
    marked = "".join(part if isinstance(part, str) else f"\0{at}\0" for at, part in enumerate(parts))
    if sign := _SHELL_SIGNS.search(re.sub(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", "", marked)):
        hint = "Use a %shell line for each command, and %write to keep its output. For the character itself, quote it."
        raise Problem(f"%shell runs one program with no shell, so `{sign[0]}` would not do what it does there.", hint)
    try:
        words = shlex.split(marked)
    except ValueError:
        raise Problem("A quote in this command is never closed.", "Close it, or put a backslash before it.") from None
    pieces = (enumerate(word.split("\0")) for word in words)
    filled = (tuple(parts[int(text)] if at % 2 else text for at, text in word if text) for word in pieces)
    return op.ListOf(items=tuple(op.Template(parts=word) for word in filled))
