"""Drives the VM: carries out each effect that it asks for, and hands back the value or the problem."""

from collections.abc import Mapping

import anyio

from ss import opcodes as op
from ss.compiler.link import link
from ss.compiler.program import Program
from ss.diagnostics import Diagnostic, Problem, Refused
from ss.effects import AskModel, Effect
from ss.runtime.inputs import settle
from ss.runtime.session import Session
from ss.values import Value, to_text
from ss.vm.machine import Machine


class Runner:
    def __init__(self, session: Session, program: Program, inputs: Mapping[str, Value]) -> None:
        if problems := _unknown_models(program, session):
            raise Refused(problems)
        self.session = session
        self.usage = session.usage
        self.machine = Machine(link(program), settle(program, inputs, session.files), session.settings.max_steps)

    async def run(self) -> None:
        machine = self.machine
        while not machine.finished:
            effect, loop = machine.run(), machine.loop
            self.session.console.working(machine.span, *((loop.turns, len(loop.items or ())) if loop else ()))
            await anyio.lowlevel.checkpoint()
            if effect is not None:
                try:
                    machine.give(await self._perform(effect))
                except Problem as problem:
                    machine.fail(problem)

    def preset(self, top_levels: list[dict[str, Value]]) -> None:
        """Before the run, fill each module's top-level registers."""
        for registers, values in zip(self.machine.state.modules, top_levels, strict=True):
            registers.update(values)

    def top_levels(self) -> list[dict[str, Value]]:
        """Each module's top-level registers, however the run ended."""
        modules = self.machine.state.modules
        return [{name: value for name, value in each.items() if not name.startswith("#")} for each in modules]

    async def _perform(self, effect: Effect) -> Value:
        if isinstance(effect, AskModel):
            from ss.models.answers import ask

            return await ask(self.session.models.inference(effect.model), effect, self.usage.count)
        return await self.session.use(effect)


def _unknown_models(program: Program, session: Session) -> list[Diagnostic]:
    problems = []
    for line in program.lines():
        for node in op.walk(line.opcode):
            if isinstance(node, op.Inferring) and isinstance(node.model, op.Constant) and node.model.value is not None:
                try:
                    session.models.inference(to_text(node.model.value))
                except Problem as problem:
                    problems.append(problem.diagnostic.at(line.span))
    return problems
