"""The scout's registers, in which a value may be unknown."""

from ss.lang.values import Value
from ss.vm.indexes import Indexes
from ss.vm.registers import Registers, V
from ss.vm.scout.abstract_values import UNSET, Sketch, known, widened

_LONGEST_COPIED = 500


class Unknown(Exception):
    """This value depends on an answer that has not arrived."""


class Enough(Exception):
    """The scout is to go no further."""


class ScoutRegisters(Registers):
    """An unknown register is absent and raises Unknown, so the VM's steps need no test for it."""

    __slots__ = ("sketches",)

    def __init__(self, outer: Registers | None, indexes: Indexes, sketches: dict[str, Sketch] | None = None) -> None:
        super().__init__(outer, indexes)
        self.sketches = sketches or {}

    def __missing__(self, name: str) -> Value:
        if (sketch := self.sketches.get(name)) is None:
            return super().__missing__(name)
        if sketch.kind != "known":
            raise Unknown
        return sketch.value

    def __contains__(self, name: object) -> bool:
        return name in self.sketches or super().__contains__(name)

    def afford(self, value: V) -> V:
        if isinstance(value, (list, dict)) and len(value) > _LONGEST_COPIED:
            raise Unknown
        return value


def sketch_of(registers: Registers | None, name: str) -> Sketch:
    """What is known of a register, in this scope or one around it."""
    while isinstance(registers, ScoutRegisters):
        if dict.__contains__(registers, name):
            return known(registers[name])
        if name in registers.sketches:
            return registers.sketches[name]
        registers = registers.outer
    return UNSET


def forget(registers: Registers, name: str, sketch: Sketch) -> None:
    """Make a register unknown, but for its sketch."""
    assert isinstance(registers, ScoutRegisters)
    registers.pop(name, None)
    registers.sketches[name] = widened(sketch)
