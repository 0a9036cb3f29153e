"""Runs a program on a case's saved answers. What it would show, write or send is collected, and not done."""

import json
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable
from dataclasses import replace
from hashlib import blake2b
from typing import Any, TypeAlias

import anyio

from ss.lang import values
from ss.lang.compiler.link import link
from ss.lang.compiler.program import DecodedProgram
from ss.lang.diagnostics import Fatal, Problem, Span, shorten
from ss.lang.effects import AskModel, Effect, UseTool
from ss.lang.hints import Hint
from ss.lang.masking import mask_address
from ss.lang.spelling import SpeltNumber
from ss.lang.values import Value
from ss.runtime.cases.store import Answer, Case, Results
from ss.runtime.journal import results
from ss.runtime.journal.entries import EffectRequest
from ss.runtime.session import Session
from ss.vm.machine import Machine

Hide: TypeAlias = Callable[[str], str]
Live: TypeAlias = Callable[[AskModel], Awaitable[Value]]

_KEEP_AGAIN = "If the edit is right, run the program, and keep that run under the same name."


class Unanswered(Fatal):
    """The program makes a call that the case has no answer to."""


def hidden(value: Any, hide: Hide) -> Any:
    """A value with no secret in it. A cell that has none keeps its spelling."""
    if isinstance(value, dict):
        return {hidden(name, hide): hidden(each, hide) for name, each in value.items()}
    if isinstance(value, list):
        return [hidden(each, hide) for each in value]
    return clean if isinstance(value, str) and (clean := hide(value)) != value else value


def without_secrets(effect: Effect, hide: Hide) -> Effect:
    if isinstance(effect, AskModel):
        return replace(effect, prompt=hide(effect.prompt))
    given = hidden(effect.arguments, hide)
    if private := effect.tool.access.private:
        given[private] = mask_address(address := values.to_text(given[private]), address)
    return UseTool(effect.tool, given)


def asked(effect: Effect) -> Answer:
    """How a case knows a call, wherever in the program it stands."""
    request = EffectRequest.of((), effect, Span("", 0))
    about = effect.prompt if isinstance(effect, AskModel) else effect.path or request.text
    return Answer(tool=request.tool, request=request.digest, about=shorten(about, 200))


def needs_answer(effect: Effect) -> bool:
    """Whether it gives the program something from outside."""
    if isinstance(effect, AskModel):
        return True
    access = effect.tool.access
    return not (access.shown or access.changes == "files" or effect.tool.returns is None)


def _comparable(value: Any) -> Any:
    """A value as JSON, with each number as it would be shown, and a digest in place of a picture's bytes."""
    if isinstance(value, dict):
        if value.get("type") in ("image", "file") and isinstance(data := value.get("data"), str):
            return f"the {value['type']} {blake2b(data.encode(), digest_size=4).hexdigest()}"
        return {str(name): _comparable(each) for name, each in value.items()}
    if isinstance(value, list):
        return [*map(_comparable, value)]
    return values.to_text(value) if isinstance(value, SpeltNumber) and values.currency_of(value) else value


class CaseRun:
    def __init__(self, session: Session, case: Case, live: Live | None = None) -> None:
        self._session, self._case, self._live = session, case, live
        self._saved: dict[tuple[str, str], deque[Answer]] = defaultdict(deque)
        for answer in case.answers:
            self._saved[answer.tool, answer.request].append(answer)
        self.results = Results()

    async def run(self, program: DecodedProgram, inputs: dict[str, Value]) -> None:
        """Raises Problem where the program fails. `results` has what came before that."""
        machine = Machine(link(program), inputs, self._session.settings.max_steps)
        while not machine.finished:
            effect = machine.run()
            await anyio.lowlevel.checkpoint()
            try:
                if effect:
                    machine.give(await self._answer(without_secrets(effect, self._session.hide)))
            except Problem as problem:
                machine.fail(problem)

    async def _answer(self, effect: Effect) -> Value:
        if isinstance(effect, AskModel) and self._live:
            return await self._live(effect)
        if isinstance(effect, UseTool):
            self._collect(effect)
        key = asked(effect) if not (isinstance(effect, UseTool) and effect.tool.access.shown) else None
        if key and (saved := self._saved.get((key.tool, key.request))):
            answer = saved.popleft() if len(saved) > 1 else saved[0]  # the last one serves any further call
            if answer.error:
                raise Problem(answer.error[0], answer.error[1])
            return results.loads(json.dumps(answer.value))
        if key and needs_answer(effect):
            return self._unsaved(effect, key)
        return effect.path if isinstance(effect, UseTool) and effect.tool.returns else None  # of the file that it made

    def _collect(self, call: UseTool) -> None:
        access, given = call.tool.access, call.arguments
        if access.shown and call.tool.name == "print":
            self.results.printed += values.to_text(given["value"]).split("\n")
        elif access.changes == "files":
            moved = f"{'moved' if access.takes_source else 'copied'} from {given.get(access.source)}"
            written = self.results.files.setdefault(call.place, [])
            written[:] = [] if access.overwrites else written
            written.append(moved if access.source else _comparable(given[access.content]))
        elif access.changes and not access.only_reads:
            self.results.sent.append(f"{call.tool.name}: {values.to_json(_comparable(given))}")

    def _unsaved(self, effect: Effect, key: Answer) -> Value:
        if isinstance(effect, AskModel):
            title = f'This prompt has no saved answer, since it or its choices are new: "{shorten(key.about, 120)}"'
            raise Unanswered(title, Hint(f"To ask the model, add --live. {_KEEP_AGAIN}", _KEEP_AGAIN))
        access = effect.tool.access
        if access.previewed and not access.reads and access.scout != "peek":  # it only draws
            return self._session.performer.peek(effect)
        if access.changes and (alike := [each for each in self._case.answers if each.tool == key.tool]):
            return results.loads(json.dumps(alike[-1].value))  # that it sends something else is reported
        raise Unanswered(f"The case has no saved answer to this {key.tool[1:]}: {shorten(key.about, 120)}", _KEEP_AGAIN)
