"""The VM's state. It is plain data, so it can be copied."""

from dataclasses import dataclass, field

from ss.lang.diagnostics import Span
from ss.lang.effects import Effect, UseTool
from ss.lang.values import Value
from ss.vm.flow import Routine
from ss.vm.registers import Registers


@dataclass(slots=True)
class Loop:
    items: list[Value] | None  # None: a `while`
    span: Span
    start: int  # the instruction that began it
    turns: int = 0


@dataclass(slots=True)
class Frame:
    """One entry of the call stack. `at` is its instruction pointer."""

    routine: Routine
    registers: Registers
    at: int = 0
    loops: list[Loop] = field(default_factory=list)


@dataclass(slots=True)
class State:
    frames: list[Frame]
    modules: list[Registers]
    inputs: dict[str, Value]
    first: int | None = None  # how many items an outermost `for each` takes, in a trial run
    trimmed: dict[Span, int] = field(default_factory=dict)  # the loops cut short, and how long they were
    outputs: list[tuple[Span, UseTool]] = field(default_factory=list)
    delivered: int = 0
    fuel: int = 0  # steps left before the VM next pauses
    waiting: Effect | None = None

    def outermost_loop(self) -> Loop | None:
        """The outermost `for each` that is running, in any frame."""
        return next((loop for frame in self.frames for loop in frame.loops if loop.items is not None), None)
