"""Each instruction becomes a closure that does its work and says which instruction is next."""

import re
from collections.abc import Callable
from typing import TypeAlias, assert_never

from ss import limits, values
from ss import opcodes as op
from ss.compiler import instructions as ins
from ss.diagnostics import Fatal, Problem
from ss.effects import AskModel, UseTool
from ss.vm.choices import settled
from ss.vm.evaluate import Evaluator, spelling
from ss.vm.frames import Frame, Loop, State
from ss.vm.registers import Registers

Step: TypeAlias = Callable[[State, Frame], int]

# A step returns one of these when it has set `frame.at` itself, or changed the frames.
SWITCHED, WAITING, PAUSED, FINISHED = -1, -2, -3, -4

_ATTACHMENT = re.compile(r'\{"type": "file", "name": ".{1,999}?", "mime_type": "[^"]{1,99}", "size": \d+, "data": "')


class Steps:
    """A linked program's instructions and their closures, by routine. The VM and the scout share them."""

    def __init__(self, linked: ins.Linked) -> None:
        self.linked = linked
        self.code: dict[tuple[int, str] | None, list[ins.Instruction]] = {None: linked.main}
        self.code.update(linked.routines.items())
        self.evaluator = Evaluator()
        self.steps = {key: [self._step(each, at) for at, each in enumerate(code, 1)] for key, code in self.code.items()}

    def _step(self, instruction: ins.Instruction, after: int) -> Step:
        match instruction:
            case ins.Enter():
                return self._enter(instruction, after)
            case ins.Set():
                return self._set(instruction, after)
            case ins.Append():
                return self._append(instruction, after)
            case ins.Jump():
                return self._jump(instruction, after)
            case ins.Branch():
                return self._branch(instruction, after)
            case ins.SkipIfSet():
                return self._skip_if_set(instruction, after)
            case ins.LoopStart():
                return self._loop_start(instruction, after)
            case ins.LoopTurn():
                return self._loop_turn(instruction, after)
            case ins.LoopEnd():
                return self._loop_end(instruction, after)
            case ins.Invoke():
                return self._invoke(instruction, after)
            case ins.Return():
                return self._return(instruction, after)
            case ins.Use():
                return self._use(instruction, after)
            case ins.Ask():
                return self._ask(instruction, after)
            case ins.TakeInput():
                return self._take_input(instruction, after)
            case ins.Default():
                return self._default(instruction, after)
            case ins.Hold():
                return self._hold(instruction, after)
            case ins.Halt():
                return self._halt(instruction, after)
            case ins.Deliver():
                return self._deliver(instruction, after)
            case _:
                assert_never(instruction)

    def _enter(self, enter: ins.Enter, after: int) -> Step:
        def step(state: State, frame: Frame) -> int:
            frame.registers = state.modules[enter.module]
            return after

        return step

    def _set(self, assign: ins.Set, after: int) -> Step:
        name, value = assign.target.name, self.evaluator.value(assign.value)
        if assign.target.path:
            return self._change(Registers.put, assign, after)

        def step(state: State, frame: Frame) -> int:
            registers = frame.registers
            registers[name] = value(registers)
            return after

        return step

    def _append(self, append: ins.Append, after: int) -> Step:
        return self._change(Registers.append, append, after)

    def _change(self, change: Callable[..., None], instruction: ins.Set | ins.Append, after: int) -> Step:
        name, value = instruction.target.name, self.evaluator.value(instruction.value)
        keys = [self.evaluator.value(key) for key in instruction.target.path]

        def step(state: State, frame: Frame) -> int:
            registers = frame.registers
            change(registers, name, [key(registers) for key in keys], value(registers))
            return after

        return step

    def _jump(self, jump: ins.Jump, after: int) -> Step:
        to = jump.to
        return lambda state, frame: to

    def _branch(self, branch: ins.Branch, after: int) -> Step:
        condition, to = self.evaluator.value(branch.condition), branch.to
        return lambda state, frame: after if condition(frame.registers) else to

    def _skip_if_set(self, skip: ins.SkipIfSet, after: int) -> Step:
        return lambda state, frame: skip.to if skip.name in frame.registers else after

    def _loop_start(self, start: ins.LoopStart, after: int) -> Step:
        items = self.evaluator.value(start.items) if start.items else None
        name, place = spelling(start.items), start.items if start.updated else None

        def step(state: State, frame: Frame) -> int:
            taken = values.to_list(given := items(frame.registers), name) if items else None
            if isinstance(place, op.Register) and taken is not given:  # it was JSON text
                keys = [self.evaluator.value(key)(frame.registers) for key in place.path]
                frame.registers.put(place.name, keys, taken)
            if state.first and taken and len(taken) > state.first and state.outermost_loop() is None:
                state.trimmed[start.span], taken = len(taken), taken[: state.first]
            frame.loops.append(Loop(taken, start.span, after - 1))
            return after

        return step

    def _loop_turn(self, turn: ins.LoopTurn, after: int) -> Step:
        name, top = turn.name or "", turn.to

        def step(state: State, frame: Frame) -> int:
            loop = frame.loops[-1]
            if (items := loop.items) is not None:
                if loop.turns == len(items):
                    return after
                frame.registers[name] = items[loop.turns]
            loop.turns += 1
            state.fuel -= 1
            if state.fuel > 0:
                return top
            frame.at = top
            return PAUSED

        return step

    def _loop_end(self, end: ins.LoopEnd, after: int) -> Step:
        def step(state: State, frame: Frame) -> int:
            frame.loops.pop()
            return after

        return step

    def _invoke(self, invoke: ins.Invoke, after: int) -> Step:
        arguments = [(name, self.evaluator.value(node)) for name, node in invoke.arguments.items()]

        def step(state: State, frame: Frame) -> int:
            if len(state.frames) > limits.CALL_DEPTH:
                title = f"Skills have called one another {limits.CALL_DEPTH:,} deep, which is the limit."
                raise Fatal(title, "A skill that calls itself needs an `if` that makes it stop.")
            registers = type(frame.registers)(state.modules[invoke.routine[0]])
            for name, value in arguments:
                registers[name] = value(frame.registers)
            frame.at = after - 1
            state.frames.append(Frame(invoke.routine, registers))
            state.fuel -= 1
            return SWITCHED if state.fuel > 0 else PAUSED

        return step

    def _return(self, leave: ins.Return, after: int) -> Step:
        value = self.evaluator.value(leave.value)

        def step(state: State, frame: Frame) -> int:
            result = value(frame.registers)
            state.frames.pop()
            self.receive(state, result)
            return SWITCHED

        return step

    def receive(self, state: State, value: values.Value) -> None:
        """Finish the call that the innermost frame is waiting at."""
        frame = state.frames[-1]
        call = self.code[frame.routine][frame.at]
        if isinstance(call, (ins.Invoke, ins.Use, ins.Ask)):
            frame.registers[call.result] = value
            frame.at += 1
        else:
            state.delivered += 1

    def _use(self, use: ins.Use, after: int) -> Step:
        arguments = self.evaluator.arguments(use.tool, use.arguments)

        def step(state: State, frame: Frame) -> int:
            state.waiting, frame.at = UseTool(use.tool, arguments(frame.registers)), after - 1
            return WAITING

        return step

    def _ask(self, ask: ins.Ask, after: int) -> Step:
        request, null = ask.request, op.Constant(value=None)
        parts = [self.evaluator.value(each or null) for each in (request.prompt, request.model, request.max_tokens)]

        held = (each.source for each in op.walk(request.shape) if isinstance(each, op.HeldChoiceShape))
        sources = {id(each): self.evaluator.value(each) for each in held}

        def step(state: State, frame: Frame) -> int:
            prompt, model, cap = (part(frame.registers) for part in parts)
            if not (prompt := values.to_text(prompt)).strip():
                raise Problem("This infer has an empty prompt.", 'Say what you want: infer "Summarise: $text"')
            if _ATTACHMENT.search(prompt):
                title = "This prompt holds a mail's attachment as raw data, which the model cannot read."
                raise Problem(title, "Give it $mail.text. For the attachments' words too: %read $path attachments=true")
            most = None if cap is None else values.to_whole(cap)
            if most is not None and most < 1:
                raise Problem(f"max_tokens is {most}, which leaves no room for an answer.", "Try max_tokens=200.")
            if (shape := request.shape) and sources:
                shape = settled(shape, lambda source: sources[id(source)](frame.registers))
            named = None if model is None else values.to_text(model)
            state.waiting = AskModel(prompt, shape, named, most, request.confidence)
            frame.at = after - 1
            return WAITING

        return step

    def _take_input(self, take: ins.TakeInput, after: int) -> Step:
        def step(state: State, frame: Frame) -> int:
            if take.name not in state.inputs:
                return after
            frame.registers[take.name] = state.inputs[take.name]
            return take.to

        return step

    def _default(self, default: ins.Default, after: int) -> Step:
        evaluate = self.evaluator.value(default.value)

        def step(state: State, frame: Frame) -> int:
            value = evaluate(frame.registers)
            frame.registers[default.name] = None if value is None else values.as_input(value, default.type)
            return after

        return step

    def _hold(self, hold: ins.Hold, after: int) -> Step:
        output = hold.output
        tool = hold.write if output.file else hold.show
        given = {"path": output.file, "data": output.value} if output.file else {"value": output.value}
        evaluate = self.evaluator.arguments(tool, given)

        def step(state: State, frame: Frame) -> int:
            arguments = evaluate(frame.registers)
            if output.as_json:
                arguments["value"] = values.to_json(arguments["value"])
            state.outputs.append((hold.span, UseTool(tool, arguments)))
            return after

        return step

    def _halt(self, halt: ins.Halt, after: int) -> Step:
        def step(state: State, frame: Frame) -> int:
            state.frames[:] = [Frame(None, state.frames[0].registers, self.linked.finish)]
            return SWITCHED

        return step

    def _deliver(self, deliver: ins.Deliver, after: int) -> Step:
        def step(state: State, frame: Frame) -> int:
            frame.at = after - 1
            if state.delivered == len(state.outputs):
                return FINISHED
            state.waiting = state.outputs[state.delivered][1]
            return WAITING

        return step
