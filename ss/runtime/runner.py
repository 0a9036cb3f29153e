"""Drives the VM: gets each effect that it asks for carried out, and hands back the value or the problem."""

import asyncio
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

import anyio

from ss.lang import notices
from ss.lang.compiler.link import link
from ss.lang.compiler.program import DecodedProgram
from ss.lang.diagnostics import OUT_OF_MEMORY, Diagnostic, Fatal, Problem, StruskyError, counted, harmless
from ss.lang.effects import Effect, UseTool
from ss.lang.hints import Hint
from ss.lang.values import Value
from ss.models.embedded.stopping import stop_fetching_when
from ss.runtime.calls import CallPool
from ss.runtime.dry import DryPerformer
from ss.runtime.journal.entries import EffectRequest
from ss.runtime.journal.journal import Journal, NoJournal, Status
from ss.runtime.journal.reuse import Reuse
from ss.runtime.performer import Performer
from ss.runtime.recorder import Interrupted, Recorder, Stopped
from ss.runtime.session import Session
from ss.vm.machine import Machine

if TYPE_CHECKING:
    from ss.runtime.lookahead import Lookahead

JOBS = 8
JOBS_WITH_WORKERS = 64
_TRIAL_HINT = Hint(
    "Its results are incomplete. For all items, leave out --first; --reuse keeps these answers.",
    studio='Its results are incomplete. For all items, press Run; ticking "Reuse answers" keeps these answers.',
)


def _is_slow(effect: Effect) -> bool:
    return not isinstance(effect, UseTool) or effect.tool.access.slow


