"""The virtual machine.

It does no I/O: `run` goes on until it needs the outside world and returns that need as an effect, and the caller
answers with `give` or `fail`. Given the same answers, it always does the same. Skill calls use no Python recursion.
"""

import re
from dataclasses import replace
from typing import cast

from ss.lang import limits, values
from ss.lang import opcodes as op
from ss.lang.compiler.instructions import Deliver, Instruction, Linked, LoopStart
from ss.lang.diagnostics import Fatal, Problem, Span
from ss.lang.effects import Effect
from ss.lang.hints import needs_option
from ss.lang.values import Value
from ss.vm.addresses import Address, Addresses
from ss.vm.frames import Frame, State
from ss.vm.indexes import Indexes
from ss.vm.operations import spelling
from ss.vm.registers import Registers
from ss.vm.steps import FINISHED, PAUSED, WAITING, Steps

_STEPS_BETWEEN_PAUSES = 20_000
_LOOPS_NAMED = 3


class Machine:
    def __init__(
        self, linked: Linked, inputs: dict[str, Value], max_steps: int = limits.STEPS, first: int | None = None
    ) -> None:
        self.steps = Steps(linked)
        indexes = Indexes()
        modules = [Registers(None, indexes) for _ in range(linked.modules)]
        self.state = State([Frame(None, modules[0])], modules, inputs, first)
        self.addresses = Addresses(self.steps)
        self.max_steps = max_steps
        self.finished = False
        self._granted = 0

    def run(self) -> Effect | None:
        """Run to the next effect, and return it.

        None means that it has finished, or has paused so that a long loop can be interrupted.
        """
        state = self.state
        if state.fuel <= 0:
            self._refuel()
        while True:
            frame = state.frames[-1]
            steps, at = self.steps.steps[frame.routine], frame.at
            try:
                while at >= 0:
                    at = steps[at](state, frame)
            except Problem as problem:
                frame.at = at
                self.fail(problem)
                continue
            except MemoryError:
                frame.at = at  # so that the error has its line
                raise
            if at in (WAITING, PAUSED, FINISHED):
                self.finished = at == FINISHED
                return state.waiting

    def _refuel(self) -> None:
        if self._granted > self.max_steps:
            title = f"The program has taken {self.max_steps:,} steps (loop turns and skill calls), which is the limit."
            hint = "Check that each `while` can become false. If the work is really this long, raise --max-steps."
            loops = self.state.frames[-1].loops
            raise Fatal(title, needs_option(hint, "--max-steps NUMBER"), loops[-1].span if loops else self.span)
        self.state.fuel = min(_STEPS_BETWEEN_PAUSES, self.max_steps + 1 - self._granted)
        self._granted += self.state.fuel

    def give(self, value: Value) -> None:
        """Answer the pending effect with its result."""
        self.state.waiting = None
        self.steps.receive(self.state, value)

    def fail(self, problem: Problem) -> None:
        """Answer the pending effect with an error, which is raised here unless a `try` catches it."""
        self.catch(self.state, problem)

    def catch(self, state: State, problem: Problem) -> None:
        """Go to the nearest `on error`, or raise the problem with its line."""
        problem.locate(self.span_of(state))
        found = problem.diagnostic
        state.waiting = None
        if isinstance(problem, Fatal):
            raise problem
        for depth in reversed(range(len(state.frames))):
            frame = state.frames[depth]
            if handler := self._instruction(frame).handler:
                del state.frames[depth + 1 :], frame.loops[handler.loops :]
                frame.at, where = handler.to, found.span or Span("", 0)
                if handler.name:
                    caught: Value = {
                        "message": found.title,
                        "line": where.line,
                        "file": where.file,
                        "fix": str(found.hint),
                    }
                    frame.registers[handler.name] = caught
                return
        if rows := ", row ".join(self._rows(state)):
            problem.diagnostics = [replace(found, title=f"Row {rows}: {found.title}")]
        raise problem

    def _rows(self, state: State) -> list[str]:
        """The row that each loop over a table has reached, as in "3 of $orders". Of many loops, the innermost."""
        found = []
        for frame in state.frames:
            for loop in frame.loops:
                start = self.steps.code[frame.routine][loop.start]
                if loop.items and loop.turns and isinstance(loop.items[loop.turns - 1], dict):
                    assert isinstance(start, LoopStart)
                    is_named = isinstance(start.items, op.Register) and not start.items.name.startswith("#")
                    name = re.sub(r"\[\$#\d+\]", "[...]", spelling(start.items))
                    found.append(f"{loop.turns:,} of {name if is_named else f'the loop on line {loop.span.line}'}")
        return found[-_LOOPS_NAMED:]

    def _instruction(self, frame: Frame) -> Instruction:
        return self.steps.code[frame.routine][frame.at]

    @property
    def span(self) -> Span:
        """The line that is running."""
        return self.span_of(self.state)

    def span_of(self, state: State) -> Span:
        instruction = self._instruction(state.frames[-1])
        delivering = isinstance(instruction, Deliver) and state.delivered < len(state.outputs)
        return state.outputs[state.delivered][0] if delivering else instruction.span

    @property
    def address(self) -> Address:
        """The address of the effect that it is waiting for."""
        return self.addresses.of(self.state)

    @property
    def registers(self) -> dict[str, Value]:
        """The top-level registers of the user's file, as plain values."""
        own = {name: value for name, value in self.state.modules[-1].items() if not name.startswith("#")}
        return cast(dict[str, Value], values.plain(own))
