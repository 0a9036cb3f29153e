"""Each instruction becomes a function that does its work and says which instruction is next."""

import re
from collections.abc import Callable
from functools import partial
from typing import TypeAlias, assert_never, cast

from ss.lang import limits, values
from ss.lang import opcodes as op
from ss.lang.compiler import instructions as ins
from ss.lang.compiler.link import DISCARD, HALTED
from ss.lang.diagnostics import Fatal, Problem
from ss.lang.effects import AskModel, Examples, UseTool
from ss.vm import hot
from ss.vm.choices import settled
from ss.vm.examples import accuracy_in, examples_in, prompt_pieces
from ss.vm.flow import Routine, names_in
from ss.vm.frames import Frame, Loop, State
from ss.vm.operations import spelling
from ss.vm.registers import Registers
from ss.vm.source import Source, arguments_of, evaluator

Step: TypeAlias = Callable[[State, Frame], int]
_Learning: TypeAlias = Callable[[Registers, op.Shape | None], tuple[Examples, float | None]]

# A step returns one of these when it has set `frame.at` itself, or changed the frames.
SWITCHED, WAITING, PAUSED, FINISHED = -1, -2, -3, -4

_COLD_TURNS = 100  # before a loop is worth joining
_ATTACHMENT = re.compile(r'\{"type": "file", "name": ".{1,999}?", "mime_type": "[^"]{1,99}", "size": \d+, "data": "')


