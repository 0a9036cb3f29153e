"""A throwaway copy of the VM that runs ahead to find the calls that will be needed.

It runs the VM's own steps and can change nothing. An answer that has not arrived is unknown, and so is whatever is
made from it. It never guesses a branch: it skips the block and forgets all that the block may set. It stops where
a `halt` or a tool that always fails may come. After a line that may refuse an unknown value it holds back every call,
until a loop around that line begins another turn. So a call that it starts is one that the VM will make, unless
another call fails, or an earlier turn of its loop does.
"""

from collections.abc import Callable, Collection, Hashable
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Protocol

from ss.lang import file_names
from ss.lang import opcodes as op
from ss.lang.compiler import instructions as ins
from ss.lang.diagnostics import Problem, Span
from ss.lang.effects import AskModel, Effect, Signature
from ss.lang.values import Value, to_text
from ss.vm.addresses import Address
from ss.vm.flow import register_set
from ss.vm.frames import Frame, Loop, State
from ss.vm.machine import Machine
from ss.vm.registers import Registers
from ss.vm.scout.abstract_values import ANY, UNSET, Sketch, grown, of_answer, of_result
from ss.vm.scout.failures import AbstractEvaluator
from ss.vm.scout.paths import Name, Piece, written_paths
from ss.vm.scout.registers import Enough, ScoutRegisters, Unknown, forget, sketch_of
from ss.vm.scout.skips import Skip, calls_fail, rest_of_skill, rest_of_try, skip_at
from ss.vm.scout.survey import RETURNED, Sketches, Survey
from ss.vm.steps import FINISHED, WAITING


class Guide(Protocol):
    """The callbacks through which the scout reports each call that it reaches, and gets known results."""

    def meet(self, address: Address, effect: Effect, span: Span, held_back: bool) -> Value:
        """Return an effect's result. Raises Unknown, Enough, or the Problem that it is known to end in.

        A call that is `held_back` must not be started.
        """
        ...

    def accepts(self, tool: Signature, known: dict[str, Value]) -> bool:
        """Whether a tool with these arguments takes whatever the others turn out to be."""
        ...

    def expect(self, tool: Signature | None, paths: list[list[str | None]], certain: bool) -> None:
        """Note a call whose arguments are unknown, or that may not happen. No tool means `infer`. May raise Enough.

        `paths` names each file that it changes, in pieces, with None for each unknown one.
        """


def _copy(state: State) -> State:
    """Copy the VM's state for the scout. It shares every value, so it copies one before it changes it."""
    copies: dict[int, Registers] = {}
    for registers in [*state.modules, *(frame.registers for frame in state.frames)]:
        if id(registers) not in copies:
            outer = None if registers.outer is None else copies[id(registers.outer)]
            copies[id(registers)] = ScoutRegisters(outer, registers.indexes)
            copies[id(registers)].update(registers)
    frames = [
        Frame(f.routine, copies[id(f.registers)], f.at, [Loop(o.items, o.span, o.start, o.turns) for o in f.loops])
        for f in state.frames
    ]
    return replace(state, frames=frames, modules=[copies[id(each)] for each in state.modules], outputs=[], trimmed={})


def _result_of(effect: Effect) -> Sketch:
    return of_answer(effect.shape, effect.confidence) if isinstance(effect, AskModel) else of_result(effect.tool)


def _append_unknown(registers: Registers, name: str) -> None:
    forget(registers, name, grown(sketch_of(registers, name)))


def _open_loops(state: State) -> list[Loop]:
    return [loop for frame in state.frames for loop in frame.loops]


def _survey_key(skip: Skip, frame: Frame) -> Hashable:
    """All that a block's survey depends on. None if that includes a skill, or the parts of a list or record."""
    if skip.names is None:
        return None
    read = [sketch_of(frame.registers, name) for name in skip.names]
    if any(each.item or each.fields or isinstance(each.value, (list, dict)) for each in read):
        return None
    return id(skip), *((each.kind, each.least, type(each.value), each.value) for each in read)


