"""Performs and journals each effect, unless the journal shows that it has been performed already."""

import math
from contextlib import suppress
from functools import partial

import anyio

from ss.lang.diagnostics import Fatal, Problem, Throttled, counted
from ss.lang.effects import AskModel, UseTool
from ss.lang.hints import Hint
from ss.lang.values import Value
from ss.models import base
from ss.runtime.backoff import Backoff
from ss.runtime.collisions import Collisions
from ss.runtime.journal.entries import Cost, EffectRequest, Outcome, failure
from ss.runtime.journal.journal import Journal
from ss.runtime.journal.reuse import Reuse
from ss.runtime.journal.tries import Tries
from ss.runtime.outbox import Held, Outbox
from ss.runtime.performer import Performer
from ss.runtime.session import Session
from ss.runtime.spending import amount, settings_for
from ss.vm.machine import Machine

_UNFINISHED_HINT = Hint(
    "Find out. Then resume with `--unfinished repeat`, or `--unfinished skip` (it gives null).",
    studio="Find out. Then press Resume, which asks again.",
)


class Stopped(Fatal):
    """The run stops here with nothing wrong in its program, and can be resumed."""


class Interrupted(Stopped):
    """The user stopped the run, and the calls in flight have been journaled."""


class Recorder:
    """Stands between the runner and the Performer, adding the journal, `--reuse` and the spending limits."""

    def __init__(
        self, session: Session, performer: Performer, journal: Journal, reuse: Reuse, machine: Machine
    ) -> None:
        self.session = session
        self.performer = performer
        self.journal = journal
        self.reuse = reuse
        self.calls = self.tokens = 0  # a call counts when it starts
        self.stopping = False
        self.versions = session.versions
        self._collisions = Collisions(machine, session.files)
        self.outbox = Outbox(session, machine)
        self._uncounted = ""  # a model that has answered with no count of its tokens

    def calls_left(self) -> float:
        """How many more model calls the spending limits allow."""
        settings = self.session.settings
        if settings.max_tokens is not None and (self._uncounted or self.tokens >= settings.max_tokens):
            return 0
        if settings.max_cost is not None and (self._uncounted or self.session.usage.money >= settings.max_cost):
            return 0
        return math.inf if settings.max_calls is None else settings.max_calls - self.calls

    def _model_name(self, request: EffectRequest) -> str:
        return self.performer.model(request.effect.model).name if isinstance(request.effect, AskModel) else ""

    def known(self, request: EffectRequest, ahead: int = 0) -> Outcome | None:
        """Look up a call's outcome in the journal or the reuse cache, changing neither.

        An error that ended a run does not count: that call is tried again.
        """
        return self._settled(request) or self._reused(request, ahead)

    def _settled(self, request: EffectRequest) -> Outcome | None:
        past = self.journal.recall(request)
        return past if past and past.state in ("done", "caught") else None

    def _reused(self, request: EffectRequest, ahead: int = 0) -> Outcome | None:
        if self.reuse.runs and (found := self.reuse.answer(request, self._model_name(request), ahead)):
            with suppress(Fatal):  # it holds a secret that has changed, so it is asked afresh
                return Outcome(found.state, self.session.secrets.unseal(found.value), found.model)
        return None

    def _left_unfinished(self, request: EffectRequest) -> Outcome | None:
        past = self.reuse.unfinished(request)
        return past and Outcome(past.state, self.session.secrets.unseal(past.value))

    def take_known(self, request: EffectRequest) -> Outcome | None:
        """Like `known`, for the VM's own call: a reused answer is used up, and copied into this run's journal."""
        known = self._settled(request)
        if known and known.state == "done":
            self._collisions.note(request)
        if self.reuse.runs:
            if known is None and (known := self._reused(request)):
                self.journal.record(request, "done", known.value, Cost(known.model))
                if isinstance(request.effect, UseTool) and request.effect.tool.access.resume == "ask":
                    self.session.console.note(
                        f"{request.span}: {request.tool} is not repeated: the stopped run did it."
                    )
            self.reuse.taken[request.digest] += 1
        if known and known.state == "done" and isinstance(request.effect, UseTool) and request.effect.tool.access.sends:
            self.outbox.sent += 1
        return known

    async def perform(self, request: EffectRequest) -> Value:
        """Carry out an effect, and journal its result or its error."""
        cost = Cost()
        try:
            if isinstance(request.effect, AskModel):
                value = await self._ask(request, request.effect, cost)
            elif around := self.session.settings.around_tool:
                async with around(request.effect):
                    value = await self._use(request, request.effect, cost)
            else:
                value = await self._use(request, request.effect, cost)
        except Problem as problem:
            # A call that was cut short stays "started", since it may have acted.
            if not isinstance(problem, Stopped) and (
                isinstance(request.effect, AskModel) or not isinstance(problem, Fatal) or problem.had_no_effect
            ):
                self.journal.record(request, "failed", failure(problem, cost), cost)
            raise
        self.journal.record(request, "done", value, cost)
        return value

    async def _ask(self, request: EffectRequest, effect: AskModel, cost: Cost) -> Value:
        from ss.models.answers.infer import ask

        waiting = False

        def start() -> None:
            nonlocal waiting
            self._start_call()
            waiting = True

        def count(reply: base.Reply) -> None:
            nonlocal waiting
            waiting = False
            cost.money += self.session.usage.count(reply, settings)
            if reply.text and not reply.prompt_tokens + reply.completion_tokens:
                self._uncounted = model.name
            cost.tries += 1
            cost.tokens += reply.prompt_tokens + reply.completion_tokens
            self.tokens += reply.prompt_tokens + reply.completion_tokens

        model, settings = self.performer.model(effect.model), settings_for(self.session.config, effect.model)
        if self.session.settings.max_cost is not None and (
            self.session.workers or (settings.base_url and not settings.price)
        ):
            hint = "In config.toml, give it a line such as price = { input = 2.5, output = 10 }, for a million tokens."
            why = "on workers has no price here" if self.session.workers else f"{model.name} has no price"
            raise Stopped(f"Stopped before this infer: the model {why}, which --max-cost needs.", hint)
        answer = partial(ask, Tries(model, self.journal, request, cost, start, count), on_reply=lambda _: None)
        trial = partial(ask, model, on_reply=count, on_start=start)
        cost.model = "" if effect.examples else model.name  # until a language model is asked
        try:
            return await self.session.models.answer(effect, answer, trial, on_workers=bool(self.session.workers))
        except anyio.get_cancelled_exc_class():
            if waiting:  # it was sent, so it is paid for
                count(base.Reply(""))
                self.journal.record(request, "started", {"misfits": [*cost.misfits]}, cost)
            raise

    def _start_call(self) -> None:
        if self.stopping:
            raise Interrupted("The run was stopped.")
        settings = self.session.settings
        if self._uncounted and (settings.max_tokens or settings.max_cost):
            flag = "--max-tokens" if settings.max_tokens else "--max-cost"
            title = f"Stopped before this infer: {self._uncounted} gives no token counts, which {flag} needs."
            raise Stopped(title, "Limit the run with --max-calls instead.")
        if self.calls_left() <= 0:
            if self.calls == self.session.settings.max_calls:
                flag, spent = "--max-calls", counted(self.calls, "model call")
            elif settings.max_cost and self.session.usage.money >= settings.max_cost:
                flag, spent = "--max-cost", f"a cost of {amount(self.session.usage.money)}"
            else:
                flag, spent = "--max-tokens", counted(self.tokens, "token")
            anew = f"Run it again from the start, with a higher {flag}."
            hint = "Resume the run to go on." if self.journal.resumable else anew
            raise Stopped(f"Stopped before this infer: {spent} reached {flag}.", hint)
        self.calls += 1

    async def _use(self, request: EffectRequest, call: UseTool, cost: Cost) -> Value:
        """Call a tool.

        One that is not idempotent is journaled first, so that a resumed run does not blindly repeat it.
        """
        past, resume = self.journal.recall(request) or self._left_unfinished(request), call.tool.access.resume
        if resume == "check" and self.journal.run:
            if past and isinstance(past.value, int) and self.performer.was_made(call, past.value):
                return None
            self.journal.record(request, "started", self.performer.mark(call), cost)
        elif resume == "ask":
            return await self._act(request, call, past, cost)
        elif resume == "go on":
            return await self._go_on(request, call, past.value if past and isinstance(past.value, list) else [], cost)
        if "files" in (call.tool.access.reads, call.tool.access.changes):
            return await self._use_files(request, call)
        return await self.performer.use(call)

    async def _act(self, request: EffectRequest, call: UseTool, past: Outcome | None, cost: Cost) -> Value:
        """Make a call that cannot be undone."""
        is_real, sends = not self.session.settings.dry_run, call.tool.access.sends
        if is_real and past and past.may_have_acted and not await self._may_repeat(request, past):
            self.outbox.sent += sends
            return None
        try:
            if sends:
                await self.outbox.clear(call.arguments)
        except Held as held:
            raise Stopped(held.diagnostic.title, held.diagnostic.hint) from None
        except Problem as problem:
            problem.had_no_effect = True
            raise
        backoff = Backoff()
        while True:
            if is_real:
                self.journal.record(request, "started", None, cost)
            try:
                value = await self.performer.use(call)
            except Throttled as refusal:
                self.journal.record(request, "failed", failure(refusal, cost), cost)  # so a kill leaves no doubt
                await self._wait(request, backoff.pause_after(refusal))
            else:
                self.outbox.sent += sends
                return value

    async def _wait(self, request: EffectRequest, seconds: float) -> None:
        """Wait before another try, unless the user stops the run."""
        waits = f"{request.tool} waits {round(seconds, 1):g} s and tries again"
        self.session.console.note(f"{request.span}: the site is getting too many requests, so {waits}.")
        with anyio.move_on_after(seconds):
            while not self.stopping:  # noqa: ASYNC110 (a plain flag)
                await anyio.sleep(0.05)
        if self.stopping:
            raise Interrupted("The run was stopped.")

    async def _use_files(self, request: EffectRequest, call: UseTool) -> Value:
        """Only the VM makes such a call, and the call never waits, so nothing else touches the files meanwhile."""

        async def use() -> Value:
            with self.session.files.following(self.versions):
                return await self.performer.use(call)

        self._collisions.check(request)
        value = await self.session.reading.asking(use)
        self._collisions.note(request)
        return value

    async def _go_on(self, request: EffectRequest, call: UseTool, answers: list[str], cost: Cost) -> Value:
        def keep(answer: str) -> None:
            answers.append(answer)
            self.journal.record(request, "started", answers, cost)

        with self.session.console.going_on(answers, keep):
            return await self.performer.use(call)

    async def _may_repeat(self, request: EffectRequest, past: Outcome) -> bool:
        how = "failed" if past.state == "failed" else "did not finish"
        doubt = f"{request.tool} was called but {how}, so it may or may not have acted."
        if (choice := self.session.settings.unfinished) is None:
            answer = await self.session.console.ask(f"{request.span}: {doubt} Repeat it, skip it or stop? [r/s/STOP]")
            choice = {"r": "repeat", "repeat": "repeat", "s": "skip", "skip": "skip"}.get(
                (answer or "").strip().lower()
            )
        if choice is None:
            raise Stopped(doubt, _UNFINISHED_HINT)
        return choice == "repeat"