class Steps:
    """A linked program's instructions and their functions, by routine. The VM and the scout share them."""

    def __init__(self, linked: ins.Linked) -> None:
        self.linked, self.tools = linked, linked.pure
        self._evaluator = partial(evaluator, self.tools)
        self.code: dict[Routine, list[ins.Instruction]] = {None: linked.main}
        self.code.update(linked.routines.items())
        self.outlive_failure = False  # whether someone reads the top-level registers after an error, as the repl does
        self.joins_loops = True  # a joined loop keeps registers to itself, where nobody can look at them
        self.steps: dict[Routine, list[Step]] = {
            key: [partial(self._first_step, at) for at in range(len(code))] for key, code in self.code.items()
        }

    def _first_step(self, at: int, state: State, frame: Frame) -> int:
        """An instruction is compiled when it is first reached."""
        self.steps[frame.routine][at] = step = self._step(self.code[frame.routine][at], at + 1)
        return step(state, frame)

    def _step(self, instruction: ins.Instruction, after: int) -> Step:
        match instruction:
            case ins.Enter():
                return self._enter(instruction, after)
            case ins.Set() | ins.Append():
                return self._change(instruction, after)
            case ins.Jump(to=to):
                return lambda state, frame: to
            case ins.Branch(to=to):
                condition = self._evaluator(instruction.condition)
                return lambda state, frame: after if condition(frame.registers) else to
            case ins.SkipIfSet(name=name, to=to):
                return lambda state, frame: to if name in frame.registers else after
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

    def _change(self, change: ins.Set | ins.Append, after: int) -> Step:
        source = Source(self.tools)
        step: Step = source.function("state, frame", ["r = frame.registers", *source.change(change), f"return {after}"])
        return step

    def _loop_start(self, start: ins.LoopStart, after: int) -> Step:
        items = self._evaluator(start.items) if start.items else None
        name, place = spelling(start.items), start.items if start.updated else None
        keys = [*map(self._evaluator, place.path)] if isinstance(place, op.Register) else []

        def step(state: State, frame: Frame) -> int:
            taken = values.to_list(given := items(frame.registers), name) if items else None
            if state.first and taken and len(taken) > state.first and state.outermost_loop() is None:
                state.trimmed[start.span], taken = len(taken), taken[: state.first]
            # It was JSON text, or a trial has cut it short: later lines must meet no row that was not updated.
            if isinstance(place, op.Register) and taken is not given:
                frame.registers.put(place.name, [key(frame.registers) for key in keys], taken)
            frame.loops.append(Loop(taken, start.span, after - 1))
            return after

        return step

    def _loop_turn(self, turn: ins.LoopTurn, after: int) -> Step:
        name, top = turn.name or "", turn.to
        cold, many = _COLD_TURNS, cast(hot.Turns | None, None)

        def step(state: State, frame: Frame) -> int:
            nonlocal cold, many
            loop = frame.loops[-1]
            if loop.turns and type(frame.registers) is Registers:  # the scout counts its steps, and takes each alone
                if (cold := cold - 1) == 0 and self.joins_loops:
                    many = hot.joined(self.tools, self.code[frame.routine], after - 1, frame.registers)
                if many and (to := many(state, frame.registers, loop)) is not None:
                    return to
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
        arguments = [(name, self._evaluator(node)) for name, node in invoke.arguments.items()]
        moves = self._moves_argument(invoke)
        private = moves and not (self.outlive_failure or {invoke.result, HALTED} & self._seen_by(invoke.routine))

        def step(state: State, frame: Frame) -> int:
            if len(state.frames) > limits.CALL_DEPTH:
                title = f"Skills have called one another {limits.CALL_DEPTH:,} deep, which is the limit."
                raise Fatal(title, "A skill that calls itself needs an `if` that makes it stop.")
            registers = type(frame.registers)(state.modules[invoke.routine[0]], frame.registers.indexes)
            for name, value in arguments:
                registers[name] = value(frame.registers)
            if moves and (private or frame.routine) and invoke.result in frame.registers:
                frame.registers[invoke.result] = None
            frame.at = after - 1
            state.frames.append(Frame(invoke.routine, registers))
            state.fuel -= 1
            return SWITCHED if state.fuel > 0 else PAUSED

        return step

    def _moves_argument(self, invoke: ins.Invoke) -> bool:
        """Whether the result's register is an argument too, and can be cleared, as no `on error` needs its value.

        In `$list = %longer $list`, the skill can then add to the list without copying it.
        """
        given = (each.name for each in invoke.arguments.values() if isinstance(each, op.Register))
        return invoke.result in given and not invoke.handler

    def _seen_by(self, first: tuple[int, str]) -> set[str]:
        """The top-level names that a skill, or one that it calls, may use. A `halt` goes on to the outputs."""
        seen, routines = set[str](), [first]
        for routine in routines:
            code = self.linked.routines[routine]
            seen |= names_in(*code) - self.linked.parameters[routine]
            routines += {each.routine for each in code if isinstance(each, ins.Invoke)} - {*routines}
        return seen

    def _return(self, leave: ins.Return, after: int) -> Step:
        value = self._evaluator(leave.value)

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
            frame.registers[call.result] = None if call.result == DISCARD else value
            frame.at += 1
        else:
            state.delivered += 1

    def _use(self, use: ins.Use, after: int) -> Step:
        arguments = arguments_of(self.tools, use.tool, use.arguments)

        def step(state: State, frame: Frame) -> int:
            state.waiting, frame.at = UseTool(use.tool, arguments(frame.registers)), after - 1
            return WAITING

        return step

    def _ask(self, ask: ins.Ask, after: int) -> Step:
        request, null = ask.request, op.Constant(value=None)
        parts = [self._evaluator(each or null) for each in (request.prompt, request.model, request.max_tokens)]

        held = (each.source for each in op.walk(request.shape) if isinstance(each, op.HeldChoiceShape))
        sources = {id(each): self._evaluator(each) for each in held}
        pieces, learning = [*map(self._evaluator, prompt_pieces(ask))], self._learning(request)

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
            texts = tuple(values.to_text(piece(frame.registers)) for piece in pieces)
            examples, accuracy = learning(frame.registers, shape) if learning else (None, None)
            state.waiting = AskModel(prompt, shape, named, most, request.confidence, examples, accuracy, texts)
            frame.at = after - 1
            return WAITING

        return step

    def _learning(self, request: op.InferExpr) -> _Learning | None:
        """What gives an infer's examples and accuracy. A table is checked only once while it stays the same."""
        if not request.examples:
            return None
        table, share = self._evaluator(request.examples), request.accuracy and self._evaluator(request.accuracy)
        latest: tuple[values.Value, op.Shape | None, Examples] | None = None

        def learning(registers: Registers, shape: op.Shape | None) -> tuple[Examples, float | None]:
            nonlocal latest
            rows = table(registers)
            if not latest or latest[0] is not rows or latest[1] != shape:
                latest = rows, shape, examples_in(rows, shape)
            return latest[2], accuracy_in(share(registers)) if share else None

        return learning

    def _take_input(self, take: ins.TakeInput, after: int) -> Step:
        def step(state: State, frame: Frame) -> int:
            if take.name not in state.inputs:
                return after
            frame.registers[take.name] = state.inputs[take.name]
            return take.to

        return step

    def _default(self, default: ins.Default, after: int) -> Step:
        evaluate = self._evaluator(default.value)

        def step(state: State, frame: Frame) -> int:
            value = evaluate(frame.registers)
            frame.registers[default.name] = None if value is None else values.as_input(value, default.type)
            return after

        return step

    def _hold(self, hold: ins.Hold, after: int) -> Step:
        output = hold.output
        tool = hold.write if output.file else hold.show
        given = {"path": output.file, "data": output.value} if output.file else {"value": output.value}
        evaluate = arguments_of(self.tools, tool, given)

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