class Scout:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._steps = machine.steps
        self._summary: Callable[..., Skip] = cache(lambda summarize, *place: summarize(machine.steps, *place))
        self._calls_fail = cache(partial(calls_fail, machine.steps))
        self._evaluator = AbstractEvaluator(machine.steps.tools)
        self._steps_left = 0
        self._surveyed: dict[Hashable, tuple[Sketches, bool, int]] = {}  # what is set, whether it may fail, and steps
        self._held_in: list[tuple[Loop, int]] = []  # the loops around the last line that may fail, and their turns

    @cached_property
    def _paths(self) -> dict[ins.Use, list[list[Piece]]]:
        return written_paths(self._steps.code.values())

    def scan(self, guide: Guide, budget: int) -> None:
        """Start at the effect that the VM is waiting for, and take at most `budget` steps."""
        state, self._steps_left = _copy(self._machine.state), budget
        with suppress(Enough, Problem):
            while (frame := state.frames[-1]).routine or frame.at < self._steps.linked.finish:
                self._count_step()
                try:
                    self._step(state, frame, guide)
                except Problem as problem:
                    self._machine.catch(state, problem)
        self._held_in, self._surveyed = [], {}

    def _count_step(self, steps: int = 1) -> None:
        self._steps_left -= steps
        if self._steps_left < 0:
            raise Enough

    def _survey(self, guide: Guide, appended: Collection[str] = ()) -> Survey:
        return Survey(self._steps, self._evaluator, guide.accepts, self._count_step, appended)

    def _hold_back_if_fallible(self, may_fail: bool, state: State) -> None:
        """If the code just surveyed may fail, hold back what follows it. An earlier hold, if any, stays."""
        if may_fail and not self._holds_back(state):
            self._held_in = [(loop, loop.turns) for loop in _open_loops(state)]
            if not self._held_in:
                raise Enough

    def _holds_back(self, state: State) -> bool:
        """Whether a line that may fail lies behind, with no new turn since of a loop that is around both places."""
        if not self._held_in:
            return False
        around = [then for then, now in zip(self._held_in, _open_loops(state), strict=False) if then[0] is now]
        if not around:
            raise Enough
        return all(loop.turns == turns for loop, turns in around)

    def _step(self, state: State, frame: Frame, guide: Guide) -> None:
        try:
            after = self._steps.steps[frame.routine][frame.at](state, frame)
        except Unknown:
            if not self._leave_try(state, guide, begun=False):
                self._pass(state, frame, guide)
            return
        if after >= 0:
            frame.at = after
        elif after == WAITING and (effect := state.waiting):
            address, span = self._machine.addresses.of(state), self._machine.span_of(state)
            try:
                self._steps.receive(state, guide.meet(address, effect, span, self._holds_back(state)))
            except Unknown:
                if not self._leave_try(state, guide, begun=True):
                    self._forget_result(frame, _result_of(effect))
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
        while len(state.frames) > depth + 1:  # the `try` catches whatever fails in these skills
            frame = state.frames[-1]
            skip = self._summary(rest_of_skill, frame.routine, frame.at, frame.at + begun)
            self._grow(skip, state, frame)
            self._assume(skip, frame, guide, {})
            state.frames.pop()
            begun = True  # each frame below is in the middle of a call
        frame = state.frames[-1]
        self._skip(self._summary(rest_of_try, frame.routine, frame.at, frame.at + begun), state, frame, guide)
        return True

    def _forget_result(self, frame: Frame, result: Sketch) -> None:
        if name := register_set(self._instruction(frame)):
            forget(frame.registers, name, result)
        frame.at += 1

    def _pass(self, state: State, frame: Frame, guide: Guide) -> None:
        """Get past an instruction that needs an unknown value."""
        if self._calls_fail(instruction := self._instruction(frame)):
            raise Enough
        if isinstance(instruction, (ins.Branch, ins.LoopStart)):
            self._skip(self._summary(skip_at, frame.routine, frame.at), state, frame, guide)
            return
        survey = self._survey(guide)
        result = survey.line(instruction, frame.registers)
        match instruction:
            case ins.Invoke():
                registers = ScoutRegisters(state.modules[instruction.routine[0]], frame.registers.indexes)
                for name, node in instruction.arguments.items():
                    if (given := survey.argument(node, frame.registers)).kind == "known":
                        registers[name] = given.value
                    else:
                        forget(registers, name, given)
                state.frames.append(Frame(instruction.routine, registers))
            case ins.Return():
                state.frames.pop()
                self._forget_result(state.frames[-1], result)
            case _:
                if isinstance(instruction, ins.Append):
                    _append_unknown(frame.registers.home(instruction.target.name), instruction.target.name)
                elif isinstance(instruction, (ins.Use, ins.Ask)):
                    self._expect(instruction, frame, guide, certain=True)
                self._forget_result(frame, result)
        self._hold_back_if_fallible(survey.may_fail, state)

    def _skip(self, skip: Skip, state: State, frame: Frame, guide: Guide) -> None:
        """Go past code that may or may not run, from the current instruction on."""
        self._grow(skip, state, frame)
        left, may_fail = self._survey_block(skip, state, frame, guide)
        self._assume(skip, frame, guide, left)
        if skip.resume is None:
            state.frames.pop()
            self._forget_result(state.frames[-1], left.get(RETURNED, ANY))
        else:
            frame.at, frame.loops = skip.resume, frame.loops[: skip.loops]
        self._hold_back_if_fallible(may_fail, state)

    def _survey_block(self, skip: Skip, state: State, frame: Frame, guide: Guide) -> tuple[Sketches, bool]:
        """What skipped code sets, and whether it may fail. Turns of a loop that look the same share one survey."""
        key = _survey_key(skip, frame)
        if key in self._surveyed:
            left, may_fail, steps = self._surveyed[key]
            self._count_step(steps)
            return left, may_fail
        survey, before = self._survey(guide, {name for _, name in skip.appends}), self._steps_left
        left = survey.block(frame.routine, frame.at, skip.resume, frame.registers, state.modules)
        if key:
            self._surveyed[key] = left, survey.may_fail, before - self._steps_left
        return left, survey.may_fail

    def _grow(self, skip: Skip, state: State, frame: Frame) -> None:
        """Allow for the skipped code's appends, or stop if it may end the run."""
        if skip.halts:
            raise Enough
        for module, name in skip.appends:
            _append_unknown(frame.registers.home(name) if module is None else state.modules[module], name)

    def _assume(self, skip: Skip, frame: Frame, guide: Guide, left: dict[str, Sketch]) -> None:
        """Allow for all that the skipped code may set and call. `left` has the sketches of what it sets."""
        here = self._instruction(frame)
        for name in filter(None, {*skip.sets, register_set(here), here.handler and here.handler.name}):
            forget(frame.registers, name, left.get(name, UNSET))
        for call, own in skip.calls:
            self._expect(call, frame if own else None, guide, certain=call is here)

    def _expect(self, call: ins.Use | ins.Ask, frame: Frame | None, guide: Guide, certain: bool) -> None:
        def piece(part: Piece) -> str | None:
            if isinstance(part, Name):
                return text if (text := piece(part.part)) and file_names.path_of({0}, text) == text else None
            if isinstance(part, (str, op.Constant)):
                return to_text(part if isinstance(part, str) else part.value)
            with suppress(Unknown, Problem):
                return None if frame is None else to_text(self._evaluator.value(part, frame.registers))
            return None

        if isinstance(call, ins.Ask):
            guide.expect(None, [], certain)
            return
        guide.expect(call.tool, [[*map(piece, path)] for path in self._paths.get(call, [])], certain)
