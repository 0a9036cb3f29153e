"""Follows every path through code that the scout cannot run, to learn whether it may fail and what kinds it leaves."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import TypeAlias, assert_never

from ss.lang import opcodes as op
from ss.lang.compiler import instructions as ins
from ss.lang.diagnostics import Problem
from ss.lang.effects import Signature
from ss.lang.values import Value
from ss.vm.choices import settled
from ss.vm.flow import Routine, register_set
from ss.vm.registers import Registers
from ss.vm.scout.abstract_values import ANY, NUMBER, TEXT, WORDS, Sketch, either, grown, of_answer, of_result, widened
from ss.vm.scout.failures import AbstractEvaluator, MayFail, is_not_blank, item_of, require
from ss.vm.scout.registers import ScoutRegisters, Unknown, sketch_of
from ss.vm.steps import Steps

Sketches: TypeAlias = dict[str, Sketch]

RETURNED = "#returned"  # among the sketches that a skill leaves
_DEEPEST = 20  # skills within skills
_CAUGHT = Sketch("record", fields={"message": TEXT, "line": NUMBER, "file": WORDS, "fix": TEXT})


def _merged(one: Sketches, other: Sketches, outer: Registers) -> Sketches:
    """What is true where two paths meet. A register that one of them did not set is as it was in `outer`."""
    return {
        name: either(one.get(name) or sketch_of(outer, name), other.get(name) or sketch_of(outer, name))
        for name in one | other
    }


@dataclass(slots=True)
class Survey:
    """One look at a line or a skipped block. Afterwards `may_fail` says whether an error may come out of it."""

    steps: Steps
    evaluator: AbstractEvaluator
    accepts: Callable[[Signature, dict[str, Value]], bool]  # the guide's
    count_step: Callable[[], None]
    appended: Collection[str] = ()  # the registers that the code may append to, through skills too
    may_fail: bool = False

    def block(self, routine: Routine, at: int, end: int | None, outer: Registers, modules: list[Registers]) -> Sketches:
        """What the code from `at` has set when it reaches `end`, or with no end, when it returns."""
        return self._follow([routine], at, end, outer, modules)

    def _follow(
        self, calls: list[Routine], start: int, end: int | None, outer: Registers, modules: list[Registers]
    ) -> Sketches:
        code = self.steps.code[calls[-1]]
        reached: dict[int | None, Sketches] = {start: {}}
        pending = {start}
        while pending:
            self.count_step()
            pending.remove(at := min(pending))
            scope = ScoutRegisters(outer, outer.indexes, reached[at])
            tops = [scope if each is outer else each for each in modules]
            for to, changes in self._successors(code[at], at, scope, calls, tops):
                new = reached[at] | {name: self._kept(name, each) for name, each in changes.items()}
                if (old := reached.get(to)) is not None:
                    new = _merged(old, new, outer)
                if new != old:
                    reached[to] = new
                    if to is not None and to != end:
                        pending.add(to)
        return reached.get(end, {})

    def _kept(self, name: str, sketch: Sketch) -> Sketch:
        return grown(sketch) if name in self.appended else sketch

    def _successors(
        self, instruction: ins.Instruction, at: int, scope: Registers, calls: list[Routine], modules: list[Registers]
    ) -> Iterator[tuple[int | None, Sketches]]:
        """Each instruction that may come next, with what has been set on the way. None stands for a return."""
        if handler := instruction.handler:
            yield handler.to, {handler.name: _CAUGHT} if handler.name else {}
        gives = self.line(instruction, scope)
        if isinstance(instruction, ins.Invoke) and not handler:
            gives = self._skill(instruction, scope, calls, modules)
        name = register_set(instruction)
        match instruction:
            case ins.Return():
                yield None, {RETURNED: gives}
            case ins.Jump():
                yield instruction.to, {}
            case ins.Branch() | ins.SkipIfSet():
                yield at + 1, {}
                yield instruction.to, {}
            case ins.LoopStart():
                yield at + 1, {f"#item{at + 2}": gives}  # by the top of its loop, which a jump lies before
            case ins.LoopTurn() | ins.TakeInput():
                item = sketch_of(scope, f"#item{instruction.to}")
                yield at + 1, {}
                yield instruction.to, {name: ANY if item.kind == "unset" else item} if name else {}
            case _:
                yield at + 1, {name: gives} if name else {}

    def _skill(self, call: ins.Invoke, scope: Registers, calls: list[Routine], modules: list[Registers]) -> Sketch:
        if call.routine in calls or len(calls) > _DEEPEST:
            self.may_fail = True
            return ANY
        given = {name: self._kept(name, self.argument(node, scope)) for name, node in call.arguments.items()}
        outer = ScoutRegisters(modules[call.routine[0]], scope.indexes, given)
        return self._follow([*calls, call.routine], 0, None, outer, modules).get(RETURNED, ANY)

    def argument(self, node: op.Expr, scope: Registers) -> Sketch:
        """What a skill is given."""
        try:
            return self.evaluator.sketch(node, scope)
        except MayFail:
            self.may_fail = True
            return ANY

    def line(self, instruction: ins.Instruction, scope: Registers) -> Sketch:
        """What one instruction sets its register to, returns, or loops over."""
        try:
            return self._line(instruction, scope)
        except (MayFail, Problem, Unknown):
            self.may_fail |= instruction.handler is None
            return self._if_it_passes(instruction, scope)

    def _line(self, instruction: ins.Instruction, scope: Registers) -> Sketch:
        sketch = self.evaluator.sketch
        match instruction:
            case ins.Set():
                return self.evaluator.assigned(instruction.target, instruction.value, scope)
            case ins.Append():
                sketch(instruction.value, scope)
                return item_of(sketch(instruction.target, scope))
            case ins.Branch():
                return sketch(instruction.condition, scope)
            case ins.Return():
                return sketch(instruction.value, scope)
            case ins.LoopStart():
                return item_of(sketch(instruction.items, scope)) if instruction.items else ANY
            case ins.Use():
                given = self.evaluator.arguments(instruction.tool, instruction.arguments, scope)
                require(self.accepts(instruction.tool, {k: v.value for k, v in given.items() if v.kind == "known"}))
                return of_result(instruction.tool)
            case ins.Ask():
                return self._answer(instruction.request, scope)
            case ins.Default():
                found = sketch(instruction.value, scope)
                require(instruction.type in (None, widened(found).kind))
                return found
            case ins.Hold():
                sketch(instruction.output.value, scope)
                if instruction.output.file:
                    self.evaluator.arguments(instruction.write, {"path": instruction.output.file}, scope)
                return ANY
            case ins.Enter() | ins.Jump() | ins.SkipIfSet() | ins.LoopTurn() | ins.LoopEnd() | ins.TakeInput():
                return ANY
            case ins.Invoke() | ins.Halt() | ins.Deliver():
                return ANY
            case _:
                assert_never(instruction)

    def _answer(self, request: op.InferExpr, scope: Registers) -> Sketch:
        require(is_not_blank(self.evaluator.sketch(request.prompt, scope)))
        require(request.model is None or isinstance(request.model, op.Constant))  # those are checked before the run
        require(request.examples is None)  # one of them may be refused
        if request.max_tokens:
            require(type(most := self.evaluator.value(request.max_tokens, scope)) is int and most > 0)
        shape = request.shape and settled(request.shape, lambda source: self.evaluator.value(source, scope))
        return of_answer(shape, request.confidence)

    def _if_it_passes(self, instruction: ins.Instruction, scope: Registers) -> Sketch:
        """What a line that may fail gives otherwise, which later turns of its loop go on with."""
        match instruction:
            case ins.Ask():
                return of_answer(instruction.request.shape, instruction.request.confidence)
            case ins.Use():
                return of_result(instruction.tool)
            case ins.Set() if instruction.target.path:
                whole = widened(sketch_of(scope, instruction.target.name))
                return Sketch(whole.kind, least=whole.least, fields=dict.fromkeys(whole.fields, ANY))
        return ANY
