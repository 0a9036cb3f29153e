"""Each statement of a file beside what it will do."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ss.lang import opcodes as op
from ss.lang.analysis.english import English
from ss.lang.compiler.blocks import depths
from ss.lang.effects import Signature
from ss.lang.syntax import printer
from ss.runtime.loading.entries import Entry
from ss.runtime.loading.loader import Loaded, Source

WAITS = "Not read yet: it may build on a line above that was not understood."


@dataclass(frozen=True, slots=True)
class Explained:
    """One statement, with its nesting depth, its English sentences, and whether it infers."""

    entry: Entry
    depth: int
    sentences: list[str]
    infers: bool


def explain(loaded: Loaded) -> list[Explained]:
    """Explain each statement of the main file. Imported files are left out."""
    source = loaded.sources[-1]
    english, levels = English(source.module.tools(loaded.program.builtins)), depths(source.module.lines)
    rows, depth = [], 0
    for entry in source.entries:
        depth = min([next(levels) for _ in entry.opcodes], default=depth)
        infers = any(isinstance(node, op.Inferring) for node in op.walk(entry.opcodes))
        rows.append(Explained(entry, depth, english.steps(entry.opcodes), infers))
    return rows


def as_text(rows: list[Explained], exact: bool) -> str:
    lines = []
    for row in rows:
        entry, indent = row.entry, "    " * row.depth
        margin = " " * 12 + indent
        source = entry.span.source.replace("\n", "\n" + margin)
        lines.append(f"{'INFER' if row.infers else '':<5} {entry.span.line:>4}  {indent}{source}")
        if entry.loose and exact:
            lines += (f"{margin}  read as: {printer.line(opcode)}" for opcode in entry.opcodes)
        lines += (f"{margin}  → {sentence}" for sentence in row.sentences)
        if entry.waits:
            lines.append(f"{margin}  → {WAITS}")
        if entry.problem:
            lines.append(f"{margin}  → Not understood: {entry.problem.title}")
    return "\n".join(lines)


def as_json(entry: Entry) -> dict[str, object]:
    place = {"line": entry.span.line, "source": entry.span.source}
    if entry.problem:
        return place | {"error": f"{entry.problem.title} {entry.problem.hint}"}
    if entry.waits:
        return place | {"waits": WAITS}
    opcodes = [opcode.model_dump() for opcode in entry.opcodes]
    return place | {"via": entry.via, "exact": [*map(printer.line, entry.opcodes)], "opcodes": opcodes}


def new_readings(source: Source, builtins: Mapping[str, Signature], exact: bool) -> Iterator[str]:
    """Each loose line whose reading the user has not seen, with that below it in English, and perhaps `exact`."""
    english = English(source.module.tools(builtins))
    for entry in (each for each in source.entries if each.is_new):
        lines = [f"read as: {printer.line(opcode)}" for opcode in entry.opcodes if exact]
        lines += [f"→ {' '.join(english.steps(entry.opcodes))}", *origin(entry)]
        yield "\n    ".join([f"{entry.span}: {entry.span.source}", *lines])


def origin(entry: Entry) -> list[str]:
    return ["(from its lock file, and new on this computer)"] if entry.confirmed and not entry.seen else []
