"""When a reading in the lock file still holds for its line, and what is saved so that this can be told."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from ss.decoder.line import LooseLine
from ss.decoder.pieces import bare, cut, key
from ss.decoder.proofs.inventions import is_in_view
from ss.decoder.proofs.uses import Uses
from ss.decoder.proofs.versions import failures
from ss.decoder.refusals import Reading
from ss.decoder.scope import RESULT
from ss.lang import opcodes as op
from ss.lang.compiler.arguments import bind
from ss.lang.diagnostics import Problem
from ss.lang.effects import Param, Signature
from ss.lang.syntax import printer
from ss.lang.syntax.parser import parse
from ss.runtime.loading.entries import Entry
from ss.runtime.loading.lock import Saved

_RECORDS_UNNAMED = 3  # the version of the checks from which `known` covers what a line takes without naming it


class SavedReadings:
    def __init__(self, rows: list[Saved], file: str) -> None:
        self._file = file
        self._by_line: dict[str, list[Saved]] = {}
        for saved in rows:
            self._by_line.setdefault(saved.line, []).append(saved)

    def find(self, line: LooseLine) -> tuple[Saved | None, Reading, str]:
        """A saved reading that holds here, its opcodes, and the reason if it fails a newer check than its own.

        If none holds, the reason says why. It is empty if the line has readings only for other contexts.
        """
        rows, doubt = self._by_line.get(line.source, []), ""
        fitting = []
        for saved in rows:
            opcodes = _parsed(saved)
            known = context_of(line, opcodes if saved.checks >= _RECORDS_UNNAMED else ())
            if saved.known is None or _alike(saved.known, known):
                fitting.append((saved.known != known, saved, opcodes))
        for _, saved, opcodes in sorted(fitting, key=lambda each: each[0]):
            if len(opcodes) < len(saved.exact):
                doubt = f"Its reading in {self._file} is refused: it is not in exact form."
                continue
            version, reason = next(chain(failures(line, opcodes), _unrecorded(line, saved, opcodes)), (0, ""))
            if reason and version <= saved.checks:
                doubt = f"Its reading in {self._file} is refused: {reason}."
            elif saved.tools != _signatures(opcodes, line.scope.tools):
                doubt = "A tool that this line uses has changed since it was read."
            else:
                return saved, opcodes, reason or _emptying(line, opcodes)
        return None, (), doubt


def _emptying(line: LooseLine, opcodes: Reading) -> str:
    """No proof tells "empty a.txt" from "read a.txt", so whoever has not seen such a reading must agree to it."""
    for call in (node for node in op.walk(opcodes) if isinstance(node, op.Calling)):
        tool = line.scope.tools[call.tool]
        if tool.access.overwrites and (data := bind(call, tool).get(tool.access.content)):
            parts = (node for node in op.walk(data) if isinstance(node, (op.Register, op.Mention, op.Calling)))
            if not any(parts) and not any(bare(text) in line.wording for text in Uses.within(data) if bare(text)):
                return "it puts something in a file's place that the line does not hold"
    return ""


def _parsed(saved: Saved) -> Reading:
    try:
        return tuple(opcode for exact in saved.exact if (opcode := parse(exact)))
    except Problem:
        return ()


def _unrecorded(line: LooseLine, saved: Saved, opcodes: Reading) -> Iterator[tuple[int, str]]:
    """An older lock does not say what was in hand, so a register that the line does not name must be in hand now."""
    if saved.checks < _RECORDS_UNNAMED:
        yield from (
            (1, f"the line does not hold ${name}") for name in unnamed(line, opcodes) if not is_in_view(line, name)
        )


def unnamed(line: LooseLine, reading: Reading) -> list[str]:
    """The registers that a reading takes from above, and that its line does not name."""
    own, found = set[str | None](), list[str]()
    for opcode in reading:
        found += (name for name in op.registers_read(opcode) if name not in own and key(name) not in key(line.source))
        own.add(op.register_set(opcode))
    return [*dict.fromkeys(found)]


def context_of(line: LooseLine, reading: Reading) -> list[str]:
    """What a reading rests on: the same words may mean something else where this differs."""
    says_it = RESULT in line.scope.registers and any(piece.text.lower() == RESULT for piece in line.pieces)
    known = [f"{line.scope.registers[name].kind} ${name}" for name in sorted({*line.named, *[RESULT] * says_it})]
    known += [f"it ${line.it}"] if line.it and line.points_back else []
    order = [*line.scope.registers]
    for name in (name for name in unnamed(line, reading) if name in order and name != line.scope.last):
        known.append(" ".join(["since", *(f"${each}" for each in order[order.index(name) :])]))
    return known + [f"last ${name}" for name in unnamed(line, reading) if name == line.scope.last]


def _alike(saved: list[str], now: list[str]) -> bool:
    """A kind may be known one day and not the next, as when a table has been moved away."""
    pairs = [(one.split(" "), other.split(" ")) for one, other in zip(saved, now, strict=False)]
    same = all(one[1:] == other[1:] and (one == other or "any" in (one[0], other[0])) for one, other in pairs)
    return same and len(saved) == len(now)


def to_save(entry: Entry, tools: Mapping[str, Signature]) -> Saved:
    exact = [*map(printer.line, entry.reading)]
    signatures = _signatures(entry.opcodes, tools)
    known = entry.known if entry.known or _takes_words_as_text(entry) else None
    return Saved(
        line=entry.span.source,
        exact=exact,
        known=known,
        checks=entry.checks,
        tools=signatures,
        confirmed=entry.confirmed,
    )


def _takes_words_as_text(entry: Entry) -> bool:
    """As `say hello` does. It would be read otherwise where a register has that name."""
    texts = (node for node in op.walk(entry.opcodes) if isinstance(node, op.Constant) and isinstance(node.value, str))
    return not set(map(printer.value, texts)) <= {piece.exact for piece in cut(entry.span.source)}


def _signatures(opcodes: Reading, tools: Mapping[str, Signature]) -> list[str]:
    used = {_as_used(node, tools[node.tool]) for node in op.walk(opcodes) if isinstance(node, op.Calling)}
    return sorted({str(tool) for tool in used if not tool.is_standard})


def _as_used(call: op.Calling, tool: Signature) -> Signature:
    """Of a server's tool, only the parameters that the call fills: harmless drift must not cost a reading."""
    if tool.server:
        with suppress(Problem):  # the checks report a call that does not fit
            return replace(tool, params=tuple(map(Param, bind(call, tool))))
    return tool
