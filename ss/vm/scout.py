"""A throwaway copy of the VM that runs ahead to find the calls that will be needed.

It runs the VM's own steps and can change nothing. An answer that has not arrived is unknown, and so is whatever is
made from it. It never guesses a branch: it skips the block and forgets all that the block may set. It stops where
a `halt` or `%fail` may come, so every call that it finds is one that the VM will make, unless an error ends the run.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from typing import Protocol

from ss import opcodes as op
from ss.compiler import instructions as ins
from ss.diagnostics import Problem, Span
from ss.effects import Effect, Signature
from ss.values import Value, to_text
from ss.vm.addresses import Address
from ss.vm.frames import Frame, Loop, State
from ss.vm.indexes import Indexes
from ss.vm.machine import Machine
from ss.vm.paths import Piece, written_paths
from ss.vm.registers import Registers, V
from ss.vm.skips import Skip, may_fail, register_set, rest_of_skill, rest_of_try, skip_at
from ss.vm.source import Evaluate, evaluator
from ss.vm.steps import FINISHED, WAITING

_LONGEST_COPIED = 500


class Unknown(Exception):
    """This value depends on an answer that has not arrived."""


class Enough(Exception):
    """The scout is to go no further."""


class Guide(Protocol):
    """The callbacks through which the scout reports each call that it reaches, and gets known results."""

    def meet(self, address: Address, effect: Effect, span: Span) -> Value:
        """Return an effect's result. Raises Unknown, Enough, or the Problem that it is known to end in."""
        ...

    def expect(self, tool: Signature | None, paths: list[list[str | None]], certain: bool) -> None:
        """Note a call whose arguments are unknown, or that may not happen. No tool means `infer`. May raise Enough.

        `paths` names each file that it changes, in pieces, with None for each unknown one.
        """


class _Foreseen(Registers):
    """The scout's registers. An unknown one is absent and raises Unknown, so the VM's steps need no test for it."""

    __slots__ = ("unknown",)

    def __init__(self, outer: Registers | None, indexes: Indexes) -> None:
        super().__init__(outer, indexes)
        self.unknown: set[str] = set()

    def __missing__(self, name: str) -> Value:
        if name in self.unknown:
            raise Unknown
        return super().__missing__(name)

    def __contains__(self, name: object) -> bool:
        return name in self.unknown or super().__contains__(name)

    def afford(self, value: V) -> V:
        if isinstance(value, (list, dict)) and len(value) > _LONGEST_COPIED:
            raise Unknown
        return value


def _forget(registers: Registers, name: str) -> None:
    assert isinstance(registers, _Foreseen)
    registers.pop(name, None)
    registers.unknown.add(name)


def _copy(state: State) -> State:
    """Copy the VM's state for the scout. It shares every value, so it copies one before it changes it."""
    copies: dict[int, Registers] = {}
    for registers in [*state.modules, *(frame.registers for frame in state.frames)]:
        if id(registers) not in copies:
            outer = None if registers.outer is None else copies[id(registers.outer)]
            copies[id(registers)] = _Foreseen(outer, registers.indexes)
            copies[id(registers)].update(registers)
    frames = [
        Frame(f.routine, copies[id(f.registers)], f.at, [Loop(o.items, o.span, o.start, o.turns) for o in f.loops])
        for f in state.frames
    ]
    return replace(state, frames=frames, modules=[copies[id(each)] for each in state.modules], outputs=[], trimmed={})


