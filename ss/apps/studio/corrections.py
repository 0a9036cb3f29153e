"""A reading that the user has edited. It is held to the same checks as one that comes with a lock file."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ss.decoder.proofs.versions import NEWEST
from ss.host import atomic, disk
from ss.lang import opcodes as op
from ss.lang.diagnostics import Diagnostic, Problem
from ss.lang.syntax import printer
from ss.lang.syntax.parser import parse
from ss.runtime.loading.entries import Entry
from ss.runtime.loading.loader import Loaded
from ss.runtime.loading.lock import Saved, lock_path, read_lock, write_lock
from ss.runtime.loading.locked_readings import to_save

_OR_REPLACE = "A reading may do only what its line says. Reword the line, or replace it with this exact form."

# Loads the same text again, and gives the warnings of doing so.
Reload = Callable[[], Awaitable[tuple[Loaded, list[Diagnostic]]]]


async def correct(path: Path, before: Loaded, line: int, readings: dict[str, list[str]], reload: Reload) -> Entry:
    """Put a line's edited reading in the lock file, and return its entry. A refusal leaves the file as it was."""
    entries = before.sources[-1].entries
    at = next((at for at, each in enumerate(entries) if each.span.line == line and each.loose), None)
    if at is None or entries[at].span.source not in readings:
        raise Problem("That line has changed meanwhile.", "Close this, and look at its new reading.")
    old = entries[at]
    edited = replace(
        old, opcodes=_parsed(readings[old.span.source]), goes_on=False, keeps_changes=False, known=None, checks=NEWEST
    )
    tools = before.program.main.tools(before.program.builtins)
    for call in (node for node in op.walk(edited.opcodes) if isinstance(node, op.Calling)):
        if call.tool not in tools:
            raise Problem(f"There is no tool called %{call.tool}.", "Check its spelling.")
    with _on_trial(path, to_save(replace(edited, confirmed=False), tools), [*map(printer.line, old.reading)]):
        after, warnings = await reload()
        if (entry := after.sources[-1].entries[at]).via != "lock" or any(each.span == old.span for each in warnings):
            why = next((each.title for each in warnings if each.span == old.span), "")
            raise Problem(f"This is not what the line says: {why.rpartition('is refused: ')[2]}", _OR_REPLACE)
        known = {each.title for each in before.problems}
        for new in (each for each in after.problems if each.title not in known and each.code != "unclear-line"):
            raise Problem(new.title, new.hint, new.span)
    return entry


def _parsed(lines: list[str]) -> tuple[op.Opcode, ...]:
    opcodes = []
    for line in filter(None, map(str.strip, lines)):
        if (opcode := parse(line)) is None:
            raise Problem(f"This is not in exact form: {line}", 'An exact line looks like: %print "Hello"')
        opcodes.append(opcode)
    if not opcodes:
        raise Problem("A reading cannot be empty.", "To do nothing there, delete the line.")
    return tuple(opcodes)


@contextmanager
def _on_trial(path: Path, saved: Saved, replaced: list[str]) -> Iterator[None]:
    """Save a reading, unconfirmed, so that the loader itself judges it. Take it back if the block fails."""
    file, lock = lock_path(path), read_lock(path)
    others = [each for each in lock.reading if (each.line, each.exact) != (saved.line, replaced)]
    try:
        original = file.read_bytes() if file.exists() else None
        write_lock(path, lock.model_copy(update={"reading": [saved, *others]}))
    except OSError as error:
        raise disk.file_problem("save", file, error) from None
    try:
        yield
    except BaseException:
        if original is None:
            file.unlink()
        else:
            atomic.replace_file(file, original)
        raise
