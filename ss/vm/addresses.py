"""Where in a run an effect happens: each frame's line and loop turns.

No two effects of a run share an address, and addresses sort in the order that the run reaches them. They are made of
source lines, not instruction numbers, because journals store them and must outlive changes to the linker.
"""

from collections import Counter
from typing import TypeAlias

from ss.lang.compiler import instructions as ins
from ss.vm.flow import Routine
from ss.vm.frames import State
from ss.vm.steps import Steps

Address: TypeAlias = tuple[int, ...]


class Addresses:
    """Computes the address of the effect at which a state is waiting."""

    def __init__(self, steps: Steps) -> None:
        self._sites: dict[Routine, dict[int, Address]] = {}
        self._modules: dict[int, int] = {}
        for routine, code in steps.code.items():
            sites = self._sites[routine] = {}
            module, earlier = 0, Counter[tuple[int, int]]()
            for at, instruction in enumerate(code):
                if isinstance(instruction, ins.Enter):  # outputs are worked out after every file's top level
                    module = instruction.module + steps.linked.modules * (at >= steps.linked.finish)
                elif isinstance(instruction, ins.LoopStart) and not instruction.in_expression:
                    sites[at] = (instruction.span.line, 1)
                elif isinstance(instruction, (ins.Invoke, ins.Use, ins.Ask, ins.LoopStart)):
                    line = instruction.span.line
                    sites[at] = (line, 0, earlier[module, line])
                    earlier[module, line] += 1
                    if routine is None:
                        self._modules[at] = module
        self._last = 2 * steps.linked.modules

    def of(self, state: State) -> Address:
        if (module := self._modules.get(state.frames[0].at)) is None:
            return (self._last, state.delivered)
        address = [module]
        for frame in state.frames:
            for loop in frame.loops:
                address += (*self._sites[frame.routine][loop.start], loop.turns)
            address += self._sites[frame.routine][frame.at]
        return tuple(address)