class Runner:
    """Runs one program on one VM. `inputs` come from `settle`, and ss/runtime/starting.py builds most runners."""

    def __init__(
        self,
        session: Session,
        performer: Performer,
        program: DecodedProgram,
        inputs: Mapping[str, Value],
        journal: Journal | None = None,
        reuse: Reuse | None = None,
    ) -> None:
        settings = session.settings
        self.session = session
        self.usage = session.usage
        self.journal = journal or NoJournal()
        self.machine = Machine(link(program), dict(inputs), settings.max_steps, settings.first)
        self.machine.steps.outlive_failure = settings.shows_registers
        self.reuse = reuse or Reuse(None)
        self._recorder = Recorder(session, performer, self.journal, self.reuse, self.machine)
        self.outbox = self._recorder.outbox
        self._noticed: set[str] = set()
        self._calls: CallPool | None = None
        self._lookahead: Lookahead | None = None
        self._driving: anyio.CancelScope | None = None

    @property
    def can_wind_down(self) -> bool:
        """Whether stopping at once would lose answers that are on their way."""
        return bool(self._calls and self._calls.flying and self.journal.run and not self._recorder.stopping)

    @property
    def unused_calls(self) -> int:
        """How many calls the scout sent that the run did not use."""
        return self._calls.unused if self._calls else 0

    def wind_down(self, again: str) -> None:
        """Start no new call, and raise Interrupted from `run` once those in flight are journaled."""
        if self._calls and self._driving:
            self._recorder.stopping = True
            self._driving.cancel()
            if self.session.workers:
                self.session.workers.wind_down()
            waiting = f"waiting for {counted(self._calls.flying, 'call')} in flight, to keep what has been paid for"
            self.session.console.note(f"Stopping: no new call starts, and Strusky is {waiting}. {again}")

    async def run(self) -> None:
        """Run to the end, and close the journal with how it ended. Raises what stopped the run."""
        status: Status = "stopped"
        failure: Exception | None = None
        try:
            if slow := await self._drive():
                await self._drive_with_calls(slow)
            status = "done"
        except MemoryError:
            status, failure = "failed", Fatal(*OUT_OF_MEMORY, self.machine.span)
        except Exception as error:
            status, failure = "stopped" if isinstance(error, Stopped) else "failed", error
        finally:
            if isinstance(failure, StruskyError):
                failure.diagnostics = [*map(self.session.secrets.hidden, failure.diagnostics)]
            is_error = isinstance(failure, StruskyError) and not isinstance(failure, Interrupted)
            self.journal.close(status, str(failure) if is_error else "")
            self._warn_of_trial()
            if isinstance(performer := self._recorder.performer, DryPerformer):
                performer.report(self.session.console, status == "done")
        if failure:
            raise failure

    async def _drive(self) -> Effect | None:
        """Run the VM to its end. Until there is a pool for slow calls, it stops at the first, and gives that."""
        machine = self.machine
        while not machine.finished:
            effect, loop = self._step(), machine.state.outermost_loop()
            self.session.console.working(machine.span, *((loop.turns, len(loop.items or ())) if loop else ()))
            await asyncio.sleep(0)
            if effect is not None:
                if not self._calls and _is_slow(effect):
                    return effect
                await self._answer(effect)
        return None

    def _step(self) -> Effect | None:
        """Run the VM to its next effect."""
        with self._noticing():
            return self.machine.run()

    @contextmanager
    def _noticing(self) -> Iterator[None]:
        """Show what the tools that run inside had to say."""
        with notices.collected() as said:
            try:
                yield
            finally:
                for subject in [subject for subject in said if subject not in self._noticed]:
                    self._noticed.add(subject)
                    self.session.console.note(harmless(f"Note: {said[subject]}"))

    async def _drive_with_calls(self, first: Effect) -> None:
        """Setting up anyio's tasks takes a sixth of a short run's time, so a run with no slow call does without."""
        failure: Exception | None = None
        async with anyio.create_task_group() as tasks:
            try:
                jobs = self.session.settings.jobs or (JOBS_WITH_WORKERS if self.session.workers else JOBS)
                self._calls = CallPool(tasks, jobs, self._recorder.perform)
                with anyio.CancelScope() as self._driving, stop_fetching_when(lambda: self._recorder.stopping):
                    await self._answer(first)
                    await self._drive()
                if not self.machine.finished:
                    await self._calls.drain()
                    raise Interrupted("The run was stopped.")
            except Exception as error:  # raised below, so that the task group does not wrap it
                failure = error
            tasks.cancel_scope.cancel()
        if failure:
            raise failure

    async def _answer(self, effect: Effect) -> None:
        machine, request = self.machine, None
        try:
            request = EffectRequest.of(machine.address, effect, machine.span)
            machine.give(await self._value(request))
        except Problem as problem:
            if isinstance(problem, Stopped) and self._calls:
                await self._calls.drain()
            machine.fail(problem)
            if request:
                self.journal.caught(request)

    async def _value(self, request: EffectRequest) -> Value:
        calls = self._calls
        started = calls and request.key in calls.started
        if (known := self._recorder.take_known(request)) and not started:
            return known.result()
        if isinstance(request.effect, UseTool) and self._lookahead:
            self._lookahead.vm_uses(request.effect)
        if not (calls and _is_slow(request.effect)):
            with self._noticing():
                return await self._recorder.perform(request)
        if calls.jobs > 1 and not self._lookahead:
            from ss.runtime.lookahead import Lookahead

            self._lookahead = Lookahead(self.machine, calls, self._recorder)
        return await calls.take(request, self._lookahead.scan if self._lookahead else None)

    def _warn_of_trial(self) -> None:
        for span, total in self.machine.state.trimmed.items():
            title = f"TRIAL RUN: only the first {self.machine.state.first:,} of {total:,} items were tried here."
            self.session.console.warn(Diagnostic(title, _TRIAL_HINT, span, severity="warning"))

    def preset(self, top_levels: list[dict[str, Value]]) -> None:
        """Before the run, fill each module's top-level registers."""
        self.machine.steps.outlive_failure = True
        for registers, values in zip(self.machine.state.modules, top_levels, strict=True):
            registers.update(values)

    def top_levels(self) -> list[dict[str, Value]]:
        """Each module's top-level registers, however the run ended."""
        modules = self.machine.state.modules
        return [{name: value for name, value in each.items() if not name.startswith("#")} for each in modules]


class Replayer(Runner):
    """A runner that takes every result from the journal. It prints, and has no other effect."""

    async def _value(self, request: EffectRequest) -> Value:
        if (past := self.journal.recall(request)) is None or past.state == "started":
            resume = f"To go on from here: strusky resume {self.journal.run}"
            hint = resume if self.journal.resumable else "Run the program anew."
            raise Stopped("The run got no further than this line, so neither can its replay.", hint)
        if isinstance(request.effect, UseTool) and request.effect.tool.access.shown:
            await self._recorder.performer.use(request.effect)
        return past.result()