class Scout:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._steps = machine.steps
        self._summary: Callable[..., Skip] = cache(lambda summarize, *place: summarize(machine.steps, *place))
        self._may_fail = cache(may_fail)
        self._closures: dict[int, Evaluate] = {}

    @cached_property
    def _paths(self) -> dict[ins.Use, list[list[Piece]]]:
        return written_paths(self._steps.code.values())

    def scan(self, guide: Guide, budget: int) -> None:
        """Start at the effect that the VM is waiting for, and take at most `budget` steps."""
        state = _copy(self._machine.state)
        with suppress(Enough, Problem):
            for _ in range(budget):
                frame = state.frames[-1]
                if frame.routine is None and frame.at >= self._steps.linked.finish:
                    return
                try:
                    self._step(state, frame, guide)
                except Problem as problem:
                    self._machine.catch(state, problem)

    def _step(self, state: State, frame: Frame, guide: Guide) -> None:
        try:
            after = self._steps.steps[frame.routine][frame.at](state, frame)
        except Unknown:
            if not self._leave_try(state, guide, begun=False):
                self._pass(state, frame, guide)
            return
        if after >= 0:
            frame.at = after
        elif after == WAITING and state.waiting:
            address, span = self._machine.addresses.of(state), self._machine.span_of(state)
            try:
                self._steps.receive(state, guide.meet(address, state.waiting, span))
            except Unknown:
                if not self._leave_try(state, guide, begun=True):
                    self._lose_result(frame)
        elif after == FINISHED:
            raise Enough

    def _instruction(self, frame: Frame) -> ins.Instruction:
        return self._steps.code[frame.routine][frame.at]

    def _leave_try(self, state: State, guide: Guide, begun: bool) -> bool:
        """Inside a `try`, an unknown step may go to `on error`, which is a branch: skip the rest of both.

        False if there is no `try`. `begun` says that the guide has met the current instruction already.
        """
        depth = next((at for at, frame in enumerate(state.frames) if self._instruction(frame).handler), None)
        if depth is None:
            return False
        for at in reversed(range(depth, len(state.frames))):
            frame = state.frames[at]
            if name := register_set(self._instruction(frame)):
                _forget(frame.registers, name)
            skip = self._summary(
                rest_of_skill if at > depth else rest_of_try, frame.routine, frame.at, frame.at + begun
            )
            self._assume(skip, state, frame, guide)
            begun = True  # each frame below is in the middle of a call
        del state.frames[depth + 1 :]
        self._go_past(skip, state, frame)
        return True

    def _lose_result(self, frame: Frame) -> None:
        if name := register_set(self._instruction(frame)):
            _forget(frame.registers, name)
        frame.at += 1

    def _pass(self, state: State, frame: Frame, guide: Guide) -> None:
        """Get past an instruction that needs an unknown value."""
        if self._may_fail(instruction := self._instruction(frame)):
            raise Enough
        match instruction:
            case ins.Branch() | ins.LoopStart():
                self._assume(skip := self._summary(skip_at, frame.routine, frame.at), state, frame, guide)
                self._go_past(skip, state, frame)
            case ins.Invoke():
                registers = _Foreseen(state.modules[instruction.routine[0]], frame.registers.indexes)
                for name, node in instruction.arguments.items():
                    try:
                        registers[name] = self._value(node, frame)
                    except Unknown:
                        _forget(registers, name)
                state.frames.append(Frame(instruction.routine, registers))
            case ins.Return():
                state.frames.pop()
                self._lose_result(state.frames[-1])
            case _:
                if isinstance(instruction, ins.Append):
                    _forget(frame.registers.home(instruction.target.name), instruction.target.name)
                elif isinstance(instruction, (ins.Use, ins.Ask)):
                    self._expect(instruction, frame, guide, certain=True)
                self._lose_result(frame)

    def _assume(self, skip: Skip, state: State, frame: Frame, guide: Guide) -> None:
        """Allow for all that the skipped code may do."""
        if skip.halts:
            raise Enough
        for module, name in skip.appends:
            _forget(frame.registers.home(name) if module is None else state.modules[module], name)
        for name in skip.sets:
            _forget(frame.registers, name)
        for call, own in skip.calls:
            self._expect(call, frame if own else None, guide, certain=call is self._instruction(frame))

    def _go_past(self, skip: Skip, state: State, frame: Frame) -> None:
        if skip.resume is None:
            state.frames.pop()
            self._lose_result(state.frames[-1])
        else:
            frame.at, frame.loops = skip.resume, frame.loops[: skip.loops]

    def _expect(self, call: ins.Use | ins.Ask, frame: Frame | None, guide: Guide, certain: bool) -> None:
        def piece(part: Piece) -> str | None:
            if isinstance(part, (str, op.Constant)):
                return to_text(part if isinstance(part, str) else part.value)
            with suppress(Unknown, Problem):
                return None if frame is None else to_text(self._value(part, frame))
            return None

        if isinstance(call, ins.Ask):
            guide.expect(None, [], certain)
            return
        guide.expect(call.tool, [[*map(piece, path)] for path in self._paths.get(call, [])], certain)

    def _value(self, node: op.Expr | op.Mention, frame: Frame) -> Value:
        if id(node) not in self._closures:
            whole = op.Template(parts=(node,)) if isinstance(node, op.Mention) else node
            self._closures[id(node)] = evaluator(whole)
        return self._closures[id(node)](frame.registers)
