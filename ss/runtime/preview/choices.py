"""A program as it would be if a doubtful line had one of the readings that are offered for it."""

from dataclasses import replace

from ss.lang import opcodes as op
from ss.lang.compiler.blocks import OPENERS
from ss.lang.compiler.program import DecodedProgram, Line
from ss.runtime.loading.entries import Entry
from ss.runtime.loading.loader import Loaded


def if_chosen(loaded: Loaded, entry: Entry, reading: tuple[op.Opcode, ...]) -> Loaded:
    """It ends with that line. The blocks around it are closed."""
    source, last = loaded.sources[-1], entry.span.line
    entries = [
        *(each for each in source.entries if each.span.line < last),
        replace(entry, opcodes=reading, problem=None),
    ]
    lines, open_blocks = [line for each in entries for line in each.lines()], list[str]()
    for kind in (line.opcode.op for line in lines):
        if kind in OPENERS:
            open_blocks.append(kind)
        elif kind in ("END", "ON_ERROR") and open_blocks:
            open_blocks[-1:] = [kind] * (kind != "END")
    for block in reversed(open_blocks):
        lines += [Line(entry.span, op.OnError(name=None))] if block == "TRY" else []
        lines.append(Line(entry.span, op.Keyword(op="END")))
    main = replace(source.module, lines=lines)
    program = DecodedProgram((*loaded.program.modules[:-1], main), loaded.program.builtins)
    problems = [
        each for each in loaded.problems if not each.span or each.span.file != main.file or each.span.line < last
    ]
    return Loaded(program, [*loaded.sources[:-1], replace(source, entries=entries, module=main)], problems)
