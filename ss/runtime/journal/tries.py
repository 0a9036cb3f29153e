"""Labels and checkpoints the tries of an infer. Each is journaled before the next, so that none is paid for twice."""

from collections.abc import Callable
from dataclasses import replace

from ss.lang.effects import AskModel
from ss.lang.opcodes import Shape
from ss.models import base
from ss.runtime.journal.entries import Cost, EffectRequest, Try
from ss.runtime.journal.journal import Journal


class Tries:
    """Wraps the model for one infer, replaying journaled tries before it makes new ones.

    `start` and `count` are called only for the requests that really are sent.
    """

    def __init__(
        self,
        model: base.Model,
        journal: Journal,
        request: EffectRequest,
        cost: Cost,
        start: Callable[[], None],
        count: Callable[[base.Reply], None],
    ) -> None:
        self.name, self.jobs = model.name, model.jobs
        self._model, self._journal, self._request, self._cost = model, journal, request, cost
        self._start, self._count = start, count
        past = journal.recall(request)
        kept = past.value if past and past.state != "done" else None
        self._texts: list[str] = kept.get("misfits", []) if isinstance(kept, dict) else []
        self._made = 0
        self._sent = journal.tries(request)  # so a try that is made anew never has the label of one that was counted

    async def complete(self, request: base.ChatRequest) -> base.Reply:
        cost = self._cost
        self._made += 1
        if self._made <= len(self._texts):
            return base.Reply(self._texts[self._made - 1])
        cost.misfits = self._texts  # being asked again means that none of them fitted
        if cost.tries:
            self._journal.record(self._request, "started", {"misfits": self._texts}, cost)
            cost.tries, cost.tokens, cost.money = 0, 0, 0
        self._start()
        self._sent += 1
        try:
            label = f"{self._request.key} {self._sent}"
            reply = await self._model.complete(replace(request, label=label, on_retry=self._retried))
        except base.Unusable as error:
            self._count(error.reply)
            self._keep(request, error.reply, error.diagnostic.title)
            raise
        finally:
            self.name = cost.model = self._model.name  # that of a worker's model is known only now
        self._count(reply)
        self._keep(request, reply)
        self._texts.append(reply.text)
        cost.misfits = ()  # if that was the last try, a resumed run starts over
        return reply

    def _retried(self, reason: str) -> None:
        self._journal.tried(self._request, Try({}, "", reason))

    def _keep(self, request: base.ChatRequest, reply: base.Reply, objection: str = "") -> None:
        effect = self._request.effect
        if not (self._journal.run and isinstance(effect, AskModel) and effect.shape):
            return
        request = reply.sent or request
        first, *later = request.messages
        added = {**first, "content": first["content"].removeprefix(effect.prompt)}
        sent = {"messages": [added, *later], "schema": request.schema, "weighed": reply.confidence is not None}
        self._journal.tried(self._request, Try(sent, reply.text, objection or _objection(effect.shape, reply.text)))

    async def aclose(self) -> None:
        """Do nothing: the session owns the model."""


def _objection(shape: Shape, text: str) -> str:
    from ss.models.answers.infer import read_answer
    from ss.models.answers.shapes import Misfit

    try:
        read_answer(shape, text)
    except Misfit as misfit:
        return str(misfit)
    return ""
