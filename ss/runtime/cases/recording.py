"""Replays a past run from its journal, to learn each call in full. The journal shortens long arguments."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ss.lang.compiler.link import link
from ss.lang.compiler.program import DecodedProgram
from ss.lang.diagnostics import Problem, Span
from ss.lang.effects import Effect
from ss.lang.values import Value
from ss.runtime.journal import journal
from ss.runtime.journal.entries import EffectRequest, Outcome
from ss.runtime.journal.runs import Run
from ss.runtime.journal.stored import load_program
from ss.runtime.settings import Settings
from ss.stdlib.catalog import BUILTINS
from ss.vm.machine import Machine


class Call(NamedTuple):
    span: Span
    effect: Effect
    outcome: Outcome


@dataclass(slots=True)
class Recording:
    program: DecodedProgram
    inputs: dict[str, Value]
    calls: list[Call] = field(default_factory=list)
    registers: dict[str, Value] = field(default_factory=dict)  # as they were at its end


def recording_of(run: Run) -> Recording:
    """A run that failed or stopped is followed as far as it got."""
    stored, inputs, kept = run.stored()
    found, reader = Recording(load_program(stored, BUILTINS), inputs), journal.reopen(run.id, None)
    machine = Machine(link(found.program), dict(inputs), kept.get("max_steps", Settings().max_steps), kept.get("first"))
    machine.steps.outlive_failure = True
    try:
        while not machine.finished:
            if (effect := machine.run()) is None:
                continue
            past = reader.recall(EffectRequest.of(machine.address, effect, machine.span))
            if past is None or past.state in ("started", "failed"):
                break
            found.calls.append(Call(machine.span, effect, past))
            try:
                machine.give(past.result())
            except Problem as problem:
                machine.fail(problem)
    except Problem:
        if run.status == "done":
            raise
    finally:
        reader.close("done")
    found.registers = machine.registers
    return found
