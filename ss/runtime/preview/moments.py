"""The values at one line and turn of a past run. The run is replayed from its journal as far as that."""

from dataclasses import dataclass, field, replace

from ss.lang import opcodes as op
from ss.lang.compiler.blocks import ARMS, LOOPS, OPENERS
from ss.lang.compiler.checks import changed_by
from ss.lang.compiler.program import DecodedProgram, Line
from ss.lang.values import Value
from ss.runtime.preview.probes import Probes
from ss.vm.machine import Machine


@dataclass(slots=True)
class Moment:
    """One time that a line ran. `turn` counts those from 1."""

    line: int
    turn: int
    turns: int = 0  # how many there were in all
    before: dict[str, Value] = field(default_factory=dict)  # the registers that the line reads, and its loops' items
    after: dict[str, Value] = field(default_factory=dict)  # those that it sets. None are here if it did not finish
    machine: Machine | None = None

    def watched(self, program: DecodedProgram) -> DecodedProgram:
        """The program with probes around the line. They are pure, so every call keeps its place in the journal."""
        probes, tools, lines = Probes(), program.main.tools(program.builtins), program.main.lines
        own = [at for at, each in enumerate(lines) if each.span.line == self.line and each.opcode.op != "END"]
        if not own:
            return program
        first, last = own[0], max(at for at, each in enumerate(lines) if each.span.line == self.line)
        opcodes, span = [each.opcode for each in lines[first : last + 1]], lines[first].span
        is_header = opcodes[-1].op in (*OPENERS, *ARMS)  # then a turn is each time that its block is entered
        read = [
            *_items_around(lines[: last + is_header]),
            *(name for each in opcodes for name in op.registers_read(each)),
        ]
        changed = (changed_by(each, tools) for each in opcodes)
        made = [*(each.name for each in changed if each), *(o.name for o in opcodes if isinstance(o, op.Input))]
        start = Line(span, probes.call(lambda _: self._begin(read)))
        if is_header and opcodes[-1].op != "IF":
            return probes.program(program, [*lines[: last + 1], start, *lines[last + 1 :]])
        end = replace(start, opcode=probes.call(lambda _: self._end(made)))
        first += opcodes[0].op in ARMS
        closing = last + 1 - (opcodes[0].op in ARMS and opcodes[-1].op == "END")
        return probes.program(program, [*lines[:first], start, *lines[first:closing], end, *lines[closing:]])

    def _values(self, names: list[str]) -> dict[str, Value]:
        assert self.machine
        registers = self.machine.state.frames[-1].registers
        return {name: home[name] for name in names if name in (home := registers.home(name))}

    def _begin(self, names: list[str]) -> None:
        self.turns += 1
        if self.turn == self.turns:
            self.before = self._values(names)

    def _end(self, names: list[str]) -> None:
        if self.turn == self.turns:
            self.after = self._values(names)


def _items_around(lines: list[Line]) -> list[str]:
    """The items of the loops that are open after these lines."""
    open_blocks: list[op.Opcode] = []
    for line in lines:
        if line.opcode.op in OPENERS:
            open_blocks.append(line.opcode)
        elif line.opcode.op == "END":
            open_blocks.pop()
    return [each.name for each in open_blocks if each.op in LOOPS and isinstance(each, op.ForEach)]
